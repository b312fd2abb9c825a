local curve = require("drumlin.curve")
local layers = require("drumlin.layers")
local param = require("drumlin.param")

return {
  label = "Delete curve",
  doc = "Removes a curve, and the road or river along it.",
  overlay = curve.overlay,
  params = {
    param.curve("curve", { doc = "Otherwise the last one" }),
    param.toggle("keep_ground", { doc = "Leave the road's layer as it is" }),
  },

  ---@param terrain Terrain
  ---@param p { curve: string, keep_ground: boolean }
  run = function(terrain, p)
    local removed = curve.named(terrain, p.curve)
    local layer = removed.data.layer
    terrain:remove_curve(removed.name)
    if not p.keep_ground and layer and layers.find(terrain, layer) then
      terrain:remove_layer(layer)
    end
  end,
}
