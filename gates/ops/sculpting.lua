local control = require("drumlin.control")
local gate = require("drumlin.gate")
local lattice = require("drumlin.lattice")
local vec3 = require("drumlin.vec3")

local function all_points(terrain)
  return lattice.of(terrain, terrain:all("patch"))
end

local height = gate.height

--- The ghost's offset at the lattice point that was nearest to a place.
local function ghost_at(terrain, x, y)
  local points, best, least = all_points(terrain), nil, math.huge
  for point = 0, points.count - 1 do
    local was = vec3(points:position(point)) - vec3(points:ghost(point))
    if (was.x - x) ^ 2 + (was.y - y) ^ 2 < least then
      best, least = point, (was.x - x) ^ 2 + (was.y - y) ^ 2
    end
  end
  return vec3(points:ghost(best))
end

--- That a stroke moves the ghost at each point as `expected(position, normal)` says.
local function moves_ghost(terrain, stroke, expected)
  local before, moved = all_points(terrain), 0
  stroke()
  local after = all_points(terrain)
  for point = 0, before.count - 1 do
    local move = expected(vec3(before:position(point)), vec3(before:normal(point)))
    gate.near(vec3(after:position(point)) - vec3(before:position(point)), move, 1e-3)
    moved = moved + (move:length() > 0.01 and 1 or 0)
  end
  assert(moved > 50)
end

local function on_ground(terrain, x, y)
  return vec3(x, y, height(terrain, x, y))
end

local function cone(position, center, radius)
  return math.max(0, 1 - (position - center):length() / radius)
end

local function bell(position, center, radius)
  local t = cone(position, center, radius)
  return t * t * (3 - 2 * t)
end

local function same_ground(terrain, other, tolerance)
  gate.each_point(other, function(patch, s, t, position)
    gate.near(terrain:point(patch, s, t), position, tolerance)
  end)
end

local function smooth_hills(count)
  local terrain = gate.grid(count)
  ops.noise(terrain, { amplitude = 9, scale = 70, direction = "xyz" })
  return terrain
end

return {
  ["one dab on a flat grid gives the least-squares heights, and leaves far patches their bits"] = function()
    local terrain = gate.grid(6)
    local before = terrain:snapshot()
    ops.push(terrain, { path = { 96, 96, 0 }, height = 4 })
    gate.near(height(terrain, 96, 96), 3.234, 5e-4)
    for _, place in ipairs({ { 64, 96 }, { 128, 96 }, { 96, 64 }, { 96, 128 } }) do
      gate.near(height(terrain, place[1], place[2]), -0.199, 5e-4)
    end
    local residuals = terrain:residuals()
    gate.near({ #residuals.patches, residuals.worst, residuals.wanted }, { 16, 0.766, 4 }, 5e-4)
    local fitted, unknowns = terrain:fit_solve(terrain:in_box("patch", { 63, 63, -9 }, { 129, 129, 9 }))
    gate.equal({ #fitted, unknowns }, { 16, 27 })
    gate.each_point(before, function(patch, s, t, position)
      assert(table.find(fitted, patch) or terrain:point(patch, s, t) == position)
    end)
  end,

  ["a dab that reaches no corner still raises its patch, and one that reaches no point does nothing"] = function()
    local terrain = gate.grid(3)
    ops.push(terrain, { path = { 48, 48, 0 }, radius = 12, height = 4 })
    assert(height(terrain, 48, 48) > 0.5)
    local before = terrain:snapshot()
    for _, name in ipairs({ "push", "relax", "flatten_brush", "grab", "pinch", "noise_brush", "paint_mask" }) do
      ops[name](terrain, { path = { { 7, 7, 0 }, { 7, 7.1, 0 } }, radius = 0.5 })
      ops[name](terrain, { path = { 48, 48, 500 } })
      ops[name](terrain, { path = { 900, 900 }, symmetry = "xy" })
      gate.refuses("needs a path", ops[name], terrain)
    end
    assert(terrain:same_as(before))
  end,

  ["a ghost that is the effect of moving one vertex gives that move back"] = function()
    local terrain = gate.sculpted(4)
    terrain:set("edge", terrain:all("edge"), { no_smooth = true })
    local moved, vertex = terrain:snapshot(), gate.vertex_at(terrain, 64, 64)
    moved:write({ [control.vertex(vertex)] = vec3(1, -2, 4) })
    local points, wanted = all_points(terrain), all_points(moved)
    terrain:fit_solve((points:push(function(point)
      return (vec3(wanted:position(point)) - vec3(points:position(point))):unpack()
    end)))
    same_ground(terrain, moved, 1e-4)
  end,

  ["what nine points cannot see stays as it was"] = function()
    local terrain = gate.grid(1)
    terrain:set("patch", 1, { order_s = 2, order_t = 2 })
    local manual = terrain:snapshot()
    terrain:sculpt(function()
      return 0, 0, 1
    end)
    for vertex = 1, 4 do
      gate.near(terrain:vertex(vertex).position.z, 0.9997, 5e-5)
    end
    manual:set("patch", 1, { manual = true })
    manual:lock_borders(true)
    manual:sculpt(function()
      return 0, 0, 1
    end)
    for corner = 1, 4 do
      gate.near(manual:position(control.interior(1, corner)).z, 1.7755, 5e-5)
    end
  end,

  ["a change and then its negative restore the surface, binds and all"] = function()
    local terrain = smooth_hills(4)
    terrain:select("patch", gate.patch_at(terrain, 48, 48))
    ops.subdivide(terrain)
    local before, moves = terrain:snapshot(), {}
    for _, sign in ipairs({ 1, -1 }) do
      local points = all_points(terrain)
      terrain:fit_solve((points:push(function(point)
        moves[point] = moves[point] or 6 * cone(vec3(points:position(point)), vec3(60, 50, 0), 30)
        return 0, 0, sign * moves[point]
      end)))
      assert(sign < 0 or height(terrain, 60, 50) > height(before, 60, 50) + 3)
    end
    same_ground(terrain, before, 1e-6)
  end,

  ["seams stay smooth on uneven, manual, bound ground"] = function()
    local terrain = smooth_hills(5)
    ops.interiors(terrain, { mode = "manual" })
    terrain:select("patch", { gate.patch_at(terrain, 80, 80), gate.patch_at(terrain, 48, 80) })
    ops.subdivide(terrain)
    local before = gate.seam_angles(terrain)
    ops.push(terrain, { path = { { 40, 50 }, { 110, 95 } }, height = 8, radius = 20 })
    ops.noise_brush(terrain, { path = { 70, 80 }, amplitude = 3, radius = 40 })
    gate.near(gate.seam_angles(terrain), before, 1)
  end,

  ["push follows the normal or z, by the cone, the hardness and the opacity"] = function()
    local terrain = gate.sculpted(3)
    local center = on_ground(terrain, 40, 50)
    moves_ghost(terrain, function()
      ops.push(terrain, { path = center, height = 3 })
    end, function(position, normal)
      return normal * 3 * cone(position, center, 24)
    end)
    -- The second stroke is measured to the ghost, and adds to it.
    moves_ghost(terrain, function()
      ops.push(terrain, {
        path = center,
        height = 2,
        direction = "z",
        radius = 20,
        hardness = 0.5,
        opacity = 0.8,
        invert = true,
      })
    end, function(position)
      local inside = cone(position, center, 20)
      return vec3(0, 0, inside > 0 and -2 * 0.8 * (0.5 + 0.5 * inside) or 0)
    end)
  end,

  ["a stroke is the same from 2 points as from 240, and does not build up where it crosses itself"] = function()
    local few, line = gate.sculpted(4), {}
    local many, twice = few:snapshot(), few:snapshot()
    for step = 0, 239 do
      line[step + 1] = { 20 + 90 * step / 239, 31 + 60 * step / 239 }
    end
    ops.push(few, { path = { line[1], line[240] }, height = 5 })
    ops.push(many, { path = line, height = 5 })
    assert(few:same_as(many))
    ops.push(twice, { path = { line, { line[240], line[1] } }, height = 5 })
    gate.near(twice:residuals().wanted, few:residuals().wanted, 0.05)
  end,

  ["nothing is drawn where the pen is lifted"] = function()
    local terrain = gate.sculpted(4)
    ops.push(terrain, {
      path = { { { 10, 60 }, { 30, 60 } }, { { 100, 60 }, { 120, 60 } } },
      radius = 8,
      hardness = 1,
      direction = "z",
    })
    gate.near(
      { ghost_at(terrain, 20, 60).z, ghost_at(terrain, 64, 60).z, ghost_at(terrain, 110, 60).z },
      { 1, 0, 1 }
    )
  end,

  ["symmetry mirrors a stroke about the pivot, or the middle"] = function()
    local terrain = gate.grid(4)
    ops.grab(terrain, { path = { { 50, 30, 0 }, { 44, 33, 5 } }, symmetry = "xy" })
    for _, sign in ipairs({ { 1, 1 }, { -1, 1 }, { 1, -1 }, { -1, -1 } }) do
      gate.near(ghost_at(terrain, 64 - 14 * sign[1], 64 - 34 * sign[2]), { -6 * sign[1], 3 * sign[2], 5 })
    end
    gate.near(ghost_at(terrain, 64, 30).x, 0)
    terrain = gate.grid(4)
    ops.noise_brush(terrain, { path = { 30, 60 }, symmetry = "x" })
    gate.near(ghost_at(terrain, 34, 62), ghost_at(terrain, 94, 62))
    assert(ghost_at(terrain, 34, 62):length() > 0.01)
    terrain = gate.sculpted(4)
    ops.set_pivot(terrain, { point = { 50, 0, 0 } })
    ops.push(terrain, { path = { 20, 60 }, symmetry = "x", direction = "z", hardness = 1, radius = 9 })
    gate.near(
      { ghost_at(terrain, 20, 60).z, ghost_at(terrain, 50, 60).z, ghost_at(terrain, 80, 60).z },
      { 1, 0, 1 }
    )
  end,

  ["a wall that is pushed from the side moves sideways, and the far side of a thin one is not reached"] = function()
    local terrain = gate.grid(3)
    terrain:select("patch", 5)
    ops.extrude(terrain, { height = 64 })
    ops.push(terrain, { path = { 32, 48, 32 }, height = 3, radius = 14 })
    gate.near(terrain:residuals().wanted, 3)
    ops.refine(terrain)
    gate.near(terrain:pick({ 0, 48, 32 }, { 1, 0, 0 }).position, { 29, 48, 32 }, 0.1)

    local sheets = gate.grid(2)
    ops.grid(sheets, { width = 2, depth = 2, origin = { 0, 0, -1 } })
    ops.push(sheets, { path = { 31, 31, 0 }, height = 3 })
    gate.equal(sheets:residuals().patches, { 1, 2, 3, 4 })
  end,

  ["one pass of relax halves a spike, and a rim stays a rim"] = function()
    local terrain = gate.grid(2)
    ops.push(terrain, { path = { 32, 32, 0 }, radius = 1, height = 4 })
    ops.relax(terrain, { path = { 32, 32, 0 }, radius = 200, hardness = 1, passes = 1 })
    gate.near(
      { ghost_at(terrain, 32, 32), ghost_at(terrain, 34, 32), ghost_at(terrain, 32, 30) },
      { { 0, 0, 2 }, { 0, 0, 0.5 }, { 0, 0, 0.5 } }
    )
    gate.near(
      { ghost_at(terrain, 0, 0), ghost_at(terrain, 0, 20), ghost_at(terrain, 34, 34) },
      { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0 } }
    )

    terrain = gate.sculpted(3)
    local before, center = all_points(terrain), on_ground(terrain, 48, 48)
    ops.relax(terrain, { path = center, passes = 1 })
    local after = all_points(terrain)
    for point = 0, before.count - 1 do
      local position, sum, total = vec3(before:position(point)), vec3(0, 0, 0), 0
      for _, other in ipairs(before:neighbours(point)) do
        local offset = vec3(before:position(other)) - position
        sum, total = sum + offset:unit(), total + 1 / offset:length()
      end
      gate.near(vec3(after:ghost(point)), sum / total * cone(position, center, 24) / 2, 1e-5)
    end
  end,

  ["relax leaves flat ground where it is, however unevenly it is tiled"] = function()
    local terrain = gate.grid(3)
    terrain:set("patch", 5, { order_s = 4, order_t = 8 })
    local before = terrain:snapshot()
    ops.relax(terrain, { path = { 40, 40 }, passes = 50 })
    assert(terrain:same_as(before))
  end,

  ["flatten, grab, pinch and noise move the ghost as they say"] = function()
    local start = gate.sculpted(3)
    local center = on_ground(start, 50, 44)
    local function check(op, params, expected)
      local terrain = start:snapshot()
      params.path = params.path or center
      moves_ghost(terrain, function()
        op(terrain, params)
      end, expected)
    end
    check(function(terrain, p)
      ops.flatten_brush(terrain, p)
    end, { z = 5 }, function(position)
      return vec3(0, 0, (5 - position.z) * bell(position, center, 24))
    end)
    check(
      ops.grab,
      { path = { center, center + vec3(30, 0, 0), center + vec3(3, -4, 7) } },
      function(position)
        return vec3(3, -4, 7) * bell(position, center, 24)
      end
    )
    check(function(terrain, p)
      ops.noise_brush(terrain, p)
    end, { direction = "z", amplitude = 3, scale = 10, seed = 4 }, function(at)
      local sum = noise(4, at.x / 10, at.y / 10, at.z / 10) + noise(5, at.x / 5, at.y / 5, at.z / 5) / 2
      return vec3(0, 0, 3 * sum / 1.5 * bell(at, center, 24))
    end)

    start = gate.grid(3)
    ops.rotate(start, { axis = "y", angle = 30 })
    local from, to = on_ground(start, 40, -10 + 30), on_ground(start, 40, 80)
    check(function(terrain, p)
      ops.pinch(terrain, p)
    end, { path = { from, to }, amount = 0.5 }, function(position)
      local nearest = vec3(from.x, math.clamp(position.y, from.y, to.y), from.z)
      return (nearest - position) * 0.5 * cone(position, nearest, 24)
    end)
    local before = start:snapshot()
    ops.flatten_brush(start, { path = from, plane = "slope" })
    same_ground(start, before, 1e-3)
  end,

  ["refine splits only where the detail is, keeps paint and shows what was asked for"] = function()
    local terrain = gate.sculpted(6)
    local before, center = terrain:snapshot(), on_ground(terrain, 80, 80)
    gate.refuses("no sculpted detail", ops.refine, terrain)
    ops.push(terrain, { path = center, radius = 7, height = 5, direction = "z", falloff = "smooth" })
    assert(height(terrain, 80, 80) - center.z < 2)
    ops.refine(terrain, { tolerance = 0.05 })
    assert(terrain:residuals().worst <= 0.05)
    for x = 60, 100, 2.5 do
      local was = on_ground(before, x, 80.5)
      gate.near(height(terrain, x, 80.5), was.z + 5 * bell(was, center, 7), 0.15)
    end
    -- Splitting all as finely would make thousands.
    assert(terrain:count("patch") < 300)
    for _, patch in ipairs(terrain:all("patch")) do
      local middle = terrain:point(patch, 0.5, 0.5)
      assert(
        terrain:patch(patch).order_s == 16 or math.max(math.abs(middle.x - 80), math.abs(middle.y - 80)) < 50
      )
    end
  end,

  ["a stroke that refines leaves far detail waiting, and what was selected stays so at every level"] = function()
    local terrain = gate.grid(8)
    terrain:select_all("vertex")
    ops.push(terrain, { path = { { 20, 110 }, { 230, 110 } }, radius = 8, height = 4 })
    local far = height(terrain, 200, 110)
    ops.push(terrain, { path = { 40, 120 }, radius = 12, refine = true })
    gate.near(height(terrain, 200, 110), far, 0.05)
    gate.equal(#terrain:selected(), terrain:count("vertex"))
    terrain:select("patch", {}, "add")
    assert(#terrain:selected() == terrain:count("patch") and terrain:count("patch") > 64)
  end,

  ["refine doubles tiles only where two must be halved"] = function()
    local terrain = gate.grid(3)
    terrain:set("patch", terrain:all("patch"), { order_s = 4, order_t = 4 })
    ops.push(terrain, { path = { 48, 48, 0 }, radius = 7, height = 5, refine = true, tolerance = 0.5 })
    gate.near(height(terrain, 48, 48), 5, 0.5)
    local small = terrain:patch(gate.patch_at(terrain, 47, 47))
    assert(terrain:lengths(gate.patch_at(terrain, 47, 47)) <= 16 and small.order_s == 2)
  end,

  ["any other edit ends the ghost, and so does forgetting it"] = function()
    local edits = {
      function(terrain)
        ops.move(terrain, { delta = { 0, 0, 1 } })
      end,
      ops.subdivide,
      ops.add_layer,
      function(terrain)
        ops.forget_detail(terrain)
      end,
    }
    for _, edit in ipairs(edits) do
      local terrain = gate.sculpted(2)
      ops.push(terrain, { path = { 30, 30 } })
      ops.select_grow(terrain)
      assert(terrain:residuals().wanted > 0.9)
      edit(terrain)
      gate.equal(terrain:residuals().patches, {})
    end
  end,

  ["locked borders and frozen zones hold, under refining too"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    ops.lock_borders(terrain, { locked = true })
    local before = terrain:snapshot()
    ops.push(terrain, { path = { 28, 12 }, height = 4, refine = true })
    assert(height(terrain, 22, 14) > height(before, 22, 14) + 1)
    local points = all_points(terrain)
    for point = 0, points.count - 1 do
      assert(not points:is(point, lattice.ON_RIM) or vec3(points:ghost(point)):length() == 0)
    end

    terrain = gate.sculpted(4)
    terrain:select("patch", terrain:in_box("patch", { 60, -9, -9 }, { 140, 140, 9 }))
    terrain:set("patch", terrain:selected(), { zone = terrain:add_zone("east") })
    ops.freeze_zone(terrain, { zone = "east", frozen = true })
    before = terrain:snapshot()
    ops.push(terrain, { path = { 55, 64 }, height = 4, refine = true })
    gate.near(height(terrain, 45, 64) - height(before, 45, 64), 4 * 14 / 24, 0.6)
    gate.equal(height(terrain, 70, 64), height(before, 70, 64))

    local lone = gate.grid(1)
    ops.lock_borders(lone, { locked = true })
    gate.refuses("is locked", ops.push, lone, { path = { 16, 16 } })
  end,

  ["collapsed edges and points do not upset a fit"] = function()
    local terrain = gate.sculpted(3)
    local edge = terrain:patch(5).edges[1]
    local ends = terrain:edge(edge).vertices
    terrain:place(control.vertex(ends[2]), terrain:vertex(ends[1]).position)
    for _, handle in ipairs(terrain:handles(ends[1])) do
      terrain:place(handle.control, terrain:vertex(ends[1]).position)
    end
    terrain:place(control.handle(edge, 2), terrain:vertex(ends[1]).position)
    local before = terrain:snapshot()
    ops.push(terrain, { path = terrain:vertex(ends[1]).position, height = 3, refine = true })
    gate.near(terrain:vertex(ends[1]).position, before:vertex(ends[1]).position, 3.2)
    for _, point in ipairs(gate.controls(terrain)) do
      assert(math.abs(terrain:position(point).z) < 15)
    end
  end,

  ["a move that is not a number is refused by its place"] = function()
    local terrain = gate.grid(1)
    gate.refuses("not finite", terrain.sculpt, terrain, function()
      return 0, 0, 0 / 0
    end)
    gate.fails("three numbers", terrain.sculpt, terrain, function()
      return 1
    end)
    local points = all_points(terrain)
    ops.subdivide(terrain)
    gate.refuses("have changed", points.push, points, function() end)
  end,

  ["the lattice has each point once, across turned patches, binds and unequal tiles"] = function()
    local terrain = gate.sculpted(2)
    terrain:select("patch", 2)
    ops.turn(terrain)
    terrain:select("patch", 3)
    ops.subdivide(terrain)
    local points = all_points(terrain)
    gate.equal({ points.count, buffer.len(select(2, points:links())) / 4 }, { 33 * 33, 4 * 33 * 32 })
    terrain:write_paint(1, nil)
    terrain:set("patch", 1, { order_s = 4 })
    -- Its 15 inner rows and its rim lose 12 points each. The row that it shares keeps the neighbour's.
    gate.equal(all_points(terrain).count, 33 * 33 - 16 * 12)
  end,
}
