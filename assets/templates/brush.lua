-- Save this file, and the editor redoes the last stroke with the new code.
local brush = require("drumlin.brush")
local param = require("drumlin.param")

return brush.op({
  label = "My op",
  doc = "Raises lumpy ground.",
  params = {
    param.length("height", { default = 4, soft = { 0, 20 }, doc = "Of the highest lumps" }),
    param.length("lumps", { default = 30, min = 1, doc = "How far apart they are" }),
  },
  dab = function(stroke, p)
    -- The strength falls from 1 on the stroke to 0 at the ring. Ctrl makes the sign -1.
    return function(point, strength)
      local x, y, z = stroke.lattice:position(point)
      local lump = 0.75 + 0.25 * noise(0, x / p.lumps, y / p.lumps, z / p.lumps)
      return 0, 0, stroke.sign * strength * p.height * lump
    end
  end,
})
