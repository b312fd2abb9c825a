local building = require("drumlin.building")
local grids = require("drumlin.grids")
local landscape = require("drumlin.landscape")
local param = require("drumlin.param")
local scene = require("drumlin.scene")
local tiles = require("drumlin.tiles")
local weave = require("drumlin.weave")

local PARAMS = {
  param.path("path", { doc = "A stroke. Cells under it that have a tile are passed over" }),
  param.toggle("invert", { doc = "Delete" }),
  param.choice(
    "shape",
    { optional = true, choices = building.SHAPES, doc = "Of the landscape that is made, if there is none" }
  ),
  param.tile_set("material", { doc = "Otherwise the bank's first" }),
  table.unpack(building.cell_params()),
}

-- Parts of a square's box. A ramp is named for the way that it rises.
local PIECES = { { "Floor", 3 }, { "Ramp N", 7 }, { "Ramp E", 8 }, { "Ramp S", 6 }, { "Ramp W", 9 } }

return {
  label = "Add tiles",
  icon = "square-plus",
  doc = "Adds a tile to each empty cell that you click or drag over.",
  params = PARAMS,
  opens_seams = true,
  gizmo = { kind = "plane", params = { "path", "invert" } },

  ---@param terrain Terrain
  ---@param p table<string, any>
  ---@return Vec3, Vec3
  anchor = function(terrain, p)
    local land = building.landscape(terrain, p.landscape, p.shape)
    return land.origin + land.up * p.level, land.east:cross(land.north)
  end,

  ---@param terrain Terrain
  ---@param p table<string, any>
  ---@return Overlay
  overlay = function(terrain, p)
    local land = building.landscape(terrain, p.landscape, p.shape)
    local cell = #p.path > 0 and building.cells(land, p)[1]
    if not cell then
      return {}
    end
    local tile, empty = tiles.at(terrain, land, cell), {}
    for _, other in ipairs(land.shape ~= "polar" and grids.field(land.shape, cell, { radius = 2 }) or {}) do
      empty[#empty + 1] = not tiles.at(terrain, land, other) and other or nil
    end
    return {
      land:trace(scene.pen({ opacity = 0.12 }), empty),
      building.highlight(tile and tile:outline() or land:outline(cell), tile and "#c8ccd4" or "#ffe9a0"),
      { text = land:describe(cell) },
    }
  end,

  ---@param ui Ui
  ---@param terrain Terrain
  ---@param p table<string, any>
  panel = function(ui, terrain, p)
    local land = landscape.find(terrain, p.landscape)
    ui:row(function()
      for _, shape in ipairs(building.SHAPES) do
        local is_own = shape == (land and land.shape or "square")
        local is_bare = land and land.object.data.is_bare
        local doc = (is_bare or is_own or not land) and "The shape of its tiles"
          or "Starts another landscape, since each has one shape"
        if ui:button(shape:sub(1, 1):upper() .. shape:sub(2), doc, is_own) and not is_own then
          ui:set({ landscape = "" })
          ui:run("new_landscape", land and {
            shape = shape,
            name = is_bare and land.name or "",
            size = land.east:length(),
            level_height = land.up:length(),
            origin = land.origin,
            gravity = land.gravity,
          } or { shape = shape })
        end
      end
    end)
    ui:row(function()
      for _, piece in ipairs((not land or land.shape == "square") and PIECES or {}) do
        if ui:button(piece[1], "What is added", piece[2] == (p.part or grids.FLOOR)) then
          ui:set({ part = piece[2] })
        end
      end
    end)
    ui:params("material", "level", "landscape")
  end,

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local land = building.landscape(terrain, p.landscape, p.shape)
    local cells, are_named = building.cells(land, p)
    local empty, taken = {}, {}
    for _, cell in ipairs(are_named and not p.invert and {} or cells) do
      local tile = tiles.at(terrain, land, cell)
      empty[#empty + 1], taken[#taken + 1] = not tile and cell or nil, tile
    end
    if p.invert then
      weave.remove(terrain, terrain:editable("patch", tiles.patches(taken)))
    elseif #cells == 0 then
      refuse("give a cell with 'at', a field with 'radius' or with 'width' and 'depth', or a path")
    else
      tiles.paint_if_possible(terrain, tiles.add(terrain, land, are_named and cells or empty), p.material, "")
    end
  end,
}
