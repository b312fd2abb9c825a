local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "By zone",
  icon = "map",
  doc = "Selects the patches of a zone.",
  purpose = "select",
  levels = { "patch" },
  params = {
    param.zone("zone", { doc = "Otherwise the one that holds the selection" }),
    selection.mode_param,
  },
  ---@param terrain Terrain
  ---@param p { zone: string, mode: string }
  run = function(terrain, p)
    selection.apply(
      terrain,
      "patch",
      terrain:convert("zone", selection.zone(terrain, p.zone), "patch"),
      p.mode
    )
  end,
}
