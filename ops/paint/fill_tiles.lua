local tiling = require("drumlin.tiling")

return {
  label = "Fill tiles",
  icon = "paint-bucket",
  doc = "Covers the selected patches with a material, and blends it into the tiles round them.",
  levels = { "patch", "zone" },
  params = tiling.lay_params(),
  ---@param terrain Terrain
  ---@param p LayParams
  run = function(terrain, p)
    tiling.lay(terrain, tiling.selected(terrain), p)
  end,
}
