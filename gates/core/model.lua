-- The rules of the terrain itself, through the primitives.
local control = require("drumlin.control")
local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

local function on_the_arch(parts)
  local terrain, host = gate.bound(parts)
  local from, to = gate.vertex_at(terrain, 32, 0), gate.vertex_at(terrain, 32, 32)
  local first = control.handle_at(terrain, host, from)
  terrain:place(first, { 32, 8, 8 })
  terrain:place(control.handle_at(terrain, host, to), { 32, 24, 16 })
  return terrain, host, first
end

local function write(terrain, point, x, y, z)
  local controls, deltas = buffer.create(4), buffer.create(24)
  buffer.writeu32(controls, 0, point)
  for index, value in ipairs({ x, y, z }) do
    buffer.writef64(deltas, 8 * index - 8, value)
  end
  return terrain:write_delta(controls, deltas)
end

return {
  ["bound vertices and fine handles lie on the arch"] = function()
    local terrain = on_the_arch(4)
    for y, expected in pairs({ [8] = { 32, 7.25, 5.625 }, [16] = { 32, 16, 9 }, [24] = { 32, 24.75, 7.875 } }) do
      gate.near(terrain:vertex(gate.vertex_at(terrain, 32, y)).position, expected)
    end
    local fine = terrain:patch(2).edges[1]
    gate.near(terrain:position(control.handle(fine, 2)), { 32, 2, 2 })
    gate.near(terrain:position(control.handle(fine, 1)), { 32, 4.5, 4 })
    gate.equal({ write(terrain, control.handle(fine, 1), 0, 0, 1) }, { 0, 1 })
  end,

  ["raising a host's handle by 8 carries the middle vertex and its free handle up by 3"] = function()
    local terrain, _, first = on_the_arch(2)
    local middle = gate.vertex_at(terrain, 32, 16)
    local free = control.handle_at(terrain, terrain:patch(2).edges[4], middle)
    local before = terrain:position(free)
    write(terrain, first, 0, 0, 8)
    gate.near(terrain:vertex(middle).position, { 32, 16, 12 })
    gate.near(terrain:position(free) - before, { 0, 0, 3 })
  end,

  ["unbinding moves nothing, at any weight of a layer"] = function()
    local terrain, host = gate.bound(4)
    gate.sculpt(terrain):add_layer("top")
    terrain:activate_layer("top")
    ops.noise(terrain, { scale = 15 })
    local bound = terrain:snapshot()
    terrain:unbind(host)
    gate.equal(#gate.edges(terrain, "fine"), 0)
    for _, weight in ipairs({ 1, 0.3, 0 }) do
      terrain:set_layer("top", { weight = weight })
      bound:set_layer("top", { weight = weight })
      gate.each_point(bound, function(patch, s, t, position)
        gate.near(terrain:point(patch, s, t), position, 1e-9)
      end)
    end
  end,

  ["a manual interior raised by 9 lifts the middle by 81/64 and no edge"] = function()
    local terrain = gate.sculpted(2)
    local before = terrain:snapshot()
    gate.equal({ write(terrain, control.interior(2, 1), 0, 0, 9) }, { 0, 1 })
    terrain:set("patch", 2, { manual = true })
    gate.equal(terrain:point(2, 0.3, 0.7), (before:point(2, 0.3, 0.7)))
    write(terrain, control.interior(2, 1), 0, 0, 9)
    gate.near(terrain:point(2, 0.5, 0.5) - before:point(2, 0.5, 0.5), { 0, 0, 81 / 64 })
    gate.equal(terrain:point(2, 0, 0.5), (before:point(2, 0, 0.5)))
    terrain:set("patch", 2, { manual = false })
    assert(terrain:same_as(before))
  end,

  ["merging a layer keeps the ground"] = function()
    local terrain = gate.sculpted(1)
    local start = terrain:point(1, 0.2, 0.4)
    terrain:add_layer("a")
    terrain:activate_layer("a")
    ops.move(terrain, { delta = { 0, 0, 4 } })
    terrain:set_layer("a", { weight = 0.25 })
    terrain:merge_layer("a")
    gate.equal(terrain:layers(), {})
    gate.near(terrain:point(1, 0.2, 0.4), start + vec3(0, 0, 1))
  end,

  ["selections convert between levels"] = function()
    local terrain = gate.grid(3)
    terrain:select("patch", 5)
    gate.equal({ #terrain:selected("edge"), #terrain:selected("vertex") }, { 4, 4 })
    terrain:select("vertex", terrain:selected("vertex"))
    gate.equal(#terrain:selected("patch", "touching"), 9)
    gate.equal(terrain:selected("patch"), { 5 })
    gate.equal({ terrain:selected("zone"), terrain:selected("zone", "touching") }, { {}, { 1 } })
    gate.equal(terrain:in_box("patch", { 0, 0, -1 }, { 64, 32, 1 }), { 1, 2 })
  end,

  ["removing a patch drops what only it used, and releases its bind"] = function()
    local terrain = gate.sculpt(gate.bound(2))
    local before = terrain:snapshot()
    terrain:remove(2)
    terrain:select_all("vertex")
    ops.move(terrain)
    gate.equal(gate.counts(terrain), { 2, 7, 8 })
    gate.equal(gate.edges(terrain, "host"), {})
    gate.near(terrain:point(3, 0, 0.5), (before:point(3, 0, 0.5)), 1e-9)
    gate.equal(terrain:add_vertex({ 0, 0, 0 }), 9)
  end,

  ["illegal topology is refused by name"] = function()
    local terrain, host = gate.bound(4)
    local edges, fine = terrain:patch(1).edges, terrain:edge(host).fine
    gate.refuses("already runs along edge", terrain.add_patch, terrain, edges, 1)
    gate.refuses(
      "must make a ring",
      terrain.add_patch,
      terrain,
      { edges[1], edges[3], edges[2], edges[4] },
      1
    )
    gate.refuses("not open", terrain.bind, terrain, host, fine)
    terrain:unbind(host)
    gate.refuses("2 or 4 edges, not 3", terrain.bind, terrain, host, { fine[1], fine[2], fine[3] })
    terrain:bind(host, fine)
    terrain:set("patch", 3, { zone = terrain:add_zone("other") })
    gate.refuses("would cross from zone 'terrain' to zone 'other'", ops.move, terrain)
    gate.fails("there is no patch 99", terrain.patch, terrain, 99)
    gate.fails("no method 'displase' (did you mean 'displace'?)", function()
      terrain:displase()
    end)
  end,

  ["nothing gets past a lock"] = function()
    local function frozen()
      local terrain = gate.sculpted(2)
      terrain:set("patch", 1, { zone = terrain:add_zone("ice") })
      terrain:set("zone", 2, { frozen = true })
      ops.move(terrain)
      return terrain
    end
    for _, attempt in ipairs({
      function(terrain)
        terrain:place(control.vertex(5), { 0, 0, 9 })
      end,
      function(terrain)
        terrain:remove(2)
      end,
      function(terrain)
        terrain:write_paint(1, nil)
      end,
      function(terrain)
        terrain:separate(2)
      end,
      function(terrain)
        terrain:set("patch", 4, { zone = 2 })
      end,
    }) do
      local terrain = frozen()
      attempt(terrain)
      gate.refuses("zone 'ice' is frozen", ops.move, terrain)
    end
  end,
}
