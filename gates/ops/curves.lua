local gate = require("drumlin.gate")
local paint = require("drumlin.paint")
local tiling = require("drumlin.tiling")
local vec3 = require("drumlin.vec3")

local height = gate.height

local function hills()
  local terrain = gate.grid(6)
  ops.noise(terrain, { amplitude = 14, scale = 80, seed = 2 })
  return terrain
end

--- A ridge of 50 m along y = 96, on refined ground.
local function ridge()
  local terrain = gate.grid(6)
  terrain:sculpt(function(x, y)
    return 0, 0, 50 * math.exp(-((y - 96) / 30) ^ 2) + noise(1, x / 20, y / 20, 0)
  end, { refine = true, tolerance = 0.4 })
  terrain:select("patch", {})
  return terrain
end

--- Vertices less edges plus patches, with each bind as its fine edges: 1 for a sheet, 2 less for a handle.
local function euler(terrain)
  local counts = gate.counts(terrain)
  return counts[2] - (counts[3] - #gate.edges(terrain, "host")) + counts[1]
end

--- Whether each sheet that a plumb line meets faces up.
local function sheets(terrain, x, y)
  local found, hit = {}, terrain:pick({ x, y, 1e4 }, { 0, 0, -1 })
  while hit do
    table.insert(found, hit.normal.z > 0)
    hit = terrain:pick({ x, y, hit.position.z - 0.01 }, { 0, 0, -1 })
  end
  return found
end

local function plan_of(terrain, name)
  local places = {}
  for index, point in ipairs(terrain:curve(name).points) do
    places[index] = { point.position.x, point.position.y, point.width }
  end
  return places
end

return {
  ["points are added, inserted, changed and removed"] = function()
    local terrain = hills()
    for _, x in ipairs({ 20, 100, 160, 60 }) do
      ops.curve_point(terrain, { at = { x, 50, 0 }, width = x / 10 })
    end
    gate.equal(
      plan_of(terrain, "Curve 1"),
      { { 20, 50, 2 }, { 60, 50, 6 }, { 100, 50, 10 }, { 160, 50, 16 } }
    )
    ops.curve_point(terrain, { at = { 9, 9, 0 }, new = true })
    ops.curve_point(terrain, { curve = "Curve 1", index = 2, width = 3, lift = 5 })
    ops.curve_point(terrain, { index = 3, remove = true })
    gate.equal(plan_of(terrain, "Curve 1"), { { 20, 50, 2 }, { 60, 50, 3 }, { 160, 50, 16 } })
    gate.near(terrain:curve("Curve 1").points[2].position.z, height(terrain, 60, 50) + 5)
    ops.curve_point(terrain, { curve = "Curve 2", index = 1, remove = true })
    gate.equal(terrain:curve_names(), { "Curve 1" })
    gate.refuses("has no point 9", ops.curve_point, terrain, { index = 9 })
    gate.refuses("no curve named 'x'", ops.road, terrain, { curve = "x" })
  end,

  ["a road is level across, keeps its grade, meets the ground at its ends and has banks"] = function()
    local terrain = hills()
    local before = terrain:snapshot()
    ops.curve(terrain, { path = { { 10, 90 }, { 180, 90 } }, width = 10 })
    ops.road(terrain, { grade = 5, shoulder = 2, bank = 30, cutting = 45, tolerance = 0.05 })
    local deepest, steepest = 0, 0
    for x = 10, 170, 10 do
      local bed = height(terrain, x, 90)
      gate.near({ height(terrain, x, 84), height(terrain, x, 96) }, { bed, bed }, 0.12)
      assert(math.abs(height(terrain, x + 10, 90) - bed) < 0.5 + 0.1)
      local rise = height(terrain, x, 103) - bed
      assert(rise < 6 and rise > -6 * math.tan(math.rad(30)))
      gate.near(height(terrain, x, 180), height(before, x, 180), 0.05)
      deepest = math.max(deepest, math.abs(bed - height(before, x, 90)))
      steepest = math.max(steepest, math.abs(height(before, x + 10, 90) - height(before, x, 90)))
    end
    assert(deepest > 3 and steepest > 1.5)
    gate.near(
      { height(terrain, 10, 90), height(terrain, 180, 90) },
      { height(before, 10, 90), height(before, 180, 90) },
      0.1
    )
  end,

  ["it leans into a bend"] = function()
    local terrain = gate.grid(4)
    local arc = {}
    for step = 0, 8 do
      arc[step + 1] = { 64 + 25 * math.cos(step * math.pi / 8), 40 + 25 * math.sin(step * math.pi / 8) }
    end
    ops.curve(terrain, { path = arc, width = 10 })
    ops.road(terrain, { lean = 10, smoothing = 8, tolerance = 0.03 })
    gate.near(height(terrain, 64, 68) - height(terrain, 64, 62), 6 * math.tan(math.rad(10)), 0.08)
  end,

  ["a river only descends, in a bed of its depth"] = function()
    local terrain = hills()
    ops.curve(terrain, { path = { { 10, 90 }, { 180, 90 } }, width = 16 })
    local way = height(terrain, 10, 90) > height(terrain, 180, 90) and 1 or -1
    ops.road(terrain, { kind = "river", depth = 3, tolerance = 0.05 })
    for x = 15, 175, 5 do
      assert(height(terrain, x + 5 * way, 90) < height(terrain, x, 90) + 0.1)
      gate.near(height(terrain, x, 98.5) - height(terrain, x, 90), 3, 0.15)
    end
  end,

  ["moving a point redoes the road, and deleting the curve takes it away"] = function()
    local terrain = hills()
    local before, fresh = terrain:snapshot(), terrain:snapshot()
    ops.curve(terrain, { path = { { 10, 30 }, { 90, 30 }, { 180, 40 } } })
    ops.road(terrain, { grade = 4, tolerance = 0.1 })
    ops.curve_point(terrain, { index = 2, at = { 90, 150, 0 } })
    ops.curve(fresh, { path = { { 10, 30 }, { 90, 150 }, { 180, 40 } } })
    ops.road(fresh, { grade = 4, tolerance = 0.1 })
    gate.equal(terrain:layers(), { { name = "Curve 1", weight = 1, muted = false, active = false } })
    for step = 0, 99 do
      local x, y = 15 + 17 * (step % 10), 10 + 17 * math.floor(step / 10)
      gate.near(height(terrain, x, y), height(fresh, x, y), 0.25)
    end
    local kept = terrain:snapshot()
    ops.delete_curve(terrain)
    gate.lies_on(before, terrain)
    ops.merge_layer(kept, { layer = "Curve 1" })
    local merged = kept:snapshot()
    ops.curve_point(kept, { index = 2, at = { 90, 100, 0 } })
    gate.equal({ #kept:layers(), height(kept, 90, 150) }, { 0, height(merged, 90, 150) })
  end,

  ["roads cross on the level, and one that was laid over another is redone with it"] = function()
    local terrain = hills()
    local alone = terrain:snapshot()
    local function second(ground)
      ops.curve(ground, { name = "b", path = { { 100, 20 }, { 100, 120 } } })
      ops.road(ground, { grade = 30, tolerance = 0.1 })
    end
    ops.curve(terrain, { name = "a", path = { { 10, 90 }, { 180, 90 } } })
    ops.road(terrain, { grade = 3, tolerance = 0.1 })
    local bed = height(terrain, 100, 90)
    assert(math.abs(bed - height(alone, 100, 90)) > 2)
    second(terrain)
    gate.near(height(terrain, 100, 90), bed, 0.5)
    ops.curve(terrain, { name = "a", path = { { 10, 185 }, { 40, 185 } } })
    second(alone)
    for y = 20, 120, 10 do
      gate.near(height(terrain, 100, y), height(alone, 100, y), 0.25)
    end
    gate.equal(terrain:curve_names(), { "b", "a" })
  end,

  ["a road's layer takes no handwork that a redo would lose"] = function()
    local terrain = hills()
    ops.curve(terrain, { path = { { 10, 90 }, { 80, 90 } } })
    ops.road(terrain, { refine = false })
    gate.refuses("would be lost", ops.activate_layer, terrain, { layer = "Curve 1" })
    terrain:activate_layer("Curve 1")
    gate.refuses("is active", ops.curve_point, terrain, { index = 1, at = { 9, 80, 0 } })
  end,

  ["on tiles of 30 m a road and a refining brush make the tiles that they need"] = function()
    local terrain = new_terrain()
    ops.grid(terrain, { width = 2, depth = 2, size = 480 })
    ops.rotate(terrain, { axis = "x", angle = 20, pivot = "world" })
    ops.curve(terrain, { path = { { 400, 305 }, { 560, 305 } } })
    ops.road(terrain)
    gate.near({ height(terrain, 470, 302), height(terrain, 470, 308) }, { 111.01, 111.01 }, 0.25)
    ops.push(
      terrain,
      { path = { 705, 700 }, radius = 10, height = 5, direction = "z", falloff = "smooth", refine = true }
    )
    gate.near(height(terrain, 705, 700), 700 * math.tan(math.rad(20)) + 5, 0.4)
    assert(terrain:count("patch") < 2000 and #terrain:selected() == terrain:count("patch"))
  end,

  ["a tunnel joins unequal mouths, binds and all, and leaves the ground closed"] = function()
    local terrain = ridge()
    local before, open = terrain:snapshot(), #gate.edges(terrain, "open")
    terrain:select("patch", gate.patch_at(terrain, 100, 66))
    for _ = 1, 2 do
      local chosen = terrain:selected()
      terrain:select("patch", gate.patch_at(terrain, 100, 126))
      ops.subdivide(terrain)
      terrain:select("patch", chosen)
    end
    terrain:select("patch", terrain:in_box("patch", { 95, 115, -9 }, { 113, 129, 99 }), "add")
    ops.tunnel(terrain, { width = 8, roughness = 0, rounding = 0 })
    gate.equal({ euler(terrain), #gate.edges(terrain, "open") }, { -1, open })
    gate.equal(sheets(terrain, 104, 96), { true, false, true })
    local roof = terrain:pick({ 104, 96, 45 }, { 0, 0, -1 }).position
    local floor = terrain:pick({ 104, 96, roof.z - 1 }, { 0, 0, -1 }).position
    gate.near(roof.z - floor.z, 8 * 0.8, 0.2)
    gate.near(height(terrain, 104, 96), height(before, 104, 96))
  end,

  ["a road through a tunnel leaves the hill, and one into an overhang is refused"] = function()
    local terrain = ridge()
    ops.curve(terrain, { path = { { 90, 52 }, { 90, 140 } }, width = 12 })
    ops.tunnel(terrain)
    local before = terrain:snapshot()
    ops.road(terrain)
    for x = 60, 120, 5 do
      gate.near(height(terrain, x, 96), height(before, x, 96), 0.05)
    end
    terrain = gate.grid(5)
    terrain:select("patch", 13)
    ops.extrude(terrain, { height = 30, outline = 8 })
    ops.curve(terrain, { path = { { 10, 80 }, { 150, 80 } } })
    gate.refuses("overhang at", ops.road, terrain)
  end,

  ["a road goes on level where its curve leaves the ground, and is redone under hidden patches"] = function()
    local terrain = gate.grid(4)
    ops.move(terrain, { delta = { 0, 0, 100 } })
    ops.curve(terrain, { path = { { -9, 60 }, { 135, 60 } } })
    ops.road(terrain, { kind = "river", depth = 2 })
    gate.near(
      { height(terrain, 2, 60), height(terrain, 126, 60), height(terrain, 64, 80) },
      { 98, 98, 100 },
      0.2
    )
    terrain:select("patch", terrain:in_box("patch", { 31, 31, 0 }, { 97, 97, 200 }))
    ops.hide(terrain)
    ops.curve(terrain, { path = { { -9, 70 }, { 135, 70 } } })
    gate.equal(terrain:pick({ 50, 70, 200 }, { 0, 0, -1 }), nil)
    ops.unhide_all(terrain)
    gate.near(height(terrain, 50, 70), 98, 0.2)
    gate.refuses("cannot be the selection", ops.road, terrain, { mask = "not Selection" })
    ops.curve(terrain, { name = "off", path = { { 500, 0 }, { 600, 0 } } })
    gate.refuses("nowhere over", ops.road, terrain)
  end,

  ["a road over a tunnel leaves it as it is"] = function()
    local terrain = ridge()
    ops.curve(terrain, { name = "under", path = { { 90, 58 }, { 90, 134 } }, width = 12 })
    ops.tunnel(terrain)
    local before = terrain:snapshot()
    ops.curve(terrain, { name = "over", path = { { 20, 88 }, { 170, 88 } } })
    ops.road(terrain)
    local inside = { 90, 90, 10 }
    gate.near(terrain:pick(inside, { 0, 0, -1 }).position, before:pick(inside, { 0, 0, -1 }).position, 0.05)
    gate.near(height(terrain, 90, 85), height(terrain, 90, 91), 0.4)
  end,

  ["it follows a curve, makes its own mouths, and moves with a layer"] = function()
    local terrain = ridge()
    terrain:add_layer("lift")
    terrain:activate_layer("lift")
    terrain:select_all("patch")
    ops.move(terrain, { delta = { 0, 0, 40 } })
    terrain:activate_layer(nil)
    ops.curve(terrain, { path = { { 60, 58 }, { 85, 96 }, { 60, 134 } }, width = 12 })
    ops.tunnel(terrain)
    gate.equal(
      { euler(terrain), sheets(terrain, 85, 96), sheets(terrain, 60, 96) },
      { -1, { true, false, true }, { true } }
    )
    local roof = terrain:pick({ 85, 96, 80 }, { 0, 0, -1 }).position.z
    ops.mute_layer(terrain, { layer = "lift", muted = true })
    gate.near(terrain:pick({ 85, 96, 40 }, { 0, 0, -1 }).position.z, roof - 40)
  end,

  ["over the ground it is an arch, and under flat ground it dives"] = function()
    local terrain = gate.sculpted(5)
    terrain:select("patch", { gate.patch_at(terrain, 48, 48), gate.patch_at(terrain, 112, 112) })
    local cave = terrain:snapshot()
    ops.tunnel(terrain, { kind = "arch", rise = 40, roughness = 0, rounding = 0, width = 10 })
    ops.tunnel(cave)
    gate.equal(
      { sheets(terrain, 80, 80), sheets(cave, 80, 80) },
      { { true, false, true }, { true, false, true } }
    )
    gate.near(height(terrain, 80, 80), 44, 2.5)
    assert(math.abs(height(cave, 80, 80)) < 3)
  end,

  ["a road that passes close to an arch does not cut into it"] = function()
    local terrain = gate.sculpted(8)
    ops.curve(terrain, { name = "arch", path = { { 128, 70 }, { 128, 190 } }, width = 20 })
    terrain:select("patch", {})
    ops.tunnel(terrain, { kind = "arch", rise = 70 })
    local before = terrain:snapshot()
    ops.curve(terrain, { name = "way", path = { { 10, 48 }, { 246, 48 } } })
    ops.road(terrain)
    local measured = 0
    for _, patch in ipairs(before:all("patch")) do
      local at = before:point(patch, 0.5, 0.5)
      if at.z > 12 then
        measured = measured + 1
        gate.near(terrain:nearest(at).distance, 0, 0.2)
      end
    end
    assert(measured > 50)
    gate.near(height(terrain, 60, 45), height(terrain, 60, 51), 0.2)
  end,

  ["its mouths are round, and the ground outside them stays"] = function()
    local terrain = gate.sculpted(8)
    local before = terrain:snapshot()
    ops.curve(terrain, { path = { { 128, 60 }, { 128, 200 } }, width = 16 })
    terrain:select("patch", {})
    ops.tunnel(terrain, { kind = "arch" })
    local is_tube, lip = {}, {}
    for _, patch in ipairs(terrain:with_attribute("patch", "tube")) do
      is_tube[patch] = terrain:attribute("patch", patch, "tube") == "wall"
    end
    for _, patch in ipairs(terrain:all("patch")) do
      for side = 1, is_tube[patch] and 0 or 4 do
        local others, edge = terrain:across(patch, side), terrain:side(patch, side)
        lip[#lip + 1] = is_tube[others[1] or 0] and terrain:edge(edge).vertices or nil
      end
      gate.near(is_tube[patch] and 0 or before:nearest((terrain:point(patch, 0.5, 0.5))).distance, 0, 0.15)
    end
    -- A rim of the grid's own edges turns by 90 degrees.
    local heading = {}
    for _, ends in ipairs(lip) do
      local way = (terrain:vertex(ends[2]).position - terrain:vertex(ends[1]).position):unit()
      for _, vertex in ipairs(ends) do
        assert(math.abs(way:dot(heading[vertex] or way)) > math.cos(math.rad(55)))
        heading[vertex] = way
      end
    end
    assert(#lip > 16)
  end,

  ["in painted ground it takes the paint, and a mask finds it"] = function()
    local terrain = ridge()
    terrain:select_all("patch")
    ops.fill_tiles(terrain, { set = "sand" })
    ops.fill_color(terrain, { color = "#804020" })
    ops.curve(terrain, { path = { { 90, 58 }, { 90, 134 } }, width = 12 })
    ops.tunnel(terrain)
    terrain:select_all("patch")
    gate.equal(ops.check_seams(terrain), {})
    for _, patch in ipairs(terrain:all("patch")) do
      gate.equal(tiling.set_at(terrain, patch, 0.5, 0.5), (tiling.set(terrain, "sand")))
      gate.equal({ paint.read(terrain, patch):color(1, 1) }, { 128, 64, 32 })
    end
    ops.fill_color(terrain, { color = "#000000", mask = "tunnel" })
    local roof = terrain:pick({ 90, 96, 99 }, { 0, 0, -1 })
    local inside = terrain:pick(roof.position - vec3(0, 0, 1), { 0, 0, -1 })
    gate.equal(
      { (paint.read(terrain, roof.patch):color(1, 1)), (paint.read(terrain, inside.patch):color(1, 1)) },
      { 128, 0 }
    )
  end,

  ["what cannot be a mouth is refused"] = function()
    local terrain = gate.sculpted(7)
    local function refuses(words, patches)
      terrain:select("patch", patches)
      gate.refuses(words, ops.tunnel, terrain)
    end
    refuses("the selection makes 1", { 9 })
    refuses("ground all round", { 1, 25 })
    refuses("one piece", { 9, 10, 11, 16, 18, 23, 24, 25, 41 })
    refuses("touches itself", { 9, 17, 41 })
    ops.curve(terrain, { path = { { 100, 100 }, { 104, 100 } } })
    refuses("too close", {})
  end,
}
