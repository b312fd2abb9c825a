local building = require("drumlin.building")
local control = require("drumlin.control")
local landscape = require("drumlin.landscape")
local param = require("drumlin.param")
local scene = require("drumlin.scene")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local walls = require("drumlin.walls")

---@class NearSide
---@field tile Tile
---@field side TileSide
---@field ends integer[] vertices
---@field corner integer the nearer of those

--- The side of a floor tile that is nearest to a point.
---@param terrain Terrain
---@param point Vec3
---@return NearSide?
local function side_near(terrain, point)
  local tile, best, least = building.tile_near(terrain, point), nil, math.huge
  local sides = tile and tile:get("class") == "floor" and tile:sides() or {}
  for index, side in ipairs(sides) do
    local ends = { side.from, sides[index % #sides + 1].from }
    local from, to = terrain:position(control.vertex(ends[1])), terrain:position(control.vertex(ends[2]))
    local share = math.clamp((point - from):dot(to - from) / (to - from):dot(to - from), 0, 1)
    local away = (from + (to - from) * share - point):length()
    if away < least then
      best, least = { tile = tile, side = side, ends = ends, corner = ends[share < 0.5 and 1 or 2] }, away
    end
  end
  return best
end

--- The sides whose middles a stroke passes along. A stroke that passes none takes the nearest to its start.
---@param terrain Terrain
---@param land Landscape
---@param runs Runs
---@return NearSide[]
local function stroked(terrain, land, runs)
  local found, first, last = {}, nil, nil
  building.along(runs, land.east:length() / 10, land.origin.z, function(point, is_first)
    local near = side_near(terrain, point)
    local has_passed = near
      and last
      and not is_first
      and near.corner ~= last.corner
      and table.find(near.ends, last.corner)
    found[#found + 1], first, last = has_passed and near or nil, first or near, near
  end)
  return found[1] and found or { first }
end

--- The edges that it acts on.
---@param terrain Terrain
---@param land Landscape
---@param p table<string, any>
---@return integer[]
local function chosen(terrain, land, p)
  local sides, edges, seen = {}, {}, {}
  if #p.path > 0 and #p.path[1] > 0 then
    for index, near in ipairs(stroked(terrain, land, p.path)) do
      sides[index] = near.side
    end
  elseif p.at then
    local cell = land:cell(p.at[1], p.at[2], p.level, p.part)
    local all = (tiles.at(terrain, land, cell) or refuse("there is no tile at " .. land:describe(cell))):sides()
    sides = p.side and { all[p.side] or refuse(("that tile has %d sides"):format(#all)) } or all
  elseif terrain:level() == "edge" then
    for _, edge in ipairs(terrain:editable("edge", terrain:selected("edge"))) do
      sides[#sides + 1] = terrain:attribute("patch", terrain:edge(edge).patches[1], "class") == "floor"
          and { edges = { edge } }
        or nil
    end
  else
    local selected = tiles.selected(terrain)
    for _, tile in ipairs(selected) do
      for _, side in ipairs(tile:get("class") == "floor" and tile:sides() or {}) do
        sides[#sides + 1] = not (side.across[1] and terrain:is_selected(side.across[1])) and side or nil
      end
    end
  end
  for _, side in ipairs(sides) do
    for _, edge in ipairs(side.edges) do
      edges[#edges + 1], seen[edge] = not seen[edge] and edge or nil, true
    end
  end
  return edges[1] and edges or refuse("there is no side of a floor tile there")
end

return {
  label = "Wall",
  icon = "brick-wall",
  doc = "Raises a wall on each side of a tile that you click or drag along.",
  gizmo = { kind = "tiles", params = { "path", "invert" } },
  params = {
    param.path(
      "path",
      { doc = "A stroke. With none and no 'at', the selected edges, or those round the selected tiles" }
    ),
    param.toggle("invert", { doc = "Take walls away" }),
    param.length("height", { default = 1, min = 0.001, max = 10000 }),
    param.length(
      "thickness",
      { default = 0.1, min = 0, max = 1000, doc = "At 0 it is one sheet, seen from both sides" }
    ),
    param.tile_set("material", { default = "rock" }),
    param.pair("at", { optional = true, doc = "A cell" }),
    param.integer(
      "side",
      { optional = true, min = 1, max = 6, doc = "Of that cell, anticlockwise from the east; otherwise all" }
    ),
    param.integer("level"),
    param.integer("part", { optional = true, min = 0, max = 11 }),
    param.object("landscape", { doc = "Otherwise the last one" }),
  },

  ---@param ui Ui
  panel = function(ui)
    ui:params("height", "thickness", "material")
  end,

  ---@param terrain Terrain
  ---@param p table<string, any>
  ---@return Overlay
  overlay = function(terrain, p)
    local point = p.path[1] and p.path[1][1]
    local near = point and side_near(terrain, vec3(point[1], point[2], point[3] or 0))
    if not near then
      return {}
    end
    local from, to =
      terrain:position(control.vertex(near.ends[1])), terrain:position(control.vertex(near.ends[2]))
    local up = vec3(0, 0, p.height)
    return { scene.group({ building.highlight({ from, to, to + up, from + up }, "#ffe9a0") }) }
  end,

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local land = landscape.named(terrain, p.landscape)
    local edges = chosen(terrain, land, p)
    walls.set(terrain, land, edges, not p.invert and p.height or nil, p.thickness)
    tiles.paint_if_possible(terrain, walls.patches(terrain, edges), p.material, "rock")
  end,
}
