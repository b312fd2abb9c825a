local region = require("drumlin.region")
local selection = require("drumlin.selection")

return {
  label = "Shrink",
  icon = "shrink",
  doc = "Narrows the selection by one ring of vertices.",
  purpose = "select",
  levels = { "vertex", "edge", "patch" },
  key = "Minus",
  ---@param terrain Terrain
  run = function(terrain)
    local touching = terrain:convert("vertex", selection.needed(terrain, "vertex"), "patch", "touching")
    local rim = terrain:convert("patch", region.without(touching, terrain:selected("patch")), "vertex")
    terrain:select(terrain:level(), terrain:convert("vertex", rim, terrain:level(), "touching"), "remove")
  end,
}
