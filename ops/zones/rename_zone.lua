local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Rename zone",
  icon = "pencil-line",
  doc = "A zone's name is also that of its exported file.",
  levels = { "zone" },
  params = {
    param.zone("zone", { doc = "Otherwise the one that holds the selection" }),
    param.text("name"),
  },
  ---@param terrain Terrain
  ---@param p { zone: string, name: string }
  run = function(terrain, p)
    terrain:set("zone", selection.zone(terrain, p.zone), { name = p.name })
  end,
}
