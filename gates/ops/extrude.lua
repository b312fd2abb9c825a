local gate = require("drumlin.gate")
local paint = require("drumlin.paint")
local vec3 = require("drumlin.vec3")

local function assert_moved(terrain, before, patches, delta)
  gate.each_point(before, function(patch, s, t, position)
    gate.near(terrain:point(patch, s, t), position + vec3(table.unpack(delta)))
  end, patches)
end

return {
  ["the centre of nine patches rises on four walls that face outwards"] = function()
    local terrain = gate.sculpted(3)
    terrain:set_attribute("vertex", terrain:patch(5).vertices, "marker", "rim")
    local before = terrain:snapshot()
    terrain:select("patch", 5)
    ops.extrude(terrain)
    gate.equal(gate.counts(terrain), { 13, 20, 32 })
    gate.equal(terrain:selected(), { 5 })
    assert_moved(terrain, before, { 5 }, { 0, 0, 8 })
    assert_moved(terrain, before, { 1, 2, 3, 4, 6, 7, 8, 9 }, { 0, 0, 0 })
    gate.equal({ paint.read(terrain, 5):tile(3, 2, 1) }, { 5 * 256 + 35, 1 })
    gate.equal(terrain:attribute("vertex", terrain:patch(5).vertices[1], "marker"), "rim")
    for wall = 10, 13 do
      local info = terrain:patch(wall)
      local position, normal = terrain:point(wall, 0.5, 0.5)
      gate.equal({ info.order_s, info.order_t, terrain:vertex(info.vertices[1]).type }, { 4, 16, "corner" })
      gate.near(terrain:point(wall, 1, 0.3) - terrain:point(wall, 0, 0.3), { 0, 0, 8 })
      assert(normal:dot((position - vec3(48, 48, 4)):unit()) > 0.9)
    end
  end,

  ["a bind stays whole under the wall, from either side"] = function()
    for _, case in ipairs({
      { 2, { 1 } },
      { 2, { 2 } },
      { 2, { 2, 3 } },
      { 4, { 1 } },
      { 4, { 3 } },
      { 4, { 3, 4 } },
    }) do
      local terrain, host = gate.bound(case[1])
      local before = gate.sculpt(terrain):snapshot()
      terrain:select("patch", case[2])
      ops.extrude(terrain, { height = -5 })
      gate.equal(gate.edges(terrain, "host"), { host })
      gate.equal(#terrain:edge(host).fine, case[1])
      -- Open edges get no wall, so the only new ones are the two risers where the rim ends.
      gate.equal(#gate.edges(terrain, "open"), #gate.edges(before, "open") + 2)
      for _, patch in ipairs(before:all("patch")) do
        assert_moved(terrain, before, { patch }, { 0, 0, table.find(case[2], patch) and -5 or 0 })
      end
    end
  end,

  ["the height goes to the base, and copies take their layers along"] = function()
    local terrain = gate.sculpt(gate.bound(2))
    local unlayered = terrain:snapshot()
    terrain:add_layer("bumps")
    terrain:activate_layer("bumps")
    ops.noise(terrain, { amplitude = 6, scale = 20 })
    local layered = terrain:snapshot()
    terrain:select("patch", 2)
    ops.extrude(terrain)
    assert_moved(terrain, layered, { 2 }, { 0, 0, 8 })
    terrain:set_layer("bumps", { muted = true })
    assert_moved(terrain, unlayered, { 2 }, { 0, 0, 8 })
    assert_moved(terrain, unlayered, { 1, 3 }, { 0, 0, 0 })
  end,

  ["along the normal of the slope z = 0.75 x"] = function()
    local terrain = gate.grid(3)
    terrain:displace(function(x)
      return 0, 0, 0.75 * x
    end)
    local before = terrain:snapshot()
    terrain:select("patch", 5)
    ops.extrude(terrain, { height = 5, direction = "normal" })
    assert_moved(terrain, before, { 5 }, { -3, 0, 4 })
  end,

  ["each island along its own normal"] = function()
    local terrain = gate.grid(4)
    terrain:displace(function(x)
      return 0, 0, 0.75 * math.abs(x - 64)
    end)
    local before = terrain:snapshot()
    terrain:select("patch", { 5, 8 })
    ops.extrude(terrain, { height = 5, direction = "island" })
    assert_moved(terrain, before, { 5 }, { 3, 0, 4 })
    assert_moved(terrain, before, { 8 }, { -3, 0, 4 })
  end,

  ["refusals"] = function()
    local terrain = gate.sculpted(3)
    gate.refuses("no rim", ops.extrude, terrain)
    terrain:select("patch", { 1, 5 })
    gate.refuses("touches itself at vertex 6", ops.extrude, terrain)
    terrain:select("patch", 2)
    gate.refuses("under 0.001", ops.extrude, terrain, { height = 0.0005 })
    terrain:lock_borders(true)
    gate.refuses("vertex 2 is locked", ops.extrude, terrain)
    terrain:select("patch", {})
    gate.refuses("no patch is selected", ops.extrude, terrain)

    local bound = gate.bound(2)
    bound:select("patch", { 1, 2 })
    gate.refuses("only some of its fine patches", ops.extrude, bound)

    local box = gate.grid(3)
    box:select("patch", 5)
    ops.extrude(box)
    box:select("patch", { 10, 11, 12, 13 })
    gate.refuses("faces all ways", ops.extrude, box, { direction = "normal" })
  end,
}
