--- Lines of points over the ground.

local vec3 = require("drumlin.vec3")

local path = {}

local MOST_STEPS = 200000

--- The value of a `path` param: runs of { x, y, z }, or of { x, y } for points on the ground.
---@alias Runs number[][][]

--- The ground over or under a place: its top or, given a height, the sheet that faces up nearest to it.
---@param terrain Terrain
---@param x number
---@param y number
---@param near? number
---@return number? z
function path.ground_at(terrain, x, y, near)
  local _, high = terrain:extent()
  local hit = high and terrain:pick({ x, y, high.z + 1 }, { 0, 0, -1 })
  local best = hit and hit.position.z
  -- Only a sheet above the height can have a nearer one under it. A wall would be hit without end.
  for _ = 1, 16 do
    if not (hit and near and hit.position.z > near + 0.01) then
      break
    end
    hit = terrain:pick({ x, y, hit.position.z - 0.01 }, { 0, 0, -1 })
    if hit and hit.normal.z > 0 and math.abs(hit.position.z - near) < math.abs(best - near) then
      best = hit.position.z
    end
  end
  return best
end

---@param a number[]
---@param b number[]
---@param axes integer
---@return number
local function distance(a, b, axes)
  return math.sqrt((b[1] - a[1]) ^ 2 + (b[2] - a[2]) ^ 2 + (axes == 3 and (b[3] - a[3]) ^ 2 or 0))
end

---@param points number[][]
---@param axes integer 2 measures from above, 3 in space
---@return number
function path.length(points, axes)
  local length = 0
  for index = 2, #points do
    length = length + distance(points[index - 1], points[index], axes)
  end
  return length
end

--- A point at every `step` along a line, and its last. Numbers past the coordinates are blended too.
---@param points number[][]
---@param axes integer 2 measures from above, 3 in space
---@param step number
---@return number[][]
function path.spaced(points, axes, step)
  if path.length(points, axes) > MOST_STEPS * step then
    refuse(("the path is over %d steps of %g m long, which is the limit"):format(MOST_STEPS, step))
  end
  local spaced, travelled = { points[1] }, 0
  for index = 2, #points do
    local from, to = points[index - 1], points[index]
    local length = distance(from, to, axes)
    while #spaced * step < travelled + length do
      local share, point = (#spaced * step - travelled) / length, {}
      for slot, value in ipairs(from) do
        point[slot] = to[slot] and value + (to[slot] - value) * share
      end
      table.insert(spaced, point)
    end
    travelled = travelled + length
  end
  -- A step that falls a rounding error short of the end is the end.
  local is_at_end = travelled - (#spaced - 1) * step < 1e-6 * step
  spaced[#spaced + (is_at_end and 0 or 1)] = points[#points]
  return spaced
end

--- The dabs of one run of a stroke. They depend on its line, not on how many points describe it.
---@param terrain Terrain
---@param run number[][]
---@param step number
---@return Vec3[]
function path.dabs(terrain, run, step)
  local axes, dabs = 3, {}
  for _, point in ipairs(run) do
    axes = math.min(axes, #point)
  end
  for _, point in ipairs(path.spaced(run, axes, step)) do
    local x, y = math.round(point[1] * 4096) / 4096, math.round(point[2] * 4096) / 4096
    local z = point[3] or path.ground_at(terrain, x, y)
    dabs[#dabs + 1] = z and vec3(x, y, math.round(z * 4096) / 4096)
  end
  return dabs
end

return path
