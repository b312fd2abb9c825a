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

--- As in "1 patch" or "12 vertices".
---@param number integer
---@param noun string
---@return string
function native.count(number, noun) end

--- As in "a, b and c", or "none". Of a long list it names the first ones.
---@param names string[]
---@return string
function native.list(names) end

--- A name as one part of a path, on any system.
---@param name string
---@return string
function native.file_name(name) end

return native
