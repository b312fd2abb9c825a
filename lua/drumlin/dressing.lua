--- Paints new patches like the ground that they took the place of.

local lattice = require("drumlin.lattice")
local paint = require("drumlin.paint")
local tiling = require("drumlin.tiling")

local dressing = {}

--- Each point gets the colour that is nearest to it.
---@param terrain Terrain
---@param ground Terrain
---@param patches integer[]
local function tint(terrain, ground, patches)
  local points, known = lattice.of(terrain, patches), {}
  local colors = points.points:read("colors")
  for point = 0, points.count - 1 do
    local hit = assert(ground:nearest({ points:ground(point) }))
    known[hit.patch] = known[hit.patch] or paint.read(ground, hit.patch)
    local old = known[hit.patch]
    local red, green, blue = old:color(math.round(hit.s * old.order_s), math.round(hit.t * old.order_t))
    buffer.writeu32(colors, 4 * point, red + 2 ^ 8 * green + 2 ^ 16 * blue + 2 ^ 24)
  end
  terrain:write_colors(points.points, colors)
end

--- It changes the selection. Where the ground had no tiles, or there is no bank, they stay blank.
---@param terrain Terrain
---@param ground Terrain as it was
---@param lying integer[] patches that lie where ground did, and each take its material
---@param others integer[] these take the commonest of those materials
function dressing.like(terrain, ground, lying, others)
  local by_set, sets, commonest = {}, {}, nil
  for _, patch in ipairs(not refusal_of(terrain.tile_sets, terrain) and lying or {}) do
    local hit = assert(ground:nearest((terrain:point(patch, 0.5, 0.5))))
    local set = tiling.set_at(ground, hit.patch, hit.s, hit.t)
    if set then
      sets[#sets + 1], by_set[set] = not by_set[set] and set or nil, by_set[set] or {}
      table.insert(by_set[set], patch)
      commonest = commonest and #by_set[commonest] >= #by_set[set] and commonest or set
    end
  end
  if not commonest then
    return
  end
  table.move(others, 1, #others, #by_set[commonest] + 1, by_set[commonest])
  for _, set in ipairs(sets) do
    terrain:select("patch", by_set[set])
    ops.fill_tiles(terrain, { set = tostring(set) })
    tint(terrain, ground, by_set[set])
  end
end

return dressing
