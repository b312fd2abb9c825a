return {
  label = "Forget detail",
  icon = "eraser",
  doc = "Drops the sculpted detail that the patches did not hold, so that brushes start from the ground as it looks.",
  purpose = "select",

  ---@param terrain Terrain
  run = function(terrain)
    report(("Forgot detail of up to %.3g m."):format(terrain:residuals().worst))
    terrain:drop_ghost()
  end,
}
