--- What the tools that build a landscape share: reading strokes, and showing what is under the pointer.
local grids = require("drumlin.grids")
local landscape = require("drumlin.landscape")
local param = require("drumlin.param")
local scene = require("drumlin.scene")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")

local building = {}

building.SHAPES = { "square", "triangle", "hexagon" }

--- The params that name cells, for scripts and the command line.
---@return Param[]
function building.cell_params()
  local by_hand = { by = "coordinate" }
  return {
    param.choice("by", {
      choices = { "selection", "coordinate" },
      doc = "Only what the panel shows",
    }),
    param.pair("at", { optional = true, when = by_hand, doc = "A cell: i and j, or q and r" }),
    param.integer("part", {
      optional = true,
      min = 0,
      max = 11,
      when = by_hand,
      doc = "1 for a triangle that points down; a side of a square's box",
    }),
    param.integer(
      "width",
      { optional = true, min = 1, max = 2000, when = by_hand, doc = "Cells along i, from that one" }
    ),
    param.integer("depth", { optional = true, min = 1, max = 2000, when = by_hand, doc = "Cells along j" }),
    param.integer(
      "radius",
      { optional = true, min = 0, max = 1000, when = by_hand, doc = "All within so many steps of it" }
    ),
    param.integer("level", { min = -1000000, max = 1000000 }),
    param.object("landscape", { doc = "Otherwise the last one" }),
  }
end

--- Calls `visit` along a stroke, at most `step` apart. A point with no height has `z`.
---@param runs Runs
---@param step number
---@param z number
---@param visit fun(point: Vec3, is_first: boolean)
function building.along(runs, step, z, visit)
  for _, run in ipairs(runs) do
    local last
    for _, given in ipairs(run) do
      local point = vec3(given[1], given[2], given[3] or z)
      local steps = last and math.ceil((point - last):length() / step) or 1
      if steps > 100000 then
        refuse("two points of the path are over 10,000 tiles apart")
      end
      for index = 1, steps do
        visit(last and last + (point - last) * (index / steps) or point, not last)
      end
      last = point
    end
  end
end

--- Those under the path, each once. With no path, those that the other params name, and then also true.
---@param land Landscape
---@param p table<string, any>
---@return Cell[], boolean are_named
function building.cells(land, p)
  local cells, seen = {}, {}
  if #p.path > 0 and #p.path[1] > 0 then
    building.along(p.path, land.east:length() / 10, (land.origin + land.up * p.level).z, function(point)
      local cell = land:cell_at(point, p.level)
      cell.part = land.shape == "square" and p.part or cell.part
      cells[#cells + 1], seen[land:describe(cell)] = not seen[land:describe(cell)] and cell or nil, true
    end)
    return cells, false
  elseif not (p.at or p.width or p.depth or p.radius) then
    return cells, false
  elseif land.shape == "polar" and (p.width or p.depth) then
    refuse("a polar landscape has a radius, and no width or depth")
  end
  local from = land:cell(p.at and p.at[1] or 0, p.at and p.at[2] or 0, p.level, p.part)
  if
    (p.radius and 4 * p.radius ^ 2 or (p.width or 1) * (p.depth or 1)) > tiles.MOST_AT_ONCE / land.grid.step
  then
    refuse("that is too many tiles for one step: the limit is a million squares, or half as many triangles")
  end
  return grids.field(land.shape, from, p), true
end

--- The landscape that a tool works on. If there is none, it makes one.
---@param terrain Terrain
---@param name string
---@param shape? string it refuses a landscape of another
---@return Landscape
function building.landscape(terrain, name, shape)
  local land = landscape.find(terrain, name) or landscape.new(terrain, "", { shape = shape or "square" })
  if shape and shape ~= land.shape then
    refuse(
      ("'%s' is made of %ss, and a landscape has one shape; start another with new_landscape"):format(
        land.name,
        land.shape
      )
    )
  end
  return land
end

--- The tile that is nearest to a point, within its own size.
---@param terrain Terrain
---@param point Vec3
---@return Tile?
function building.tile_near(terrain, point)
  local hit = terrain:nearest(point)
  local wall = hit and terrain:attribute("patch", hit.patch, "wall")
  local under = wall and terrain:find("edge", "wall", wall)[1]
  local tile = hit and tiles.of(terrain, under and terrain:edge(under).patches or { hit.patch })[1]
  return hit and tile and hit.distance <= tile.land.east:length() and tile or nil
end

--- A sheet over a cell, with its rim.
---@param points Vec3[]
---@param color string
---@return Node
function building.highlight(points, color)
  local closed = table.clone(points)
  closed[#closed + 1] = points[1]
  return scene.group({
    scene.face(points, { opacity = 0.4, two_sided = true }),
    scene.line(closed, { on_top = true, width = 2 }),
  }, { color = color })
end

return building
