local brush = require("drumlin.brush")

return brush.op({
  label = "Grab",
  icon = "hand",
  doc = "Takes hold of the ground and drags it, across the screen. This is how to pull an overhang.",
  gizmo = "pull",
  only = "start",
  defaults = { falloff = "smooth" },

  ---@param stroke Stroke
  ---@return Dab
  dab = function(stroke)
    local x, y, z = (stroke.drag * stroke.sign):unpack()
    return function(_, strength)
      return strength * x, strength * y, strength * z
    end
  end,
})
