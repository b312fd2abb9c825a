--- Hands every patch to a cell's zone, and splits the patches that stand in the way.

local cells = require("drumlin.cells")
local zoning = require("drumlin.zoning")

local parting = {}

-- A round halves patches. Real ground needs a handful.
local MOST_ROUNDS = 40
-- In metres. Its halves would be too small for two tiles of 2 m.
local SMALLEST_HALVED = 8

---@class Parting
---@field terrain Terrain
---@field overhang number
---@field plots table<integer, Plot> by patch, but for frozen ones
---@field hosts table<integer, true> edges that are hosts, or were
---@field zones table<integer, integer> by cell
---@field cuts integer
---@field densified integer patches
local Parting = {}
Parting.__index = Parting

--- An imported zone comes before a made one that has the name of its cell.
---@param terrain Terrain
---@return table<integer, integer>
local function zones_by_cell(terrain)
  local zones = {}
  for _, zone in ipairs(terrain:all("zone")) do
    local cell = cells.of_zone(terrain, zone)
    if
      cell and (not zones[cell] or terrain:imported_cell(zone) and not terrain:imported_cell(zones[cell]))
    then
      zones[cell] = zone
    end
  end
  return zones
end

--- Measures patches, and finds their binds.
---@param patches integer[]
---@return integer[] too_big for any cell
function Parting:survey(patches)
  local terrain, too_big = self.terrain, {}
  for index, patch in ipairs(patches) do
    local info = terrain:patch(patch)
    local low, high = terrain:bounds(info.vertices)
    assert(low and high)
    local plot =
      { west = low.x, south = low.y, east = high.x, north = high.y, home = terrain:imported_cell(info.zone) }
    self.plots[patch], too_big[#too_big + 1] = plot, not zoning.cell_for(plot, self.overhang) and patch or nil
    for side = 1, 4 do
      local edge, _, other = terrain:side(patch, side)
      if not other then
        self.hosts[terrain:edge(edge).host or edge] = true
      end
    end
    if index % 1024 == 0 then
      progress(index / #patches, "Measuring")
    end
  end
  return too_big
end

---@return Tie[] in the order of their edges
function Parting:ties()
  local terrain, ties = self.terrain, {}
  for edge in pairs(self.hosts) do
    local info = terrain:contains("edge", edge) and terrain:edge(edge)
    if info and info.role == "host" then
      local patches, host = info.patches, terrain:patch(info.patches[1])
      local side = assert(table.find(host.edges, edge))
      local fine = terrain:across(patches[1], side)
      local is_dear = #fine == 4 or (side % 2 == 1 and host.order_t or host.order_s) == 2
      table.insert(ties, { edge = edge, patches = table.move(fine, 1, #fine, 2, patches), is_dear = is_dear })
    else
      self.hosts[edge] = nil
    end
  end
  table.sort(ties, function(a, b)
    return a.edge < b.edge
  end)
  return ties
end

---@param asked Cuts
---@return integer[] too_big among the children
function Parting:split(asked)
  local terrain = self.terrain
  if not terrain:can_split(asked) then
    terrain:lock_borders(false)
  end
  local split = terrain:split(asked, true)
  self.cuts, self.densified = self.cuts + #asked.s + #asked.t + split.added, self.densified + split.densified
  return self:survey(split.children)
end

--- Halves patches until each fits a cell.
---@param too_big integer[]
function Parting:shrink(too_big)
  while #too_big > 0 do
    local asked = { s = {}, t = {} }
    for _, patch in ipairs(too_big) do
      local axis, at = zoning.is_too_wide(self.plots[patch]) and "x" or "y", {}
      for corner, vertex in ipairs(self.terrain:patch(patch).vertices) do
        at[corner] = self.terrain:vertex(vertex).position[axis]
      end
      local along_s = math.max(math.abs(at[4] - at[1]), math.abs(at[3] - at[2]))
      local along_t = math.max(math.abs(at[2] - at[1]), math.abs(at[3] - at[4]))
      if math.max(along_s, along_t) < SMALLEST_HALVED then
        refuse("patches would have to be cut too small to stay near their cells: allow more overhang")
      end
      table.insert(along_s >= along_t and asked.s or asked.t, patch)
    end
    too_big = self:split(asked)
  end
end

---@param cell_of table<integer, integer> by patch
function Parting:hand_over(cell_of)
  local terrain, members, used = self.terrain, {}, {}
  for patch, cell in pairs(cell_of) do
    used[#used + 1] = not members[cell] and cell or nil
    members[cell] = members[cell] or {}
    table.insert(members[cell], patch)
  end
  table.sort(used)
  for index, cell in ipairs(used) do
    local zone = self.zones[cell] or terrain:add_zone(cells.name(cell))
    if terrain:zone(zone).frozen then
      refuse(
        ("ground lies in the cell of zone '%s', which is frozen"):format(terrain:zone(zone).name),
        "zone",
        zone
      )
    end
    self.zones[cell] = zone
    terrain:set("patch", members[cell], { zone = zone })
    progress(index / #used, "Making zones")
  end
end

--- The cuts that halve the hosts of the binds between zones. The new binds that they make lie inside
--- zones, since a split carries a cut on across a border.
---@param ties Tie[]
---@return Cuts, Tie? one of them
function Parting:cuts_for(ties)
  local terrain, asked, seen, found = self.terrain, { s = {}, t = {} }, {}, nil
  for _, tie in ipairs(ties) do
    local host = terrain:patch(tie.patches[1])
    local axis = table.find(host.edges, tie.edge) % 2 == 1 and "t" or "s"
    for index = 2, #tie.patches do
      if terrain:patch(tie.patches[index]).zone ~= host.zone and not seen[axis .. tie.patches[1]] then
        seen[axis .. tie.patches[1]], found = true, tie
        table.insert(asked[axis], tie.patches[1])
      end
    end
  end
  return asked, found
end

--- Zones that it empties are left for the caller to drop.
---@param terrain Terrain
---@param patches integer[] all that are not frozen
---@param overhang number how far the corners of a zone's patches may lie outside its cell
---@return Parting
function parting.run(terrain, patches, overhang)
  local fields = { terrain = terrain, overhang = overhang, plots = {}, hosts = {}, cuts = 0, densified = 0 }
  local self = setmetatable(fields, Parting) --[[@as Parting]]
  self.zones = zones_by_cell(terrain)
  self:shrink(self:survey(patches))
  local ties, crossing = self:ties(), nil
  -- It ends on a choice that needs no cut, which a second run then makes again.
  local is_settled, rounds = false, 0
  while not is_settled do
    self:hand_over(zoning.choose(self.plots, ties, overhang))
    is_settled = true
    repeat
      local asked
      asked, crossing = self:cuts_for(ties)
      if crossing then
        if rounds == MOST_ROUNDS then
          refuse(
            ("the bind on edge %d cannot be cut out of a zone's border: allow more overhang"):format(
              crossing.edge
            ),
            "edge",
            crossing.edge
          )
        end
        self:shrink(self:split(asked))
        ties, is_settled, rounds = self:ties(), false, rounds + 1
      end
    until not crossing
  end
  return self
end

return parting
