local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Delete layer",
  icon = "trash",
  doc = "Removes a layer and all that it holds.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the active one" }),
  },
  ---@param terrain Terrain
  ---@param p { layer: string }
  run = function(terrain, p)
    terrain:remove_layer(selection.layer(terrain, p.layer))
  end,
}
