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

---@param root Node
---@param options DrawOptions
---@return Picture
function native.draw(root, options) end

---@param root Node
---@param directions Point[]
---@return number[]?
function native.reach(root, directions) end

---@param root Node
---@param rays buffer six f64 each
---@return buffer distances
function native.cast(root, rays) end

--- The text of a file that is written for engines.
---@param name string
---@return string
function native.asset(name) end

return native
