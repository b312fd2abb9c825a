--- The landscape files of Agents Playground. They are Y up, and a tile is a side of a box in a lattice.
local control = require("drumlin.control")
local grids = require("drumlin.grids")
local landscape = require("drumlin.landscape")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")

local playground = {}

local METRES = { METER = 1, INCH = 0.0254, FEET = 0.3048, YARD = 0.9144, MILE = 1609.344, LEAGUE = 4828.032 }
METRES.POINT, METRES.PICA = METRES.INCH / 72, METRES.INCH / 6
local POWERS = {
  PICO = -12,
  NANO = -9,
  MICRO = -6,
  MILLI = -3,
  CENTI = -2,
  DECI = -1,
  DECA = 1,
  HECTO = 2,
  KILO = 3,
  MEGA = 6,
  GIGA = 9,
  TERA = 12,
}
for prefix, power in pairs(POWERS) do
  METRES[prefix .. "METER"] = 10 ^ power
end
-- The side of a box that stands on each side of its floor.
local UPRIGHT = { 4, 0, 5, 1 }
local SMALLEST, FURTHEST = 1e-5, 1e7

--- From the file's axes.
---@param point number[]
---@return Vec3
function playground.z_up(point)
  return vec3(point[1], -point[3], point[2])
end

--- Refuses, with the file and the place, if the data does not fit a built-in schema.
---@param data Data
---@param schema string
---@param is_excused? fun(problem: DataProblem): boolean
function playground.validate(data, schema, is_excused)
  for _, problem in ipairs(data:problems(read_schema(schema))) do
    if not (is_excused and is_excused(problem)) then
      refuse(
        ("%s: %s%s"):format(data.file, problem.place ~= "" and problem.place .. ": " or "", problem.message)
      )
    end
  end
end

--- The cells of a landscape file that is valid.
---@param data Data
---@return Cell[]
function playground.cells(data)
  local cells, seen = {}, {}
  for index, tile in ipairs(data:get("/tiles")) do
    local text = ("[%d, %d, %d, %d]"):format(table.unpack(tile))
    if seen[text] then
      refuse(("%s: tiles[%d] repeats tiles[%d]: %s"):format(data.file, index - 1, seen[text] - 1, text))
    end
    seen[text], cells[index] = index, { i = tile[1], j = -tile[3] - 1, level = tile[2], part = tile[4] }
  end
  return cells
end

--- The metres in its unit.
---@param data Data
---@return number
function playground.unit(data)
  return METRES[data:get("/characteristics/tile_size_uom")]
end

--- A landscape for those cells, which keeps all else that the file holds.
---@param terrain Terrain
---@param data Data
---@param cells Cell[]
---@param place fun(point: number[]): number[] in the file's axes and unit
---@return Landscape
function playground.landscape(terrain, data, cells, place)
  local sizes, physics, unit = data:get("/characteristics"), data:get("/physicality"), playground.unit(data)
  local gravity = physics and physics.gravity_strength * METRES[physics.gravity_uom:match("^FEET") or "METER"]
  local origin = playground.z_up(place({ 0, 0, 0 })) * unit
  ---@param step number[]
  ---@param name string
  ---@return Vec3
  local function axis(step, name)
    local way = playground.z_up(place(step)) * unit - origin
    return way:length() >= SMALLEST and way:length() <= FURTHEST and way
      or refuse(
        ("%s: characteristics.%s comes to %g m, and a tile is from 0.01 mm to 10,000 km"):format(
          data.file,
          name,
          way:length()
        )
      )
  end
  local stem = data.file:match("([^/\\]*)%.[^.]*$"):gsub("%c", "_")
  local land = landscape.new(terrain, "", {
    shape = "square",
    origin = origin,
    gravity = gravity,
    stem = stem:sub(1, (utf8.offset(stem, 31) or 0) - 1),
  })
  local east, up =
    axis({ sizes.tile_width, 0, 0 }, "tile_width"), axis({ 0, sizes.tile_height, 0 }, "tile_height")
  data:set("/tiles", {})
  land:set(
    terrain,
    { east = east, north = axis({ 0, 0, -sizes.tile_depth }, "tile_depth"), up = up, source = data:text() }
  )
  for index, cell in ipairs(cells) do
    if land:world({ cell.i, cell.j, cell.level }):length() > FURTHEST then
      refuse(("%s: tiles[%d] lies over 10,000 km from the origin"):format(data.file, index - 1))
    end
  end
  return land
end

--- Whether a tile is one patch, where the lattice has it.
---@param tile Tile
---@return boolean
local function is_plain(tile)
  local terrain, wanted = tile.terrain, tile.land:outline(tile.cell)
  local sides, slack = tile:sides(), 1e-6 * tile.land.east:length()
  local is_right = #tile.patches == 1 and #sides == 4
  for index, side in ipairs(is_right and sides or {}) do
    local from, to = wanted[index], wanted[index % 4 + 1]
    for _, pair in ipairs({
      { control.vertex(side.from), from },
      { control.handle_at(terrain, side.edges[1], side.from), from + (to - from) / 3 },
      { control.handle_at(terrain, side.edges[1], sides[index % 4 + 1].from), to + (from - to) / 3 },
    }) do
      is_right = is_right and (terrain:position(pair[1]) - pair[2]):length() <= slack
    end
    is_right = is_right and terrain:offset(control.interior(tile.patches[1], index)):length() <= slack
  end
  return is_right
end

--- As the file lists them. It refuses what the format cannot hold.
---@param terrain Terrain
---@param land Landscape
---@return integer[][]
local function rows(terrain, land)
  local all, listed, is_listed, patches = tiles.all(terrain, land), {}, {}, 0
  ---@param cell Cell
  ---@param side integer
  ---@param once string|integer
  local function list(cell, side, once)
    local row = { cell.i, cell.level, -cell.j - 1, side }
    listed[#listed + 1] = not is_listed[once] and not is_listed[table.concat(row, " ")] and row or nil
    patches = patches + (is_listed[once] and 0 or 1)
    is_listed[once], is_listed[table.concat(row, " ")] = true, true
  end
  for _, tile in ipairs(all) do
    local name, patch = "the tile at " .. land:describe(tile.cell), tile.patches[1]
    if land.shape ~= "square" then
      refuse(("%s is not square, and this format holds only squares"):format(name), "patch", patch)
    elseif not is_plain(tile) then
      refuse(name .. " has been moved, sculpted or split, which this format cannot hold", "patch", patch)
    end
    list(tile.cell, tile.cell.part, tile.key)
    for index, side in ipairs(tile:get("class") == "floor" and tile:sides() or {}) do
      local edge = side.edges[1]
      if terrain:attribute("edge", edge, "wall") then
        local misfit = math.abs(terrain:attribute("edge", edge, "wall_height") - land.up.z)
        if
          terrain:attribute("edge", edge, "wall_thickness") > 0
          or misfit > 1e-9
          or tile.cell.part ~= grids.FLOOR
        then
          refuse(
            name
              .. " has a wall that this format cannot hold: only one of no thickness, a level high, on a level floor",
            "edge",
            edge
          )
        end
        list(tile.cell, UPRIGHT[index], edge)
      end
    end
  end
  if patches < terrain:count("patch") then
    refuse(
      ("%d patches are not tiles of '%s', and this format holds one landscape and nothing else"):format(
        terrain:count("patch") - patches,
        land.name
      )
    )
  end
  return listed
end

--- The text of a landscape's file.
---@param terrain Terrain
---@param land Landscape
---@return string
function playground.write(terrain, land)
  local data = parse_data(land.object.data.source or "{}")
  if not land.object.data.source then
    data:set("/characteristics", {
      mesh_type = "SQUARE_TILE",
      landscape_uom_system = "METRIC",
      tile_size_uom = "METER",
      tile_width = land.east:length(),
      tile_height = land.up:length(),
      tile_depth = land.north:length(),
    })
    data:set("/physicality", { gravity_uom = "METERS_PER_SECOND_SQUARED", gravity_strength = land.gravity })
  end
  data:set("/tiles", rows(terrain, land))
  return data:text()
end

return playground
