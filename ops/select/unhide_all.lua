return {
  label = "Unhide all",
  icon = "eye",
  doc = "Brings back all hidden patches.",
  purpose = "select",
  key = "Shift+H",
  ---@param terrain Terrain
  run = function(terrain)
    terrain:set_hidden(terrain:hidden(), false)
  end,
}
