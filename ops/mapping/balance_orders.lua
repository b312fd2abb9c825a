local orders = require("drumlin.orders")
local region = require("drumlin.region")
local selection = require("drumlin.selection")

return {
  label = "Balance orders",
  icon = "scale",
  doc = "Raises tile counts until they match across every seam inside the selection, so that paint runs over it.",
  levels = { "patch", "zone" },
  params = { orders.paint_param },
  ---@param terrain Terrain
  ---@param p { paint: string }
  run = function(terrain, p)
    local patches = selection.needed(terrain, "patch")
    -- Paint is resampled once, at the end.
    local trial, is_selected, waiting = terrain:snapshot(), region.set_of(patches), table.clone(patches)
    local full = nil
    for _, patch in ipairs(waiting) do
      for _, seam in ipairs(trial:unlinked({ patch })) do
        if is_selected[seam.other] then
          local is_ours = seam.tiles < seam.other_tiles
          local coarse, side = is_ours and patch or seam.other, is_ours and seam.side or seam.other_side
          local info, key = trial:patch(coarse), side % 2 == 1 and "order_t" or "order_s"
          if info[key] < 16 then
            trial:set("patch", coarse, { [key] = 2 * info[key] })
            -- The list grows as it is walked.
            table.move({ coarse, patch }, 1, 2, #waiting + 1, waiting)
            break
          end
          full = full or { patch = coarse, edge = info.edges[side] }
        end
      end
    end
    if full then
      local words = ("patch %d would need more than 16 tiles along edge %d: split it first"):format(
        full.patch,
        full.edge
      )
      if #waiting == #patches then
        refuse(words, "edge", full.edge)
      end
      report(("Not every seam could be balanced, since %s."):format(words))
    end
    local wanted = {}
    for index, patch in ipairs(patches) do
      local info = trial:patch(patch)
      wanted[index] = { patch, info.order_s, info.order_t }
    end
    orders.apply(terrain, wanted, p.paint)
  end,
}
