local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "By box",
  icon = "box",
  doc = "Selects what lies between two corners.",
  purpose = "select",
  listed = false,
  params = {
    param.vector("from", { optional = true }),
    param.vector("to", { optional = true }),
    param.choice("level", { choices = selection.LEVELS }),
    selection.mode_param,
  },
  ---@param terrain Terrain
  ---@param p { from: Vec3?, to: Vec3?, level: Level, mode: string }
  run = function(terrain, p)
    local inside = p.from and p.to and terrain:in_box(p.level, p.from, p.to)
    selection.apply(
      terrain,
      p.level,
      inside or refuse("a box needs two corners, of three numbers each"),
      p.mode
    )
  end,
}
