local param = require("drumlin.param")
local soft = require("drumlin.soft")
local transform = require("drumlin.transform")

return {
  label = "Scale",
  icon = "scale-3d",
  doc = "Stretches the selection along the world's axes.",
  overlay = soft.overlay,
  params = {
    param.vector("factors", { default = { 1, 1, 1 }, min = 0.01, doc = "Along x, y and z" }),
    transform.pivot_param,
    transform.radius_param,
    transform.lock_handles_param,
  },
  key = "R",
  gizmo = { kind = "scale", params = { "factors" } },
  anchor = transform.pivot,
  ---@param terrain Terrain
  ---@param p { factors: Vec3, pivot: string, radius: number, lock_handles: boolean }
  run = function(terrain, p)
    transform.apply(terrain, p, function(x, y, z)
      return x * p.factors.x, y * p.factors.y, z * p.factors.z
    end)
  end,
}
