--- The parts of a maze: its floors, its passages, its doors, and its walls as whole tiles.
local control = require("drumlin.control")
local grids = require("drumlin.grids")
local spanning = require("drumlin.spanning")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")

local mazes = {}

local RISING_EAST = 8
-- By the step to a solid neighbour: the side of an open box that faces away from that.
local FACES = { { 1, 0, 4 }, { 0, 1, 0 }, { -1, 0, 5 }, { 0, -1, 1 } }

--- The cells of every floor. Each but the top has a stair, with a hole above it, and stairs take turns
--- between two places.
---@param shape string
---@param p { width: integer, depth: integer, rings: integer, floors: integer }
---@return Cell[]
function mazes.floors(shape, p)
  local cells, is_polar = {}, shape == "polar"
  ---@param cell Cell
  ---@param level integer
  ---@return boolean
  local function is_stair(cell, level)
    local i, j = math.floor(p.width / 2), level % 2 * (p.depth - 1)
    if is_polar then
      i, j = p.rings - 1, 1 + level % 2 * grids.sectors(p.rings - 1) / 2
    end
    return level >= 0 and level < p.floors - 1 and cell.i == i and cell.j == j
  end
  for level = 0, p.floors - 1 do
    local first = { i = 0, j = 0, level = level, part = grids.SHAPES[shape].part }
    for _, cell in
      ipairs(
        grids.field(
          shape,
          first,
          is_polar and { radius = p.rings - 1 } or { width = p.width, depth = p.depth }
        )
      )
    do
      cell.part = is_stair(cell, level) and (is_polar and 1 or RISING_EAST) or cell.part
      cells[#cells + 1] = not is_stair(cell, level - 1) and cell or nil
    end
  end
  return cells
end

--- Opens a spanning tree of each island, and then each other link by chance.
---@param graph WalkGraph
---@param algorithm string
---@param loops number
---@return fun(node: integer, other: integer): boolean is_open, integer[] largest the nodes of the largest island
function mazes.carve(graph, algorithm, loops)
  local opened, is_seen, largest = {}, {}, {}
  ---@param node integer
  ---@param other integer
  ---@return number
  local function name(node, other)
    return math.min(node, other) * (graph.count + 1) + math.max(node, other)
  end
  for start = 1, graph.count do
    local island = { not is_seen[start] and start or nil }
    is_seen[start] = true
    -- The list grows as it is walked.
    for _, node in ipairs(island) do
      for _, other in ipairs((graph.links(node))) do
        island[#island + 1], is_seen[other] = not is_seen[other] and other or nil, true
      end
    end
    if #island > 0 then
      spanning[algorithm](graph.links, island, function(node, link)
        opened[name(node, graph.links(node)[link])] = true
      end)
    end
    largest = #island > #largest and island or largest
  end
  for node = 1, loops > 0 and graph.count or 0 do
    for _, other in ipairs((graph.links(node))) do
      opened[name(node, other)] = opened[name(node, other)] or node < other and math.random() < loops
    end
  end
  return function(node, other)
    return opened[name(node, other)] or false
  end, largest
end

---@class Door
---@field name string
---@field node integer
---@field edges integer[] the gap in the outer wall; none for a goal in the centre
---@field way? Vec3 outwards through that

--- The open side of a level's tiles that lies furthest one way.
---@param graph WalkGraph
---@param nodes integer[]
---@param center Vec3
---@param way Vec3
---@param taken table<integer, boolean> edges
---@return Door?
local function gap_towards(graph, nodes, center, way, taken)
  local best, most = nil, -math.huge
  for _, node in ipairs(nodes) do
    local tile = graph.tiles[node]
    local sides = #graph.rims[node] > 0 and tile:sides() or {}
    for index, side in ipairs(sides) do
      local from = tile.terrain:position(control.vertex(side.from))
      local along = tile.terrain:position(control.vertex(sides[index % #sides + 1].from)) - from
      local offset = from + along / 2 - center
      local score = offset:dot(way) - 0.3 * math.abs(offset:cross(way).z)
      if table.find(graph.rims[node], side.edges[1]) and not taken[side.edges[1]] and score > most + 1e-9 then
        best, most = { node = node, edges = side.edges, way = vec3(along.y, -along.x, 0):unit() }, score
      end
    end
  end
  return best
end

--- Entrances start in the south of the lowest level, and exits lie between them on the highest.
---@param graph WalkGraph
---@param island integer[]
---@param p { goal: string, entrances: integer, exits: integer }
---@return Door[]
function mazes.doors(graph, island, p)
  local low, high, center, doors, taken = math.huge, -math.huge, vec3(0, 0, 0), {}, {}
  for _, node in ipairs(island) do
    local level = graph.tiles[node].cell.level
    low, high, center = math.min(low, level), math.max(high, level), center + graph.position(node) / #island
  end
  for _, kind in ipairs({ { "entrance", p.entrances, low, 0 }, { "exit", p.exits, high, 0.5 } }) do
    local nodes, middle, least = {}, nil, math.huge
    for _, node in ipairs(island) do
      if graph.tiles[node].cell.level == kind[3] and not graph.tiles[node]:get("stair") then
        local away = ((graph.position(node) - center):cross(vec3(0, 0, 1))):length()
        nodes[#nodes + 1], middle, least = node, away < least - 1e-9 and node or middle, math.min(away, least)
      end
    end
    for number = 0, kind[2] - 1 do
      local angle = 2 * math.pi * ((number + kind[4]) / kind[2] - 0.25)
      local is_inside = kind[1] == "exit" and p.goal == "center"
      local door = is_inside and middle and { node = middle, edges = {} }
        or gap_towards(graph, nodes, center, vec3(math.cos(angle), math.sin(angle), 0), taken)
        or refuse(("the maze has no room for %d of its %ss"):format(kind[2], kind[1]))
      door.name, taken[door.edges[1] or 0], doors[#doors + 1] = kind[1], true, door
      if is_inside then
        break
      end
    end
  end
  return doors
end

--- Where a cell of a maze is once its walls are whole tiles.
---@param cell Cell
---@return Cell
function mazes.spread(cell)
  return { i = 2 * cell.i + 1, j = 2 * cell.j + 1, level = cell.level, part = cell.part }
end

--- Builds that maze: floors where it is open, and a block on every other cell.
---@param terrain Terrain
---@param land Landscape
---@param graph WalkGraph of the maze with thin walls
---@param is_open fun(node: integer, other: integer): boolean
---@param doors Door[]
---@param p { width: integer, depth: integer, floors: integer }
---@return integer[] floors, integer[] blocks patches
function mazes.cubes(terrain, land, graph, is_open, doors, p)
  local floors, faces, tops, is_air, width, depth = {}, {}, {}, {}, 2 * p.width + 1, 2 * p.depth + 1
  ---@param i integer
  ---@param j integer
  ---@param level integer
  ---@return boolean
  local function is_solid(i, j, level)
    return i >= 0
      and i < width
      and j >= 0
      and j < depth
      and level < p.floors
      and not is_air[(level * depth + j) * width + i]
  end
  ---@param cell Cell
  local function dig(cell)
    floors[#floors + 1] = cell
    for level = cell.level, cell.level + (cell.part == RISING_EAST and 1 or 0) do
      is_air[(level * depth + cell.j) * width + cell.i] = true
    end
  end
  for node, tile in ipairs(graph.tiles) do
    dig(mazes.spread(tile.cell))
    for _, other in ipairs((graph.links(node))) do
      local a, b = tile.cell, graph.tiles[other].cell
      if node < other and is_open(node, other) then
        dig({ i = a.i + b.i + 1, j = a.j + b.j + 1, level = math.max(a.level, b.level), part = grids.FLOOR })
      end
    end
  end
  for _, door in ipairs(doors) do
    local cell = mazes.spread(graph.tiles[door.node].cell)
    if door.way then
      cell.i, cell.j = cell.i + math.round(door.way.x), cell.j + math.round(door.way.y)
      dig(cell)
    end
  end
  for level = 0, p.floors - 1 do
    for j = -1, depth do
      for i = -1, width do
        for _, face in ipairs(is_solid(i, j, level) and {} or FACES) do
          faces[#faces + 1] = is_solid(i + face[1], j + face[2], level)
              and { i = i, j = j, level = level, part = face[3] }
            or nil
        end
        tops[#tops + 1] = level == p.floors - 1
            and is_solid(i, j, level)
            and { i = i, j = j, level = level + 1, part = grids.FLOOR }
          or nil
      end
    end
  end
  local floor_patches, blocks =
    tiles.add(terrain, land, floors), tiles.add(terrain, land, tops, { class = "roof" })
  local upright = tiles.add(terrain, land, faces)
  terrain:set_attribute("patch", upright, "two_sided", true)
  return floor_patches, table.move(upright, 1, #upright, #blocks + 1, blocks)
end

return mazes
