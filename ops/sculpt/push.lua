local brush = require("drumlin.brush")
local param = require("drumlin.param")

return brush.op({
  label = "Push",
  icon = "arrow-up-from-line",
  doc = "Raises the ground under the brush, or pushes a cliff outwards. Inverted, it digs.",
  key = "P",
  params = {
    param.length("height", { default = 1, doc = "How far one stroke moves the ground; negative pulls" }),
    brush.direction_param,
  },

  ---@param stroke Stroke
  ---@param p { height: number, direction: string }
  ---@return Dab
  dab = function(stroke, p)
    return function(point, strength)
      return brush.along(stroke.lattice, point, p.direction, stroke.sign * strength * p.height)
    end
  end,
})
