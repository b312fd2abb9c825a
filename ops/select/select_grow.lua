local selection = require("drumlin.selection")

return {
  label = "Grow",
  icon = "expand",
  doc = "Widens the selection by one ring of vertices.",
  purpose = "select",
  levels = { "vertex", "edge", "patch" },
  key = "Equals",
  ---@param terrain Terrain
  run = function(terrain)
    local patches = terrain:convert("vertex", selection.needed(terrain, "vertex"), "patch", "touching")
    selection.apply(
      terrain,
      terrain:level(),
      terrain:convert("patch", patches, terrain:level(), "touching"),
      "add"
    )
  end,
}
