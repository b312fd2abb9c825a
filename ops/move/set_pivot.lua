local param = require("drumlin.param")
local transform = require("drumlin.transform")

return {
  label = "Set pivot",
  icon = "crosshair",
  doc = "Stores the point that the pivot User stands for.",
  purpose = "select",
  params = {
    param.vector("point", { optional = true, doc = "Otherwise the middle of the selection" }),
  },
  ---@param terrain Terrain
  ---@param p { point: Vec3? }
  run = function(terrain, p)
    terrain:user_pivot(p.point or transform.center(terrain))
    report(("The user pivot is at %s."):format(tostring(terrain:user_pivot())))
  end,
}
