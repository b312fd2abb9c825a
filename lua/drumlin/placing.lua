--- Moves a whole terrain, with all else that holds a place in the world.

local cells = require("drumlin.cells")
local heightmap = require("drumlin.heightmap")

local placing = {}

-- Attributes, and keys of a curve's data, whose values are places.
local PLACES = { zone = heightmap.MARK .. ":origin", vertex = heightmap.MARK .. ":corner" }
local CURVE_PLACES = { "low", "high" }

--- Whether some zone has a cell, and ground in it.
---@param terrain Terrain
---@return boolean
function placing.is_on_grid(terrain)
  for _, patch in ipairs(terrain:all("patch")) do
    local info = terrain:patch(patch)
    local cell = cells.of_zone(terrain, info.zone)
    if cell then
      local low, high = terrain:bounds(info.vertices)
      local x, y = cells.corner(cell)
      if
        low
        and high
        and high.x >= x
        and low.x <= x + cells.SIZE
        and low.y <= y
        and high.y >= y - cells.SIZE
      then
        return true
      end
    end
  end
  return false
end

--- Into the base, so that every layer still means what it did. Nothing may be locked.
---@param terrain Terrain
---@param by Vec3
function placing.shift(terrain, by)
  local active, vertices = nil, terrain:all("vertex")
  for _, layer in ipairs(terrain:layers()) do
    active = layer.active and layer.name or active
  end
  local controls, deltas = buffer.create(#vertices * 4), buffer.create(#vertices * 24)
  for index, vertex in ipairs(vertices) do
    buffer.writeu32(controls, (index - 1) * 4, vertex * 8)
    for axis, metres in ipairs({ by:unpack() }) do
      buffer.writef64(deltas, (index - 1) * 24 + (axis - 1) * 8, metres)
    end
  end
  terrain:activate_layer(nil)
  terrain:write_delta(controls, deltas)
  terrain:activate_layer(active)

  for _, name in ipairs(terrain:curve_names()) do
    local curve = assert(terrain:curve(name))
    for _, point in ipairs(curve.points) do
      point.position = point.position + by
    end
    for _, key in ipairs(CURVE_PLACES) do
      curve.data[key] = curve.data[key] and curve.data[key] + by
    end
    terrain:set_curve(curve)
  end
  for level, name in pairs(PLACES) do
    for _, id in ipairs(terrain:with_attribute(level, name)) do
      terrain:set_attribute(level, id, name, terrain:attribute(level, id, name) + by)
    end
  end
  local pivot = terrain:user_pivot()
  terrain:user_pivot(pivot and pivot + by)
end

return placing
