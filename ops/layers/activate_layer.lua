local param = require("drumlin.param")

return {
  label = "Activate layer",
  doc = "Chooses where moves are written.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the base" }),
  },
  ---@param terrain Terrain
  ---@param p { layer: string }
  run = function(terrain, p)
    terrain:activate_layer(p.layer ~= "" and p.layer or nil)
  end,
}
