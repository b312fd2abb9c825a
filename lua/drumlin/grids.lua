--- The lattices that tiles lie on. A point of one is whole numbers, so tiles that meet name the same points.

local grids = {}

local ROOT3 = math.sqrt(3)

--- `part` tells cells at one place apart: a square's side of its box, 0 or 1 for a triangle that points up or
--- down, and 1 for a polar cell that is a stair.
---@class Cell
---@field i integer
---@field j integer
---@field level integer
---@field part integer

--- Two numbers of a lattice, and a level.
---@alias LatticePoint number[]

---@class Grid
---@field ring fun(cell: Cell): LatticePoint[] round a cell, anticlockwise seen from its front
---@field step 1|2 with 2, the middle of each side comes between the corners
---@field place fun(a: number, b: number): number, number in edge lengths
---@field cell_at fun(x: number, y: number): integer, integer, integer its i, j and part
---@field part integer that of a plain cell
---@field center? fun(cell: Cell): LatticePoint otherwise it is the mean of the ring

grids.FLOOR = 3
--- By side of a box, the corners of its quad: a digit each for east, up and south.
local BOX = "010 000 100 110,111 101 001 011,011 010 110 111,101 100 000 001,100 101 111 110,001 000 010 011,"
  .. "100 000 011 111,110 010 001 101,000 001 111 110,010 011 101 100,000 010 111 101,100 110 011 001"
local SIDES = {}
for side, quad in ipairs(string.split(BOX, ",")) do
  SIDES[side - 1] = {}
  for east, up, south in quad:gmatch("(%d)(%d)(%d)") do
    table.insert(SIDES[side - 1], { tonumber(east), 1 - tonumber(south), tonumber(up) })
  end
end

---@param offsets number[][]
---@param a number
---@param b number
---@param level number
---@return LatticePoint[]
local function moved(offsets, a, b, level)
  local ring = table.create(#offsets)
  for index, offset in ipairs(offsets) do
    ring[index] = { a + offset[1], b + offset[2], level + (offset[3] or 0) }
  end
  return ring
end

local TRIANGLES = {
  { { 0, 0 }, { 1, 0 }, { 2, 0 }, { 1, 1 }, { 0, 2 }, { 0, 1 } },
  { { 2, 0 }, { 2, 1 }, { 2, 2 }, { 1, 2 }, { 0, 2 }, { 1, 1 } },
}
-- From the east side's first corner, so that side 1 faces east as a square's does.
local HEXAGON = { { 1, -1 }, { 1, 1 }, { 0, 2 }, { -1, 1 }, { -1, -1 }, { 0, -2 } }
-- The steps in a whole turn: enough for a middle on every side of every ring that fits in memory.
local TURN = 6 * 2 ^ 16

--- How many cells a ring of a polar landscape has.
---@param ring integer
---@return integer
function grids.sectors(ring)
  return ring == 0 and 1 or 6 * 2 ^ (select(2, math.frexp(ring)) - 1)
end

--- A point is its radius in half rings, and its angle.
---@param cell Cell
---@return LatticePoint[]
local function polar_ring(cell)
  local ring, width, middle = {}, TURN / grids.sectors(cell.i), 2 * cell.i
  ---@param radius number
  ---@param share number of the way round the cell
  local function add(radius, share)
    ring[#ring + 1] = { radius, (cell.j + share) * width % TURN, cell.level + cell.part * share }
  end
  local steps = 2 * grids.sectors(cell.i + 1) / grids.sectors(cell.i)
  for step = 0, steps - (cell.i == 0 and 1 or 0) do
    add(middle + 1, step / steps)
  end
  for _, rest in ipairs(cell.i == 0 and {} or { { 0, 1 }, { -1, 1 }, { -1, 0.5 }, { -1, 0 }, { 0, 0 } }) do
    add(middle + rest[1], rest[2])
  end
  return ring
end

---@type table<string, Grid>
grids.SHAPES = {
  square = {
    step = 1,
    part = grids.FLOOR,
    ring = function(cell)
      return moved(SIDES[cell.part], cell.i, cell.j, cell.level)
    end,
    place = function(a, b)
      return a, b
    end,
    cell_at = function(x, y)
      return math.floor(x), math.floor(y), grids.FLOOR
    end,
  },
  triangle = {
    step = 2,
    part = 0,
    ring = function(cell)
      return moved(TRIANGLES[cell.part + 1], 2 * cell.i, 2 * cell.j, cell.level)
    end,
    place = function(a, b)
      return a / 2 + b / 4, b * ROOT3 / 4
    end,
    cell_at = function(x, y)
      local a, b = x - y / ROOT3, 2 * y / ROOT3
      return math.floor(a), math.floor(b), a % 1 + b % 1 < 1 and 0 or 1
    end,
  },
  hexagon = {
    step = 1,
    part = 0,
    ring = function(cell)
      return moved(HEXAGON, 2 * cell.i + cell.j, 3 * cell.j, cell.level)
    end,
    place = function(a, b)
      return a * ROOT3 / 2, b / 2
    end,
    -- The row above or the row below holds the nearest centre.
    cell_at = function(x, y)
      local best, nearest = { 0, 0 }, math.huge
      for r = math.floor(y / 1.5), math.floor(y / 1.5) + 1 do
        local q = math.floor(x / ROOT3 - r / 2 + 0.5)
        local away = (x - ROOT3 * (q + r / 2)) ^ 2 + (y - 1.5 * r) ^ 2
        best, nearest = away < nearest and { q, r } or best, math.min(away, nearest)
      end
      return best[1], best[2], 0
    end,
  },
  polar = {
    step = 2,
    part = 0,
    ring = polar_ring,
    center = function(cell)
      return { 2 * cell.i, (cell.j + 0.5) * TURN / grids.sectors(cell.i), cell.level + cell.part / 2 }
    end,
    place = function(radius, angle)
      return radius / 2 * math.cos(2 * math.pi * angle / TURN),
        radius / 2 * math.sin(2 * math.pi * angle / TURN)
    end,
    cell_at = function(x, y)
      local ring = math.floor(math.sqrt(x * x + y * y) + 0.5)
      return ring, math.floor(math.atan2(y, x) / (2 * math.pi) * grids.sectors(ring)) % grids.sectors(ring), 0
    end,
  },
}

--- The cells of a field: `width` x `depth` from a cell, or all within `radius` steps of it.
---@param shape string
---@param from Cell
---@param size { width: integer?, depth: integer?, radius: integer? }
---@return Cell[]
function grids.field(shape, from, size)
  local cells, radius = {}, size.radius
  ---@param i integer
  ---@param j integer
  local function add(i, j)
    local is_both = shape == "triangle" and (radius or size.width or size.depth)
    for part = is_both and 0 or from.part, is_both and 1 or from.part do
      -- Six triangles meet at a point of the lattice, and their field is the hexagon round that.
      local is_out = shape == "triangle" and radius and math.abs(i + j + part + 0.5) > radius + 1
      cells[#cells + 1] = not is_out and { i = from.i + i, j = from.j + j, level = from.level, part = part }
        or nil
    end
  end
  if radius and shape == "polar" then
    for ring = 0, radius do
      for sector = 0, grids.sectors(ring) - 1 do
        add(ring - from.i, sector - from.j)
      end
    end
    return cells
  end
  local first = radius and -radius - (shape == "triangle" and 1 or 0) or 0
  for j = first, radius or (size.depth or 1) - 1 do
    for i = first, radius or (size.width or 1) - 1 do
      if not (radius and shape == "hexagon" and math.abs(i + j) > radius) then
        add(i, j)
      end
    end
  end
  return cells
end

return grids
