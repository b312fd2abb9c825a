local mask = require("drumlin.mask")
local masks = require("drumlin.masks")
local param = require("drumlin.param")
local sculpt = require("drumlin.sculpt")
local stroke = require("drumlin.stroke")

local options = { defaults = { hardness = 0, falloff = "smooth" }, inverted = "Erase" }

return {
  label = "Paint mask",
  icon = "brush",
  doc = 'Paints a named mask, which any brush or op obeys as painted("NAME"). Inverted, it erases.',
  gizmo = { kind = "stroke", params = stroke.GIZMO_PARAMS },
  params = stroke.params({
    param.text("name", { default = "mask" }),
    param.mask("mask", { doc = "Where it paints" }),
  }, options),

  ---@param terrain Terrain
  ---@param p { name: string }
  ---@return Overlay
  overlay = function(terrain, p)
    local painted = terrain:with_attribute("patch", masks.PREFIX .. p.name)
    return sculpt.tint(terrain, painted, sculpt.MASK_COLOR, function(points)
      local weights = points.points:attribute(masks.PREFIX .. p.name)
      return function(point)
        return buffer.readf64(weights, point * 8)
      end
    end)
  end,

  ---@param terrain Terrain
  ---@param p StrokeParams|{ name: string }
  run = function(terrain, p)
    local name = mask.attribute(p.name)
    local points, strokes = stroke.spread(terrain, p, options)
    local old, wanted = points.points:attribute(name), p.invert and 0 or 1
    local values = points:numbers(function(point)
      local value, strength = buffer.readf64(old, point * 8), 0
      for _, run in ipairs(strokes) do
        strength = math.max(strength, buffer.readf64(run.strengths, point * 8))
      end
      return value + strength * (wanted - value)
    end)
    terrain:set_lattice_attribute(points.points, name, values)
  end,
}
