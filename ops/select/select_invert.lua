return {
  label = "Invert",
  icon = "contrast",
  doc = "Selects what is not selected.",
  purpose = "select",
  key = "Ctrl+I",
  ---@param terrain Terrain
  run = function(terrain)
    local level, selected = terrain:level(), terrain:selected()
    terrain:select_all(level)
    terrain:select(level, selected, "remove")
  end,
}
