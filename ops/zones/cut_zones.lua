local cells = require("drumlin.cells")
local heightmap = require("drumlin.heightmap")
local native = require("drumlin.native")
local param = require("drumlin.param")
local parting = require("drumlin.parting")
local placing = require("drumlin.placing")
local vec3 = require("drumlin.vec3")

local FIRST_CELL = "2_AB"
local GRID = "the grid, which runs from 1_AA to 256_JV"

--- Moves the terrain's north-west corner to the cell's.
---@param terrain Terrain
---@param cell integer
local function place(terrain, cell)
  local low, high = terrain:bounds()
  local x, y = cells.corner(cell)
  local by = vec3(x - assert(low).x, y - assert(high).y, 0)
  if by:length() < 1e-6 then
    return
  end
  terrain:lock_borders(false)
  local vertices = terrain:all("vertex")
  for _, vertex in ipairs(select(2, terrain:controls_at(vertices)) > 0 and vertices or {}) do
    local cause = terrain:vertex(vertex).locked
    if cause then
      refuse(
        ("the terrain cannot move, since vertex %d is locked: %s"):format(vertex, cause),
        "vertex",
        vertex
      )
    end
  end
  placing.shift(terrain, by)
  report(
    ("Moved it by (%.10g, %.10g) m."):format(math.round(by.x * 1000) / 1000, math.round(by.y * 1000) / 1000)
  )
end

---@param terrain Terrain
---@param patches integer[]
---@param overhang number
local function check_on_grid(terrain, patches, overhang)
  local low, high = terrain:bounds(terrain:convert("patch", patches, "vertex"))
  assert(low and high)
  local side = cells.COUNT * cells.SIZE
  local beyond = { west = -low.x, north = high.y, east = high.x - side, south = -low.y - side }
  for _, way in ipairs({ "west", "north", "east", "south" }) do
    if beyond[way] > overhang then
      refuse(("the terrain reaches %.0f m off the %s of %s"):format(beyond[way], way, GRID))
    end
  end
end

--- A new zone takes the attributes of one that its ground came from. Only one zone can hold the frame
--- of a heightmap, and that must have some of the map's ground.
---@param terrain Terrain
---@param before Terrain
---@param patches integer[]
local function inherit(terrain, before, patches)
  local names, is_done, is_framed = before:attribute_names("zone"), {}, {}
  for _, patch in ipairs(#names > 0 and patches or {}) do
    local old, new = before:patch(patch).zone, terrain:patch(patch).zone
    local takes_rest = not is_done[new] and not before:contains("zone", new)
    local takes_frame = not is_framed[old] and before:attribute("patch", patch, heightmap.MARK)
    is_done[new], is_framed[old] = true, is_framed[old] or takes_frame
    for _, name in ipairs((takes_rest or takes_frame) and names or {}) do
      local value, is_frame =
        before:attribute("zone", old, name), name:find(heightmap.MARK .. ":", 1, true) == 1
      if value ~= nil and is_frame and takes_frame then
        terrain:set_attribute("zone", old, name, nil)
        terrain:set_attribute("zone", new, name, value)
      elseif not is_frame and takes_rest then
        terrain:set_attribute("zone", new, name, value)
      end
    end
  end
end

--- Drops the empty zones, and gives the rest the names of their cells.
---@param terrain Terrain
---@param zones table<integer, integer> by cell
---@return integer[] cells in rising order
local function tidy(terrain, zones)
  local used, lost = {}, {}
  for _, zone in ipairs(terrain:all("zone")) do
    local info = terrain:zone(zone)
    if info.patch_count == 0 and not info.frozen then
      lost[#lost + 1] = terrain:imported_cell(zone) and info.name or nil
      terrain:remove_zone(zone)
    end
  end
  for cell, zone in pairs(zones) do
    if terrain:contains("zone", zone) and not terrain:zone(zone).frozen then
      table.insert(used, cell)
      if cells.named(terrain:zone(zone).name) ~= cell then
        terrain:set("zone", zone, { name = cells.name(cell) })
      end
    end
  end
  if #lost > 0 then
    report(
      ("The files of %s that lost all patches are left as they are."):format(native.count(#lost, "zone"))
    )
  end
  table.sort(used)
  return used
end

return {
  label = "Cut into zones",
  icon = "land-plot",
  doc = "Places the whole terrain on NeL's grid, and cuts it into zones that are named for its 160 m cells.",
  params = {
    param.text("cell", { default = FIRST_CELL, doc = "Where its north-west corner goes" }),
    param.toggle("keep_place", { doc = "Cut it where it lies" }),
    param.toggle(
      "move_again",
      { when = { keep_place = false }, doc = "Move it even if its zones are on the grid already" }
    ),
    param.length("overhang", {
      default = 64,
      min = 0,
      max = cells.SIZE,
      doc = "How far a zone may reach out of its cell. Less takes more cuts",
    }),
  },

  ---@param terrain Terrain
  ---@param p { cell: string, keep_place: boolean, move_again: boolean, overhang: number }
  run = function(terrain, p)
    local cell = cells.named(p.cell) or refuse(("'%s' is not a cell of %s"):format(p.cell, GRID))
    local before, zones = terrain:snapshot(), {}
    for _, zone in ipairs(terrain:all("zone")) do
      zones[#zones + 1] = not terrain:zone(zone).frozen and zone or nil
    end
    local patches = terrain:convert("zone", zones, "patch")
    if #patches == 0 then
      refuse("there is no ground to cut that is not frozen")
    end
    if not p.keep_place and (p.move_again or not placing.is_on_grid(terrain)) then
      place(terrain, cell)
    elseif not p.keep_place and cell ~= cells.named(FIRST_CELL) then
      report(("It is on the grid already, so it stays; move_again would take it to %s."):format(p.cell))
    end
    check_on_grid(terrain, patches, p.overhang)

    local placed = terrain:snapshot()
    local parted = parting.run(terrain, patches, p.overhang)
    inherit(terrain, placed, patches)
    local used = tidy(terrain, parted.zones)
    if used[1] == 0 and terrain:count("zone") > 1 then
      refuse(
        "zone 1_AA would have id 0, which NeL takes for no id, so it cannot have neighbours: use another cell"
      )
    end
    local first, last = cells.name(used[1]), cells.name(used[#used])
    report(
      #used == 1 and ("It is zone %s."):format(first)
        or ("It has %d zones, from %s to %s."):format(#used, first, last)
    )
    if parted.cuts > 0 then
      report(
        ("Made %s, which added %s, to keep binds whole and zones near their cells."):format(
          native.count(parted.cuts, "cut"),
          native.count(terrain:count("patch") - before:count("patch"), "patch")
        )
      )
    end
    if parted.densified > 0 then
      report(("Raised 2 tiles to 4 on %d of the patches."):format(parted.densified))
    end
    if before:lock_borders() and not terrain:lock_borders() then
      report("Turned Lock Borders off, since the borders had to change.")
    end
  end,
}
