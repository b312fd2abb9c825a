local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Reset paint",
  icon = "rotate-ccw",
  doc = "Takes all tiles, colours and displacement off a zone, hidden patches and locked edges included.",
  confirm = "This takes all the paint off the zone. Undo brings it back.",
  levels = { "patch", "zone" },
  params = { param.zone("zone", { doc = "Otherwise the one that holds the selection" }) },
  ---@param terrain Terrain
  ---@param p { zone: string }
  run = function(terrain, p)
    local zone, any = selection.zone(terrain, p.zone), false
    for _, patch in ipairs(terrain:convert("zone", { zone }, "patch")) do
      any = any or terrain:patch(patch).painted
      terrain:write_paint(patch, nil)
    end
    if not any then
      report(("Zone '%s' has no paint."):format(terrain:zone(zone).name))
    end
  end,
}
