local param = require("drumlin.param")

return {
  label = "Lock Borders",
  icon = "lock",
  doc = "Locks every open edge, so that the ground still meets what lies outside the document.",
  purpose = "select",
  listed = false,
  params = {
    param.toggle("locked", { default = true }),
  },
  ---@param terrain Terrain
  ---@param p { locked: boolean }
  run = function(terrain, p)
    terrain:lock_borders(p.locked)
  end,
}
