return {
  label = "Release links",
  icon = "lock-open",
  doc = "Unlocks the borders with zones that are not open, for good. Those zones' files must then be welded again.",
  levels = { "zone" },
  ---@param terrain Terrain
  run = function(terrain)
    local released = terrain:release_links()
    if released > 0 then
      report(("Released %d edges."):format(released))
    end
  end,
}
