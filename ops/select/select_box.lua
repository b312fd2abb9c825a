local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "By box",
  doc = "Selects what lies between two corners.",
  purpose = "select",
  listed = false,
  params = {
    param.vector("from"),
    param.vector("to"),
    param.choice("level", { choices = selection.LEVELS }),
    selection.mode_param,
  },
  ---@param terrain Terrain
  ---@param p { from: Vec3, to: Vec3, level: Level, mode: string }
  run = function(terrain, p)
    selection.apply(terrain, p.level, terrain:in_box(p.level, p.from, p.to), p.mode)
  end,
}
