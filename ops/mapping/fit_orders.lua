local orders = require("drumlin.orders")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Fit orders",
  icon = "ruler",
  doc = "Gives each selected patch the tile counts that bring its tiles nearest to one size.",
  levels = { "patch", "zone" },
  params = {
    param.length("tile", { default = 2, min = 0.01, doc = "The size to aim for" }),
    orders.paint_param,
  },
  ---@param terrain Terrain
  ---@param p { tile: number, paint: string }
  run = function(terrain, p)
    ---@param length number
    ---@return integer
    local function order(length)
      return 2 ^ math.clamp(math.round(math.log(length / p.tile) / math.log(2)), 1, 4)
    end
    local wanted = {}
    for index, patch in ipairs(selection.needed(terrain, "patch")) do
      local west, south, east, north = terrain:side_lengths(patch)
      wanted[index] = { patch, order((south + north) / 2), order((west + east) / 2) }
    end
    orders.apply(terrain, wanted, p.paint)
  end,
}
