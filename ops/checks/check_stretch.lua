-- A tile is meant to be 2 m each way. Real zones go to about three times that.
local LONGEST, MOST_UNEVEN = 6, 5

return {
  label = "Check stretch",
  icon = "ruler",
  doc = "Lists painted patches whose tiles are over 6 m long, or five times as long as they are wide.",
  purpose = "check",
  listed = false,
  ---@param terrain Terrain
  ---@return Problem[]
  run = function(terrain)
    local problems = {}
    for _, patch in ipairs(terrain:selected("patch")) do
      -- The top and the ends of a wall are narrow by nature.
      if terrain:has_tiles(patch) and not terrain:attribute("patch", patch, "wall") then
        local info, west, south, east, north = terrain:patch(patch), terrain:side_lengths(patch)
        local along_s, along_t = (south + north) / 2 / info.order_s, (west + east) / 2 / info.order_t
        local long, short = math.max(along_s, along_t), math.min(along_s, along_t)
        if long > LONGEST or long > MOST_UNEVEN * short then
          local has_room = (along_s > along_t and info.order_s or info.order_t) < 16
          table.insert(problems, {
            patch = patch,
            message = ("patch %d has stretched tiles, %.1f m by %.1f m"):format(patch, along_s, along_t),
            fix = has_room and long > 3 and { op = "fit_orders" } or nil,
          })
        end
      end
    end
    return problems
  end,
}
