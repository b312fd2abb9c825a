local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Rename layer",
  icon = "pencil-line",
  doc = "Gives a layer another name.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the active one" }),
    param.text("name"),
  },
  ---@param terrain Terrain
  ---@param p { layer: string, name: string }
  run = function(terrain, p)
    terrain:set_layer(selection.layer(terrain, p.layer), { name = p.name })
  end,
}
