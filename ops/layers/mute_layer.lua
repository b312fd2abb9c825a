local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Mute layer",
  icon = "eye-off",
  doc = "Takes a layer out of the ground, and keeps what it holds.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the active one" }),
    param.toggle("muted", { default = true }),
  },
  ---@param terrain Terrain
  ---@param p { layer: string, muted: boolean }
  run = function(terrain, p)
    terrain:set_layer(selection.layer(terrain, p.layer), { muted = p.muted })
  end,
}
