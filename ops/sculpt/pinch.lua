local brush = require("drumlin.brush")
local param = require("drumlin.param")

return brush.op({
  label = "Pinch",
  icon = "shrink",
  doc = "Draws the ground in towards the stroke, which sharpens a ridge or a crack. Inverted, it spreads it.",
  params = {
    param.number(
      "amount",
      { default = 0.4, min = 0, max = 0.9, doc = "The share of the way that the middle moves" }
    ),
  },

  ---@param stroke Stroke
  ---@param p { amount: number }
  ---@return Dab
  dab = function(stroke, p)
    -- Sliding along the ground would not change its shape, so points keep their level in it.
    local up = stroke:facing(stroke.start, math.huge)
    return function(point, strength)
      local x, y, z = stroke.lattice:position(point)
      local to_x, to_y, to_z = stroke:nearest(point)
      local dx, dy, dz, share = to_x - x, to_y - y, to_z - z, stroke.sign * strength * p.amount
      local rise = dx * up.x + dy * up.y + dz * up.z
      return share * (dx - rise * up.x), share * (dy - rise * up.y), share * (dz - rise * up.z)
    end
  end,
})
