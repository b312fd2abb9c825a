local tiling = require("drumlin.tiling")

return {
  label = "Clear tiles",
  icon = "eraser",
  doc = "Empties the tiles of the selected patches. Colours and displace indices stay.",
  levels = { "patch", "zone" },
  ---@param terrain Terrain
  run = function(terrain)
    tiling.clear(terrain, tiling.selected(terrain))
  end,
}
