local param = require("drumlin.param")
local tiles = require("drumlin.tiles")

--- Gives a hexagon its other three spokes.
---@param tile Tile
---@param turn integer 0 or 1
---@return Tile
local function respoke(tile, turn)
  local terrain, kept = tile.terrain, {}
  local center = terrain:patch(tile.patches[1]).vertices[1]
  for _, name in ipairs(terrain:attribute_names("patch")) do
    kept[name] = not name:find("^mask:") and tile:get(name) or nil
  end
  terrain:remove(tile.patches)
  tile.patches = tiles.add(terrain, tile.land, { tile.cell }, { turn = turn, center = center })
  for name, value in pairs(kept) do
    tile:set(name, value)
  end
  return tile
end

--- Turns the paint of a tile anticlockwise by one step.
---@param tile Tile
---@param steps integer in a whole turn
local function turn(tile, steps)
  local terrain, paints, infos, old = tile.terrain, {}, {}, tile:get("orientation") or 0
  for index, patch in ipairs(tile.patches) do
    paints[index], infos[index] = terrain:read_paint(patch), terrain:patch(patch)
  end
  if tile.land.shape == "square" then
    terrain:turn(tile.patches)
  elseif tile.land.shape == "hexagon" then
    respoke(tile, (old + 1) % 2)
  end
  local shift = (tile.land.shape == "triangle" or tile.land.shape == "hexagon" and old % 2 == 1) and 1 or 0
  for index, info in ipairs(infos) do
    local heir = tile.patches[(index + shift - 1) % #infos + 1]
    terrain:write_paint(heir, nil)
    terrain:set("patch", heir, { order_s = info.order_s, order_t = info.order_t })
    terrain:write_paint(heir, paints[index])
  end
  tile:set("orientation", (old + 1) % steps)
end

return {
  label = "Turn tile",
  icon = "rotate-ccw",
  doc = "Turns the texture of each selected tile about its centre, by whole steps.",
  menu = "tile",
  params = {
    param.integer(
      "steps",
      { default = 1, min = -6, max = 6, doc = "Anticlockwise. A turn has as many as the tile has sides" }
    ),
  },

  ---@param terrain Terrain
  ---@param p { steps: integer }
  run = function(terrain, p)
    local selected = tiles.selected(terrain)
    for _, tile in ipairs(selected) do
      local steps = ({ square = 4, triangle = 3, hexagon = 6 })[tile.land.shape]
      if not steps or #tile.patches ~= (steps == 4 and 1 or 3) then
        refuse(
          ("the tile at %s is polar or has been split, so it cannot be turned"):format(
            tile.land:describe(tile.cell)
          ),
          "patch",
          tile.patches[1]
        )
      end
      for _ = 1, p.steps % steps do
        turn(tile, steps)
      end
    end
    terrain:drop_unused()
    terrain:select("patch", tiles.patches(selected))
    if terrain:has_tiles(selected[1].patches[1]) then
      quietly(ops.mend_paint, terrain)
    end
  end,
}
