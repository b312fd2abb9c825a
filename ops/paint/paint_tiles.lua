local tile_brush = require("drumlin.tile_brush")
local tiling = require("drumlin.tiling")

return tile_brush.op({
  label = "Paint tiles",
  icon = "paintbrush",
  doc = "Paints a material, and blends it into the tiles round it.",
  key = "M",
  inverted = "Clear the tiles",
  params = tiling.lay_params(),

  ---@param terrain Terrain
  ---@param parts Part[]
  ---@param p LayParams
  ---@param start Hit?
  paint = function(terrain, parts, p, start)
    if p.invert then
      tiling.clear(terrain, parts)
    else
      tiling.lay(terrain, parts, p, start)
    end
  end,
})
