--- The items that an effect gets: polygons from far to near, then lines and labels.

local items = {}

local readf64, writef32 = buffer.readf64, buffer.writef32

-- In bytes, for the rows that the host gives and for those that it gets back.
local ROW, NESTED, FIRST_CORNER, CORNER_COUNT, TRIANGLE, PATCH = 72, 32, 40, 48, 56, 64
local NORMAL, CORNER, SIDE, RESULT = 24, 40, 32, 20
local SIDES = { "cut", "open", "joined", "fold" }

--- It returns the items to draw, and may add nodes of `drumlin.scene`. With nothing, all that it got are drawn.
--- A second table may hold `opacity`, and `clip` as { left, top, right, bottom }.
---@alias Effect fun(items: Item[], view: { eye: Vec3, width: integer, height: integer }): any[]?, table?

--- An effect may change its colour, `flat`, `width` and `text`. A line or a label has no method but `key`.
---@class Item
---@field kind "polygon"|"line"|"label"|"effect"
---@field red number from 0 to 255; of lit or painted ground, the mean
---@field green number
---@field blue number
---@field opacity number
---@field flat? boolean set it, and a PNG shows the one colour in place of paint and light
---@field contrast? number what its texture is scaled by; otherwise that follows the change of colour
---@field width? number of a line
---@field text? string of a label
---@field name? string of an effect inside this one
---@field items? Item[] of that effect
---@field package source? EffectSource
local Item = {}

---@class EffectSource
---@field package rows buffer
---@field package read fun(quantity: string): buffer
---@field package key fun(index: integer): string
---@field package name fun(nested: integer): string
---@field package others table[]
---@field package view table
---@field package [string] any

---@param item Item
---@param quantity string
---@return buffer
local function column(item, quantity)
  local source = item.source --[[@as EffectSource]]
  source[quantity] = source[quantity] or source.read(quantity)
  return source[quantity]
end

---@param item Item
---@param offset integer
---@return integer
local function field(item, offset)
  return readf64(item.source.rows, item[1] * ROW + offset) --[[@as integer]]
end

--- Of its node.
---@return string
function Item:key()
  return rawget(self, "node") or self.source.key(self[1])
end

--- On the side that is seen.
---@return number x, number y, number z
function Item:normal()
  local normals, at = column(self, "normals"), self[1] * NORMAL
  return readf64(normals, at), readf64(normals, at + 8), readf64(normals, at + 16)
end

--- How many corners it has.
---@return integer
function Item:count()
  return field(self, CORNER_COUNT)
end

--- In the world, and in pixels. After the last comes the first again.
---@param corner integer
---@return number x, number y, number z, number column, number row
function Item:corner(corner)
  local corners = column(self, "corners")
  local at = (field(self, FIRST_CORNER) + (corner - 1) % field(self, CORNER_COUNT)) * CORNER
  return readf64(corners, at),
    readf64(corners, at + 8),
    readf64(corners, at + 16),
    readf64(corners, at + 24),
    readf64(corners, at + 32)
end

--- The mean of its corners.
---@return number x, number y, number z
function Item:center()
  local count, x, y, z = self:count(), 0.0, 0.0, 0.0
  for corner = 1, count do
    local own_x, own_y, own_z = self:corner(corner)
    x, y, z = x + own_x, y + own_y, z + own_z
  end
  return x / count, y / count, z / count
end

--- What lies across the side from a corner to the next.
---@param corner integer
---@return "cut"|"open"|"joined"|"fold" kind made by splitting, the rim, more surface, or surface that turns away
---@return number flatness the cosine of the angle to that surface
---@return boolean is_repeat the polygon across it has this side too, so one of the two can leave it out
---@return integer? patch across it, on ground
function Item:side(corner)
  local sides = column(self, "sides")
  local at = (field(self, FIRST_CORNER) + (corner - 1) % field(self, CORNER_COUNT)) * SIDE
  local patch = readf64(sides, at + 24) --[[@as integer]]
  return SIDES[readf64(sides, at)],
    readf64(sides, at + 8),
    readf64(sides, at + 16) > 0,
    patch > 0 and patch or nil
end

--- Which triangle of its node it is, or is a part of; and its patch, on ground.
---@return integer triangle, integer? patch
function Item:triangle()
  local patch = field(self, PATCH)
  return field(self, TRIANGLE), patch > 0 and patch or nil
end

--- Blends it towards a colour, texture and all, as haze does.
---@param color number[] red, green and blue, from 0 to 255
---@param share number from 0 to 1
function Item:mix(color, share)
  self.red = self.red + share * (color[1] - self.red)
  self.green = self.green + share * (color[2] - self.green)
  self.blue = self.blue + share * (color[3] - self.blue)
  self.contrast = (self.contrast or 1) * (1 - share)
end

--- A new polygon with its colour and its place in the order.
---@param points Point[] in the world; they must be convex
---@return Item
function Item:copy(points)
  local red, green, blue, opacity = self.red, self.green, self.blue, self.opacity
  return {
    kind = "copy",
    index = self[1],
    points = points,
    red = red,
    green = green,
    blue = blue,
    opacity = opacity,
  } --[[@as any]]
end

--- Calls `visit` with each polygon, those of effects inside this one too.
---@param list Item[]
---@param visit fun(polygon: Item)
function items.each_polygon(list, visit)
  for _, item in ipairs(list) do
    if item.kind == "polygon" then
      visit(item)
    elseif item.kind == "effect" then
      items.each_polygon(item.items, visit)
    end
  end
end

---@param source EffectSource
---@param class table
---@return Item[]
local function listed(source, class)
  local rows, list, lists = source.rows, {}, {}
  ---@param item table
  ---@param nested number
  local function add(item, nested)
    if nested > 0 and not lists[nested] then
      lists[nested] = {}
      list[#list + 1] = { kind = "effect", name = source.name(nested), items = lists[nested] }
    end
    table.insert(lists[nested] or list, item)
  end
  for at = 0, buffer.len(rows) - 1, ROW do
    local red, green, blue = readf64(rows, at), readf64(rows, at + 8), readf64(rows, at + 16)
    local item = { [1] = at / ROW, red = red, green = green, blue = blue, opacity = readf64(rows, at + 24) }
    add(setmetatable(item, class), readf64(rows, at + NESTED))
  end
  for _, item in ipairs(source.others) do
    item.key = Item.key
    add(item, item.nested)
  end
  return list
end

--- The host calls this to run an effect.
---@param callback Effect
---@param source EffectSource
---@return buffer colors, table[] rest, table settings
function items.run(callback, source)
  local class = table.clone(Item) --[[@as table]]
  class.kind, class.source, class.__index = "polygon", source, class
  local given = listed(source, class)
  local returned, settings = callback(given, source.view)
  local colors, rest = buffer.create(buffer.len(source.rows) / ROW * RESULT), {}
  ---@param list any[]
  local function gather(list)
    for _, item in ipairs(list) do
      if type(item) ~= "table" then
        error(("it returned a %s among its items"):format(type(item)), 0)
      elseif rawget(item, "color") then
        error("an item has no 'color': set its red, green and blue", 0)
      elseif getmetatable(item) == class then
        local at = item[1] * RESULT
        writef32(colors, at, item.red)
        writef32(colors, at + 4, item.green)
        writef32(colors, at + 8, item.blue)
        writef32(colors, at + 12, item.opacity)
        writef32(colors, at + 16, item.flat and 0 or item.contrast or -1)
      elseif item.kind == "effect" then
        gather(item.items)
      else
        rest[#rest + 1] = item
      end
    end
  end
  if returned ~= nil and type(returned) ~= "table" then
    error(("it returned a %s, and not a list of items"):format(type(returned)), 0)
  end
  gather(returned or given)
  return colors, rest, settings or {}
end

return items
