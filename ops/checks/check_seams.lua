local tiling = require("drumlin.tiling")

local WORDS = {
  transition = { "a broken transition", "%d broken transitions" },
  block = { "a broken 256 tile", "%d broken 256 tiles" },
  unknown = { "a tile that the bank lacks", "%d tiles that the bank lacks" },
  color = { "a colour that differs across a seam", "%d colours that differ across its seams" },
}

--- The set that a patch has all along a side, if it has just one.
---@param terrain Terrain
---@param patch integer
---@param side integer
---@return integer?
local function only_set(terrain, patch, side)
  local info, only = terrain:patch(patch), nil
  local count, fixed = side % 2 == 1 and info.order_t or info.order_s, (side == 2 or side == 3) and 1 or 0
  for corner = 0, count do
    local along = corner / count
    local set =
      tiling.set_at(terrain, patch, side % 2 == 1 and fixed or along, side % 2 == 1 and along or fixed)
    if not set or set ~= (only or set) then
      return nil
    end
    only = set
  end
  return only
end

return {
  label = "Check seams",
  icon = "puzzle",
  doc = "Lists broken transitions and 256 tiles, unknown tiles, colours that differ across a seam, and unequal tile counts that paint has to cross.",
  purpose = "check",
  levels = { "patch", "zone" },
  ---@param terrain Terrain
  ---@return Problem[]
  run = function(terrain)
    local patches, problems = terrain:selected("patch"), {}
    for _, fault in ipairs(terrain:paint_faults(patches)) do
      table.insert(problems, {
        patch = fault.patch,
        at = fault.at,
        message = ("patch %d has %s"):format(
          fault.patch,
          WORDS[fault.kind][math.min(fault.count, 2)]:format(fault.count)
        ),
        fix = fault.kind ~= "unknown" and { op = "mend_paint" } or nil,
      })
    end
    for _, seam in ipairs(terrain:unlinked(patches)) do
      if
        seam.tiles > seam.other_tiles
        and terrain:has_tiles(seam.patch)
        and terrain:has_tiles(seam.other)
        -- Where one material lies on both sides, nothing has to cross.
        and (only_set(terrain, seam.patch, seam.side) or -1)
          ~= only_set(terrain, seam.other, seam.other_side)
      then
        local edge = terrain:side(seam.patch, seam.side)
        table.insert(problems, {
          patch = seam.patch,
          edge = edge,
          message = ("edge %d has %g tiles on one side and %g on the other, so paint cannot run across it"):format(
            edge,
            seam.tiles,
            seam.other_tiles
          ),
        })
      end
    end
    return problems
  end,
}
