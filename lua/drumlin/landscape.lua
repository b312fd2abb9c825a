--- A tile landscape's own settings, which an object of the document holds: its shape, where its lattice lies,
--- and its gravity.
local grids = require("drumlin.grids")
local objects = require("drumlin.objects")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

local landscape = {}

landscape.GRAVITY = 9.80665
local FURTHEST = 1e7

---@class Landscape
---@field name string
---@field shape "square"|"triangle"|"hexagon"|"polar"
---@field grid Grid
---@field origin Vec3
---@field east Vec3 one edge length along the lattice's x
---@field north Vec3
---@field up Vec3 one level
---@field gravity number in metres a second squared; it is only kept
---@field object Object
local Landscape = {}
Landscape.__index = Landscape

---@param object Object
---@return Landscape
function landscape.of(object)
  local made = table.clone(object.data)
  made.name, made.origin, made.object = object.name, object.position, object
  made.grid = grids.SHAPES[made.shape]
    or refuse(("the landscape '%s' has no shape that is known"):format(object.name))
  return setmetatable(made, Landscape) --[[@as Landscape]]
end

--- With no name, the last that was made. It refuses if there is none.
---@param terrain Terrain
---@param name? string
---@return Landscape
function landscape.named(terrain, name)
  return landscape.of(objects.named(terrain, name or "", "landscape"))
end

--- The same, but with no name and no landscape it gives nothing.
---@param terrain Terrain
---@param name string
---@return Landscape?
function landscape.find(terrain, name)
  return (name ~= "" or #objects.of_kind(terrain, "landscape") > 0) and landscape.named(terrain, name) or nil
end

--- One with no tiles, in place of any of that name.
---@param terrain Terrain
---@param name string with none, it gets one that is free
---@param settings { shape: string, size: number?, level_height: number?, origin: Vec3?, gravity: number?, stem: string? }
---@return Landscape
function landscape.new(terrain, name, settings)
  local object, size =
    objects.to_set(terrain, "landscape", name, settings.stem or "Landscape"), settings.size or 1
  object.position = settings.origin or vec3(0, 0, 0)
  object.data = {
    shape = settings.shape,
    east = vec3(size, 0, 0),
    north = vec3(0, size, 0),
    up = vec3(0, 0, settings.level_height or size),
    gravity = settings.gravity or landscape.GRAVITY,
    -- Tiles left over from a landscape that was deleted must not become this one's.
    tag = ("%s %d"):format(object.name, terrain:count("patch")),
    is_bare = true,
  }
  terrain:set_object(object)
  return landscape.of(object)
end

--- Changes some of what its object holds.
---@param terrain Terrain
---@param values table<string, any>
function Landscape:set(terrain, values)
  local object = terrain:object(self.name) --[[@as Object]]
  for name, value in pairs(values) do
    object.data[name] = value
    rawset(self, name, value)
  end
  self.object = object
  terrain:set_object(object)
end

---@param point LatticePoint
---@return Vec3
function Landscape:world(point)
  local x, y = self.grid.place(point[1], point[2])
  local origin, east, north, up, level = self.origin, self.east, self.north, self.up, point[3]
  return vec3(
    origin.x + east.x * x + north.x * y + up.x * level,
    origin.y + east.y * x + north.y * y + up.y * level,
    origin.z + east.z * x + north.z * y + up.z * level
  )
end

--- The cell of a level that a point is above or below.
---@param point Vec3
---@param level integer
---@return Cell
function Landscape:cell_at(point, level)
  local offset, volume = point - self.origin, self.east:dot(self.north:cross(self.up))
  local i, j, part = self.grid.cell_at(
    offset:dot(self.north:cross(self.up)) / volume,
    offset:dot(self.up:cross(self.east)) / volume
  )
  return self:cell(i, j, level, part)
end

--- It refuses a cell that the lattice lacks.
---@param i integer
---@param j integer
---@param level? integer
---@param part? integer
---@return Cell
function Landscape:cell(i, j, level, part)
  local cell = { i = i + 0, j = j + 0, level = level or 0, part = part or self.grid.part }
  local last_part = ({ square = 11, hexagon = 0 })[self.shape] or 1
  if i % 1 ~= 0 or j % 1 ~= 0 or math.max(math.abs(i), math.abs(j), math.abs(cell.level)) > FURTHEST then
    refuse(("a cell is whole numbers within 10 million, not %g, %g"):format(i, j))
  elseif
    cell.part > last_part
    or self.shape == "polar" and (i < 0 or i > 16000 or j < 0 or j >= grids.sectors(i))
  then
    refuse(("a %s landscape has no cell %g, %g with part %d"):format(self.shape, i, j, cell.part))
  end
  return cell
end

--- A cell as messages have it, such as "(2, -1)" or "(2, -1, down) on level 3".
---@param cell Cell
---@return string
function Landscape:describe(cell)
  local part = self.shape == "triangle" and (cell.part == 0 and ", up" or ", down")
    or cell.part ~= self.grid.part and ", part " .. cell.part
    or ""
  return ("(%d, %d%s)%s"):format(cell.i, cell.j, part, cell.level ~= 0 and " on level " .. cell.level or "")
end

--- The corners of a cell, and any middles of its sides, as they are before any sculpting.
---@param cell Cell
---@return Vec3[]
function Landscape:outline(cell)
  local points = {}
  for index, point in ipairs(self.grid.ring(cell)) do
    points[index] = self:world(point)
  end
  return points
end

--- Adds the sides of some cells to a pen.
---@param pen Pen
---@param cells Cell[]
---@return Pen
function Landscape:trace(pen, cells)
  for _, cell in ipairs(cells) do
    local points = self:outline(cell)
    for index, point in ipairs(points) do
      pen:add(point.x, point.y, point.z, points[index % #points + 1]:unpack())
    end
  end
  return pen
end

--- Faint cells round the origin, which stand for it while it has no tiles.
---@return Node
function Landscape:ghost()
  local cells = grids.field(self.shape, self:cell(0, 0), { radius = self.shape == "hexagon" and 5 or 7 })
  return self:trace(scene.pen({ opacity = 0.12, key = self.name }), cells)
end

--- The tile order that makes the cells of its paint about 2 m.
---@return integer
function Landscape:order()
  return math.clamp(2 ^ math.round(math.log(self.east:length() / self.grid.step / 2) / math.log(2)), 2, 16)
end

--- Where its new patches go.
---@param terrain Terrain
---@return integer
function Landscape:zone(terrain)
  return terrain:zone_named(self.name) or terrain:add_zone(self.name)
end

return landscape
