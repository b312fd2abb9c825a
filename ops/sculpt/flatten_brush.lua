local brush = require("drumlin.brush")
local param = require("drumlin.param")
local vec3 = require("drumlin.vec3")

return brush.op({
  label = "Flatten brush",
  icon = "arrow-down-to-line",
  doc = "Presses the ground towards the plane on which the stroke began. Inverted, it deepens the relief.",
  defaults = { falloff = "smooth" },
  params = {
    param.choice("plane", { choices = { "level", "slope" }, doc = "Level, or as the ground lies there" }),
    param.length("z", { optional = true, when = { plane = "level" }, doc = "In place of the height there" }),
  },

  ---@param stroke Stroke
  ---@param p { plane: string, z: number?, radius: number }
  ---@return Dab
  dab = function(stroke, p)
    local start, normal = stroke.start, vec3(0, 0, 1)
    if p.plane == "slope" then
      normal = stroke:facing(start, p.radius)
    elseif p.z then
      start = vec3(0, 0, p.z)
    end
    return function(point, strength)
      local x, y, z = stroke.lattice:position(point)
      local below = (start.x - x) * normal.x + (start.y - y) * normal.y + (start.z - z) * normal.z
      local metres = stroke.sign * strength * below
      return metres * normal.x, metres * normal.y, metres * normal.z
    end
  end,
})
