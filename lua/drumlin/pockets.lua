--- Dead ends: on tiles, and on free ground.
local objects = require("drumlin.objects")
local region = require("drumlin.region")
local vec3 = require("drumlin.vec3")
local walk = require("drumlin.walk")

local pockets = {}

--- A part of one patch that can be walked on, that leads to just one other such part, and that holds no marker.
---@class Pocket
---@field patch integer
---@field has table<integer, boolean> by the corners of its tiles, which count from 1 row by row
---@field first integer of those
---@field opening Vec3
---@field back Vec3

---@param marker Object
---@return boolean
function pockets.is_door(marker)
  local stem = walk.stem_of(marker)
  return marker.data.maze ~= nil or stem == "entrance" or stem == "exit"
end

--- The side that has neither a wall nor anything beyond it, of a door's tile or, between cubes, of the next.
---@param door Tile
---@return Vec3? middle, Vec3? outward, Tile? tile
function pockets.doorway(door)
  for _, tile in ipairs({ door, table.unpack(door:neighbours()) }) do
    local corners = tile:get("class") == "floor" and tile:outline()
    for index, side in ipairs(corners and tile:sides() or {}) do
      if #side.across == 0 and not tile.terrain:attribute("edge", side.edges[1], "wall") then
        local from, to = assert(corners)[index], assert(corners)[index % #corners + 1]
        return (from + to) / 2, (to - from):cross(vec3(0, 0, 1)):unit(), tile
      end
    end
  end
end

--- By patch, the node of each tile that has one link and is no entrance, exit or stair.
---@param terrain Terrain
---@return table<integer, integer> nodes, WalkGraph graph
function pockets.of_tiles(terrain)
  local graph, doors, nodes = walk.over_tiles(terrain), {}, {}
  for _, marker in ipairs(objects.of_kind(terrain, "marker")) do
    local node = pockets.is_door(marker) and graph:nearest(marker.position)
    local porch = node and marker.data.maze and select(3, pockets.doorway(graph.tiles[node]))
    doors[#doors + 1] = node or nil
    doors[#doors + 1] = porch and graph:nearest(porch:centroid()) or nil
  end
  for _, node in ipairs(graph:dead_ends(doors)) do
    for _, patch in ipairs(graph.tiles[node].patches) do
      nodes[patch] = node
    end
  end
  return nodes, graph
end

--- The parts of a patch that can be walked on. Each is a list of nodes.
---@param graph WalkGraph
---@param patch integer
---@return integer[][]
local function parts_of(graph, patch)
  local waiting, level, parts, points = {}, {}, {}, assert(graph.points.points:points_of(patch))
  for _, point in ipairs(points) do
    waiting[point + 1] = graph.position(point + 1) ~= nil
    level[#level + 1] = waiting[point + 1] and point + 1 or nil
  end
  if #level == #points then
    return { level }
  end
  for _, start in ipairs(level) do
    local part = { waiting[start] and start or nil }
    waiting[start] = false
    -- The list grows as it is walked.
    for _, node in ipairs(part) do
      for _, other in ipairs((graph.links(node))) do
        part[#part + 1], waiting[other] = waiting[other] and other or nil, false
      end
    end
    -- Fewer points do not hold one tile.
    parts[#parts + 1] = #part >= 4 and part or nil
  end
  return parts
end

---@param terrain Terrain
---@param patches integer[]
---@param steepest number in degrees
---@return Pocket[]
function pockets.of_ground(terrain, patches, steepest)
  local free, found, marked = {}, {}, {}
  for _, patch in ipairs(patches) do
    free[#free + 1] = not terrain:attribute("patch", patch, "class") and patch or nil
  end
  for _, marker in ipairs(#free > 0 and objects.of_kind(terrain, "marker") or {}) do
    marked[assert(terrain:nearest(marker.position)).patch] = true
  end
  for _, batch in ipairs(terrain:clusters(free, 1024)) do
    local near, parts, holders = region.around(terrain, batch), {}, {}
    local graph = walk.over_ground(terrain, steepest, near)
    for _, patch in ipairs(graph.points.patches) do
      parts[patch] = parts_of(graph, patch)
      local info = terrain:patch(patch)
      local points, columns = assert(graph.points.points:points_of(patch)), info.order_s + 1
      for index, point in ipairs(points) do
        if index <= columns or index > #points - columns or index % columns <= 1 then
          holders[point + 1] = holders[point + 1] or {}
        end
      end
      for _, part in ipairs(parts[patch]) do
        for _, node in ipairs(part) do
          local list = holders[node]
          if list then
            list[#list + 1] = part
          end
        end
      end
    end
    for _, patch in ipairs(batch) do
      for _, part in ipairs(not marked[patch] and parts[patch] or {}) do
        local shared, ways = {}, {}
        for _, node in ipairs(part) do
          for _, other in ipairs(holders[node] or {}) do
            -- One point in common is only a corner.
            ways[#ways + 1] = other ~= part and shared[other] and #shared[other] == 1 and other or nil
            shared[other] = shared[other] or {}
            table.insert(shared[other], node)
          end
        end
        found[#found + 1] = #ways == 1 and pockets.described(graph, patch, part, shared[ways[1]]) or nil
      end
    end
    graph.points:free()
  end
  return found
end

---@package
---@param graph WalkGraph
---@param patch integer
---@param part integer[]
---@param gap integer[] the nodes that lead out
---@return Pocket
function pockets.described(graph, patch, part, gap)
  local pocket, furthest = { patch = patch, has = {}, opening = vec3(0, 0, 0) }, -1.0
  for _, node in ipairs(gap) do
    pocket.opening = pocket.opening + assert(graph.position(node)) / #gap
  end
  for index, point in ipairs(assert(graph.points.points:points_of(patch))) do
    local at = table.find(part, point + 1) and graph.position(point + 1)
    if at then
      pocket.has[index], pocket.first = true, pocket.first or index
      pocket.back, furthest =
        (at - pocket.opening):length() > furthest and at or pocket.back,
        math.max(furthest, (at - pocket.opening):length())
    end
  end
  return pocket
end

return pockets
