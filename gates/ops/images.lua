local gate = require("drumlin.gate")
local lattice = require("drumlin.lattice")
local paint = require("drumlin.paint")
local vec3 = require("drumlin.vec3")

-- Both are 16-bit. The ramp is 2 x 2, and its grey is 0.8 east + 0.2 north.
local WAVES, RAMP = args[1] .. "/../fixtures/waves.png", args[1] .. "/../fixtures/ramp.png"

--- The 41 x 25 samples of the waves, from 0 to 1. One is a spike.
local function wave(column, row)
  local spike = column == 30 and row == 6 and 9000 or 0
  return math.round(30000 + 20000 * math.sin(column / 6) * math.cos(row / 5) + spike) / 65535
end

local height = gate.height

local function each_ghost(terrain, visit)
  local points = lattice.of(terrain, terrain:all("patch"))
  for point = 0, points.count - 1 do
    visit(vec3(points:position(point)) - vec3(points:ghost(point)), vec3(points:ghost(point)))
  end
end

return {
  ["a heightmap holds to the tolerance at every sample, with its top row north"] = function()
    local terrain = new_terrain()
    ops.import_heightmap(terrain, {
      file = WAVES,
      cell_size = 3,
      height_range = { -10, 30 },
      fit_tolerance = 0.05,
      origin = { 500, 0, 7 },
    })
    for sample = 0, 41 * 25 - 1 do
      local column, row = sample % 41, math.floor(sample / 41)
      gate.near(height(terrain, 500 + 3 * column, 3 * (24 - row)), 7 - 10 + 40 * wave(column, row), 0.05)
    end
    -- Only the spike needs small patches.
    assert(
      terrain:lengths(gate.patch_at(terrain, 590, 54)) < 6
        and terrain:lengths(gate.patch_at(terrain, 510, 10)) > 9
    )
    gate.equal(terrain:zone(1).name, "waves")
  end,

  ["a revised map keeps handwork, walls and paint"] = function()
    local terrain = new_terrain()
    ops.import_heightmap(terrain, { file = WAVES, height_range = { 0, 10 }, fit_tolerance = 0.5 })
    ops.grab(
      terrain,
      { path = { { 15, 12, height(terrain, 15, 12) }, { 19, 12, height(terrain, 15, 12) + 6 } }, radius = 12 }
    )
    terrain:select("patch", gate.patch_at(terrain, 70, 10))
    ops.extrude(terrain, { height = 20 })
    local painted = paint.read(terrain, 1)
    painted:set_color(0, 0, 1, 2, 3)
    painted:write()
    terrain:select("patch", {})
    local before, bare = terrain:snapshot(), terrain:snapshot()
    ops.mute_layer(bare, { layer = "Heightmap", muted = true })
    ops.import_heightmap(terrain, { file = RAMP })
    gate.equal({ paint.read(terrain, 1):color(0, 0) }, { 1, 2, 3 })
    gate.equal({ gate.counts(terrain), terrain:layers() }, { gate.counts(before), before:layers() })
    local flat = bare:snapshot()
    ops.mute_layer(flat, { layer = "Handwork", muted = true })
    gate.each_point(flat, function(patch, s, t, at)
      local ramp = 10 * (0.8 * at.x / 80 + 0.2 * at.y / 48)
      gate.near(terrain:point(patch, s, t), bare:point(patch, s, t) + vec3(0, 0, ramp), 0.2)
    end, terrain:with_attribute("patch", "heightmap"))
  end,

  ["a revised map carries an arch along with its feet"] = function()
    local terrain = new_terrain()
    ops.import_heightmap(terrain, { file = WAVES, height_range = { 0, 2 }, fit_tolerance = 0.1 })
    ops.curve(terrain, { path = { { 20, 24 }, { 60, 24 } }, width = 5 })
    ops.tunnel(terrain, { kind = "arch" })
    local before = terrain:snapshot()
    ops.import_heightmap(terrain, { file = WAVES, height_range = { 3, 5 } })
    assert(#before:with_attribute("patch", "tube") > 50)
    gate.each_point(before, function(patch, s, t, at)
      gate.near(terrain:point(patch, s, t), at + vec3(0, 0, 3), 0.15)
    end)
  end,

  ["a refit lays roads again, and does not add a map to one that was merged"] = function()
    local terrain = new_terrain()
    ops.import_heightmap(terrain, { file = WAVES, height_range = { 0, 10 }, fit_tolerance = 0.3 })
    local merged = terrain:snapshot()
    ops.curve(terrain, { path = { { 10, 24 }, { 70, 24 } } })
    ops.road(terrain, { grade = 20 })
    ops.import_heightmap(terrain, { file = RAMP })
    gate.near({ height(terrain, 30, 22), height(terrain, 50, 26) }, { 4, 6 }, 0.25)
    local mirrored = merged:snapshot()
    mirrored:select_all("patch")
    ops.mirror(mirrored)
    gate.refuses("moved or mirrored", ops.import_heightmap, mirrored, { file = RAMP })
    ops.merge_layer(merged, { layer = "Heightmap" })
    gate.refuses("held the first map", ops.import_heightmap, merged, { file = RAMP })
    for _, onto in ipairs({ "ground", "auto" }) do
      ops.import_heightmap(merged, { file = RAMP, onto = onto })
      gate.near(height(merged, 30, 24), 4, 0.3)
    end
  end,

  ["other ground is refitted to the map, on a layer"] = function()
    local terrain = gate.sculpted(3)
    local before = terrain:snapshot()
    ops.import_heightmap(
      terrain,
      { file = WAVES, cell_size = 2, origin = { 8, 20, 0 }, height_range = { 0, 5 }, fit_tolerance = 0.1 }
    )
    for sample = 0, 41 * 25 - 1, 7 do
      local column, row = sample % 41, math.floor(sample / 41)
      gate.near(height(terrain, 8 + 2 * column, 20 + 2 * (24 - row)), 5 * wave(column, row), 0.1)
    end
    ops.delete_layer(terrain, { layer = "Refit" })
    gate.lies_on(before, terrain)
    gate.refuses("choose a file", ops.import_heightmap, terrain)
  end,

  ["a stamp lays its image across the ring, turned and mirrored"] = function()
    for angle, grey in pairs({
      [0] = function(x, y)
        return 0.8 * x + 0.2 * y
      end,
      [90] = function(x, y)
        return 0.8 * y - 0.2 * x
      end,
    }) do
      local terrain = gate.sculpted(4)
      ops.set_pivot(terrain, { point = { 64, 0, 0 } })
      ops.stamp(terrain, {
        path = { 30, 60 },
        image = RAMP,
        radius = 20,
        height = 4,
        angle = angle,
        fade = 0,
        direction = "z",
        symmetry = "x",
        refine = false,
      })
      each_ghost(terrain, function(at, ghost)
        local x, y = (64 - math.abs(at.x - 64) - 30) / 20, (at.y - 60) / 20
        gate.near(ghost, { 0, 0, x * x + y * y <= 1 and 4 * (0.5 + grey(x, y) / 2) or 0 })
      end)
    end
  end,

  ["on a cliff a stamp stands upright, and it refines"] = function()
    local terrain = gate.grid(3)
    ops.rotate(terrain, { axis = "x", angle = 90, pivot = "world" })
    ops.stamp(terrain, { path = { 48, 0, 48 }, image = RAMP, radius = 30, height = 10 })
    for _, place in ipairs({ { 0, 0, 5 }, { 15, 0, 7 }, { 0, 15, 5.5 } }) do
      gate.near(terrain:pick({ 48 + place[1], -99, 48 + place[2] }, { 0, 1, 0 }).position.y, -place[3], 0.1)
    end
  end,

  ["an image is a mask over the ground, or over its own bounds"] = function()
    local terrain = gate.sculpted(3)
    ops.push(terrain, {
      path = { 48, 48 },
      radius = 200,
      hardness = 1,
      direction = "z",
      mask = ("image('%s', 10, 20, 50, 90)"):format(RAMP),
    })
    each_ghost(terrain, function(at, ghost)
      local x, y = (at.x - 10) / 40, (at.y - 20) / 70
      gate.near(ghost.z, math.max(math.abs(x - 0.5), math.abs(y - 0.5)) <= 0.5 and 0.8 * x + 0.2 * y or 0)
    end)
  end,
}
