--- Declares an op's params, as in `param.length("step", { default = 4 })`.
--- The panel, the command line and the reference are all made from them.
local native = require("drumlin.native")

---@class ParamOptions
---@field default? number|boolean|string|Point
---@field label? string for the panel; otherwise made from the name
---@field doc? string
---@field min? number
---@field max? number
---@field soft? number[] the two ends of its slider; a value that is typed may lie beyond them
---@field gizmo? "radius"|"height"|"angle"|"move"|"click"|"drag"|"clicks" sets it in the viewport
---@field at? string the point or path that its gizmo stands at; otherwise the first, or the selection
---@field choices? string[]
---@field optional? boolean the op gets nil unless a value is given
---@field suggested? number|boolean|string|Point what the panel starts an optional one at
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

--- The value of a `falloff` param. Call it with a number from 0 to 1.
---@alias Falloff fun(x: number): number

local param = {}

--- With no unit.
param.number = declarer("number")
--- In metres.
param.length = declarer("length")
--- In degrees.
param.angle = declarer("angle")
--- A whole number.
param.integer = declarer("integer")
--- A whole number. The one named "seed" also seeds `math.random`.
param.seed = declarer("seed")
--- True or false.
param.toggle = declarer("toggle")
--- One of `choices`; by default the first.
param.choice = declarer("choice")
--- One line.
param.text = declarer("text")
--- Reaches the op as a `Vec3`.
param.vector = declarer("vector")
--- A place, with a gizmo. It reaches the op as a `Vec3`. Given as two numbers, it is on the ground.
param.point = declarer("point")
--- A curve that the op calls as a function. Its default is a name, such as "linear", or a list of points.
param.falloff = declarer("falloff")
--- The name of a zone. The panel offers those that there are.
param.zone = declarer("zone")
--- The name of a layer.
param.layer = declarer("layer")
--- A path that the op may give to `read_terrain`, `read_text` or `write_file`.
param.file = declarer("file")
--- A path that the op may give to `read_image`.
param.image = declarer("image")
--- A path that the op may give to `read_mesh`.
param.mesh = declarer("mesh")
--- A path that the op may give to `read_data`.
param.data = declarer("data")
--- The name of a reference, water, a marker or a view.
param.object = declarer("object")
--- For `camera.named`. The panel can fill in the viewport's.
param.camera = declarer("camera")
--- The name of a curve.
param.curve = declarer("curve")
--- For `mask.on`: an expression or, from a script, a function.
param.mask = declarer("mask")
--- Reaches the op as a list of two numbers.
param.pair = declarer("pair")
--- Reaches the op as `Runs`. A script may give one point, a list of them, or a list of such lists.
param.path = declarer("path")
--- Reaches the op as a `Vec3` from 0 to 255. It may be given as "#c08040".
param.color = declarer("color")
--- For `tiling.set`: a set's name or number. The panel shows a palette.
param.tile_set = declarer("tile_set")
--- A path that the op may give to `terrain:set_bank`.
param.bank = declarer("bank")
--- Several lines of text, which may hold masks.
param.rules = declarer("rules")

return param
