local param = require("drumlin.param")
local soft = require("drumlin.soft")
local transform = require("drumlin.transform")

return {
  label = "Rotate",
  icon = "rotate-3d",
  doc = "Turns the selection about an axis. Handles turn too, so the ground tilts.",
  overlay = soft.overlay,
  params = {
    param.angle("angle", { doc = "Anticlockwise, seen from the tip of the axis" }),
    param.vector("axis", { default = "z", doc = "A direction, or x, y or z" }),
    transform.pivot_param,
    transform.radius_param,
    transform.lock_handles_param,
  },
  key = "E",
  gizmo = { kind = "rotate", params = { "angle", "axis" } },
  anchor = transform.pivot,
  ---@param terrain Terrain
  ---@param p { angle: number, axis: Vec3, pivot: string, radius: number, lock_handles: boolean }
  run = function(terrain, p)
    if p.axis:length() == 0 then
      refuse("the axis has no direction")
    end
    local ax, ay, az = p.axis:unit():unpack()
    local cos, sin = math.cos(math.rad(p.angle)), math.sin(math.rad(p.angle))
    -- Rodrigues' formula.
    transform.apply(terrain, p, function(x, y, z)
      local along = (ax * x + ay * y + az * z) * (1 - cos)
      return x * cos + (ay * z - az * y) * sin + ax * along,
        y * cos + (az * x - ax * z) * sin + ay * along,
        z * cos + (ax * y - ay * x) * sin + az * along
    end)
  end,
}
