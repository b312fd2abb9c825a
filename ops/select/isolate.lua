local region = require("drumlin.region")

return {
  label = "Isolate",
  icon = "scan-eye",
  doc = "Hides all but the selected patches. With none selected, what is hidden already stays so.",
  purpose = "select",
  listed = false,
  ---@param terrain Terrain
  run = function(terrain)
    local kept = terrain:selected("patch", "touching")
    if #kept > 0 then
      terrain:set_hidden(region.without(terrain:all("patch"), kept), true)
    elseif #terrain:hidden() == 0 then
      refuse("select the ground to look at")
    end
  end,
}
