--- What vertex paint needs to know of a point on a tile or a wall.
local nearby = require("drumlin.nearby")
local pockets = require("drumlin.pockets")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local walls = require("drumlin.walls")

local tile_measures = {}

--- The floor that a patch belongs to: its own tile, or the one that a wall faces. And the tile whose corners count.
---@param terrain Terrain
---@param patch integer
---@param height number
---@return Tile? floor, Tile? cornered
local function tiles_of(terrain, patch, height)
  local own, wall, middle, normal =
    tiles.of(terrain, { patch })[1], terrain:attribute("patch", patch, "wall"), terrain:point(patch, 0.5, 0.5)
  if own then
    return own:get("class") == "floor" and own or walls.floor_before(
      terrain,
      middle,
      vec3(normal.x, normal.y, 0):unit(),
      height
    ),
      own
  end
  local edge = wall and terrain:find("edge", "wall", wall)[1]
  local beside, best, least = edge and tiles.of(terrain, terrain:edge(edge).patches) or {}, nil, math.huge
  -- The top of a wall has a half for each side.
  local probe = middle + vec3(normal.x, normal.y, 0) * 1e-3
  for _, tile in ipairs(beside) do
    local way = tile:centroid() - probe
    local away = way.x ^ 2 + way.y ^ 2
    best, least = away < least and tile or best, math.min(away, least)
  end
  local is_outer = best and #beside == 1 and normal.z < 0.5 and (best:centroid() - middle):dot(normal) < 0
  return not is_outer and best or nil, best
end

--- From above, to the nearest corner of a tile. In a round maze that is measured along the ring and across it.
---@param tile Tile
---@return fun(x: number, y: number): number
local function to_corners(tile)
  local corners, origin, is_round = tile:outline(), tile.land.origin, tile.land.shape == "polar"
  return function(x, y)
    local least, radius, angle =
      math.huge,
      math.sqrt((x - origin.x) ^ 2 + (y - origin.y) ^ 2),
      is_round and math.atan2(y - origin.y, x - origin.x)
    for _, corner in ipairs(corners) do
      local across, along = corner.x - x, corner.y - y
      if angle then
        across = math.sqrt((corner.x - origin.x) ^ 2 + (corner.y - origin.y) ^ 2) - radius
        along = radius
          * (
            (math.atan2(corner.y - origin.y, corner.x - origin.x) - angle + math.pi) % (2 * math.pi) - math.pi
          )
      end
      least = math.min(least, across * across + along * along)
    end
    return math.sqrt(least)
  end
end

--- What holds for the whole terrain.
---@param terrain Terrain
---@param o BakeOptions
---@param route? Route
---@return fun(patch: integer): Measures
function tile_measures.new(terrain, o, route)
  local scale, dead_ends = o.tile_scale, o.paint_mode == "blend" and pockets.of_tiles(terrain) or {}
  local node_of, centres = {}, {}
  for node, tile in ipairs(route and route.graph.tiles or {}) do
    node_of[tile.key] = node
  end
  for _, node in ipairs(route and route.graph.tiles and route.path or {}) do
    local graph = assert(route).graph
    local level, at = graph.tiles[node].cell.level, assert(graph.position(node))
    centres[level] = centres[level] or nearby.new(0.75 * scale)
    centres[level]:add_segment(vec3(at.x, at.y, 0), vec3(at.x, at.y, 0))
  end
  return function(patch)
    local class, wall = terrain:attribute("patch", patch, "class"), terrain:attribute("patch", patch, "wall")
    local own = not wall and terrain:attribute("patch", patch, "tile")
    local low, high = terrain:bounds(
      terrain:convert("patch", own and terrain:find("patch", "tile", own) or patch, "vertex", "touching")
    )
    ---@cast low -?
    ---@cast high -?
    local edge = wall and terrain:find("edge", "wall", wall)[1]
    local height = edge and terrain:attribute("edge", edge, "wall_height")
      or class == "wall" and high.z - low.z
      or scale
    local floor, cornered = tiles_of(terrain, patch, height)
    local path = floor and centres[floor.cell.level]
    local steps = route and route.distances and floor and route.distances[node_of[floor.key] or 0] or 0
    return {
      scale = scale,
      rise = function(_, _, z, _, t)
        -- A wall follows sculpted ground, and runs from its top down.
        return class == "floor" and 0 or class == "roof" and height or edge and (1 - t) * height or z - low.z,
          math.max(height, 1e-9)
      end,
      to_crack = cornered and to_corners(cornered) or function()
        return math.huge
      end,
      to_path = function(x, y)
        return path and path:distance(x, y, 0) or math.huge
      end,
      distance = function()
        return steps
      end,
      soot = function()
        return floor and dead_ends[floor.patches[1]] and 1 or 0
      end,
    }
  end
end

return tile_measures
