--- NeL's grid: 256 x 256 cells of 160 m, east and south of the origin. A cell is known by its zone's id,
--- which is 256 x row + column with both counted from 0.

local cells = {}

cells.SIZE = 160
cells.COUNT = 256

local SIZE, COUNT = cells.SIZE, cells.COUNT
-- In metres. Rounding must not decide the side of something that lies right on a border.
local NUDGE = 1e-6

--- Nothing if that is off the grid.
---@param row integer
---@param column integer
---@return integer?
local function cell_of(row, column)
  return row >= 0 and row < COUNT and column >= 0 and column < COUNT and row * COUNT + column or nil
end

--- From a name such as 5_AM: the row from 1, and the column as two letters.
---@param name string
---@return integer?
function cells.named(name)
  local row, high, low = name:upper():match("^([1-9]%d*)_(%u)(%u)$")
  return row and cell_of(tonumber(row) - 1, (high:byte() - 65) * 26 + low:byte() - 65)
end

---@param cell integer
---@return string
function cells.name(cell)
  local column = cell % COUNT
  return ("%d_%c%c"):format(math.floor(cell / COUNT) + 1, 65 + math.floor(column / 26), 65 + column % 26)
end

---@param cell integer
---@param way string such as "north" or "south_east"
---@return integer?
function cells.beside(cell, way)
  return cell_of(
    math.floor(cell / COUNT) + (way:find("south") and 1 or way:find("north") and -1 or 0),
    cell % COUNT + (way:find("east") and 1 or way:find("west") and -1 or 0)
  )
end

--- The cell that holds a place, or else the nearest.
---@param x number
---@param y number
---@return integer
function cells.at(x, y)
  local row, column = math.floor((NUDGE - y) / SIZE), math.floor((x + NUDGE) / SIZE)
  return math.clamp(row, 0, COUNT - 1) * COUNT + math.clamp(column, 0, COUNT - 1)
end

--- Its north-west corner.
---@param cell integer
---@return number x, number y
function cells.corner(cell)
  return cell % COUNT * SIZE, -math.floor(cell / COUNT) * SIZE
end

--- As seen from above.
---@class Footprint
---@field west number
---@field south number
---@field east number
---@field north number

--- How far a footprint reaches out of a cell, along each axis. Below 0 it is inside.
---@param cell integer
---@param box Footprint
---@return number along_x, number along_y
function cells.overhang(cell, box)
  local x, y = cells.corner(cell)
  return math.max(x - box.west, box.east - x - SIZE) - NUDGE,
    math.max(box.north - y, y - SIZE - box.south) - NUDGE
end

--- The cell that a zone is written as: that of the file that it came from, or else of its name.
---@param terrain Terrain
---@param zone integer
---@return integer?
function cells.of_zone(terrain, zone)
  return terrain:imported_cell(zone) or cells.named(terrain:zone(zone).name)
end

return cells
