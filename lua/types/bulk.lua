---@meta

--- Arithmetic on whole buffers of f64, about ten times as quick as a loop. Each function changes its first.
bulk = {}

--- Each value times `factor`, plus `offset`.
---@param values buffer
---@param factor number
---@param offset number
function bulk.scale(values, factor, offset) end

--- Adds `factor` times the others.
---@param values buffer
---@param others buffer
---@param factor number
function bulk.add(values, others, factor) end

---@param values buffer
---@param others buffer
function bulk.multiply(values, others) end

---@param values buffer
---@param others buffer
function bulk.max(values, others) end

--- 1 for a value from `low` to `high`, fading smoothly to 0 over `soft` beyond them.
---@param values buffer
---@param low number
---@param high number
---@param soft number
function bulk.band(values, low, high, soft) end

--- Moves colours towards one by their weights, and marks those with a weight for `terrain:write_colors`.
---@param colors buffer four bytes each, as a lattice gives them
---@param weights buffer
---@param color Point from 0 to 255
function bulk.blend(colors, weights, color) end

--- Writes a u32 wherever the weight is at least a half.
---@param marks buffer of u32
---@param weights buffer
---@param mark integer
function bulk.mark(marks, weights, mark) end
