--- Random numbers that depend only on what they are for, and never on how many were drawn before.

local chance = {}

local bxor, rshift = bit32.bxor, bit32.rshift

---@param bits number
---@param high number the factor's upper 16 bits
---@param low number
---@return number
local function times(bits, high, low)
  return (bits * low + bits * high % 65536 * 65536) % 4294967296
end

---@param key number
---@param more number a whole number
---@return integer
function chance.mix(key, more)
  local bits = bxor(key, times(more % 4294967296, 0x9e37, 0x79b1))
  bits = times(bxor(bits, rshift(bits, 16)), 0x7feb, 0x352d)
  bits = times(bxor(bits, rshift(bits, 15)), 0x846c, 0xa68b)
  return bxor(bits, rshift(bits, 16))
end

---@param key number
---@param text string
---@return integer
function chance.mix_text(key, text)
  local mixed = chance.mix(key, #text + 1)
  for index = 1, #text do
    mixed = chance.mix(mixed, text:byte(index))
  end
  return mixed
end

--- Above 0 and below 1.
---@param key number
---@param index integer
---@return number
function chance.draw(key, index)
  return (chance.mix(key, index) + 0.5) / 4294967296
end

return chance
