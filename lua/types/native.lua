---@meta drumlin.native
--- What Drumlin's own library needs from the host.
local native = {}

--- Throws if the declaration is not a valid one.
---@param declared table
function native.check_param(declared) end

return native
