local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Merge layer",
  icon = "merge",
  doc = "Adds a layer to the base at its weight, and deletes it.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the active one" }),
  },
  ---@param terrain Terrain
  ---@param p { layer: string }
  run = function(terrain, p)
    terrain:merge_layer(selection.layer(terrain, p.layer))
  end,
}
