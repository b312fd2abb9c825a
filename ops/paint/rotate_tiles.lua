local paint = require("drumlin.paint")
local param = require("drumlin.param")
local tile_brush = require("drumlin.tile_brush")
local tiling = require("drumlin.tiling")

return tile_brush.op({
  label = "Rotate tiles",
  icon = "rotate-cw",
  doc = "Repaints each tile's bottom set at another rotation. The Arrows view shows it.",
  inverted = "Turn clockwise",
  params = {
    param.choice("rotation", {
      choices = { "next", "0", "1", "2", "3" },
      doc = "A quarter turn anticlockwise from what each tile has, or this many in all",
    }),
  },

  ---@param terrain Terrain
  ---@param parts Part[]
  ---@param p { rotation: string, invert: boolean }
  ---@param start Hit?
  paint = function(terrain, parts, p, start)
    local turned, fixed = {}, tonumber(p.rotation)
    tiling.align(terrain, parts, start, fixed)
    for _, part in ipairs(parts) do
      local painted = paint.read(terrain, part.patch)
      for _, tile in ipairs(assert(part.tiles)) do
        local u, v = painted:place(tile)
        local bottom, rotation = painted:tile(u, v, 1)
        local set = bottom and terrain:bank_tile(bottom)
        rotation = fixed and part.rotation or rotation + (p.invert and 3 or 1)
        turned[#turned + 1] = set and { patch = part.patch, tiles = { tile }, set = set, rotation = rotation }
      end
    end
    tiling.report_skipped(terrain:lay_tiles(turned))
  end,
})
