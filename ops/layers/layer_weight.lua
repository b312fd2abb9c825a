local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Layer weight",
  icon = "weight",
  doc = "Scales all that a layer holds.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the active one" }),
    param.number("weight", { default = 1, min = -100, max = 100 }),
  },
  ---@param terrain Terrain
  ---@param p { layer: string, weight: number }
  run = function(terrain, p)
    terrain:set_layer(selection.layer(terrain, p.layer), { weight = p.weight })
  end,
}
