local cells = require("drumlin.cells")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

---@param name string
---@param way string
---@return string
local function cell_beside(name, way)
  local cell = cells.named(name)
    or refuse(
      ("zone '%s' is not named as a cell, such as 5_AM, so it has no neighbour to the %s"):format(name, way)
    )
  return cells.name(cells.beside(cell, way) or refuse(("there is no cell to the %s of %s"):format(way, name)))
end

return {
  label = "Move to zone",
  icon = "map-pin",
  doc = "Hands the selected patches to another zone. Nothing moves, and seams stay closed.",
  levels = { "patch" },
  params = {
    param.choice("neighbour", {
      choices = {
        "named",
        "north",
        "north_east",
        "east",
        "south_east",
        "south",
        "south_west",
        "west",
        "north_west",
      },
      doc = "A zone by name, or the next cell that way",
    }),
    param.zone("target", { when = { neighbour = "named" } }),
    param.toggle("create", { doc = "Make the zone if the document has none of that name" }),
  },
  ---@param terrain Terrain
  ---@param p { neighbour: string, target: string, create: boolean }
  run = function(terrain, p)
    local patches, name = selection.needed(terrain, "patch"), p.target
    if p.neighbour ~= "named" then
      name = cell_beside(terrain:zone(selection.zone(terrain)).name, p.neighbour)
    elseif name == "" then
      refuse("name the zone to move to")
    end
    local zone = terrain:zone_named(name)
      or p.create and terrain:add_zone(name)
      or refuse(
        ("there is no zone named '%s' here: open its file too or, if it has none, create it"):format(name)
      )
    local zones = terrain:convert("patch", patches, "zone", "touching")
    if #zones == 1 and zones[1] == zone then
      refuse(("the selection is in zone '%s' already"):format(name), "patch", patches[1])
    end
    terrain:set("patch", patches, { zone = zone })
  end,
}
