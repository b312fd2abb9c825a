local brush = require("drumlin.brush")
local ease = require("drumlin.ease")
local param = require("drumlin.param")

return brush.op({
  label = "Noise brush",
  icon = "audio-lines",
  doc = "Roughens the ground under the brush with seeded noise.",
  defaults = { falloff = "smooth" },
  params = {
    param.length("amplitude", { default = 2, doc = "The furthest that the ground moves" }),
    param.length("scale", { default = 16, min = 0.001, doc = "Size of the largest bumps" }),
    param.integer("octaves", { default = 2, min = 1, max = 8, doc = "Levels of finer bumps" }),
    param.seed("seed", { doc = "Another number gives other bumps" }),
    brush.direction_param,
  },

  ---@param stroke Stroke
  ---@param p { amplitude: number, scale: number, octaves: integer, seed: integer, direction: string }
  ---@return Dab
  dab = function(stroke, p)
    return function(point, strength)
      local value = ease.noise(p.seed, p.octaves, p.scale, stroke:unmirrored(point))
      return brush.along(stroke.lattice, point, p.direction, stroke.sign * strength * p.amplitude * value)
    end
  end,
})
