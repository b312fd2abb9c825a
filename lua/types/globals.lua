---@meta
--- The globals that Drumlin gives to Lua.

--- Every op, as `ops.NAME(terrain, { key = value })`. It returns what the op's `run` returns.
---@type table<string, fun(terrain: Terrain, params?: table): ...>
ops = {}

--- Ends an op that does not apply. Nothing changes, and the editor highlights the element.
---@param message string
---@param level? Level
---@param id? integer
---@return any nothing it never returns
function refuse(message, level, id) end

--- Calls `action(...)`, and returns the message if it refuses. Errors pass through.
---@param action function
---@param ... any
---@return string?
function refusal_of(action, ...) end

--- Adds a sentence to what the user is told about the op.
---@param sentence string
function report(sentence) end

--- In an op: calls `action(...)`, and drops what it reports or offers.
---@param action function
---@param ... any
---@return any ...
function quietly(action, ...) end

--- Suggests an op as the next step. The editor shows a button for it in the status line.
---@param name string
---@param params? table
function offer(name, params) end

--- Sets values in the editor's panel for another op, as Pick paint does.
---@param name string
---@param params table
function preset(name, params) end

--- A grey image or a heightmap. In an op, the path must be the value of an `image` param.
---@param path string
---@param size? number[] the width and height of a raw file
---@return Image
function read_image(path, size) end

--- An STL, OBJ or glTF. In an op, the path must be the value of a `mesh` param.
---@param path string
---@return Mesh
function read_mesh(path) end

--- A JSON or TOML file. In an op, the path must be the value of a `data` param.
---@param path string
---@return Data
function read_data(path) end

---@param text string JSON
---@return Data
function parse_data(text) end

--- A JSON Schema that is built in: "landscape", "manifest", "scene" or "toml_scene".
---@param name string
---@return Data
function read_schema(name) end

--- A place in it is a JSON pointer, such as "/camera/position/0", or "" for all of it.
---@class Data
---@field file string
local Data = {}

---@param pointer string
---@return any
function Data:get(pointer) end

---@param pointer string
---@return boolean
function Data:has(pointer) end

--- Sets a key of an object. An empty table is a list.
---@param pointer string
---@param value any
function Data:set(pointer, value) end

--- As JSON. What was not set is as it was read.
---@return string
function Data:text() end

---@class DataProblem
---@field place string such as "tiles[12]"
---@field message string
---@field missing? string the key, if the problem is that it lacks one

--- The first 100 ways in which it does not fit a JSON Schema.
---@param schema Data
---@return DataProblem[]
function Data:problems(schema) end

--- Reads the file whose path it holds there: from its own folder, the working folder, or by the bare name.
---@param pointer string
---@return Data? data, boolean is_beside whether the first of those found it
function Data:follow(pointer) end

--- A terrain from any file that Drumlin opens, all selected. In an op, the path must be the value of a `file` param.
---@param path string
---@return Terrain
function read_terrain(path) end

--- The text of a file, with "\n" between its lines. In an op, the path must be the value of a `file` param.
---@param path string
---@return string
function read_text(path) end

--- Shows how far a long op has come. Getting further, or another text, also holds off the command line's timeout.
---@param fraction number from 0 to 1
---@param text? string
function progress(fraction, text) end

--- Smooth noise from -1 to 1, with features about one unit across.
---@param seed integer
---@param x number
---@param y number
---@param z number
---@return number
function noise(seed, x, y, z) end

--- An empty terrain.
---@return Terrain
function new_terrain() end

--- In an op: has a terrain written once the op has succeeded. The path must be the value of a `file`
--- param, and must not exist.
---@param terrain Terrain
---@param path string
function write_file(terrain, path) end

--- In a script or a gate: the world that was opened, all selected. `-o` writes it at the end.
---@type Terrain
terrain = nil

--- In a script: the words after `--`.
---@type string[]
args = {}

--- In a script: declares its params, and returns their values. They get sliders under `--live`, and `--set` gives them.
---@param list Param[]
---@return table<string, any>
function params(list) end

--- In a file of keys: gives keys, such as "Ctrl+J", to a command or an op, or frees them.
---@param keys string
---@param target string|false
---@param values? table with these, the op is applied at once
function bind(keys, target, values) end

--- In a script, a gate or the console, never in an op.
files = {}

--- Files or folders of zones, as one world, all selected.
---@param ... string
---@return Terrain
function files.open(...) end

--- In the format that the extension names.
---@param saved Terrain|Picture
---@param path string
---@param params? table for the op that writes that format, such as `bake`
function files.save(saved, path, params) end

--- Runs another script, and returns its `terrain`.
---@param path string
---@param start? Terrain
---@param values? table for its params
---@return Terrain
function files.run(path, start, values) end

--- The path of a file in the script's own folder.
---@param name string
---@return string
function files.beside(name) end
