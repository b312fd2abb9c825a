local param = require("drumlin.param")

return {
  label = "Tile bank",
  doc = "Chooses the textures that tiles are drawn and painted with. Tiles keep their numbers.",
  params = {
    param.bank(
      "path",
      { default = "builtin", doc = "A NeL .bank, a folder with an image for each material, or 'builtin'" }
    ),
  },
  ---@param terrain Terrain
  ---@param p { path: string }
  run = function(terrain, p)
    local missing = terrain:set_bank(p.path ~= "" and p.path or refuse("choose a bank first"))
    report(missing or ("The bank has %d tile sets."):format(#terrain:tile_sets()))
  end,
}
