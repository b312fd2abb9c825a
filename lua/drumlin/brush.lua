--- Makes a sculpting brush from a function that says how each point under it moves.

local native = require("drumlin.native")
local param = require("drumlin.param")
local sculpt = require("drumlin.sculpt")
local stroke = require("drumlin.stroke")

local brush = {}

local readf64 = buffer.readf64

local KEYS = {
  "label",
  "doc",
  "key",
  "icon",
  "params",
  "panel",
  "gizmo",
  "shift",
  "dab",
  "defaults",
  "inverted",
  "only",
  "from_above",
  "resizable",
}

--- For a point of the lattice and the brush's strength there, which is above 0: how far it moves.
---@alias Dab fun(point: integer, strength: number): number, number, number

---@class Brush: StrokeOptions
---@field label? string
---@field doc? string
---@field key? string
---@field icon? string
---@field panel? fun(ui: Ui, terrain: Terrain, p: any)
---@field params? Param[]
---@field gizmo? "stroke"|"pull"
---@field shift? string the brush that stands in while Shift is held; relax unless given
---@field dab fun(stroke: Stroke, p: any): Dab called for the stroke, and for each mirror image

--- Where mirror images overlap, a point moves the way that they do on average, as far as the strongest has it.
---@param strokes Stroke[]
---@param dabs Dab[]
---@return fun(point: integer): number?, number?, number?
local function blend(strokes, dabs)
  return function(point)
    local x, y, z, total, most = 0.0, 0.0, 0.0, 0.0, 0.0
    for index = 1, #strokes do
      local strength = readf64(strokes[index].strengths, point * 8)
      if strength > 0 then
        local dx, dy, dz = dabs[index](point, strength)
        if not dz then
          error("the function that 'dab' returns must return three numbers")
        end
        x, y, z, total, most = x + dx, y + dy, z + dz, total + strength, math.max(most, strength)
      end
    end
    if most > 0 then
      return x * (most / total), y * (most / total), z * (most / total)
    end
  end
end

--- The declaration of an op.
---@param spec Brush
---@return table
function brush.op(spec)
  native.check_keys(spec, KEYS)
  native.check_keys(spec.defaults or {}, { "radius", "hardness", "falloff", "refine" })
  native.check_keys({ [spec.only or "start"] = true }, { "start", "end" })
  assert(type(spec.dab) == "function", "a brush needs a 'dab' function")
  local params = sculpt.params(stroke.params(spec.params or {}, spec), spec.defaults)
  table.insert(
    params,
    param.choice("show", {
      choices = { "nothing", "residual", "mask" },
      doc = "Tint where the patches miss what was sculpted, or where the mask lets the brush act",
    })
  )
  return {
    label = spec.label,
    doc = spec.doc,
    key = spec.key,
    icon = spec.icon,
    panel = spec.panel,
    params = params,
    gizmo = { kind = spec.gizmo or "stroke", params = stroke.GIZMO_PARAMS, shift = spec.shift or "relax" },

    ---@param terrain Terrain
    ---@param p any
    ---@return Overlay
    overlay = function(terrain, p)
      local tints = p.show == "residual" and sculpt.residual_overlay(terrain, p)
        or p.show == "mask" and sculpt.mask_overlay(terrain, p, terrain:all("patch"))
        or {}
      local lines = stroke.overlay(terrain, p)
      return table.move(lines, 1, #lines, #tints + 1, tints)
    end,

    ---@param terrain Terrain
    ---@param p StrokeParams
    run = function(terrain, p)
      local points, strokes = stroke.spread(terrain, p, spec)
      local dabs = {}
      for index, run in ipairs(strokes) do
        dabs[index] = spec.dab(run, p)
        if type(dabs[index]) ~= "function" then
          error("'dab' must return a function of a point and a strength")
        end
      end
      sculpt.fit(terrain, p, points:push(blend(strokes, dabs)))
    end,
  }
end

brush.direction_param =
  param.choice("direction", { choices = { "normal", "z" }, doc = "Out of the ground, or straight up" })

--- A move of some metres, the way that `direction_param` says.
---@param points Lattice
---@param point integer
---@param direction string
---@param metres number
---@return number, number, number
function brush.along(points, point, direction, metres)
  if direction == "z" then
    return 0, 0, metres
  end
  local x, y, z = points:normal(point)
  return x * metres, y * metres, z * metres
end

return brush
