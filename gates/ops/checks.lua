local gate = require("drumlin.gate")

local function all_found(terrain)
  terrain:select_all("patch")
  return {
    #ops.check_gaps(terrain),
    #ops.check_junctions(terrain),
    #ops.check_facing(terrain),
    #ops.check_stretch(terrain),
  }
end

local function fix(terrain, problem)
  terrain:select(problem.fix.level or "patch", problem.fix.ids or { problem.patch })
  ops[problem.fix.op](terrain, problem.fix.params)
end

local function two_apart(gap)
  local terrain = gate.grid(1)
  ops.grid(terrain, { width = 1, depth = 1, origin = { 32 + gap, 0, 0 }, zone = "east" })
  return terrain
end

return {
  sound_ground_has_no_problem = function()
    local terrain = gate.sculpted(3)
    terrain:select("patch", { 5 })
    ops.extrude(terrain, { height = 20 })
    ops.subdivide(terrain)
    gate.equal(all_found(terrain), { 0, 0, 0, 0 })
  end,

  a_gap_is_found_and_welded = function()
    gate.equal(all_found(two_apart(1.2)), { 0, 0, 0, 0 })
    local terrain = two_apart(0.3)
    gate.equal(all_found(terrain), { 1, 0, 0, 0 })
    assert(ops.check_gaps(terrain)[1].message:find("0.300 m"))
    fix(terrain, ops.check_gaps(terrain)[1])
    gate.equal({ all_found(terrain), #gate.edges(terrain, "shared") }, { { 0, 0, 0, 0 }, 1 })
  end,

  a_t_junction_is_found_and_bound = function()
    local terrain, host = gate.bound(2)
    gate.sculpt(terrain):unbind(host)
    gate.equal(all_found(terrain), { 0, 1, 0, 0 })
    fix(terrain, ops.check_junctions(terrain)[1])
    gate.equal({ all_found(terrain), gate.edges(terrain, "host") }, { { 0, 0, 0, 0 }, { host } })
  end,

  a_flipped_patch_is_found_and_flipped_back = function()
    local terrain = gate.sculpted(2)
    local before = terrain:snapshot()
    ops.flip(terrain)
    gate.lies_on(terrain, before)
    gate.near(select(2, terrain:point(1, 0.2, 0.7)), -select(2, before:point(1, 0.7, 0.2)))
    terrain = two_apart(0)
    ops.flip(terrain)
    gate.equal(all_found(terrain), { 0, 0, 1, 0 })
    gate.equal(ops.check_facing(terrain)[1].patch, 2)
    fix(terrain, ops.check_facing(terrain)[1])
    gate.equal(all_found(terrain), { 1, 0, 0, 0 })
  end,

  a_fold_is_found = function()
    local terrain = gate.grid(2)
    terrain:select("vertex", { gate.vertex_at(terrain, 32, 32) })
    ops.move(terrain, { delta = { 45, 0, 0 } })
    terrain:select_all("patch")
    gate.equal({ ops.check_facing(terrain)[1].patch, ops.check_facing(terrain)[2].patch }, { 2, 4 })
  end,

  stretched_tiles_are_found_and_fitted = function()
    local terrain = gate.sculpted(1)
    ops.tile_orders(terrain, { s = 4 })
    gate.equal(all_found(terrain), { 0, 0, 0, 1 })
    fix(terrain, ops.check_stretch(terrain)[1])
    gate.equal({ all_found(terrain), terrain:patch(1).order_s }, { { 0, 0, 0, 0 }, 16 })
  end,
}
