local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Noise rotation",
  icon = "rotate-cw-square",
  doc = "Turns the displacement maps of the selected patches.",
  levels = { "patch", "zone" },
  params = { param.integer("rotation", { min = 0, max = 3, doc = "Quarter turns" }) },
  ---@param terrain Terrain
  ---@param p { rotation: integer }
  run = function(terrain, p)
    terrain:set("patch", selection.needed(terrain, "patch"), { noise_rotation = p.rotation })
  end,
}
