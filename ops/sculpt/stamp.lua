local brush = require("drumlin.brush")
local ease = require("drumlin.ease")
local param = require("drumlin.param")
local vec3 = require("drumlin.vec3")

return brush.op({
  label = "Stamp",
  icon = "stamp",
  doc = "Presses a grey image into the ground where the button is let go. White rises most.",
  only = "end",
  defaults = { radius = 48, hardness = 1, refine = true },
  params = {
    param.image("image", { doc = "It is laid across the ring, with its top to the north, or up a cliff" }),
    param.length("height", { default = 8, doc = "How far white moves" }),
    param.angle("angle", { doc = "Turns the image anticlockwise" }),
    param.number(
      "fade",
      { default = 0.15, min = 0, max = 1, doc = "The share of the radius over which its edge fades" }
    ),
    brush.direction_param,
  },

  ---@param p { direction: string }
  ---@return boolean
  from_above = function(p)
    return p.direction == "z"
  end,

  ---@param stroke Stroke
  ---@param p { image: string, height: number, angle: number, fade: number, direction: string, radius: number }
  ---@return Dab
  dab = function(stroke, p)
    local image, center =
      read_image(p.image ~= "" and p.image or refuse("choose an image first")), stroke.dabs[1]
    local out = p.direction == "z" and vec3(0, 0, 1) or stroke:facing(center, p.radius)
    local right, top = stroke:axes(out)
    right, top = right / p.radius, top / p.radius
    local cos, sin = math.cos(math.rad(p.angle)), math.sin(math.rad(p.angle))
    return function(point, strength)
      local offset = vec3(stroke.lattice:position(point)) - center
      local x, y = offset:dot(right), offset:dot(top)
      local grey = image:grey(0.5 + (x * cos + y * sin) / 2, 0.5 + (y * cos - x * sin) / 2)
      local distance = p.direction == "z" and math.sqrt(x * x + y * y) or offset:length() / p.radius
      local metres = stroke.sign * strength * p.height * grey * ease.step(0, p.fade, 1 - distance)
      return metres * out.x, metres * out.y, metres * out.z
    end
  end,
})
