local landscape = require("drumlin.landscape")
local playground = require("drumlin.playground")

return {
  label = "Export tiles",
  doc = "Gives a square landscape as the JSON of Agents Playground. Writing to a .json runs it.",
  purpose = "report",
  exports = { "json" },
  listed = false,

  ---@param terrain Terrain
  ---@return string
  run = function(terrain)
    local land = landscape.named(terrain)
    local text, lost = playground.write(terrain, land), {}
    lost[#lost + 1] = terrain:has_paint() and "materials" or nil
    lost[#lost + 1] = land.origin:length() > 0 and "the landscape's origin" or nil
    lost[#lost + 1] = #terrain:object_names() > 1 and "markers and other objects" or nil
    if #lost > 0 then
      report(("Left out of this format: %s."):format(table.concat(lost, ", ")))
    end
    return text
  end,
}
