local param = require("drumlin.param")
local tile_brush = require("drumlin.tile_brush")
local tiling = require("drumlin.tiling")

return tile_brush.op({
  label = "Paint displace",
  icon = "audio-waveform",
  doc = "Chooses which of its set's 16 bump maps each tile has. The patches do not move.",
  inverted = "Paint index 0",
  params = {
    param.integer(
      "index",
      { default = 8, min = 0, max = 15, doc = "In a generated bank, 0 is flat and 15 the roughest" }
    ),
  },

  ---@param terrain Terrain
  ---@param parts Part[]
  ---@param p { index: integer, invert: boolean }
  paint = function(terrain, parts, p)
    tiling.each(terrain, parts, function(painted, u, v)
      painted:set_displace(u, v, p.invert and 0 or p.index)
    end)
  end,
})
