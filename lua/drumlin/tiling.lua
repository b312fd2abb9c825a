--- What the tile brushes and fills share: which tiles, which set, and which way round.

local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local paint = require("drumlin.paint")
local param = require("drumlin.param")
local path = require("drumlin.path")
local selection = require("drumlin.selection")

local tiling = {}

---@class TileBrushParams
---@field path Runs
---@field invert boolean
---@field size integer
---@field mask Mask
---@field big? boolean

---@class LayParams
---@field set string
---@field rotation string
---@field group integer
---@field big boolean
---@field seed integer
---@field invert? boolean

tiling.mask_param =
  param.mask("mask", { doc = "Where it paints; 'selection' keeps it in the selected patches" })

--- Those that `tiling.lay` reads.
---@return Param[]
function tiling.lay_params()
  return {
    param.tile_set("set", { doc = "The material; otherwise the bank's first" }),
    param.choice("rotation", {
      choices = { "auto", "0", "1", "2", "3" },
      doc = "Quarter turns anticlockwise, or those of the first tile",
    }),
    param.integer("group", { min = 0, max = 12, doc = "Only variants of this group, or any for 0" }),
    param.toggle("big", { label = "256 tiles", doc = "One texture across each block of 2 x 2 tiles" }),
    param.seed("seed", { doc = "Picks other variants" }),
  }
end

--- The set at the tile corner nearest to a place on a patch.
---@param terrain Terrain
---@param patch integer
---@param s number
---@param t number
---@return integer?
function tiling.set_at(terrain, patch, s, t)
  local info = terrain:patch(patch)
  local along_s, along_t = s * info.order_s, t * info.order_t
  local u, v =
    math.min(math.floor(along_s), info.order_s - 1), math.min(math.floor(along_t), info.order_t - 1)
  local sets = terrain:materials(patch, v * info.order_s + u)
  return sets and sets[along_s - u < 0.5 and (along_t - v < 0.5 and 1 or 2) or (along_t - v < 0.5 and 4 or 3)]
end

--- The number of a set, from its name in any letter case or from its number.
---@param terrain Terrain
---@param wanted string empty for the first
---@return integer set, TileSet info
function tiling.set(terrain, wanted)
  local sets, names, found = terrain:tile_sets(), {}, nil
  for index, set in ipairs(sets) do
    names[index] = set.name
    found = found or set.name:lower() == wanted:lower() and index or nil
  end
  found = table.find(names, wanted) or found or (tonumber(wanted == "" and "0" or wanted) or -1) + 1
  if not sets[found] then
    refuse(
      ("the bank has no tile set '%s'; it has %s"):format(
        wanted,
        #names > 0 and table.concat(names, ", ") or "none"
      )
    )
  end
  return found - 1, sets[found]
end

---@param terrain Terrain
---@param part Part
local function grow_to_blocks(terrain, part)
  local width, seen, tiles = terrain:patch(part.patch).order_s, {}, {}
  for _, tile in ipairs(assert(part.tiles)) do
    local first = bit32.band(tile, bit32.bnot(1 + width))
    if not seen[first] then
      seen[first] = true
      table.move({ first, first + 1, first + width, first + width + 1 }, 1, 4, #tiles + 1, tiles)
    end
  end
  part.tiles = tiles
end

--- Those tiles that have a weight of at least a half at all four corners.
---@param terrain Terrain
---@param parts Part[]
---@param given Mask
---@return Part[]
local function masked(terrain, parts, given)
  local patches, kept = {}, {}
  for index, part in ipairs(parts) do
    patches[index] = part.patch
  end
  local points = lattice.of(terrain, patches)
  local weight_of = mask.on(points, given)
  for _, part in ipairs(parts) do
    local at, width, tiles =
      assert(points.points:points_of(part.patch)), terrain:patch(part.patch).order_s, {}
    for _, tile in ipairs(assert(part.tiles)) do
      local first = tile + math.floor(tile / width) + 1
      local north = math.min(weight_of(at[first]), weight_of(at[first + 1]))
      local south = math.min(weight_of(at[first + width + 1]), weight_of(at[first + width + 2]))
      tiles[#tiles + 1] = math.min(north, south) >= 0.5 and tile or nil
    end
    kept[#kept + 1] = #tiles > 0 and { patch = part.patch, tiles = tiles } or nil
  end
  return kept
end

--- The ground under each dab of a path.
---@param terrain Terrain
---@param runs Runs
---@param size integer
---@return Hit[]
function tiling.hits(terrain, runs, size)
  local hits = {}
  for _, run in ipairs(runs) do
    -- Close enough that a line of single tiles has no gap, and a wide one has straight sides.
    for _, dab in ipairs(#run > 0 and path.dabs(terrain, run, 0.5 + size / 4) or {}) do
      hits[#hits + 1] = terrain:nearest(dab, 4 + 2 * size)
    end
  end
  return hits
end

--- The tiles under a stroke, and where it first touched the ground.
---@param terrain Terrain
---@param p TileBrushParams
---@return Part[], Hit?
function tiling.under(terrain, p)
  if #p.path == 0 or #p.path[1] == 0 then
    refuse("a brush needs a path")
  end
  local hits = tiling.hits(terrain, p.path, p.size)
  local parts = terrain:tiles_near(hits, p.size)
  for _, part in ipairs(rawget(p, "big") and parts or {}) do
    grow_to_blocks(terrain, part)
  end
  return p.mask == "" and parts or masked(terrain, parts, p.mask), hits[1]
end

--- Every tile of the selected patches.
---@param terrain Terrain
---@return Part[]
function tiling.selected(terrain)
  local parts = {}
  for index, patch in ipairs(selection.needed(terrain, "patch")) do
    parts[index] = { patch = patch }
  end
  return parts
end

--- Gives each part the rotation that makes paint run straight on from the first tile.
---@param terrain Terrain
---@param parts Part[]
---@param start? Hit
---@param rotation? integer of that tile; otherwise the one it has
function tiling.align(terrain, parts, start, rotation)
  local patches, at_first = { start and start.patch }, {}
  local offset = #patches
  for index, part in ipairs(parts) do
    patches[offset + index] = part.patch
  end
  local turns, firsts = terrain:turns(patches)
  for index, part in ipairs(parts) do
    local first = firsts[offset + index]
    if not at_first[first] then
      local painted = paint.read(terrain, first)
      local u, v = painted:place(part.tiles and part.tiles[1] or 0)
      if start and first == start.patch then
        u, v = painted:under(start.s, start.t)
      end
      at_first[first] = rotation or select(2, painted:tile(u, v, 1))
    end
    part.rotation = (at_first[first] + turns[offset + index]) % 4
  end
end

---@param skipped integer
function tiling.report_skipped(skipped)
  if skipped > 0 then
    report(
      ("%d %s held back by a lock, or by the paint round %s."):format(
        skipped,
        skipped == 1 and "tile was" or "tiles were",
        skipped == 1 and "it" or "them"
      )
    )
  end
end

---@param terrain Terrain
---@param parts Part[]
---@param p LayParams
---@param start? Hit
function tiling.lay(terrain, parts, p, start)
  local set, info = tiling.set(terrain, p.set)
  if p.big and info.big == 0 then
    refuse(("tile set '%s' has no 256 tile"):format(info.name))
  end
  tiling.align(terrain, parts, start, tonumber(p.rotation))
  for _, part in ipairs(parts) do
    part.set = set
  end
  tiling.report_skipped(terrain:lay_tiles(parts, { group = p.group, big = p.big, seed = p.seed }))
end

--- Calls `change(painted, u, v)` for each tile that is not frozen or on a locked edge.
---@param terrain Terrain
---@param parts Part[]
---@param change fun(painted: Paint, u: integer, v: integer)
function tiling.each(terrain, parts, change)
  local skipped = 0
  for count, part in ipairs(parts) do
    local painted, tiles, locked = paint.read(terrain, part.patch), part.tiles, {}
    local is_frozen = #terrain:editable("patch", { part.patch }) == 0
    for side = 1, 4 do
      locked[side] = select(2, terrain:side(part.patch, side))
    end
    local last_u, last_v = painted.order_s - 1, painted.order_t - 1
    for index = 1, tiles and #tiles or painted.order_s * painted.order_t do
      local u, v = painted:place(tiles and tiles[index] or index - 1)
      if
        is_frozen
        or locked[1] and u == 0
        or locked[2] and v == last_v
        or locked[3] and u == last_u
        or locked[4] and v == 0
      then
        skipped = skipped + 1
      else
        change(painted, u, v)
      end
    end
    painted:write()
    progress(count / #parts)
  end
  tiling.report_skipped(skipped)
end

--- Empties tiles. Their neighbours stay, but for the rest of a 256 tile, which becomes 128 tiles.
---@param terrain Terrain
---@param parts Part[]
function tiling.clear(terrain, parts)
  local patches = {}
  tiling.each(terrain, parts, function(painted, u, v)
    patches[#patches + 1] = painted:quadrant(u, v) and patches[#patches] ~= painted.patch and painted.patch
      or nil
    painted:clear(u, v)
  end)
  terrain:mend_tiles(patches, true)
end

return tiling
