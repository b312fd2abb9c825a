local selection = require("drumlin.selection")

return {
  label = "Hide",
  icon = "eye-off",
  doc = "Takes the selected patches out of reach. Their ground is still drawn, but clicks pass through.",
  purpose = "select",
  key = "H",
  ---@param terrain Terrain
  run = function(terrain)
    terrain:set_hidden(selection.needed(terrain, "patch", "touching"), true)
    terrain:select(terrain:level(), {})
  end,
}
