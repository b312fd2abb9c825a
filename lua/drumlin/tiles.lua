--- The tiles of a landscape. A tile is the patches whose attribute "tile" has one value, so it stays a tile
--- when it is sculpted or split. All else about it is worked out from those patches when it is asked for.
local control = require("drumlin.control")
local landscape = require("drumlin.landscape")
local tiling = require("drumlin.tiling")
local vec3 = require("drumlin.vec3")
local weave = require("drumlin.weave")

local tiles = {}

--- Beyond this, Lua's own memory would run out.
tiles.MOST_AT_ONCE = 1000000
local ROOF, STAIRS = 2, { [6] = true, [7] = true, [8] = true, [9] = true }

---@class Tile
---@field terrain Terrain
---@field land Landscape
---@field cell Cell
---@field key string
---@field patches integer[]
local Tile = {}
Tile.__index = Tile

---@param land Landscape
---@param cell Cell
---@return string
local function key_of(land, cell)
  return ("%s|%d,%d,%d,%d"):format(land.object.data.tag, cell.i, cell.j, cell.level, cell.part)
end

---@param land Landscape
---@param point LatticePoint
---@return string
local function corner_key(land, point)
  return ("%s|%d,%d,%.10g"):format(land.object.data.tag, point[1], point[2], point[3] + 0)
end

--- Nothing if the cell is a hole.
---@param terrain Terrain
---@param land Landscape
---@param cell Cell
---@return Tile?
function tiles.at(terrain, land, cell)
  local key = key_of(land, cell)
  local patches = terrain:find("patch", "tile", key)
  return patches[1]
    and setmetatable({ terrain = terrain, land = land, cell = cell, key = key, patches = patches }, Tile)
end

--- The tiles that some patches are part of, each once, in the order of those.
---@param terrain Terrain
---@param patches integer[]
---@param only? Landscape
---@return Tile[]
function tiles.of(terrain, patches, only)
  local lands, found, seen = {}, {}, {}
  for _, name in ipairs(only and { only.name } or terrain:object_names()) do
    local object = terrain:object(name) --[[@as Object]]
    lands[object.data.tag or ""] = object.kind == "landscape" and landscape.of(object) or nil
  end
  for _, patch in ipairs(patches) do
    local key = terrain:attribute("patch", patch, "tile")
    if type(key) == "string" and not seen[key] then
      local tag, i, j, level, part = key:match("^(.*)|(-?%d+),(-?%d+),(-?%d+),(%d+)$")
      local cell = {
        i = tonumber(i or 0),
        j = tonumber(j or 0),
        level = tonumber(level or 0),
        part = tonumber(part or 0),
      }
      seen[key], found[#found + 1] = true, lands[tag] and tiles.at(terrain, lands[tag], cell) or nil
    end
  end
  return found
end

--- In the order in which they were added, unless some have been split since.
---@param terrain Terrain
---@param land? Landscape otherwise those of every landscape
---@return Tile[]
function tiles.all(terrain, land)
  return tiles.of(terrain, terrain:with_attribute("patch", "tile"), land)
end

--- The tiles of the selected patches. It refuses if there is none.
---@param terrain Terrain
---@return Tile[]
function tiles.selected(terrain)
  local found = tiles.of(terrain, terrain:editable("patch", terrain:selected("patch")))
  return #found > 0 and found or refuse("select a tile first")
end

---@param list Tile[]
---@return integer[]
function tiles.patches(list)
  local all = {}
  for _, tile in ipairs(list) do
    table.move(tile.patches, 1, #tile.patches, #all + 1, all)
  end
  return all
end

--- The corners of each patch of a cell, as places in its ring; 0 is its centre.
---@param land Landscape
---@param cell Cell
---@param count integer of the ring
---@param turn integer
---@return integer[][]
local function layout(land, cell, count, turn)
  if land.shape == "square" then
    -- From the north-west, so that paint lies as it does on a grid.
    return { cell.part == land.grid.part and { 3, 4, 1, 2 } or { 1, 2, 3, 4 } }
  end
  local quads = {}
  for first = land.grid.step == 2 and 0 or turn + 1, count - (land.grid.step == 2 and 2 or -turn), 2 do
    quads[#quads + 1] = { 0, (first - 1) % count + 1, first % count + 1, (first + 1) % count + 1 }
  end
  return quads
end

--- Makes an edge an arc about the landscape's origin.
---@param terrain Terrain
---@param land Landscape
---@param edge integer
---@param ends LatticePoint[]
local function bend(terrain, land, edge, ends)
  local from, to = land:world(ends[1]), land:world(ends[2])
  local spokes = {
    land:world({ ends[1][1], ends[1][2], 0 }) - land.origin,
    land:world({ ends[2][1], ends[2][2], 0 }) - land.origin,
  }
  local axis = land.up:unit()
  local angle = math.atan2(spokes[1]:cross(spokes[2]):dot(axis), spokes[1]:dot(spokes[2]))
  for which, vertex in ipairs(terrain:edge(edge).vertices) do
    local along = axis:cross(spokes[which]) * (4 / 3 * math.tan(angle / 4)) + axis * (axis:dot(to - from) / 3)
    terrain:place(
      control.handle(edge, which),
      which == 1 and along or -along,
      { [control.vertex(vertex)] = 1 }
    )
  end
end

--- The vertices of each cell's ring. Those that the landscape lacks are made.
---@param weaver Weaver
---@param land Landscape
---@param cells Cell[]
---@return integer[][]
local function rings_of(weaver, land, cells)
  local terrain, known, rings, seen = weaver.terrain, {}, {}, {}
  local before = not land.object.data.is_bare and terrain:snapshot()
  for index, cell in ipairs(cells) do
    local key, ring = key_of(land, cell), {}
    if seen[key] or before and before:find("patch", "tile", key)[1] then
      refuse("duplicate tile at " .. land:describe(cell))
    end
    for place, point in ipairs(land.grid.ring(cell)) do
      local corner = corner_key(land, point)
      local old = not known[corner] and before and before:find("vertex", "corner", corner)[1]
      if old then
        local away = terrain:position(control.vertex(old)) - land:world(point)
        if away:cross(land.up:unit()):length() > 0.75 * land.east:length() then
          refuse(
            ("the tiles beside %s have left the lattice of '%s'; if they were moved, move that too with Place"):format(
              land:describe(cell),
              land.name
            ),
            "vertex",
            old
          )
        end
        known[corner] = old
      elseif not known[corner] then
        known[corner] = weaver:vertex(land:world(point))
        terrain:set_attribute("vertex", known[corner], "corner", corner)
      end
      ring[place] = known[corner]
    end
    seen[key], rings[index] = true, ring
  end
  return rings
end

--- Whether more than two of these rings run between two vertices.
---@param rings integer[][]
---@return fun(from: integer, to: integer): boolean
local function crowding(rings)
  local counts = {}
  for _, ring in ipairs(rings) do
    for place, from in ipairs(ring) do
      local to = ring[place % #ring + 1]
      local low, high = math.min(from, to), math.max(from, to)
      counts[low] = counts[low] or {}
      counts[low][high] = (counts[low][high] or 0) + 1
    end
  end
  return function(from, to)
    return counts[math.min(from, to)][math.max(from, to)] > 2
  end
end

---@param weaver Weaver
---@param land Landscape
---@param cell Cell
---@param ring integer[]
---@param options AddOptions
---@param is_alone? fun(from: integer, to: integer): boolean
local function add_patches(weaver, land, cell, ring, options, is_alone)
  local terrain, points, patches = weaver.terrain, land.grid.center and land.grid.ring(cell), {}
  if points then
    points[0] = land.grid.center(cell)
    ring[0] = weaver:vertex(land:world(points[0]))
  elseif land.shape ~= "square" then
    local mean = {}
    for _, vertex in ipairs(ring) do
      mean[control.vertex(vertex)] = 1 / #ring
    end
    ring[0] = options.center or weaver:vertex({ 0, 0, 0 }, mean)
  end
  for index, places in ipairs(layout(land, cell, #ring, options.turn or 0)) do
    local corners = { ring[places[1]], ring[places[2]], ring[places[3]], ring[places[4]] }
    local patch, edges, are_new = weaver:quad(corners, is_alone)
    for side = 1, 4 do
      local from, to = points and points[places[side]], points and points[places[side % 4 + 1]]
      if are_new[side] and from and to and from[1] == to[1] then
        bend(terrain, land, edges[side], { from, to })
      end
    end
    if cell.part ~= land.grid.part and land.shape ~= "triangle" then
      terrain:set("vertex", corners, { type = "corner" })
      terrain:set("edge", edges, { no_smooth = true })
    end
    patches[index] = patch
  end
  local is_stair = land.shape == "square" and STAIRS[cell.part] or land.shape == "polar" and cell.part == 1
  local is_floor = land.shape ~= "square" or is_stair or cell.part == land.grid.part
  terrain:set_attribute("patch", patches, "tile", key_of(land, cell))
  terrain:set_attribute("patch", patches, "tile_id", patches[1])
  terrain:set_attribute(
    "patch",
    patches,
    "class",
    options.class or is_floor and "floor" or cell.part == ROOF and "roof" or "wall"
  )
  if is_stair then
    terrain:set_attribute("patch", patches, "stair", true)
  end
end

---@class AddOptions
---@field class? string in place of the one that each cell implies
---@field only_pairs? boolean an edge that three of these cells share joins none of them
---@field turn? integer 1 gives a hexagon its other three spokes
---@field center? integer a vertex for the middle of a lone tile

--- They share corners and edges with the tiles that are there, so they take the shape of sculpted ones.
--- It refuses a cell that has a tile already.
---@param terrain Terrain
---@param land Landscape
---@param cells Cell[]
---@param options? AddOptions
---@return integer[] patches
function tiles.add(terrain, land, cells, options)
  if #cells == 0 then
    return {}
  end
  options = options or {}
  local weaver = weave.new(terrain, land:zone(terrain))
  local rings = rings_of(weaver, land, cells)
  local is_alone = options.only_pairs and crowding(rings) or nil
  for index, cell in ipairs(cells) do
    add_patches(weaver, land, cell, rings[index], options, is_alone)
  end
  terrain:set("patch", weaver.patches, { order_s = land:order(), order_t = land:order() })
  if land.object.data.is_bare then
    land:set(terrain, { is_bare = false })
  end
  return weaver.patches
end

--- Covers some patches with a set of the bank, and notes its name as their material.
---@param terrain Terrain
---@param patches integer[]
---@param material string
function tiles.paint(terrain, patches, material)
  local parts, _, set = {}, tiling.set(terrain, material)
  for index, patch in ipairs(patches) do
    parts[index] = { patch = patch }
  end
  quietly(tiling.lay, terrain, parts, { set = material, rotation = "0", group = 0, seed = 0 })
  terrain:set_attribute("patch", patches, "material", set.name)
end

--- The same. But a bank may lack the `usual` material, or be missing, and then they stay bare.
---@param terrain Terrain
---@param patches integer[]
---@param material string
---@param usual string
function tiles.paint_if_possible(terrain, patches, material, usual)
  local refusal = #patches > 0 and refusal_of(tiles.paint, terrain, patches, material)
  if refusal and material ~= usual then
    refuse(refusal)
  end
end

--- It never changes, and no other tile has had it.
---@return integer
function Tile:id()
  return self:get("tile_id")
end

--- Its "material", "orientation", "class" or "stair", or any attribute of your own.
---@param name string
---@return any
function Tile:get(name)
  return self.terrain:attribute("patch", self.patches[1], name)
end

---@param name string
---@param value number|boolean|string|Point|nil
function Tile:set(name, value)
  self.terrain:set_attribute("patch", self.patches, name, value)
end

---@class TileSide
---@field from integer its first corner's vertex
---@field edges integer[]
---@field across integer[] patches

--- Anticlockwise. Those of a square floor are east, north, west and south.
---@return TileSide[]
function Tile:sides()
  local terrain, leaving, ring, sides = self.terrain, {}, self.land.grid.ring(self.cell), {}
  local numbers, here = {}, nil
  for place = 1, #ring, self.land.grid.step do
    numbers[corner_key(self.land, ring[place])] = (place - 1) / self.land.grid.step + 1
  end
  for _, patch in ipairs(self.patches) do
    local info = terrain:patch(patch)
    for side, from in ipairs(info.vertices) do
      local across = terrain:across(patch, side)
      if not (across[1] and table.find(self.patches, across[1])) then
        leaving[from] =
          { from = from, edge = info.edges[side], to = info.vertices[side % 4 + 1], across = across }
        here = numbers[terrain:attribute("vertex", from, "corner") or ""] == 1 and from or here
      end
    end
  end
  while leaving[here] do
    local step = leaving[here]
    if
      numbers[
        terrain:attribute("vertex", here --[[@as integer]], "corner") or ""
      ]
    then
      sides[#sides + 1] = { from = here, edges = {}, across = {} }
    end
    local side = sides[#sides]
    table.insert(side.edges, step.edge)
    table.move(step.across, 1, #step.across, #side.across + 1, side.across)
    leaving[step.from], here = nil, step.to
  end
  return sides
end

--- Where its corners are now.
---@return Vec3[]
function Tile:outline()
  local points = {}
  for index, side in ipairs(self:sides()) do
    points[index] = self.terrain:position(control.vertex(side.from))
  end
  return points
end

--- The mean of its corners.
---@return Vec3
function Tile:centroid()
  local sum, points = vec3(0, 0, 0), self:outline()
  for _, point in ipairs(points) do
    sum = sum + point
  end
  return sum / math.max(#points, 1)
end

--- That of the polygon of its corners.
---@return Vec3
function Tile:normal()
  local sum, points = vec3(0, 0, 0), self:outline()
  for index = 3, #points do
    sum = sum + (points[index - 1] - points[1]):cross(points[index] - points[1])
  end
  return sum:unit()
end

--- Those that it is joined to along a side or, with `by_corner`, all that touch it.
---@param by_corner? boolean
---@return Tile[]
function Tile:neighbours(by_corner)
  local patches = {}
  for _, side in ipairs(self:sides()) do
    for _, patch in ipairs(by_corner and self.terrain:vertex(side.from).patches or side.across) do
      patches[#patches + 1] = not table.find(self.patches, patch) and patch or nil
    end
  end
  return tiles.of(self.terrain, patches, self.land)
end

--- The mean of the normals of the tiles round a vertex, in which each counts once however many patches it has.
---@param terrain Terrain
---@param vertex integer
---@return Vec3
function tiles.vertex_normal(terrain, vertex)
  local sum = vec3(0, 0, 0)
  for _, tile in ipairs(tiles.of(terrain, terrain:vertex(vertex).patches)) do
    sum = sum + tile:normal()
  end
  return sum:unit()
end

--- The sets of tiles that are joined along sides.
---@param terrain Terrain
---@param land? Landscape
---@return Tile[][]
function tiles.islands(terrain, land)
  local islands, seen = {}, {}
  for _, start in ipairs(tiles.all(terrain, land)) do
    local island = { not seen[start.key] and start or nil }
    seen[start.key], islands[#islands + 1] = true, island[1] and island
    -- The list grows as it is walked.
    for _, tile in ipairs(island) do
      for _, other in ipairs(tile:neighbours()) do
        island[#island + 1], seen[other.key] = not seen[other.key] and other or nil, true
      end
    end
  end
  return islands
end

return tiles
