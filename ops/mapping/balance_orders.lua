local orders = require("drumlin.orders")
local region = require("drumlin.region")
local selection = require("drumlin.selection")

--- Raises counts along the strip of patches that one side of a patch runs across, until all its seams match.
---@param trial Terrain
---@param first integer[] the patch and the side
---@param is_selected table<integer, boolean>
---@param is_stuck table<integer, boolean> by 2 x patch + side % 2. If it fails, what it met is added
---@return { patch: integer, edge: integer }? full where 16 tiles are too few
local function balance_strip(trial, first, is_selected, is_stuck)
  local waiting, full = { first }, nil
  -- The list grows as it is walked.
  for _, each in ipairs(waiting) do
    for _, seam in ipairs(not full and trial:unlinked({ each[1] }) or {}) do
      if is_selected[seam.other] and seam.side % 2 == each[2] % 2 then
        local is_ours = seam.tiles < seam.other_tiles
        local coarse, side = is_ours and each[1] or seam.other, is_ours and seam.side or seam.other_side
        local info, key = trial:patch(coarse), side % 2 == 1 and "order_t" or "order_s"
        if info[key] == 16 or is_stuck[2 * coarse + side % 2] then
          full = { patch = coarse, edge = info.edges[side] }
        else
          trial:set("patch", coarse, { [key] = 2 * info[key] })
          table.move({ { coarse, side }, each }, 1, 2, #waiting + 1, waiting)
        end
        break
      end
    end
  end
  for _, each in ipairs(full and waiting or {}) do
    is_stuck[2 * each[1] + each[2] % 2] = true
  end
  return full
end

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
    local balanced, is_selected, is_stuck, first_full = terrain:snapshot(), region.set_of(patches), {}, nil
    for _, seam in ipairs(terrain:unlinked(patches)) do
      if not is_stuck[2 * seam.patch + seam.side % 2] then
        local trial = balanced:snapshot()
        local full = balance_strip(trial, { seam.patch, seam.side }, is_selected, is_stuck)
        balanced, first_full = full and balanced or trial, first_full or full
      end
    end
    if first_full then
      local words = "patch %d would need more than 16 tiles along edge %d: split it first"
      words = words:format(first_full.patch, first_full.edge)
      if #balanced:unlinked(patches) == #terrain:unlinked(patches) then
        refuse(words, "edge", first_full.edge)
      end
      report(("Some seams were left, since %s."):format(words))
    end
    local wanted = {}
    for index, patch in ipairs(patches) do
      local info = balanced:patch(patch)
      wanted[index] = { patch, info.order_s, info.order_t }
    end
    orders.apply(terrain, wanted, p.paint)
  end,
}
