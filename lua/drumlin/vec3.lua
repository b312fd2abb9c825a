--- Points and directions in double precision, with `+`, `-`, and `*` and `/` by a number. The module
--- itself makes one: `vec3(x, y, z)`. Luau's own `vector` is single precision, which is a
--- millimetre out at 10 km.

---@class Vec3
---@field x number
---@field y number
---@field z number
---@operator add(Vec3): Vec3
---@operator sub(Vec3): Vec3
---@operator mul(number): Vec3
---@operator div(number): Vec3
---@operator unm: Vec3
local Vec3 = {}
Vec3.__index = Vec3

---@param x number
---@param y number
---@param z number
---@return Vec3
local function vec3(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, Vec3)
end

---@param a Vec3
---@param b Vec3
---@return Vec3
function Vec3.__add(a, b)
  return vec3(a.x + b.x, a.y + b.y, a.z + b.z)
end

---@param a Vec3
---@param b Vec3
---@return Vec3
function Vec3.__sub(a, b)
  return vec3(a.x - b.x, a.y - b.y, a.z - b.z)
end

---@param a Vec3|number
---@param b Vec3|number
---@return Vec3
function Vec3.__mul(a, b)
  if type(a) == "number" then
    return vec3(a * b.x, a * b.y, a * b.z)
  end
  local factor = b --[[@as number]]
  return vec3(a.x * factor, a.y * factor, a.z * factor)
end

---@param a Vec3
---@param divisor number
---@return Vec3
function Vec3.__div(a, divisor)
  return vec3(a.x / divisor, a.y / divisor, a.z / divisor)
end

---@param a Vec3
---@return Vec3
function Vec3.__unm(a)
  return vec3(-a.x, -a.y, -a.z)
end

---@param a Vec3
---@param b Vec3
---@return boolean
function Vec3.__eq(a, b)
  return a.x == b.x and a.y == b.y and a.z == b.z
end

---@param a Vec3
---@return string
function Vec3.__tostring(a)
  return string.format("(%.10g, %.10g, %.10g)", a.x, a.y, a.z)
end

---@param other Vec3
---@return number
function Vec3:dot(other)
  return self.x * other.x + self.y * other.y + self.z * other.z
end

---@param b Vec3
---@return Vec3
function Vec3:cross(b)
  return vec3(self.y * b.z - self.z * b.y, self.z * b.x - self.x * b.z, self.x * b.y - self.y * b.x)
end

---@return number
function Vec3:length()
  return math.sqrt(self:dot(self))
end

--- The same direction with length 1. Zero stays zero.
---@return Vec3
function Vec3:unit()
  local length = self:length()
  return length > 0 and self / length or self
end

---@return number x, number y, number z
function Vec3:unpack()
  return self.x, self.y, self.z
end

--- Of ground with this normal, in degrees from level.
---@return number
function Vec3:slope()
  return math.deg(math.acos(math.clamp(self.z, -1, 1)))
end

--- As three f64.
---@param values buffer
---@param at integer in bytes
function Vec3:write(values, at)
  buffer.writef64(values, at, self.x)
  buffer.writef64(values, at + 8, self.y)
  buffer.writef64(values, at + 16, self.z)
end

return vec3
