local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Attach",
  icon = "merge",
  doc = "Moves all of one zone into another, and removes it from the document. Its file is left alone.",
  levels = { "zone" },
  params = {
    param.zone("source", { doc = "The zone that goes" }),
    param.zone("target", { doc = "Otherwise the one that holds the selection" }),
  },
  ---@param terrain Terrain
  ---@param p { source: string, target: string }
  run = function(terrain, p)
    local source = selection.zone(terrain, p.source ~= "" and p.source or refuse("name the zone to attach"))
    local target = selection.zone(terrain, p.target)
    if source == target then
      refuse(("zone '%s' cannot be attached to itself"):format(p.source), "zone", source)
    end
    local patches = terrain:convert("zone", source, "patch")
    terrain:set("patch", patches, { zone = target })
    terrain:remove_zone(source)
    terrain:select("patch", patches)
  end,
}
