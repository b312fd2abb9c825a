local brush = require("drumlin.brush")
local param = require("drumlin.param")
local smoothing = require("drumlin.smoothing")

local readf64 = buffer.readf64

return brush.op({
  label = "Relax",
  icon = "feather",
  doc = "Smooths the ground under the brush. Hold Shift with any other brush for this one.",

  params = {
    param.integer("passes", { default = 8, min = 1, max = 1000, doc = "More smooth out larger bumps" }),
  },

  ---@param stroke Stroke
  ---@param p { passes: integer }
  ---@return Dab
  dab = function(stroke, p)
    local relaxed = smoothing.relaxed(stroke.lattice, stroke.strengths, p.passes)
    return function(point)
      local x, y, z = stroke.lattice:position(point)
      local at, sign = point * 24, stroke.sign
      return sign * (readf64(relaxed, at) - x),
        sign * (readf64(relaxed, at + 8) - y),
        sign * (readf64(relaxed, at + 16) - z)
    end
  end,
})
