local building = require("drumlin.building")
local landscape = require("drumlin.landscape")
local param = require("drumlin.param")
local tiles = require("drumlin.tiles")
local weave = require("drumlin.weave")

return {
  label = "Delete tiles",
  icon = "square-minus",
  doc = "Removes the selected tiles, or those of some cells, with the walls that they alone hold up.",
  menu = "tile",
  opens_seams = true,
  params = {
    param.path("path", { when = { by = "coordinate" }, doc = "A stroke over the cells" }),
    table.unpack(building.cell_params()),
  },

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local land, found = landscape.named(terrain, p.landscape), {}
    local cells, are_named = building.cells(land, p)
    for _, cell in ipairs(cells) do
      found[#found + 1] = tiles.at(terrain, land, cell)
    end
    if are_named and #found == 0 then
      refuse(
        #cells == 1 and "there is no tile at " .. land:describe(cells[1]) or "there is no tile in those cells"
      )
    end
    weave.remove(terrain, tiles.patches(#cells > 0 and found or tiles.selected(terrain)))
  end,
}
