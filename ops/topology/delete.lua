local selection = require("drumlin.selection")

return {
  label = "Delete",
  icon = "trash",
  doc = "Removes the selected patches, or those that touch the selected vertices or edges.",
  levels = { "vertex", "edge", "patch" },
  key = "Delete",
  opens_seams = true,
  ---@param terrain Terrain
  run = function(terrain)
    terrain:remove(selection.needed(terrain, "patch", "touching"))
  end,
}
