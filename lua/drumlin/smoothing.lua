--- Draws points of a lattice towards their neighbours.

local lattice = require("drumlin.lattice")
local vec3 = require("drumlin.vec3")

local smoothing = {}

local readf64, writef64 = buffer.readf64, buffer.writef64

--- Where a point was before any sculpting.
---@param points Lattice
---@param point integer
---@return number, number, number
local function origin(points, point)
  local x, y, z = points:position(point)
  local gx, gy, gz = points:ghost(point)
  return x - gx, y - gy, z - gz
end

--- A point with ground on one side only uses the two neighbours in line with it, or it would creep
--- inwards. A corner of the rim uses none.
---@param points Lattice
---@param point integer
---@return integer[]
local function neighbours(points, point)
  local all, along = points:neighbours(point), {}
  if points:is(point, lattice.ON_RIM) then
    for _, other in ipairs(#all > 2 and all or {}) do
      along[#along + 1] = points:is(other, lattice.ON_RIM) and other or nil
    end
    return along
  elseif #all ~= 3 or not points:is(point, lattice.HANGING) then
    return all
  end
  local own, straightest = vec3(origin(points, point)), math.huge
  for index, a in ipairs(all) do
    local b = all[index % 3 + 1]
    local bend = (vec3(origin(points, a)) - own):unit():dot((vec3(origin(points, b)) - own):unit())
    along, straightest = bend < straightest and { a, b } or along, math.min(bend, straightest)
  end
  return along
end

--- In each pass, all at once, every point goes half its strength of the way to the mean of its
--- neighbours. Nearer ones count for more, so that uneven tiles do not slide over the ground.
---@param points Lattice
---@param strengths buffer an f64 for each point
---@param passes integer
---@return buffer positions
function smoothing.relaxed(points, strengths, passes)
  local moving, ends, others, shares = {}, {}, {}, {}
  for point = 0, points.count - 1 do
    local strength = readf64(strengths, point * 8)
    if strength > 0 and not points:is(point, lattice.LOCKED) then
      local first, total, x, y, z = #others + 1, 0, origin(points, point)
      for _, other in ipairs(neighbours(points, point)) do
        local ox, oy, oz = origin(points, other)
        local nearness = 1 / math.sqrt((ox - x) ^ 2 + (oy - y) ^ 2 + (oz - z) ^ 2 + 1e-6)
        others[#others + 1], shares[#shares + 1], total = other * 24, nearness, total + nearness
      end
      for link = first, #others do
        shares[link] = shares[link] / total * strength / 2
      end
      moving[#moving + 1], ends[#ends + 1] = point * 24, #others
    end
  end
  local from, to = points.points:read("positions"), points.points:read("positions")
  for _ = 1, passes do
    for index, at in ipairs(moving) do
      local x, y, z, dx, dy, dz =
        readf64(from, at), readf64(from, at + 8), readf64(from, at + 16), 0.0, 0.0, 0.0
      for link = (ends[index - 1] or 0) + 1, ends[index] do
        local other, share = others[link], shares[link]
        dx = dx + share * (readf64(from, other) - x)
        dy = dy + share * (readf64(from, other + 8) - y)
        dz = dz + share * (readf64(from, other + 16) - z)
      end
      writef64(to, at, x + dx)
      writef64(to, at + 8, y + dy)
      writef64(to, at + 16, z + dz)
    end
    from, to = to, from
  end
  return from
end

return smoothing
