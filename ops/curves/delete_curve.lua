local curve = require("drumlin.curve")
local followers = require("drumlin.followers")
local param = require("drumlin.param")

return {
  label = "Delete curve",
  icon = "pen-off",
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
    if not p.keep_ground then
      followers.drop(terrain, removed)
    end
    terrain:remove_curve(removed.name)
  end,
}
