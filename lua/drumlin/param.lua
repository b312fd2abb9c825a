--- Declares an op's params. The panel, the command line and the reference are all made from them.
local native = require("drumlin.native")

---@class ParamOptions
---@field default? number|boolean|string|Point
---@field label? string for the panel; otherwise made from the name
---@field doc? string
---@field min? number
---@field max? number
---@field choices? string[]
---@field optional? boolean the op gets nil unless a value is given
---@field when? table<string, any> shown only while other params have these values, or one of a list

---@class Param: ParamOptions
---@field name string
---@field kind string

---@param kind string
---@return fun(name: string, options?: ParamOptions): Param
local function declarer(kind)
  return function(name, options)
    local declared = table.clone(options or {}) --[[@as Param]]
    declared.name, declared.kind = name, kind
    -- Now, so that a mistake is blamed on its own line.
    native.check_param(declared)
    return declared
  end
end

return {
  number = declarer("number"),
  --- In metres.
  length = declarer("length"),
  --- In degrees.
  angle = declarer("angle"),
  integer = declarer("integer"),
  --- A whole number. The one named "seed" also seeds `math.random`.
  seed = declarer("seed"),
  toggle = declarer("toggle"),
  --- One of `choices`; by default the first.
  choice = declarer("choice"),
  text = declarer("text"),
  --- Reaches the op as a `Vec3`.
  vector = declarer("vector"),
  --- The name of a zone, or of a layer. The panel offers those that there are.
  zone = declarer("zone"),
  layer = declarer("layer"),
  --- A path that the op may give to `write_file`.
  file = declarer("file"),
  --- A path that the op may give to `read_image`.
  image = declarer("image"),
  --- The name of a curve.
  curve = declarer("curve"),
  --- For `mask.on`: an expression or, from a script, a function.
  mask = declarer("mask"),
  --- Reaches the op as a list of two numbers.
  pair = declarer("pair"),
  --- Reaches the op as `Runs`. A script may give one point, a list of them, or a list of such lists.
  path = declarer("path"),
  --- Reaches the op as a `Vec3` from 0 to 255. It may be given as "#c08040".
  color = declarer("color"),
  --- For `tiling.set`: a set's name or number. The panel shows a palette.
  tile_set = declarer("tile_set"),
  --- A path that the op may give to `terrain:set_bank`.
  bank = declarer("bank"),
  --- Several lines of text, which may hold masks.
  rules = declarer("rules"),
}
