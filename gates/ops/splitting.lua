local control = require("drumlin.control")
local gate = require("drumlin.gate")
local paint = require("drumlin.paint")

-- Patches, vertices, 1:2 binds and 1:4 binds.
local function census(terrain)
  local binds = { 0, 0 }
  for _, host in ipairs(gate.edges(terrain, "host")) do
    local kind = #terrain:edge(host).fine / 2
    binds[kind] = binds[kind] + 1
  end
  return { terrain:count("patch"), terrain:count("vertex"), binds[1], binds[2] }
end

local function lump()
  local terrain = gate.grid(1)
  terrain:select("vertex", terrain:patch(1).vertices[1])
  ops.move(terrain, { delta = { 0, 0, 16 } })
  terrain:select("patch", 1)
  return terrain
end

local function subdivide_at(terrain, x, y)
  terrain:select("patch", gate.patch_at(terrain, x, y))
  ops.subdivide(terrain)
end

-- Cuts these patches of `gate.bound` across the bind.
local function after_cutting(parts, patches)
  local terrain = gate.sculpt(gate.bound(parts))
  local before = terrain:snapshot()
  local added = terrain:split({ s = {}, t = patches }).added
  ops.move(terrain)
  gate.lies_on(terrain, before)
  return { census(terrain)[3], census(terrain)[4], added }
end

return {
  ["the lump"] = function()
    local terrain = lump()
    ops.subdivide(terrain)
    local center, heights = terrain:patch(1).vertices[3], {}
    for index, handle in ipairs(terrain:handles(center)) do
      heights[index] = terrain:position(handle.control).z
    end
    table.sort(heights)
    gate.near(
      { terrain:vertex(center).position.z, heights, terrain:position(control.interior(1, 3)).z },
      { 4, { 2, 2, 6, 6 }, 9 }
    )
    gate.equal(terrain:selected(), { 1, 2, 3, 4 })
    for patch = 1, 4 do
      gate.equal({ terrain:patch(patch).manual, terrain:patch(patch).order_s }, { true, 8 })
    end

    local auto, once = lump(), lump()
    ops.subdivide(auto, { interiors = "auto" })
    gate.near((auto:point(1, 2 / 3, 2 / 3) - terrain:point(1, 2 / 3, 2 / 3)):length(), 16 / 81)
    once:select("edge", 1)
    ops.subdivide_edges(once)
    gate.equal({ once:patch(1).manual, once:patch(2).manual }, { false, false })
  end,

  ["the lump in a layer, at each weight"] = function()
    local terrain = gate.grid(1)
    ops.add_layer(terrain, { name = "lump" })
    terrain:select("vertex", terrain:patch(1).vertices[1])
    ops.move(terrain, { delta = { 0, 0, 16 } })
    ops.layer_weight(terrain, { weight = 0 })
    terrain:select("patch", 1)
    ops.subdivide(terrain)
    for weight, height in pairs({ [1] = 4, [0.5] = 2, [0] = 0 }) do
      ops.layer_weight(terrain, { weight = weight })
      gate.near(
        { terrain:point(1, 1, 1).z, terrain:position(control.interior(1, 3)).z },
        { height, 9 * weight }
      )
    end
  end,

  ["counts on nine patches"] = function()
    local start = gate.sculpted(3)
    subdivide_at(start, 48, 48)
    gate.equal(census(start), { 12, 21, 4, 0 })

    local all = start:snapshot()
    ops.subdivide(all)
    gate.equal(census(all), { 24, 37, 0, 4 })

    local north = start:snapshot()
    north:split({ s = { 8 }, t = {} })
    gate.equal(census(north), { 13, 22, 3, 0 })

    start:select("patch", 5)
    gate.refuses("repair is off", ops.subdivide, start, { repair = false })
    ops.subdivide(start)
    gate.equal({ census(start), #start:selected() }, { { 17, 30, 6, 2 }, 4 })
    start:select("patch", 5)
    ops.subdivide(start)
    gate.equal(census(start), { 24, 41, 12, 2 })
    gate.lies_on(start, gate.sculpted(3))
  end,

  ["each kind of bind, halved in each way"] = function()
    gate.equal(after_cutting(2, { 2, 3 }), { 0, 1, 0 })
    gate.equal(after_cutting(2, { 2 }), { 0, 1, 1 })
    gate.equal(after_cutting(2, { 1 }), { 0, 0, 0 })
    gate.equal(after_cutting(2, { 1, 3 }), { 1, 0, 0 })
    gate.equal(after_cutting(4, { 1 }), { 2, 0, 0 })
    gate.equal(after_cutting(4, { 4 }), { 1, 1, 2 })
    gate.equal(after_cutting(4, { 2, 5 }), { 0, 2, 3 })
  end,

  ["a bind never crosses zones"] = function()
    local terrain = gate.sculpted(2)
    terrain:set("patch", { 2, 4 }, { zone = terrain:add_zone("east") })
    subdivide_at(terrain, 16, 16)
    gate.equal(census(terrain), { 8, 15, 1, 0 })
  end,

  ["random splits keep the surface, and every tile and colour in its place"] = function()
    for _, densify in ipairs({ false, true }) do
      local before = gate.sculpted(3)
      local terrain = before:snapshot()
      for _ = 1, 200 do
        local patch = math.random(terrain:count("patch"))
        refusal_of(
          terrain.split,
          terrain,
          math.random() < 0.5 and { s = { patch } } or { t = { patch } },
          densify
        )
      end
      terrain:select("patch", 1)
      ops.subdivide(terrain, { densify = true })
      assert(terrain:count("patch") > 150)
      gate.lies_on(terrain, before)
      for _, patch in ipairs(terrain:all("patch")) do
        local painted = paint.read(terrain, patch)
        local hit = before:pick(
          terrain:point(patch, 1.5 / painted.order_s, 0.5 / painted.order_t)
            + select(2, terrain:point(patch, 0.5, 0.5)) * 1e-3,
          -select(2, terrain:point(patch, 0.5, 0.5))
        )
        local u, v, source = math.floor(hit.s * 16), math.floor(hit.t * 16), paint.read(before, hit.patch)
        gate.equal({ painted:tile(1, 0, 1) }, { source:tile(u, v, 1) })
        if not densify and (hit.s * 16 % 1 - 0.5) ^ 2 + (hit.t * 16 % 1 - 0.5) ^ 2 < 1e-3 then
          gate.equal({ painted:color(1, 0) }, { source:color(u, v) })
        end
      end
    end
  end,

  ["two tiles cannot be halved, unless densified; flags and attributes are inherited"] = function()
    local terrain = gate.grid(1)
    terrain:set("patch", 1, { order_s = 2, order_t = 4, noise_rotation = 3 })
    terrain:set("edge", terrain:patch(1).edges[2], { no_smooth = true })
    terrain:set_attribute("vertex", terrain:all("vertex"), "wet", 1)
    local painted = paint.read(gate.sculpt(terrain), 1)
    painted:set_color(1, 0, 100, 0, 0)
    painted:set_color(2, 0, 200, 0, 0)
    painted:write()
    gate.refuses("patch 1 has only 2 tiles along s", ops.subdivide, terrain)
    ops.subdivide(terrain, { densify = true })
    gate.equal({ paint.read(terrain, 3):color(1, 0) }, { 150, 0, 0 })
    gate.equal({ terrain:patch(4).noise_rotation, #terrain:with_attribute("vertex", "wet") }, { 3, 9 })
    gate.equal(
      { terrain:edge(terrain:patch(4).edges[2]).no_smooth, terrain:edge(terrain:patch(4).edges[3]).no_smooth },
      { true, false }
    )
  end,

  ["edges, with and without propagation"] = function()
    local function grown(sides, params, locked)
      local terrain = gate.sculpted(5)
      terrain:lock_borders(locked)
      terrain:select("edge", { terrain:patch(13).edges[sides[1]], terrain:patch(13).edges[sides[2]] })
      ops.subdivide_edges(terrain, params)
      return { census(terrain)[1] - 25, census(terrain)[2] - 36, census(terrain)[3] }
    end
    gate.equal(grown({ 1, 1 }, {}), { 2, 3, 2 })
    gate.equal(grown({ 1, 1 }, { propagate = true }), { 5, 6, 0 })
    gate.equal(grown({ 1, 1 }, { propagate = true }, true), { 3, 4, 2 })
    gate.equal(grown({ 1, 2 }, {})[1], 5)
  end,

  ["a loop closes on itself, stops at what is hidden, and cannot halve a locked edge"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("patch", 5)
    ops.extrude(terrain)
    ops.loop_split(terrain, { edge = terrain:patch(10).edges[2] })
    gate.equal({ census(terrain), #terrain:selected("edge") }, { { 17, 24, 0, 0 }, 4 })
    terrain:set_hidden(3, true)
    ops.loop_split(terrain, { edge = terrain:patch(1).edges[1] })
    gate.equal(census(terrain), { 19, 27, 1, 0 })
    ops.lock_borders(terrain)
    gate.refuses(
      "would be halved, but it is locked",
      ops.loop_split,
      terrain,
      { edge = terrain:patch(7).edges[1] }
    )
  end,

  ["a loop that crosses itself cuts that patch both ways"] = function()
    local terrain = gate.sculpted(3)
    terrain:remove({ 1, 3, 7, 9 })
    terrain:select("edge", { terrain:patch(8).edges[4], terrain:patch(6).edges[3] })
    ops.bridge(terrain)
    ops.loop_split(terrain, { edge = terrain:patch(4).edges[1] })
    gate.equal({ census(terrain)[1], census(terrain)[3] }, { 14, 0 })
  end,

  ["bind snaps a chain onto its host, and unbind moves nothing"] = function()
    for _, parts in ipairs({ 2, 4 }) do
      local terrain, host = gate.bound(parts)
      local bound, middle = gate.sculpt(terrain):snapshot(), gate.vertex_at(terrain, 32, 16)
      terrain:select("vertex", middle)
      gate.refuses("bound already", ops.bind, terrain)
      ops.unbind(terrain)
      gate.equal(terrain:edge(host).role, "open")
      gate.lies_on(terrain, bound)
      gate.refuses("part of a bind", ops.unbind, terrain)
      ops.move(terrain, { delta = { 3, 0, 5 } })
      ops.bind(terrain)
      gate.equal(terrain:edge(host).fine, bound:edge(host).fine)
      gate.lies_on(terrain, bound)
    end
  end,

  ["bind refuses other chains, and patches of two zones"] = function()
    local terrain, host = gate.bound(2)
    terrain:unbind(host)
    local middle = gate.vertex_at(terrain, 32, 16)
    local zoned = terrain:snapshot()
    terrain:split({ t = { 2 } })
    terrain:select("vertex", middle)
    gate.refuses("a chain of 3 edges", ops.bind, terrain)
    terrain:split({ t = { 3 } })
    terrain:select("vertex", gate.vertex_at(terrain, 32, 8))
    gate.refuses("not the middle one", ops.bind, terrain)
    zoned:set("patch", 1, { zone = zoned:add_zone("west") })
    zoned:select("vertex", middle)
    gate.refuses("would cross from zone", ops.bind, zoned)
  end,

  ["a pinwheel of binds is a cycle"] = function()
    local terrain = gate.sculpted(3)
    -- Each side of the middle patch is half of a host whose other half runs on outwards.
    local arms = { { 6, 7, 8 }, { 7, 11, 15 }, { 11, 10, 9 }, { 10, 6, 2 } }
    for index, arm in ipairs(arms) do
      local fine = { terrain:add_edge(arm[1], arm[2]), terrain:add_edge(arm[2], arm[3]) }
      local host = terrain:add_edge(arm[1], arm[3])
      if index < 4 then
        terrain:bind(host, fine)
      else
        gate.refuses("cycle", terrain.bind, terrain, host, fine)
      end
    end
  end,
}
