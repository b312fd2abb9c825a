local landscape = require("drumlin.landscape")
local mazes = require("drumlin.mazes")
local native = require("drumlin.native")
local objects = require("drumlin.objects")
local param = require("drumlin.param")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local walk = require("drumlin.walk")
local walls = require("drumlin.walls")

local MOST_CELLS = 250000
local NEW, RECT = { grid = { "rect", "polar" } }, { grid = "rect" }

--- A landscape with the maze's floors.
---@param terrain Terrain
---@param p table<string, any>
---@return Landscape, integer[] patches
local function lay_floors(terrain, p)
  local shape, is_cube = p.grid == "polar" and "polar" or "square", p.walls == "cube"
  if
    p.floors * (shape == "polar" and 4.5 * p.rings ^ 2 or p.width * p.depth * (is_cube and 4 or 1))
    > MOST_CELLS
  then
    refuse(("a maze has at most %d tiles of floor"):format(MOST_CELLS))
  elseif
    p.floors > 1
    and (shape == "polar" and p.rings < 2 or shape == "square" and math.min(p.width, p.depth) < 3)
  then
    refuse("stairs need a maze of at least 3 x 3 cells, or 2 rings")
  end
  -- The tops of walls must stay just under the floor above.
  local level_height = p.height * (p.floors > 1 and p.thickness > 0 and not is_cube and 1.02 or 1)
  local land = landscape.new(
    terrain,
    "",
    { shape = shape, size = p.size, level_height = level_height, origin = p.origin, stem = "Maze" }
  )
  return land, tiles.add(terrain, land, mazes.floors(shape, p))
end

--- Whether no floor lies beside this edge of a stair. A floor that does has a wall there itself.
---@param stair Tile
---@param edge integer
---@return boolean
local function is_outer(stair, edge)
  local terrain, land, middle = stair.terrain, stair.land, stair:centroid()
  local ends = terrain:edge(edge).vertices
  local beyond = middle
    + ((terrain:vertex(ends[1]).position + terrain:vertex(ends[2]).position) / 2 - middle) * 1.5
  return not tiles.at(terrain, land, land:cell_at(beyond, stair.cell.level))
end

--- Walls on every edge but those of passages and of doors.
---@param terrain Terrain
---@param land Landscape
---@param graph WalkGraph
---@param is_open fun(node: integer, other: integer): boolean
---@param doors Door[]
---@param p table<string, any>
---@return integer[] patches
local function raise_walls(terrain, land, graph, is_open, doors, p)
  local closed, cleared, is_door = {}, {}, {}
  for _, door in ipairs(doors) do
    for _, edge in ipairs(door.edges) do
      is_door[edge] = true
    end
  end
  ---@param edges integer[]
  ---@param is_closed boolean
  local function note(edges, is_closed)
    for _, edge in ipairs(edges) do
      closed[#closed + 1] = is_closed and not is_door[edge] and edge or nil
      cleared[#cleared + 1] = (not is_closed or is_door[edge])
          and terrain:attribute("edge", edge, "wall")
          and edge
        or nil
    end
  end
  for node, tile in ipairs(graph.tiles) do
    for _, edge in ipairs(graph.rims[node]) do
      note({ edge }, p.grid == "current" or not tile:get("stair") or is_outer(tile, edge))
    end
    for link, other in ipairs((graph.links(node))) do
      note(node < other and graph.edges[node][link] or {}, not is_open(node, other))
    end
  end
  walls.set(terrain, land, cleared)
  local raised = walls.set(terrain, land, closed, p.height, p.thickness)
  return p.grid == "current" and walls.patches(terrain, closed) or raised
end

return {
  label = "Maze",
  icon = "route",
  doc = "Makes a rectangular or a round maze, or turns a landscape into one.",
  params = {
    param.choice("grid", { choices = { "rect", "polar", "current" } }),
    param.object(
      "landscape",
      { when = { grid = "current" }, doc = "Otherwise the last one. Its walls are replaced" }
    ),
    param.integer("width", { default = 10, min = 1, max = 2000, soft = { 1, 60 }, when = RECT }),
    param.integer("depth", { default = 10, min = 1, max = 2000, soft = { 1, 60 }, when = RECT }),
    param.integer("rings", { default = 5, min = 1, max = 500, soft = { 1, 30 }, when = { grid = "polar" } }),
    param.integer("floors", { default = 1, min = 1, max = 100, soft = { 1, 6 }, when = NEW }),
    param.seed("seed"),
    param.choice("algorithm", { choices = { "dfs", "kruskal", "prim", "wilson" } }),
    param.number("loops", { min = 0, max = 1, doc = "The chance that each inner wall is left out" }),
    param.choice("goal", { choices = { "center", "exit" } }),
    param.integer("entrances", { default = 1, min = 1, max = 64, soft = { 1, 8 } }),
    param.integer("exits", { default = 1, min = 1, max = 64, soft = { 1, 8 }, when = { goal = "exit" } }),
    param.choice("walls", { choices = { "thin", "cube" }, when = RECT, doc = "Cubes fill whole tiles" }),
    param.length("height", { default = 1, min = 0.001, max = 10000, doc = "Of the walls" }),
    param.length("thickness", { default = 0.1, min = 0, max = 1000, when = { walls = "thin" } }),
    param.length("size", { default = 1, min = 0.01, max = 10000, when = NEW, doc = "Of a cell" }),
    param.vector(
      "origin",
      { optional = true, when = NEW, doc = "Otherwise clear of any ground that is there" }
    ),
    param.tile_set("floor_material", { default = "sand", label = "Floor", when = NEW }),
    param.tile_set("wall_material", { default = "rock", label = "Walls" }),
  },

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local is_cube = p.walls == "cube"
    if is_cube and p.grid ~= "rect" or p.floors > 1 and p.grid == "current" then
      refuse(
        is_cube and "only a rectangular maze can have cubes for walls"
          or "a landscape keeps the levels that it has, so 'floors' must be 1"
      )
    end
    local low, high = terrain:bounds()
    p.origin = p.origin
      or low and high and vec3(
        math.ceil(high.x + p.size * (p.grid == "polar" and p.rings + 1 or 2)),
        math.floor(low.y),
        0
      )
      or vec3(0, 0, 0)
    local plan = is_cube and new_terrain() or terrain
    local land, floors = nil, {}
    if p.grid == "current" then
      land = landscape.named(terrain, p.landscape)
    else
      land, floors = lay_floors(plan, p)
    end
    local graph = walk.over_tiles(plan, land, true)
    if graph.count == 0 then
      refuse(("'%s' has no floor"):format(land.name))
    end
    local is_open, island = mazes.carve(graph, p.algorithm, p.loops)
    local doors, raised = mazes.doors(graph, island, p), nil
    if is_cube then
      land = landscape.new(
        terrain,
        "",
        { shape = "square", size = p.size, level_height = p.height, origin = p.origin, stem = "Maze" }
      )
      floors, raised = mazes.cubes(terrain, land, graph, is_open, doors, p)
    else
      raised = raise_walls(terrain, land, graph, is_open, doors, p)
    end
    tiles.paint_if_possible(terrain, floors, p.floor_material, "sand")
    tiles.paint_if_possible(terrain, raised, p.wall_material, "rock")

    for _, name in ipairs(terrain:object_names()) do
      if terrain:object(name).data.maze == land.name then
        terrain:remove_object(name)
      end
    end
    for _, door in ipairs(doors) do
      local marker, cell =
        objects.to_set(terrain, "marker", "", door.name), mazes.spread(graph.tiles[door.node].cell)
      marker.position = is_cube and land:world({ cell.i + 0.5, cell.j + 0.5, cell.level })
        or assert(graph.position(door.node))
      marker.data.maze = land.name
      terrain:set_object(marker)
    end
    report(("The maze has %s."):format(native.count(#island, "cell")))
    if #island < graph.count then
      report(("%d more are on islands that cannot be reached from it."):format(graph.count - #island))
    end
  end,
}
