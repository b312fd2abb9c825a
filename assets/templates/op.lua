-- Save this file, and the editor redoes the op with the new code.
local param = require("drumlin.param")

return {
  label = "My op",
  doc = "Rings that spread from a point.",
  params = {
    param.point("center"),
    param.length("height", { default = 2, soft = { -10, 10 }, doc = "At the centre" }),
    param.length("spacing", { default = 160, min = 1, gizmo = "radius", doc = "From ring to ring" }),
  },
  ---@param terrain Terrain
  ---@param p { center: Vec3, height: number, spacing: number }
  run = function(terrain, p)
    terrain:displace(function(x, y, _)
      local distance = math.sqrt((x - p.center.x) ^ 2 + (y - p.center.y) ^ 2)
      return 0, 0, p.height * math.cos(2 * math.pi * distance / p.spacing)
    end)
  end,
}
