---@meta
--- The parts of Luau's library that Lua 5.1 lacks and Drumlin's scripts use.

---@class buffer
buffer = {}

---@param size integer
---@return buffer
function buffer.create(size) end

---@param bytes buffer
---@return integer
function buffer.len(bytes) end

---@param to buffer
---@param offset integer
---@param from buffer
---@param from_offset? integer
---@param count? integer
function buffer.copy(to, offset, from, from_offset, count) end

---@param bytes buffer
---@param offset integer
---@param value integer
---@param count integer
function buffer.fill(bytes, offset, value, count) end

---@param bytes buffer
---@return string
function buffer.tostring(bytes) end

---@alias ReadWhole fun(bytes: buffer, offset: number): integer
---@alias Write fun(bytes: buffer, offset: number, value: number)

buffer.readu8 = nil ---@type ReadWhole
buffer.readu16 = nil ---@type ReadWhole
buffer.readu32 = nil ---@type ReadWhole
buffer.readf64 = nil ---@type fun(bytes: buffer, offset: number): number
buffer.readf32 = buffer.readf64
buffer.writef32 = nil ---@type Write
buffer.writeu8 = nil ---@type Write
buffer.writeu16 = nil ---@type Write
buffer.writeu32 = nil ---@type Write
buffer.writef64 = nil ---@type Write

bit32 = {}

bit32.band = nil ---@type fun(a: number, b: number): integer
bit32.bxor = bit32.band
bit32.rshift = bit32.band
bit32.btest = nil ---@type fun(a: number, b: number): boolean

---@param bits number
---@param first integer
---@param width integer
---@return integer
function bit32.extract(bits, first, width) end

---@param bits number
---@param value number
---@param first integer
---@param width integer
---@return integer
function bit32.replace(bits, value, first, width) end

---@param value number
---@param low number
---@param high number
---@return number
function math.clamp(value, low, high) end

--- Halves round away from zero.
---@param value number
---@return integer
function math.round(value) end

---@generic T: table
---@param original T
---@return T
function table.clone(original) end

---@param list any[]
---@param value any
---@return integer?
function table.find(list, value) end

---@param text string
---@param separator string
---@return string[]
function string.split(text, separator) end

utf8 = {}

--- Where a character starts, if there are that many.
---@param text string
---@param character integer
---@return integer?
function utf8.offset(text, character) end
