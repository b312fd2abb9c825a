--- The places of a level that props are fitted to: the faces of walls, dead ends and markers.
local chance = require("drumlin.chance")
local objects = require("drumlin.objects")
local pockets = require("drumlin.pockets")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local walk = require("drumlin.walk")
local walls = require("drumlin.walls")

local fittings = {}

local DOWN = vec3(0, 0, -1)

--- Each gives the spots of a rule on some patches. `known` has the `floor_slope`, and is for what is worked out once for the whole world.
---@alias Fitting fun(terrain: Terrain, rule: table<string, any>, key: integer, patches: integer[], known: table): Spot[]

---@param way Vec3
---@return Vec3
local function level(way)
  return vec3(way.x, way.y, 0):unit()
end

--- The one patch that stands for a face of a wall, and what names that face however it is split.
---@param terrain Terrain
---@param patch integer
---@return integer[] patches, string name
local function face_of(terrain, patch)
  local tile = terrain:attribute("patch", patch, "tile")
  if tile then
    return terrain:find("patch", "tile", tile), tile
  end
  local name, part, patches =
    terrain:attribute("patch", patch, "wall"), terrain:attribute("patch", patch, "wall_part"), {}
  for _, other in ipairs(name and terrain:find("patch", "wall", name) or { patch }) do
    patches[#patches + 1] = terrain:attribute("patch", other, "wall_part") == part and other or nil
  end
  return patches, name and name .. part or tostring(patch)
end

--- At 0.6 of the height of each face that looks onto a floor tile.
---@type Fitting
function fittings.wall(terrain, rule, key, patches)
  local spots = {}
  for _, patch in ipairs(patches) do
    local face, name = {}, ""
    if terrain:attribute("patch", patch, "class") == "wall" then
      face, name = face_of(terrain, patch)
    end
    local middle, normal, low, high = vec3(0, 0, 0), vec3(0, 0, 0), math.huge, -math.huge
    for _, part in ipairs(face[1] == patch and face or {}) do
      local at, out = terrain:point(part, 0.5, 0.5)
      middle, normal = middle + at / #face, normal + out
      for side = 0, 3 do
        local z = terrain:point(part, side < 2 and side or 0.5, side >= 2 and side - 2 or 0.5).z
        low, high = math.min(low, z), math.max(high, z)
      end
    end
    for side = 1, face[1] ~= patch and 0 or terrain:attribute("patch", patch, "two_sided") and 2 or 1 do
      local own, out = chance.mix(chance.mix_text(key, name), side), level(normal) * (3 - 2 * side)
      local floor = chance.draw(own, 1) < (rule.chance or 0.2)
        and walls.floor_before(terrain, middle, out, high - low)
      spots[#spots + 1] = floor
          and {
            position = vec3(middle.x, middle.y, low + 0.6 * (high - low))
              + out * (0.02 * floor.land.east:length()),
            facing = out,
            key = own,
            patch = patch,
          }
        or nil
    end
  end
  return spots
end

--- 0.15 of a tile from the back, facing the opening.
---@param terrain Terrain
---@param graph WalkGraph
---@param node integer
---@return Vec3 position, Vec3 facing
local function back_of(terrain, graph, node)
  local middle, size = assert(graph.position(node)), graph.tiles[node].land.east:length()
  local opening = terrain:vertex(terrain:edge(graph.edges[node][1][1]).vertices[1]).position - middle
  local facing = level(assert(graph.position(graph.links(node)[1])) - middle)
  local wall = terrain:pick(middle + vec3(0, 0, 0.1 * size), -facing)
  local room = wall and wall.distance < 1.01 * size and wall.distance or opening:dot(facing)
  local at = middle - facing * math.max(room - 0.15 * size, 0)
  local floor = terrain:pick(at + vec3(0, 0, 0.3 * size), DOWN)
  return floor and floor.distance < size and floor.position or middle, facing
end

---@type Fitting
function fittings.dead_end(terrain, rule, key, patches, known)
  local spots = {}
  known.dead_ends = known.dead_ends or { pockets.of_tiles(terrain) }
  local by_patch, graph = known.dead_ends[1], known.dead_ends[2] --[[@as WalkGraph]]
  for _, patch in ipairs(patches) do
    local tile = by_patch[patch] and graph.tiles[by_patch[patch]]
    local own = tile and tile.patches[1] == patch and chance.mix(key, tile:id())
    if own and chance.draw(own, 1) < (rule.chance or 0.5) then
      local position, facing = back_of(terrain, graph, by_patch[patch])
      spots[#spots + 1] = { position = position, facing = facing, key = own, patch = patch }
    end
  end
  for _, pocket in ipairs(pockets.of_ground(terrain, patches, known.floor_slope)) do
    local own = chance.mix(chance.mix(key, pocket.patch), pocket.first)
    spots[#spots + 1] = chance.draw(own, 1) < (rule.chance or 0.5)
        and {
          position = pocket.back,
          normal = -DOWN,
          facing = level(pocket.opening - pocket.back),
          key = own,
          patch = pocket.patch,
        }
      or nil
  end
  return spots
end

--- At the markers of a name, or else in the entrances and exits.
---@type Fitting
function fittings.marker(terrain, rule, key, patches, known)
  if not known[rule] then
    known[rule] = {}
    for _, marker in
      ipairs(rule.marker ~= "" and walk.markers(terrain, rule.marker) or objects.of_kind(terrain, "marker"))
    do
      local hit, own = terrain:nearest(marker.position), chance.mix_text(key, marker.name)
      if
        hit
        and (rule.marker ~= "" or pockets.is_door(marker))
        and chance.draw(own, 1) < (rule.chance or 1)
      then
        local tile, spot =
          marker.data.maze and tiles.of(terrain, { hit.patch })[1], { key = own, patch = hit.patch }
        if tile then
          spot.position, spot.facing = pockets.doorway(tile)
        end
        spot.position, spot.facing = spot.position or marker.position, spot.facing or vec3(0, -1, 0)
        known[rule][hit.patch] = known[rule][hit.patch] or {}
        table.insert(known[rule][hit.patch], spot)
      end
    end
  end
  local spots = {}
  for _, patch in ipairs(patches) do
    local own = known[rule][patch] or {}
    table.move(own, 1, #own, #spots + 1, spots)
  end
  return spots
end

return fittings
