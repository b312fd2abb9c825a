local baked = require("lib.baked")
local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

local WEST, WHITE = { -1, 0, 0 }, { 1, 1, 1, 1 }

-- 3 x 3 tiles of 1 m, and walls that are 1 m high and 0.1 m thick. The way from the entrance at (0, 0) to the exit at (2, 0) leads over
-- (0, 1), (1, 1) and (2, 1). The tile (1, 0) is a dead end, which opens to the north.
local function rooms()
  local terrain = new_terrain()
  ops.new_landscape(terrain, { shape = "square", size = 1 })
  ops.add_tile(terrain, { width = 3, depth = 3 })
  for _, x in ipairs({ 0, 1 }) do
    ops.wall(terrain, { at = { x, 0 }, side = 1, height = 1, thickness = 0.1 })
  end
  ops.marker(terrain, { name = "entrance", at = { 0.5, 0.5, 0 } })
  ops.marker(terrain, { name = "exit", at = { 2.5, 0.5, 0 } })
  return terrain
end

local function painted(terrain, mode, params)
  params = params or {}
  params.paint, params.paint_mode = true, mode
  local triangles = baked.run(terrain, params)
  return function(at, facing)
    return baked.color(triangles, at, facing)
  end, triangles
end

local function grey(value)
  return { value, value, value, 1 }
end

-- A plain of 160 m, with a block of 32 m on its middle patch.
local function mesa(height)
  local terrain = gate.grid(5)
  terrain:select("patch", gate.patch_at(terrain, 80, 80))
  ops.extrude(terrain, { height = height })
  return terrain
end

return {
  ["seams darken the feet, tops and ends of walls"] = function()
    local color = painted(rooms(), "ao")
    gate.near(color({ 0.5, 0.5, 0 }), grey(0.3))
    gate.near(color({ 0.95, 0.5, 0 }, WEST), grey(0.3))
    gate.near(color({ 0.95, 0.5, 0.5 }, WEST), WHITE)
    gate.near(color({ 0.95, 0.5, 0.875 }, WEST), grey(1 - 0.7 / 6))
    -- The corner of the tile is 0.05 m behind the face.
    gate.near(color({ 0.95, 1, 0.5 }, WEST), grey(1 - 0.7 * 2 / 3))
    gate.near(painted(rooms(), "ao", { paint_intensity = 0.5 })({ 0.5, 0.5, 0 }), grey(0.65))
  end,

  ["blend weights are moss, cracks, wetness and soot"] = function()
    local color = painted(rooms(), "blend")
    gate.near(color({ 0.95, 0.5, 0.125 }, WEST), { 0.5, 0, 0, 0 })
    gate.near(color({ 1.05, 0.5, 0.125 }, { 1, 0, 0 }), { 0.5, 0, 0, 1 })
    gate.near(color({ 1.5, 0.5, 0 }), { 1, 0, 1, 1 })
    gate.near(color({ 1.125, 2, 0 }), { 1, 1 / 6, 1, 0 })
    gate.near(color({ 0.5, 0.5, 0 }), { 1, 0, 1, 0 })
  end,

  ["a path is full at the centres of its tiles"] = function()
    local color = painted(rooms(), "path")
    gate.near(color({ 1.5, 1.5, 0 }), { 0, 1, 0, 1 })
    gate.near(color({ 1.5, 1.875, 0 }), { 0.5, 1, 0.5, 1 })
    gate.near(color({ 1.5, 2.5, 0 }), WHITE)
    gate.near(painted(rooms(), "path", { path_style = "mask" })({ 1.5, 1.875, 0 }), { 0, 0.5, 0, 1 })
  end,

  ["distance is counted in tiles, and a wall has that of the tile that it faces"] = function()
    local color = painted(rooms(), "distance")
    gate.near(color({ 1.5, 0.5, 0 }), grey(3 / 4))
    gate.near(color({ 2.5, 0.5, 0 }), grey(1))
    gate.near(color({ 0.95, 0.5, 0.5 }, WEST), grey(0))
    gate.near(color({ 1.05, 0.5, 0.5 }, { 1, 0, 0 }), grey(3 / 4))
  end,

  ["in a round maze, cracks are measured along the ring"] = function()
    local terrain, count = new_terrain(), 0
    ops.maze(terrain, { grid = "polar", rings = 2 })
    baked.each_corner(select(2, painted(terrain, "blend")), function(corner, triangle)
      local radius, angle = math.sqrt(corner.at.x ^ 2 + corner.at.y ^ 2), math.atan2(corner.at.y, corner.at.x)
      if triangle.class == "floor" and radius > 0.51 and radius < 0.7 then
        -- The first ring starts 0.5 m out, and has six sectors.
        local off = (angle + math.pi / 6) % (math.pi / 3) - math.pi / 6
        gate.near(corner.color[2], math.max(0, 1 - math.sqrt((radius - 0.5) ^ 2 + (radius * off) ^ 2) / 0.15))
        count = count + (corner.color[2] > 0 and 1 or 0)
      end
    end)
    assert(count > 0)
  end,

  ["with no intensity, occlusion and a tint leave all white"] = function()
    for _, mode in ipairs({ "ao", "path" }) do
      baked.each_corner(select(2, painted(rooms(), mode, { paint_intensity = 0 })), function(corner)
        gate.equal(corner.color, WHITE)
      end)
    end
  end,

  ["rays find nothing on a plain, half at the foot of a wall, and all in a box"] = function()
    local color = painted(mesa(200), "ao", { ao_rays = 1024, paint_scale = 16, ao_distance = 12 })
    gate.equal(color({ 16, 16, 0 }), WHITE)
    gate.near((1 - color({ 64, 80, 0 })[1]) / 0.7, 0.5, 0.03)
    local box = mesa(-32)
    ops.grid(box, { width = 1, depth = 1, origin = { 64, 64, 0 } })
    gate.near(painted(box, "ao", { ao_rays = 1024, paint_scale = 16 })({ 80, 80, -32 }), grey(0.3))
  end,

  ["both sides of a chunk's border agree exactly, in every mode"] = function()
    local terrain = baked.hills(4)
    ops.marker(terrain, { name = "entrance", at = { 10, 10 } })
    ops.marker(terrain, { name = "exit", at = { 120, 100 } })
    for _, mode in ipairs({ "ao", "blend", "path", "distance" }) do
      local _, chunks = ops.bake(
        terrain,
        { paint = true, paint_mode = mode, chunks = "grid", chunk_size = 64, ao_distance = 40 }
      )
      local known, shared, is_varied = {}, 0, false
      for _, chunk in ipairs(chunks) do
        baked.each_corner(baked.triangles(chunk.levels[1] or new_mesh("none", {}, {})), function(corner)
          local first = known[corner.key] or { corner.color, chunk }
          gate.near(corner.color, first[1], mode == "ao" and 0 or 1e-6)
          known[corner.key], shared = first, shared + (first[2] ~= chunk and 1 or 0)
          is_varied = is_varied or first[2] ~= chunk and corner.color[1] > 0 and corner.color[1] < 1
        end)
      end
      assert(shared > 100 and is_varied, mode)
    end
  end,

  ["on free ground, moss and wetness lie low and cracks follow creases"] = function()
    local color = painted(mesa(32), "blend")
    gate.near(color({ 16, 16, 0 }), { 1, 0, 1, 0 })
    gate.near(color({ 64, 80, 0 }), { 1, 1, 1, 0 })
    gate.near(color({ 64, 80, 4 }, WEST), { 0.5, 0, 0, 0 })
    gate.near(color({ 68, 80, 32 }), { 0, 0, 0, 0 })
  end,

  ["the end of a spit of free ground is sooty"] = function()
    local terrain = gate.grid(3)
    terrain:select("patch", { gate.patch_at(terrain, 80, 16), gate.patch_at(terrain, 80, 80) })
    ops.delete(terrain)
    local color = painted(terrain, "blend")
    gate.equal({ color({ 80, 48, 0 })[4], color({ 48, 48, 0 })[4] }, { 1, 0 })
    ops.marker(terrain, { at = { 80, 48 } })
    gate.equal(painted(terrain, "blend")({ 80, 48, 0 })[4], 0)
  end,

  ["on free ground a path goes round a cliff, and distance runs up its walls"] = function()
    local terrain = mesa(32)
    ops.marker(terrain, { name = "entrance", at = { 0, 80, 0 } })
    ops.marker(terrain, { name = "exit", at = { 160, 80, 0 } })
    local color, triangles = painted(terrain, "path", { path_style = "mask" })
    gate.near(color({ 0, 80, 0 }), { 0, 1, 0, 1 })
    baked.each_corner(triangles, function(corner)
      assert(corner.color[2] == 0 or corner.at.z < 3)
    end)
    color = painted(terrain, "distance")
    gate.near(color({ 40, 80, 0 })[1] / color({ 20, 80, 0 })[1], 2, 1e-5)
    gate.near(color({ 64, 80, 4 }, WEST)[1] / color({ 20, 80, 0 })[1], 64 / 20, 0.11)
    gate.equal(color({ 80, 80, 32 }), grey(0))
    ops.marker(terrain, { name = "exit", at = vec3(80, 80, 32) })
    gate.equal(
      select(3, ops.bake(terrain, { paint = true, paint_mode = "path" })).warnings,
      { "There is no way from 'entrance' to 'exit', so no path is painted." }
    )
  end,
}
