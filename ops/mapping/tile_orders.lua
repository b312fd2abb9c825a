local orders = require("drumlin.orders")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

local CHOICES = { "keep", "2", "4", "8", "16" }

return {
  label = "Tile orders",
  icon = "grid-3x3",
  doc = "Sets how many tiles the selected patches have each way.",
  levels = { "patch", "zone" },
  params = {
    param.choice(
      "s",
      { choices = CHOICES, label = "Along s", doc = "Across the patch's arrow in the Arrows view" }
    ),
    param.choice("t", { choices = CHOICES, label = "Along t", doc = "Along that arrow" }),
    orders.paint_param,
  },
  ---@param terrain Terrain
  ---@param p { s: string, t: string, paint: string }
  run = function(terrain, p)
    local wanted = {}
    for index, patch in ipairs(selection.needed(terrain, "patch")) do
      local info = terrain:patch(patch)
      wanted[index] = { patch, tonumber(p.s) or info.order_s, tonumber(p.t) or info.order_t }
    end
    orders.apply(terrain, wanted, p.paint)
  end,
}
