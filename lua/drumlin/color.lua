--- Colours on a lattice, where a point on a seam is blended once and written to every patch.

local lattice = require("drumlin.lattice")

local color = {}

local readf64, readu8, writeu8 = buffer.readf64, buffer.readu8, buffer.writeu8

color.WHITE = { x = 255, y = 255, z = 255 }

-- About half a million points.
local BATCH = 2048

--- Moves each point's colour towards another by its weight, and marks it to be written.
---@param colors buffer from `points:read("colors")`
---@param weights buffer
---@param wanted { x: number, y: number, z: number }
---@param scale? number of the weights
function color.blend(colors, weights, wanted, scale)
  local red, green, blue, factor =
    math.round(wanted.x), math.round(wanted.y), math.round(wanted.z), scale or 1
  local whole = red + 256 * green + 65536 * blue + 16777216
  for at = 0, buffer.len(colors) - 4, 4 do
    local weight = readf64(weights, 2 * at) * factor
    if weight >= 1 then
      buffer.writeu32(colors, at, whole)
    elseif weight > 0 then
      local r, g, b = readu8(colors, at), readu8(colors, at + 1), readu8(colors, at + 2)
      -- A write drops the fraction.
      writeu8(colors, at, r + weight * (red - r) + 0.5)
      writeu8(colors, at + 1, g + weight * (green - g) + 0.5)
      writeu8(colors, at + 2, b + weight * (blue - b) + 0.5)
      writeu8(colors, at + 3, 1)
    end
  end
end

--- Calls `visit(points)` for lattices that cover some patches between them. All are of the terrain as it
--- is now, so a point that two of them hold is not blended twice.
---@param terrain Terrain
---@param patches integer[]
---@param visit fun(points: Lattice)
function color.in_batches(terrain, patches, visit)
  local before = terrain:snapshot()
  for first = 1, #patches, BATCH do
    progress(first / #patches)
    local points =
      lattice.of(before, table.move(patches, first, math.min(first + BATCH - 1, #patches), 1, {}))
    visit(points)
    points:free()
  end
end

return color
