--- Finds things near a place among many, through a grid of cells as seen from above.

local nearby = {}

local floor = math.floor
local NOTHING = {}

---@class Nearby
---@field reach number
---@field private cells table<number, table<number, any[]>>
local Nearby = {}
Nearby.__index = Nearby

---@param reach number
---@return Nearby
function nearby.new(reach)
  return setmetatable({ reach = reach, cells = {} }, Nearby)
end

--- A thing that lies in the box between two places.
---@param thing any
---@param from Vec3
---@param to Vec3
function Nearby:add(thing, from, to)
  local reach = self.reach
  for column = floor(math.min(from.x, to.x) / reach / 2 - 0.5), floor(math.max(from.x, to.x) / reach / 2 + 0.5) do
    local rows = self.cells[column] or {}
    self.cells[column] = rows
    for row = floor(math.min(from.y, to.y) / reach / 2 - 0.5), floor(math.max(from.y, to.y) / reach / 2 + 0.5) do
      rows[row] = rows[row] or {}
      table.insert(rows[row], thing)
    end
  end
end

--- All that are within reach, and some more.
---@param x number
---@param y number
---@return any[]
function Nearby:at(x, y)
  return (self.cells[floor(x / self.reach / 2)] or NOTHING)[floor(y / self.reach / 2)] or NOTHING
end

---@param from Vec3
---@param to Vec3
function Nearby:add_segment(from, to)
  self:add({ from, to - from }, from, to)
end

--- To the nearest segment, or the reach if that is less.
---@param x number
---@param y number
---@param z number
---@return number
function Nearby:distance(x, y, z)
  local least = self.reach ^ 2
  for _, segment in ipairs(self:at(x, y)) do
    local from, way = segment[1], segment[2]
    local dx, dy, dz = x - from.x, y - from.y, z - from.z
    local along = (dx * way.x + dy * way.y + dz * way.z) / math.max(way.x ^ 2 + way.y ^ 2 + way.z ^ 2, 1e-30)
    along = math.clamp(along, 0, 1)
    least = math.min(least, (dx - along * way.x) ^ 2 + (dy - along * way.y) ^ 2 + (dz - along * way.z) ^ 2)
  end
  return math.sqrt(least)
end

return nearby
