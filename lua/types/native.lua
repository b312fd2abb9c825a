---@meta drumlin.native
--- What Drumlin's own library needs from the host.
local native = {}

--- Throws if the declaration is not a valid one.
---@param declared table
function native.check_param(declared) end

--- Throws if the table has a key that is not among these.
---@param options table
---@param known string[]
function native.check_keys(options, known) end

return native
