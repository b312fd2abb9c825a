local selection = require("drumlin.selection")

return {
  label = "Flip",
  icon = "flip-vertical-2",
  doc = "Makes each island that has a selected patch face the other way. Nothing moves.",
  levels = { "patch", "zone" },
  ---@param terrain Terrain
  run = function(terrain)
    terrain:select("patch", selection.needed(terrain, "patch"))
    ops.select_island(terrain)
    terrain:flip(terrain:selected("patch"))
  end,
}
