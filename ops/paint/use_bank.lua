local param = require("drumlin.param")

return {
  label = "Tile bank",
  icon = "images",
  doc = "Chooses the textures that tiles are drawn and painted with. Tiles keep their numbers.",
  params = {
    param.bank("bank", { doc = "A NeL .bank, a folder with an image for each material, or 'builtin'" }),
  },
  ---@param terrain Terrain
  ---@param p { bank: string }
  run = function(terrain, p)
    local missing = terrain:set_bank(p.bank ~= "" and p.bank or refuse("choose a bank first"))
    report(missing or ("The bank has %d tile sets."):format(#terrain:tile_sets()))
    for _, fault in ipairs(terrain:paint_faults(terrain:all("patch"))) do
      if fault.kind == "unknown" then
        report("It lacks some of the terrain's tiles, which are kept and shown as placeholders.")
        break
      end
    end
  end,
}
