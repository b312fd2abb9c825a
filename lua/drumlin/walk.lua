--- Where one can walk, and how far: over tiles, or over any ground.
local lattice = require("drumlin.lattice")
local native = require("drumlin.native")
local objects = require("drumlin.objects")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")

local walk = {}

-- On free ground, the furthest in metres that a marker may be from a place to stand.
local MARKER_REACH = 16

--- Nodes count from 1.
---@class WalkGraph
---@field count integer
---@field position fun(node: integer): Vec3? nothing if one cannot stand there
---@field links fun(node: integer): integer[], number[]? its neighbours, and the cost of each unless all are 1
---@field tiles? Tile[] by node
---@field points? Lattice on free ground; a node is a point of it, plus 1
---@field edges? integer[][][] by node and link, those of the floor that it crosses
---@field rims? integer[][] by node, the edges that lead to no floor
local Graph = {}
Graph.__index = Graph

---@param from integer
---@param to integer
---@return number
local function pair(from, to)
  return math.min(from, to) * 2 ^ 26 + math.max(from, to)
end

--- A node for each floor tile, and a link of cost 1 across each side that has no wall and no upright tile on it.
---@param terrain Terrain
---@param land? Landscape otherwise all
---@param through_walls? boolean
---@return WalkGraph
function walk.over_tiles(terrain, land, through_walls)
  local floors, node_of, links, edges, rims, places, footings = {}, {}, {}, {}, {}, {}, {}
  for _, tile in ipairs(tiles.all(terrain, land)) do
    if tile:get("class") == "floor" then
      floors[#floors + 1] = tile
      for _, patch in ipairs(tile.patches) do
        node_of[patch] = #floors
      end
    elseif tile:get("class") == "wall" then
      local middle = tile:centroid()
      for _, side in ipairs(tile:sides()) do
        local from, to = table.unpack(terrain:edge(side.edges[1]).vertices)
        footings[pair(from, to)] = footings[pair(from, to)]
          or math.max(terrain:vertex(from).position.z, terrain:vertex(to).position.z) < middle.z
      end
    end
  end
  for node, tile in ipairs(floors) do
    local others, crossed, rim, is_blocked = {}, {}, {}, {}
    for _, patch in ipairs(tile.patches) do
      for side = 1, 4 do
        local edge, _, shared = terrain:side(patch, side)
        local across, theirs = { shared }, { edge }
        if not shared then
          across, theirs = terrain:across(patch, side)
        end
        local other = node_of[across[1]]
        if other and other ~= node then
          local link = table.find(others, other) or #others + 1
          others[link], crossed[link] = other, crossed[link] or {}
          table.insert(crossed[link], edge)
          is_blocked[link] = is_blocked[link]
            or next(footings) and footings[pair(table.unpack(terrain:edge(edge).vertices))]
            or not through_walls
              and (terrain:attribute("edge", edge, "wall") or terrain:attribute("edge", theirs[1], "wall"))
        end
        rim[#rim + 1] = not other and edge or nil
      end
    end
    for link = #others, 1, -1 do
      if is_blocked[link] then
        table.remove(others, link)
        table.remove(crossed, link)
      end
    end
    links[node], edges[node], rims[node] = others, crossed, rim
  end
  local graph = { count = #floors, tiles = floors, edges = edges, rims = rims }
  graph.links = function(node)
    return links[node]
  end
  graph.position = function(node)
    -- A tile of several patches has its centre at the first corner of each.
    local patches = floors[node].patches
    local at = #patches == 1 and 0.5 or 0
    places[node] = places[node]
      or patches[#patches] - floors[node]:id() < #patches and terrain:point(patches[1], at, at)
      or floors[node]:centroid()
    return places[node]
  end
  return setmetatable(graph, Graph)
end

--- A node at each corner of the paint's cells where the ground is level enough. Links follow the surface, so a
--- bridge never joins the ground under it, and cost their length.
---@param terrain Terrain
---@param steepest? number in degrees; 45 unless given
---@param among? integer[] patches; otherwise all
---@return WalkGraph
function walk.over_ground(terrain, steepest, among)
  local patches, least = {}, math.cos(math.rad(steepest or 45)) - 1e-9
  for _, patch in ipairs(among or terrain:all("patch")) do
    patches[#patches + 1] = (terrain:attribute("patch", patch, "class") or "floor") == "floor" and patch
      or nil
  end
  local points = lattice.of(terrain, patches)
  local starts, others = points:links(true)
  local graph = { count = points.count, points = points }
  ---@param point integer
  ---@return boolean
  local function is_level(point)
    return select(3, points:normal(point)) >= least
  end
  graph.position = function(node)
    return is_level(node - 1) and vec3(points:ground(node - 1)) or nil
  end
  graph.links = function(node)
    local found, costs, beside, here = {}, {}, points:neighbours(node - 1), vec3(points:ground(node - 1))
    local is_open = true
    for _, other in ipairs(beside) do
      is_open = is_open and is_level(other)
    end
    for link = buffer.readu32(starts, 4 * node - 4), buffer.readu32(starts, 4 * node) - 1 do
      local other = buffer.readu32(others, 4 * link)
      local can_go = is_level(other)
      -- A diagonal must not cut the corner of steep ground.
      for _, corner in
        ipairs(can_go and not is_open and not table.find(beside, other) and points:neighbours(other) or {})
      do
        can_go = can_go and (is_level(corner) or not table.find(beside, corner))
      end
      local step = can_go and vec3(points:ground(other)) - here
      -- A cliff can lie between two points that are both level.
      if step and math.sqrt(step.x ^ 2 + step.y ^ 2) >= least * step:length() then
        found[#found + 1], costs[#found + 1] = other + 1, step:length()
      end
    end
    return found, costs
  end
  return setmetatable(graph, Graph)
end

--- Over tiles if the floor nearest to a point is a tile, and else over the ground.
---@param terrain Terrain
---@param near Vec3
---@param steepest? number in degrees
---@param among? integer[] the patches of free ground; otherwise all
---@return WalkGraph
function walk.graph(terrain, near, steepest, among)
  local hit = terrain:nearest(near) or refuse("there is no ground to walk on")
  return terrain:attribute("patch", hit.patch, "class") and walk.over_tiles(terrain)
    or walk.over_ground(terrain, steepest, among)
end

--- A graph that holds the shortest way between some markers and others, and not much more: a way of some length
--- stays within that distance of its start.
---@param terrain Terrain
---@param from Object[]
---@param to Object[]
---@return WalkGraph graph, integer[]? path, number? length
function walk.between(terrain, from, to)
  local starts, reach, shown = {}, 0, terrain:unhidden()
  for index, marker in ipairs(from) do
    starts[index] = marker.position
  end
  for _, marker in ipairs(to) do
    reach = math.max(reach, 1.3 * (marker.position - starts[1]):length() + 2 * MARKER_REACH)
  end
  while true do
    local near = shown:patches_near(starts, reach + MARKER_REACH, false)
    local graph = walk.graph(terrain, starts[1], nil, near)
    local path, length = graph:path((graph:at_markers(from)), (graph:at_markers(to)))
    if graph.tiles or #near == terrain:count("patch") or length and length <= reach then
      return graph, path, length
    end
    reach = length or (2 * reach)
  end
end

---@param point Vec3
---@return integer? node
function Graph:nearest(point)
  local best, least = nil, math.huge
  for node = 1, self.count do
    local position = self.position(node)
    local away = position and (position - point):length() or math.huge
    best, least = away < least and node or best, math.min(away, least)
  end
  return best
end

--- From the nearest of some nodes, by Dijkstra's method. Of equal ways, the one through the lower node wins.
---@param sources integer[]
---@param goals? table<integer, boolean> it stops at the first of these
---@return table<integer, number> distances of the nodes that were reached
---@return table<integer, integer> previous
---@return integer? goal
function Graph:distances(sources, goals)
  local distances, previous, is_done, keys, nodes, size, done = {}, {}, {}, {}, {}, 0, 0
  ---@param key number
  ---@param node integer
  local function push(key, node)
    size = size + 1
    local at = size
    while at > 1 do
      local parent = math.floor(at / 2)
      if keys[parent] < key or keys[parent] == key and nodes[parent] < node then
        break
      end
      keys[at], nodes[at], at = keys[parent], nodes[parent], parent
    end
    keys[at], nodes[at], distances[node] = key, node, key
  end
  ---@return integer
  local function pop()
    local top, key, node, at = nodes[1], keys[size], nodes[size], 1
    size = size - 1
    while 2 * at <= size do
      local child = 2 * at
      local next = math.min(child + 1, size)
      child = (keys[next] < keys[child] or keys[next] == keys[child] and nodes[next] < nodes[child]) and next
        or child
      if key < keys[child] or key == keys[child] and node < nodes[child] then
        break
      end
      keys[at], nodes[at], at = keys[child], nodes[child], child
    end
    keys[at], nodes[at] = key, node
    return top
  end
  for _, source in ipairs(sources) do
    push(0, source)
  end
  while size > 0 do
    local node = pop()
    if goals and goals[node] then
      return distances, previous, node
    elseif not is_done[node] then
      local others, costs = self.links(node)
      is_done[node], done = true, done + 1
      if done % 262144 == 0 then
        progress(done / self.count, "Walking")
      end
      for link, other in ipairs(others) do
        local distance = distances[node] + (costs and costs[link] or 1)
        if distance < (distances[other] or math.huge) then
          previous[other] = node
          push(distance, other)
        end
      end
    end
  end
  return distances, previous
end

--- The shortest from any of some nodes to any of some others. Nothing if there is none.
---@param sources integer[]
---@param goals integer[]
---@return integer[]? nodes, number? length
function Graph:path(sources, goals)
  local is_goal, backwards, path = {}, {}, {}
  for _, goal in ipairs(goals) do
    is_goal[goal] = true
  end
  local distances, previous, node = self:distances(sources, is_goal)
  while node do
    backwards[#backwards + 1], node = node, previous[node]
  end
  for index = #backwards, 1, -1 do
    path[#path + 1] = backwards[index]
  end
  return path[1] and path, distances[backwards[1]]
end

--- The nodes of tiles that have one link, and are neither a stair nor among `except`.
---@param except? integer[]
---@return integer[]
function Graph:dead_ends(except)
  local found = {}
  for node, tile in ipairs(self.tiles or {}) do
    found[#found + 1] = #self.links(node) == 1
        and not tile:get("stair")
        and not table.find(except or {}, node)
        and node
      or nil
  end
  return found
end

--- Its name, without any number after it.
---@param marker Object
---@return string
function walk.stem_of(marker)
  return marker.name:match("^(.*) %d+$") or marker.name
end

--- The markers with a name, or with that and a number. It refuses if there is none.
---@param terrain Terrain
---@param name string
---@return Object[]
function walk.markers(terrain, name)
  local found, all = {}, {}
  for index, marker in ipairs(objects.of_kind(terrain, "marker")) do
    all[index], found[#found + 1] =
      marker.name, (marker.name == name or walk.stem_of(marker) == name) and marker or nil
  end
  return found[1] and found
    or refuse(("there is no marker '%s'; there are %s"):format(name, native.list(all)))
end

--- The node of each marker, and by node the name of one. It refuses a marker that is far from any.
---@param markers Object[]
---@return integer[] nodes
---@return table<integer, string> names
function Graph:at_markers(markers)
  local nodes, names = {}, {}
  for index, marker in ipairs(markers) do
    local node = self:nearest(marker.position) or refuse("no ground is level enough to walk on")
    local away, reach =
      (assert(self.position(node)) - marker.position):length(),
      self.tiles and 2 * self.tiles[node].land.east:length() or MARKER_REACH
    if away > reach then
      refuse(("the marker '%s' is %.1f m from the nearest place to stand"):format(marker.name, away))
    end
    nodes[index], names[node] = node, marker.name
  end
  return nodes, names
end

return walk
