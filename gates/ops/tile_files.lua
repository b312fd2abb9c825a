local gate = require("drumlin.gate")
local landscape = require("drumlin.landscape")
local tiles = require("drumlin.tiles")

local BOXES, FOOT = args[1] .. "/../fixtures/boxes.json", 0.3048
-- Each side's class, its middle in its box, and the way that it faces, in the file's axes.
local SIDES = {
  { "wall", { 0.5, 0.5, 0 }, { 0, 0, 1 } },
  { "wall", { 0.5, 0.5, 1 }, { 0, 0, -1 } },
  { "roof", { 0.5, 1, 0.5 }, { 0, -1, 0 } },
  { "floor", { 0.5, 0, 0.5 }, { 0, 1, 0 } },
  { "wall", { 1, 0.5, 0.5 }, { -1, 0, 0 } },
  { "wall", { 0, 0.5, 0.5 }, { 1, 0, 0 } },
  { "floor", { 0.5, 0.5, 0.5 }, { 0, 5.5, -3 } },
  { "floor", { 0.5, 0.5, 0.5 }, { 0, 5.5, 3 } },
  { "floor", { 0.5, 0.5, 0.5 }, { -3, 2, 0 } },
  { "floor", { 0.5, 0.5, 0.5 }, { 3, 2, 0 } },
  { "wall", { 0.5, 0.5, 0.5 }, { 5.5, 0, -2 } },
  { "wall", { 0.5, 0.5, 0.5 }, { 5.5, 0, 2 } },
}

return {
  ["all twelve sides lie and face as the format says, in three sizes of feet"] = function()
    local terrain = new_terrain()
    ops.import_tiles(terrain, { file = BOXES })
    for index, tile in ipairs(tiles.all(terrain)) do
      local class, middle, way = table.unpack(SIDES[index])
      local length = math.sqrt(way[1] ^ 2 + way[2] ^ 2 + way[3] ^ 2)
      local point, normal = terrain:point(tile.patches[1], 0.5, 0.5)
      gate.near(
        point,
        { (2 * index - 2 + middle[1]) * 2 * FOOT, (2 - middle[3]) * 5.5 * FOOT, (1 + middle[2]) * 3 * FOOT }
      )
      gate.near(
        { normal, tile:get("class"), tile:get("two_sided") },
        { { way[1] / length, -way[3] / length, way[2] / length }, class, true }
      )
    end
    gate.near({ #tiles.all(terrain), landscape.named(terrain).gravity }, { 12, 32.17 * FOOT })
    gate.equal(ops.export_tiles(terrain), read_text(BOXES))
  end,

  ["what is built is written, with sheet walls as sides of boxes"] = function()
    local terrain = new_terrain()
    ops.new_landscape(terrain, { size = 2, level_height = 3 })
    ops.add_tile(terrain, { at = { 4, 5 }, level = 1 })
    ops.wall(terrain, { at = { 4, 5 }, level = 1, side = 2, thickness = 0, height = 3 })
    local data = parse_data(ops.export_tiles(terrain))
    gate.equal(
      { data:get("/tiles"), data:get("/characteristics/tile_height") },
      { { { 4, 1, -6, 3 }, { 4, 1, -6, 0 } }, 3 }
    )
    gate.equal(data:problems(read_schema("landscape")), {})
  end,

  ["what the format cannot hold is refused by name"] = function()
    for words, spoil in pairs({
      ["the tile at (1, 0) has been moved, sculpted or split"] = function(terrain)
        terrain:place(require("drumlin.control").vertex(gate.vertex_at(terrain, 2, 0)), { 2, 0, 0.01 })
      end,
      ["the tile at (1, 0) has a wall"] = function(terrain)
        ops.wall(terrain, { at = { 1, 0 }, side = 1 })
      end,
      ["64 patches are not tiles"] = ops.grid,
      ["the tile at (0, 0) is not square"] = function(terrain)
        ops.new_landscape(terrain, { shape = "hexagon" })
        ops.add_tile(terrain, { at = { 0, 0 } })
      end,
    }) do
      local terrain = new_terrain()
      ops.add_tile(terrain, { width = 2 })
      spoil(terrain)
      gate.refuses(words, ops.export_tiles, terrain)
    end
  end,
}
