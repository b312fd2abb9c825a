--- A patch's tiles and colours, read once, changed in Lua and written back once.
local paint = {}

local NO_LAYER = 0xFFFF
local TILE_METRES = 2

--- The least tile order whose 2 m tiles cover a length, up to 16.
---@param length number
---@return integer
function paint.order_covering(length)
  local order = 2
  while order < 16 and order * TILE_METRES < length - 1e-9 do
    order = order * 2
  end
  return order
end

--- Tile (u, v) counts from 0, with u along s. Colours sit on the corners of the tiles.
---@class Paint
---@field terrain Terrain
---@field patch integer
---@field order_s integer
---@field order_t integer
---@field private bytes buffer
local Paint = {}
Paint.__index = Paint

---@param terrain Terrain
---@param patch integer
---@return Paint
function paint.read(terrain, patch)
  local info = terrain:patch(patch)
  local fields = {
    terrain = terrain,
    patch = patch,
    order_s = info.order_s,
    order_t = info.order_t,
    bytes = terrain:read_paint(patch),
  }
  return setmetatable(fields, Paint)
end

function Paint:write()
  self.terrain:write_paint(self.patch, self.bytes)
end

--- Tiles also have one number each, which counts from 0 row by row.
---@param tile integer
---@return integer u, integer v
function Paint:place(tile)
  return tile % self.order_s, math.floor(tile / self.order_s)
end

--- The tile that holds a point of the patch.
---@param s number
---@param t number
---@return integer u, integer v
function Paint:under(s, t)
  return math.min(math.floor(s * self.order_s), self.order_s - 1),
    math.min(math.floor(t * self.order_t), self.order_t - 1)
end

--- Takes over as much of other paint as fits, from tile (0, 0).
---@param other Paint
function Paint:copy(other)
  local width, depth = math.min(self.order_s, other.order_s), math.min(self.order_t, other.order_t)
  for v = 0, depth do
    buffer.copy(self.bytes, self:color_at(0, v), other.bytes, other:color_at(0, v), 3 * (width + 1))
    if v < depth then
      buffer.copy(self.bytes, (self:tile_at(0, v, 1)), other.bytes, (other:tile_at(0, v, 1)), 8 * width)
    end
  end
end

---@private
---@param u integer
---@param v integer
---@param layer integer
---@return integer flags, integer layer both in bytes from the start
function Paint:tile_at(u, v, layer)
  assert(u >= 0 and u < self.order_s and v >= 0 and v < self.order_t, "the patch has no such tile")
  assert(layer >= 1 and layer <= 3, "a tile has layers 1 to 3")
  local at = (v * self.order_s + u) * 8
  return at, at + 2 * layer
end

---@private
---@param u integer
---@param v integer
---@return integer
function Paint:color_at(u, v)
  assert(u >= 0 and u <= self.order_s and v >= 0 and v <= self.order_t, "the patch has no such colour point")
  return self.order_s * self.order_t * 8 + (v * (self.order_s + 1) + u) * 3
end

---@param u integer
---@param v integer
---@param layer integer 1 is the bottom
---@return integer? bank_tile, integer rotation
function Paint:tile(u, v, layer)
  local flags, at = self:tile_at(u, v, layer)
  local tile = buffer.readu16(self.bytes, at)
  return tile ~= NO_LAYER and tile or nil, bit32.extract(buffer.readu16(self.bytes, flags), 2 * layer - 2, 2)
end

---@param u integer
---@param v integer
---@param layer integer 1 is the bottom
---@param bank_tile? integer nil empties the layer
---@param rotation? integer quarter turns
function Paint:set_tile(u, v, layer, bank_tile, rotation)
  assert(not bank_tile or bank_tile >= 0 and bank_tile < NO_LAYER, "a bank tile is a number from 0 to 65534")
  local flags, at = self:tile_at(u, v, layer)
  buffer.writeu16(self.bytes, at, bank_tile or NO_LAYER)
  buffer.writeu16(
    self.bytes,
    flags,
    bit32.replace(buffer.readu16(self.bytes, flags), rotation or 0, 2 * layer - 2, 2)
  )
end

--- Empties all three layers.
---@param u integer
---@param v integer
function Paint:clear(u, v)
  local flags = self:tile_at(u, v, 1)
  buffer.writeu16(self.bytes, flags, bit32.replace(buffer.readu16(self.bytes, flags), 0, 0, 9))
  buffer.fill(self.bytes, flags + 2, 0xFF, 6)
end

--- Which quarter of a 256 tile it shows, if it is part of one.
---@param u integer
---@param v integer
---@return integer?
function Paint:quadrant(u, v)
  local flags = buffer.readu16(self.bytes, (self:tile_at(u, v, 1)))
  return bit32.btest(flags, 256) and bit32.extract(flags, 6, 2) or nil
end

---@param u integer
---@param v integer
---@return integer
function Paint:displace(u, v)
  return bit32.extract(buffer.readu16(self.bytes, (self:tile_at(u, v, 1))), 9, 4)
end

---@param u integer
---@param v integer
---@param index integer from 0 to 15
function Paint:set_displace(u, v, index)
  local flags = self:tile_at(u, v, 1)
  buffer.writeu16(self.bytes, flags, bit32.replace(buffer.readu16(self.bytes, flags), index, 9, 4))
end

---@param u integer
---@param v integer
---@return integer red, integer green, integer blue from 0 to 255
function Paint:color(u, v)
  local at = self:color_at(u, v)
  return buffer.readu8(self.bytes, at), buffer.readu8(self.bytes, at + 1), buffer.readu8(self.bytes, at + 2)
end

---@param u integer
---@param v integer
---@param red number
---@param green number
---@param blue number
function Paint:set_color(u, v, red, green, blue)
  local at = self:color_at(u, v)
  buffer.writeu8(self.bytes, at, math.clamp(math.round(red), 0, 255))
  buffer.writeu8(self.bytes, at + 1, math.clamp(math.round(green), 0, 255))
  buffer.writeu8(self.bytes, at + 2, math.clamp(math.round(blue), 0, 255))
end

return paint
