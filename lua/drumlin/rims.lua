--- Open edges, as the sides of the patches that own them.
local control = require("drumlin.control")
local region = require("drumlin.region")
local vec3 = require("drumlin.vec3")

local rims = {}

--- Refuses an edge that is not open, or is locked.
---@param terrain Terrain
---@param edge integer
---@param even_locked? boolean
---@return Side
function rims.side(terrain, edge, even_locked)
  local info = terrain:edge(edge)
  if info.role ~= "open" then
    refuse(("edge %d is not open"):format(edge), "edge", edge)
  elseif info.locked and not even_locked then
    refuse(("edge %d is locked: %s"):format(edge, info.locked), "edge", edge)
  end
  local patch = info.patches[1]
  return region.sides(terrain, patch)[table.find(terrain:patch(patch).edges, edge)]
end

--- Those of some edges that are open.
---@param terrain Terrain
---@param edges integer[]
---@return integer[]
function rims.among(terrain, edges)
  local open = {}
  for _, edge in ipairs(edges) do
    open[#open + 1] = terrain:edge(edge).role == "open" and edge or nil
  end
  return open
end

--- The open edges at a vertex.
---@param terrain Terrain
---@param vertex integer
---@return integer[]
function rims.at(terrain, vertex)
  return rims.among(terrain, terrain:vertex(vertex).edges)
end

--- The open sides of some patches that are not locked.
---@param terrain Terrain
---@param patches integer[]
---@return Side[]
function rims.of_patches(terrain, patches)
  local sides = {}
  for _, edge in ipairs(terrain:open_edges(patches)) do
    sides[#sides + 1] = not terrain:edge(edge).locked and rims.side(terrain, edge) or nil
  end
  return sides
end

--- The open sides that start at a vertex, locked ones too.
---@param terrain Terrain
---@param vertex integer
---@return Side[]
function rims.leaving(terrain, vertex)
  local sides = {}
  for _, edge in ipairs(rims.at(terrain, vertex)) do
    local side = rims.side(terrain, edge, true)
    sides[#sides + 1] = side.from == vertex and side or nil
  end
  return sides
end

-- In metres: NeL's welder joins what is nearer than this.
local WELD_DISTANCE = 1.1

--- Another open side that runs from near one end of a side to near its other, and how near that is.
---@param terrain Terrain
---@param side Side
---@param from integer
---@param to integer
---@return Side?, number?
function rims.beside(terrain, side, from, to)
  -- Walls stand on the floor without being joined to it, and tiles join by their own rules.
  if terrain:attribute("patch", side.patch, "wall") then
    return nil
  end
  local is_tile = terrain:attribute("patch", side.patch, "tile")
  local start, finish = terrain:vertex(from).position, terrain:vertex(to).position
  local reach = math.min(WELD_DISTANCE, (finish - start):length() / 8)
  for _, vertex in
    ipairs(terrain:in_box("vertex", start - vec3(reach, reach, reach), start + vec3(reach, reach, reach)))
  do
    for _, other in ipairs(rims.leaving(terrain, vertex)) do
      local gap = math.max(
        (terrain:vertex(vertex).position - start):length(),
        (terrain:vertex(other.to).position - finish):length()
      )
      local is_apart = terrain:attribute("patch", other.patch, "wall")
        or is_tile and terrain:attribute("patch", other.patch, "tile")
      if other.patch ~= side.patch and gap <= reach and not is_apart then
        return other, gap
      end
    end
  end
end

---@class Chain: { [integer]: Side }
---@field closed boolean

--- These open edges in chains, each in the order in which it runs. Refuses if they fork.
---@param terrain Terrain
---@param edges integer[]
---@return Chain[]
function rims.chains(terrain, edges)
  local sides, leaving, arriving, chains = {}, {}, {}, {}
  for index, edge in ipairs(edges) do
    local side = rims.side(terrain, edge)
    local fork = leaving[side.from] and side.from or arriving[side.to] and side.to
    if fork then
      refuse(("the selected edges fork at vertex %d"):format(fork), "vertex", fork)
    end
    sides[index], leaving[side.from], arriving[side.to] = side, side, side
  end
  for _, closed in ipairs({ false, true }) do
    for _, first in ipairs(sides) do
      if leaving[first.from] and (closed or not arriving[first.from]) then
        local chain, side = { closed = closed }, first
        while side do
          table.insert(chain, side)
          leaving[side.from] = nil
          side = leaving[side.to]
        end
        table.insert(chains, chain)
      end
    end
  end
  return chains
end

--- How far round to pair two loops, for the least sum of squared rungs. Moving a loop adds the same
--- to every sum, so both are centred, and then a bad pairing can be dropped after a few terms.
---@param terrain Terrain
---@param near Chain
---@param far Chain
---@return integer
function rims.best_shift(terrain, near, far)
  local ours, theirs, gap, count = {}, {}, vec3(0, 0, 0), #near
  for index = 1, count do
    ours[index], theirs[index] =
      terrain:position(control.vertex(near[index].from)), terrain:position(control.vertex(far[index].to))
    gap = gap + (theirs[index] - ours[index]) / count
  end
  ---@param index integer
  ---@param shift integer
  ---@return number
  local function squared(index, shift)
    return (theirs[(count - index + shift) % count + 1] - ours[index] - gap):length() ^ 2
  end
  local shifts, first = {}, {}
  for shift = 0, count - 1 do
    shifts[shift + 1], first[shift] = shift, squared(1, shift)
  end
  table.sort(shifts, function(a, b)
    return first[a] < first[b] or first[a] == first[b] and a < b
  end)
  local best, least = 0, math.huge
  for _, shift in ipairs(shifts) do
    local sum, index = 0, 0
    while index < count and sum < least do
      index = index + 1
      sum = sum + squared(index, shift)
    end
    best, least = sum < least and shift or best, math.min(sum, least)
  end
  return best
end

return rims
