local followers = require("drumlin.followers")
local heightmap = require("drumlin.heightmap")
local layers = require("drumlin.layers")
local native = require("drumlin.native")
local param = require("drumlin.param")
local region = require("drumlin.region")
local sculpt = require("drumlin.sculpt")
local vec3 = require("drumlin.vec3")

---@class ImportParams
---@field file string
---@field onto string
---@field cell_size? number
---@field height_range? number[]
---@field fit_tolerance? number
---@field size? number[]
---@field origin? Vec3

local LAYER, REFIT, HANDWORK = "Heightmap", "Refit", "Handwork"
local MARK = heightmap.MARK
-- On the four corners of new ground: where each was.
local CORNER = MARK .. ":corner"
-- On each patch of new ground, and so on its parts: its block of the map, and the checksum that it was last fitted to.
local BLOCK, CHECKSUM = MARK .. ":block", MARK .. ":checksum"
local CELLS_A_PATCH, TILE_METRES = 16, 2

--- Where a map lies, and the heights of its black and its white.
---@class Frame
---@field origin? Vec3
---@field extent? Vec3
---@field heights? Vec3 as x and y
---@field blocks? Vec3 how many, as x and y, while the map lies as it first did
---@field tolerance? number
---@field layer? string that holds the whole of its heights, over a base that has none

local REMEMBERED = { "origin", "extent", "heights", "blocks", "tolerance", "layer" }

--- The patches to refit, and how an earlier import lay. Walls and tunnels that were built on it are
--- left out. Other ground is taken whole.
---@param terrain Terrain
---@return integer[] patches, Frame, integer? zone of that import
local function old_ground(terrain)
  local patches, marked, frame, zone = sculpt.ground(terrain), {}, {}, nil
  for _, patch in ipairs(patches) do
    marked[#marked + 1] = terrain:attribute("patch", patch, MARK) and patch or nil
  end
  for _, candidate in ipairs(terrain:convert("patch", marked, "zone", "touching")) do
    if terrain:attribute("zone", candidate, MARK .. ":origin") then
      zone = not zone and candidate
        or refuse("these patches came from several heightmaps: select those of one")
    end
  end
  if not zone then
    local low, high = terrain:bounds(terrain:convert("patch", patches, "vertex"))
    return patches, { origin = low and vec3(low.x, low.y, 0), extent = high and low and high - low }
  end
  for _, key in ipairs(REMEMBERED) do
    frame[key] = terrain:attribute("zone", zone, MARK .. ":" .. key)
  end
  return marked, frame, zone
end

--- Refuses if the base has been moved, turned or mirrored since the import, as the map then misses it.
---@param terrain Terrain
---@param patches integer[]
---@param frame Frame
local function check_unmoved(terrain, patches, frame)
  local base, is_ours = terrain:snapshot(), region.set_of(terrain:convert("patch", patches, "vertex"))
  for _, layer in ipairs(base:layers()) do
    base:set_layer(layer.name, { muted = true })
  end
  for _, vertex in ipairs(base:with_attribute("vertex", CORNER)) do
    local moved = base:vertex(vertex).position - base:attribute("vertex", vertex, CORNER)
    if is_ours[vertex] and math.sqrt(moved.x ^ 2 + moved.y ^ 2) > 0.02 * frame.extent:length() then
      refuse(
        "the ground has been moved or mirrored since its import, so the map would not lie where it did: give an origin to lay it there anyway",
        "vertex",
        vertex
      )
    end
  end
end

--- Fills in the frame: first from the params, then as it was, then from the file.
---@param frame Frame
---@param image Image
---@param p ImportParams
---@return Heightmap, number metres for each unit of the file
local function placed(frame, image, p)
  local columns, rows = image.width - 1, image.height - 1
  local cell = p.cell_size and { p.cell_size, p.cell_size }
    or not frame.extent and (image.spacing or { TILE_METRES, TILE_METRES })
  frame.extent = cell and vec3(cell[1] * columns, cell[2] * rows, 0) or frame.extent
  if not cell and math.abs(math.log(frame.extent.x / columns * rows / frame.extent.y)) > 0.3 then
    report(
      "The map has another shape than the ground, and is stretched to fit: a cell size would keep its own."
    )
  end
  frame.origin = p.origin or frame.origin or vec3(0, 0, 0)
  if math.min(frame.extent.x, frame.extent.y) < 0.01 then
    refuse("the ground has no width or no depth to lay a map over")
  end
  frame.heights = p.height_range and vec3(p.height_range[1], p.height_range[2], 0)
    or frame.heights
    or image.white and vec3(0, math.ceil(math.sqrt(frame.extent.x * frame.extent.y) / 5), 0)
    or nil
  local black, white = image.white and 0 or image.range[1], image.white or image.range[2]
  local scale = frame.heights
      and (white > black and (frame.heights.y - frame.heights.x) / (white - black) or 0)
    or 1
  local origin = frame.origin + vec3(0, 0, frame.heights and frame.heights.x - black * scale or 0)
  return image:placed({ origin = origin, cell = vec3(frame.extent.x / columns, frame.extent.y / rows, scale) }),
    math.abs(scale)
end

--- Flat patches with a tile for each cell of the map, or a little less.
---@param terrain Terrain
---@param frame Frame
---@param image Image
---@param file string
---@return integer[] patches, integer zone
local function new_ground(terrain, frame, image, file)
  local width, depth =
    math.ceil((image.width - 1) / CELLS_A_PATCH), math.ceil((image.height - 1) / CELLS_A_PATCH)
  local name = (file:match("([^/\\]-)%.?%w*$") or ""):gsub("%c", "_")
  ops.grid(terrain, {
    width = width,
    depth = depth,
    size = frame.extent.x / width,
    size_north = frame.extent.y / depth,
    origin = vec3(frame.origin.x, frame.origin.y, 0),
    zone = name:find("%S") and #name < 190 and name or "heightmap",
  })
  local patches = terrain:selected("patch")
  terrain:set("patch", patches, { manual = true })
  terrain:set_attribute("patch", patches, MARK, true)
  frame.blocks = vec3(width, depth, 0)
  for index, patch in ipairs(patches) do
    terrain:set_attribute("patch", patch, BLOCK, index)
  end
  for _, corner in ipairs({ { 1, 2 }, { width, 3 }, { #patches, 4 }, { #patches - width + 1, 1 } }) do
    local vertex = terrain:patch(patches[corner[1]]).vertices[corner[2]]
    terrain:set_attribute("vertex", vertex, CORNER, terrain:vertex(vertex).position)
  end
  terrain:select("patch", {})
  return patches, terrain:patch(patches[1]).zone
end

--- Those whose part of the map is not what they were fitted to. It notes that they will be.
---@param terrain Terrain
---@param patches integer[]
---@param map Heightmap
---@param blocks Vec3
---@return integer[]
local function take_revised(terrain, patches, map, blocks)
  local revised, checksums = {}, map:checksums(math.round(blocks.x), math.round(blocks.y))
  for _, patch in ipairs(patches) do
    local checksum = checksums[terrain:attribute("patch", patch, BLOCK) or 0]
    if not checksum or checksum ~= terrain:attribute("patch", patch, CHECKSUM) then
      revised[#revised + 1] = patch
      terrain:set_attribute("patch", patch, CHECKSUM, checksum)
    end
  end
  return revised
end

return {
  label = "Import heightmap",
  icon = "image-up",
  doc = "Fits patches to a heightmap, on a layer of its own. On ground that is there it refits, keeping paint and other layers.",
  extensions = { "png", "r16", "raw", "r32", "r8", "tif", "tiff", "exr" },
  params = {
    param.image("file", { doc = "A PNG, RAW, TIFF or EXR. Its top row is north" }),
    param.choice("onto", {
      choices = { "auto", "new", "ground" },
      doc = "New patches, or those there are; auto makes new ones in an empty terrain, and else refits where the map changed",
    }),
    param.length("cell_size", {
      optional = true,
      min = 0.001,
      max = 100000,
      doc = "Between samples; otherwise as the file says, or 2 m",
    }),
    param.pair(
      "height_range",
      { optional = true, min = -1e6, max = 1e6, doc = "MIN,MAX: the heights of black and white" }
    ),
    param.length(
      "fit_tolerance",
      { optional = true, min = 0.0001, doc = "How far the patches may miss any sample" }
    ),
    param.pair(
      "size",
      { optional = true, min = 2, max = 1e8, doc = "WIDTH,HEIGHT of a raw file that is not square" }
    ),
    param.vector("origin", { optional = true, doc = "The south-west corner" }),
  },

  ---@param terrain Terrain
  ---@param p ImportParams
  run = function(terrain, p)
    progress(0, "Reading")
    local image = read_image(p.file ~= "" and p.file or refuse("choose a file first"), p.size)
    local is_new = p.onto == "new" or p.onto == "auto" and terrain:count("patch") == 0
    local patches, frame, zone = {}, {}, nil
    if not is_new then
      patches, frame, zone = old_ground(terrain)
    end
    if zone and not p.origin then
      check_unmoved(terrain, patches, frame)
    end
    if frame.layer and not layers.find(terrain, frame.layer) then
      if p.onto == "auto" then
        refuse(
          ("layer '%s' held the first map, and is gone. If it was renamed, give it that name again. If it was merged or deleted, import onto 'ground'"):format(
            frame.layer
          )
        )
      end
      frame.layer = nil
    elseif is_new then
      frame.layer = layers.free_name(terrain, LAYER, heightmap.claims(terrain))
    end
    local layer = frame.layer or REFIT
    local origin, extent = frame.origin, frame.extent
    local map, scale = placed(frame, image, p)
    frame.blocks = frame.origin == origin and frame.extent == extent and frame.blocks or nil
    if is_new then
      patches, zone = new_ground(terrain, frame, image, p.file)
    end
    local revised = frame.blocks and take_revised(terrain, patches, map, frame.blocks) or patches
    local is_finer = p.fit_tolerance and p.fit_tolerance < (frame.tolerance or math.huge)
    if p.onto == "auto" and not is_finer and #revised < #patches then
      report(("The map has changed under %s."):format(native.count(#revised, "patch")))
      patches = revised
    end
    if #patches == 0 then
      return
    end
    -- Finer than the file's own steps, a fit would only trace its terraces.
    local fine = frame.tolerance
      or math.max(scale * image.step, scale * (image.range[2] - image.range[1]) / 500, 0.01)
    local function fit()
      frame.tolerance = heightmap.fit(terrain, patches, map, {
        tolerance = p.fit_tolerance or fine,
        budget = not p.fit_tolerance and math.clamp(3 * #patches, 2000, math.max(12000, #patches / 3)) or nil,
        smallest = math.min(frame.extent.x / (image.width - 1), frame.extent.y / (image.height - 1)) / 8,
        is_new = is_new,
        over_base = not is_new and frame.layer ~= nil,
        followers = not is_new and zone and function()
          return region.without(terrain:all("patch"), terrain:with_attribute("patch", MARK))
        end or nil,
        layer = layer,
      })
    end
    local redone = is_new and {} or followers.over(terrain, patches)
    for _, followed in ipairs(redone) do
      report(("'%s' is laid again."):format(followed.name))
    end
    followers.redo(terrain, redone, function()
      layers.within(terrain, layer, { alone = true }, fit)
    end)
    for _, key in ipairs(REMEMBERED) do
      terrain:set_attribute("zone", zone or {}, MARK .. ":" .. key, frame[key])
    end
    if is_new and not layers.find(terrain, HANDWORK) then
      terrain:add_layer(HANDWORK)
      terrain:activate_layer(HANDWORK)
    end
    local heights = frame.heights
        and ("black to white as %g to %g m"):format(frame.heights.x, frame.heights.y)
      or ("heights from %.1f to %.1f m"):format(image.range[1], image.range[2])
    report(
      ("Read %d x %d samples over %.0f x %.0f m, %s."):format(
        image.width,
        image.height,
        frame.extent.x,
        frame.extent.y,
        heights
      )
    )
    if image.voids > 0 then
      report(("%d of them are voids, filled from their surroundings."):format(image.voids))
    end
  end,
}
