local region = require("drumlin.region")
local selection = require("drumlin.selection")

return {
  label = "Island",
  icon = "lasso",
  doc = "Selects all that is connected to the selection.",
  purpose = "select",
  levels = { "vertex", "edge", "patch" },
  key = "I",
  ---@param terrain Terrain
  run = function(terrain)
    local patches = region.flood(selection.needed(terrain, "patch", "touching"), function(patch)
      return region.neighbours(terrain, patch)
    end)
    selection.apply(terrain, terrain:level(), terrain:convert("patch", patches, terrain:level(), "touching"))
  end,
}
