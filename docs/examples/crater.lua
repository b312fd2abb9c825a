local brush = require("drumlin.brush")
local param = require("drumlin.param")

local SHAPE = { { 0, -1 }, { 0.35, -0.75 }, { 0.65, 1 }, { 0.8, 0.3 }, { 1, 0 } }

return brush.op({
  label = "Crater",
  icon = "circle-dot",
  doc = "Sinks a bowl with a raised rim. Then drag the arrows to size it and to lift its rim.",
  defaults = { radius = 60, hardness = 1, refine = true },
  only = "start",
  resizable = true,
  params = {
    param.length("depth", { default = 12, soft = { 0, 50 }, doc = "Of the bowl" }),
    param.length("rim", { default = 6, min = 0, soft = { 0, 30 }, gizmo = "height", doc = "Its height" }),
    param.falloff("shape", { default = SHAPE, min = -1, doc = "From the middle outwards" }),
  },
  dab = function(stroke, p)
    return function(point, strength)
      local share = p.shape(stroke:distance(point) / p.radius)
      return 0, 0, stroke.sign * strength * share * (share > 0 and p.rim or p.depth)
    end
  end,
})
