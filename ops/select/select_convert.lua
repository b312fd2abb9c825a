local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Convert",
  icon = "arrow-left-right",
  doc = "Turns the selection into one of another level.",
  purpose = "select",
  params = {
    param.choice("to", { choices = selection.LEVELS, default = "patch" }),
    param.choice(
      "mode",
      { choices = { "touching", "enclosed" }, doc = "Going up, take what has any part selected, or all" }
    ),
  },
  ---@param terrain Terrain
  ---@param p { to: Level, mode: Reach }
  run = function(terrain, p)
    terrain:select(p.to, terrain:selected(p.to, p.mode))
  end,
}
