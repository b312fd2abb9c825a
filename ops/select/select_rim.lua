local region = require("drumlin.region")
local rims = require("drumlin.rims")
local selection = require("drumlin.selection")

return {
  label = "Rim",
  icon = "square-dashed",
  doc = "Selects the whole chain of open edges through each selected one.",
  purpose = "select",
  levels = { "edge" },
  key = "O",
  ---@param terrain Terrain
  run = function(terrain)
    local open = rims.among(terrain, selection.needed(terrain, "edge"))
    if #open == 0 then
      refuse("no open edge is selected")
    end
    selection.apply(
      terrain,
      "edge",
      region.flood(open, function(edge)
        local ends = terrain:edge(edge).vertices
        local onward, other = rims.at(terrain, ends[1]), rims.at(terrain, ends[2])
        return table.move(other, 1, #other, #onward + 1, onward)
      end)
    )
  end,
}
