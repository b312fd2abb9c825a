--- Chooses a cell for every patch, so that few binds lie across two cells' zones.
---
--- Patches are gathered into clusters, one bind at a time, for as long as a cluster fits a cell and its
--- overhang. The binds that are left over have to be cut.

local cells = require("drumlin.cells")

local zoning = {}

---@class Plot: Footprint a patch, or a cluster of them
---@field home? integer the cell of the imported zone that it is in

---@class Tie a bind
---@field edge integer its host
---@field patches integer[] the host's first
---@field is_dear boolean cutting it takes several cuts, or makes tiles smaller

---@param box Footprint
---@return integer
local function cell_under(box)
  return cells.at((box.west + box.east) / 2, (box.south + box.north) / 2)
end

--- The cell for a plot, if any can hold it. Imported zones keep what they can: their borders are their makers'.
---@param plot Plot
---@param overhang number
---@return integer?
function zoning.cell_for(plot, overhang)
  if plot.home and math.max(cells.overhang(plot.home, plot)) <= overhang then
    return plot.home
  end
  local cell = cell_under(plot)
  return math.max(cells.overhang(cell, plot)) <= overhang and cell or nil
end

--- Whether a plot that fits no cell reaches further out from west to east than from south to north.
---@param plot Plot
---@return boolean
function zoning.is_too_wide(plot)
  local along_x, along_y = cells.overhang(cell_under(plot), plot)
  return along_x >= along_y
end

---@param plots table<integer, Plot>
---@param patches integer[]
---@return Plot
local function around(plots, patches)
  local all = table.clone(plots[patches[1]])
  for _, patch in ipairs(patches) do
    local plot = plots[patch]
    all.west, all.south = math.min(all.west, plot.west), math.min(all.south, plot.south)
    all.east, all.north = math.max(all.east, plot.east), math.max(all.north, plot.north)
  end
  return all
end

--- Those that should be cut, if any must be, come last: the cheap ones on the borders.
---@param plots table<integer, Plot>
---@param ties Tie[]
---@param overhang number
---@return Tie[]
local function deepest_first(plots, ties, overhang)
  local depths, sorted = {}, table.clone(ties)
  for _, tie in ipairs(ties) do
    local box = around(plots, tie.patches)
    local depth = -math.max(cells.overhang(cell_under(box), box))
    depths[tie] = math.round(1000 * (depth + (tie.is_dear and overhang / 2 or 0)))
  end
  table.sort(sorted, function(a, b)
    return depths[a] > depths[b] or depths[a] == depths[b] and a.edge < b.edge
  end)
  return sorted
end

--- Each plot must fit a cell on its own.
---@param plots table<integer, Plot> by patch
---@param ties Tie[]
---@param overhang number
---@return table<integer, integer> cell_of by patch
function zoning.choose(plots, ties, overhang)
  local leaders, clusters = {}, table.clone(plots)
  ---@param patch integer
  ---@return integer
  local function leader_of(patch)
    while leaders[patch] do
      leaders[patch] = leaders[leaders[patch]] or leaders[patch]
      patch = leaders[patch]
    end
    return patch
  end
  for _, tie in ipairs(deepest_first(plots, ties, overhang)) do
    local joined = {}
    for index, patch in ipairs(tie.patches) do
      joined[index] = leader_of(patch)
    end
    local cluster = around(clusters, joined)
    if zoning.cell_for(cluster, overhang) then
      clusters[joined[1]] = cluster
      for _, other in ipairs(joined) do
        leaders[other] = other ~= joined[1] and joined[1] or nil
      end
    end
  end
  local cell_of = {}
  for patch in pairs(plots) do
    cell_of[patch] = zoning.cell_for(clusters[leader_of(patch)], overhang)
  end
  return cell_of
end

return zoning
