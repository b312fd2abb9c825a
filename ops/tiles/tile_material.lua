local param = require("drumlin.param")
local tiles = require("drumlin.tiles")

return {
  label = "Tile material",
  icon = "paint-bucket",
  doc = "Gives each selected tile a material, all over.",
  menu = "tile",
  params = { param.tile_set("material", { doc = "Otherwise the bank's first" }) },

  ---@param terrain Terrain
  ---@param p { material: string }
  run = function(terrain, p)
    tiles.paint(terrain, tiles.patches(tiles.selected(terrain)), p.material)
  end,
}
