--- The corners of the tiles of some patches, as one set of points with no seams. Points count from 0.
--- Sculpting moves the ghost at these points, and the patches are then fitted to it.

local vec3 = require("drumlin.vec3")

local lattice = {}

local readf64, readu8 = buffer.readf64, buffer.readu8

lattice.LOCKED, lattice.ON_RIM, lattice.ON_BORDER, lattice.HANGING = 1, 2, 4, 8

---@class Lattice
---@field terrain Terrain
---@field patches integer[]
---@field count integer
---@field points LatticePoints the native side, which reads in bulk
---@field private cache table<string, buffer>
local Lattice = {}
Lattice.__index = Lattice

--- It keeps the values that it had when it was made.
---@param terrain Terrain
---@param patches integer[]
---@return Lattice
function lattice.of(terrain, patches)
  local points = terrain:lattice_points(patches)
  local fields = { terrain = terrain, patches = patches, points = points, count = points:count(), cache = {} }
  return setmetatable(fields, Lattice)
end

--- One of the points of a buffer that has three f64 for each.
---@param positions buffer
---@param index integer from 0
---@return Vec3
function lattice.point_in(positions, index)
  return vec3(
    readf64(positions, 24 * index),
    readf64(positions, 24 * index + 8),
    readf64(positions, 24 * index + 16)
  )
end

--- A value at any place of a patch, from those at the corners of its tiles.
---@param info PatchInfo
---@param s number
---@param t number
---@param value fun(index: integer): number from 1, row by row as `points_of` has them
---@return number
function lattice.between(info, s, t, value)
  local column, row =
    math.min(math.floor(s * info.order_s), info.order_s - 1),
    math.min(math.floor(t * info.order_t), info.order_t - 1)
  local u, v, first = s * info.order_s - column, t * info.order_t - row, row * (info.order_s + 1) + column + 1
  local below = first + info.order_s + 1
  return (1 - v) * ((1 - u) * value(first) + u * value(first + 1))
    + v * ((1 - u) * value(below) + u * value(below + 1))
end

-- Many more would not stay in the processor's cache.
local BATCH = 1024

--- Calls `visit(points)` for lattices that cover some patches between them. All are of the terrain as it
--- is now, so a point that two of them hold is not blended twice.
---@param terrain Terrain
---@param patches integer[]
---@param visit fun(points: Lattice)
function lattice.in_batches(terrain, patches, visit)
  local before, clusters = terrain:snapshot(), terrain:clusters(patches, BATCH)
  local ahead = lattice.of(before, clusters[1] or {})
  for index = 1, #clusters do
    local points = ahead
    ahead = lattice.of(before, clusters[index + 1] or {})
    ahead.points:prepare()
    visit(points)
    points:free()
    progress(index / #clusters)
  end
end

--- Gives its memory back at once. Lua's collector cannot see how much that is.
function Lattice:free()
  self.points:free()
  self.cache = {}
end

---@param quantity Quantity
---@return buffer
function Lattice:read(quantity)
  self.cache[quantity] = self.cache[quantity] or self.points:read(quantity)
  return self.cache[quantity]
end

---@param quantity Quantity
---@return fun(self: Lattice, point: integer): number, number, number
local function reader(quantity)
  return function(self, point)
    local values, at = rawget(self, "cache")[quantity] or self:read(quantity), point * 24
    return readf64(values, at), readf64(values, at + 8), readf64(values, at + 16)
  end
end

--- Where the ghost is, which is on the ground until something is sculpted.
Lattice.position = reader("positions")
--- On the patches themselves.
Lattice.ground = reader("ground")
--- Of the patches, and their mean on a seam.
Lattice.normal = reader("normals")
--- How far the ghost is from the ground as it was before any sculpting.
Lattice.ghost = reader("ghost")

--- `LOCKED`, `ON_RIM` (an open edge), `ON_BORDER` (the ground goes on outside the lattice) or
--- `HANGING` (on a seam, and only the side with more tiles has it).
---@param point integer
---@param flag integer
---@return boolean
function Lattice:is(point, flag)
  return bit32.btest(readu8(self:read("flags"), point), flag)
end

--- For each point, a u32 that says where its neighbours start among the u32 of the second buffer.
--- They end where those of the next point start.
---@param diagonals? boolean across tiles too
---@return buffer starts, buffer others
function Lattice:links(diagonals)
  local key = diagonals and "diagonal " or ""
  if not self.cache[key .. "starts"] then
    self.cache[key .. "starts"], self.cache[key .. "others"] = self.points:links(diagonals)
  end
  return self.cache[key .. "starts"], self.cache[key .. "others"]
end

--- Along the sides of tiles.
---@param point integer
---@return integer[]
function Lattice:neighbours(point)
  local starts, others = self:links()
  local found = {}
  for link = buffer.readu32(starts, point * 4), buffer.readu32(starts, point * 4 + 4) - 1 do
    found[#found + 1] = buffer.readu32(others, link * 4)
  end
  return found
end

--- A weight that rises from 0 at some points to 1 over so many rings of neighbours.
---@param rings integer
---@param is_held fun(point: integer): boolean?
---@return table<integer, number> weights by point, with nil for 1
function Lattice:fade_from(rings, is_held)
  local found, weights = {}, {}
  for point = 0, self.count - 1 do
    if is_held(point) then
      found[#found + 1], weights[point] = point, 0
    end
  end
  -- The list grows as it is walked.
  for _, point in ipairs(found) do
    local weight = weights[point] + 1 / rings
    for _, other in ipairs(weight < 0.999 and self:neighbours(point) or {}) do
      found[#found + 1], weights[other] = not weights[other] and other or nil, weights[other] or weight
    end
  end
  return weights
end

--- An f64 for each point.
---@param value fun(point: integer): number
---@return buffer
function Lattice:numbers(value)
  local values = buffer.create(self.count * 8)
  for point = 0, self.count - 1 do
    buffer.writef64(values, point * 8, value(point))
  end
  return values
end

--- Moves the ghost at each point by the three numbers that `move` returns, or not at all if it
--- returns nothing. Locked points stay.
---@param move fun(point: integer): number?, number?, number?
---@return integer[] touched patches, for `sculpt.fit`
---@return number furthest
function Lattice:push(move)
  local moves, furthest = buffer.create(self.count * 24), 0.0
  for point = 0, self.count - 1 do
    local dx, dy, dz = move(point)
    if dx then
      if type(dx) ~= "number" or type(dy) ~= "number" or type(dz) ~= "number" then
        error("a function that moves the ground must return three numbers, or nothing")
      end
      buffer.writef64(moves, point * 24, dx)
      buffer.writef64(moves, point * 24 + 8, dy)
      buffer.writef64(moves, point * 24 + 16, dz)
      furthest = math.max(furthest, dx * dx + dy * dy + dz * dz)
    end
  end
  return self.terrain:push_ghost(self.points, moves), math.sqrt(furthest)
end

return lattice
