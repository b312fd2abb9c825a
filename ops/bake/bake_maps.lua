local bake_options = require("drumlin.bake_options")
local chunks = require("drumlin.chunks")
local manifests = require("drumlin.manifests")
local native = require("drumlin.native")
local param = require("drumlin.param")

---@class MapTarget
---@field formats string[]
---@field size integer
---@field sizes? integer[] in order; otherwise any
---@field settings fun(size: Vec3, samples: integer, low: Vec3): table<string, any> what to type into the engine

---@type table<string, MapTarget>
local TARGETS = {
  gltf = {
    formats = { "png", "r16", "raw", "tif", "tiff", "exr" },
    size = 1025,
    settings = function(size)
      return { size = { size:unpack() } }
    end,
  },
  unity = {
    formats = { "raw" },
    size = 513,
    sizes = { 33, 65, 129, 257, 513, 1025, 2049, 4097 },
    settings = function(size, samples, low)
      return {
        depth = "Bit 16",
        resolution = samples,
        byte_order = "Windows",
        flip_vertically = false,
        terrain_size = { size.x, size.z, size.y },
        position = { low.x, low.z, low.y },
      }
    end,
  },
  unreal = {
    formats = { "png", "r16" },
    size = 1009,
    sizes = { 127, 253, 505, 1009, 2017, 4033, 8129 },
    settings = function(size, samples, low)
      return {
        scale = { 100 * size.x / (samples - 1), 100 * size.y / (samples - 1), size.z * 100 / 512 },
        location_z = 100 * (low.z + size.z * 32768 / 65535),
      }
    end,
  },
  godot = {
    formats = { "exr", "r16" },
    size = 1024,
    settings = function(size, samples, low)
      return {
        vertex_spacing = size.x / (samples - 1),
        r16_range = { low.z, low.z + size.z },
        r16_size = { samples, samples },
      }
    end,
  },
}

---@param name string
---@param size integer
local function check_size(name, size)
  local sizes = TARGETS[name].sizes
  if sizes and not table.find(sizes, size) then
    local above = 2
    while above < #sizes and sizes[above] < size do
      above = above + 1
    end
    refuse(
      ("%s has no heightmap of size %d; the nearest are %d and %d"):format(
        name,
        size,
        sizes[above - 1],
        sizes[above]
      )
    )
  end
end

--- The weights of the sets that are used: four to a picture, or for Unreal one.
---@param terrain Terrain
---@param maps Maps
---@param target string
---@param write fun(ending: string, contents: string): string
---@return table[] layers
local function write_splats(terrain, maps, target, write)
  local sets, layers, file = terrain:sets_in(chunks.exported(terrain)), {}, ""
  local most_used = sets[1]
  table.sort(sets)
  for index, set in ipairs(sets) do
    local name, slot = terrain:tile_sets()[set + 1].name, (index - 1) % 4 + 1
    if target == "unreal" then
      file = write(("_weight_%d_%s.png"):format(set, native.file_name(name)), maps:weight(set, most_used))
    elseif slot == 1 then
      file = write(
        ("_splat_%d.png"):format(math.ceil(index / 4)),
        maps:weights(table.move(sets, index, index + 3, 1, {}), most_used)
      )
    end
    local texture =
      write(("_textures/%d_%s.png"):format(set, native.file_name(name)), terrain:tiling_texture(set))
    layers[index] = {
      name = name,
      file = file,
      texture = texture,
      channel = target == "unreal" and "grey" or ("rgba"):sub(slot, slot),
    }
  end
  return layers
end

return {
  label = "Heightmap and splat maps",
  icon = "image-down",
  doc = "Writes the ground as seen from above, for an engine's own terrain. Overhangs and displacement are lost.",
  purpose = "report",
  exports = TARGETS.gltf.formats,
  exports_for = { target = { unity = "raw", godot = "exr" } },
  params = {
    param.choice("target", { choices = bake_options.TARGETS }),
    param.integer("size", {
      optional = true,
      suggested = 1025,
      min = 2,
      max = 8193,
      doc = "Samples a side. Otherwise the target's usual size",
    }),
    param.toggle("splat", {
      optional = true,
      suggested = true,
      doc = "With weights, holes, colours and a manifest. Otherwise on, but for 'convert' and 'files.save'",
    }),
  },

  ---@param terrain Terrain
  ---@param p { target: string, size: integer?, splat: boolean? }
  ---@param out? Output
  ---@return nil, table facts
  run = function(terrain, p, out)
    local target, patches = TARGETS[p.target], chunks.exported(terrain)
    local least, most = terrain:extent()
    -- Of the surface itself, which may bulge past its vertices.
    local tolerance = math.max((assert(most) - assert(least)):length() / (p.size or target.size) / 4, 1e-4)
    local low, high = terrain:tessellate(patches, { tolerance = tolerance, look = "unseen" }):bounds()
    local size, path, format =
      p.size or target.size, chunks.split_name(out and out.file or "." .. target.formats[1])
    check_size(p.target, size)
    if not table.find(target.formats, format) then
      refuse(("%s takes a heightmap as .%s"):format(p.target, table.concat(target.formats, " or .")))
    elseif path:find("{zone}", 1, true) then
      refuse("a heightmap holds the whole world, so its name cannot have {zone} in it")
    elseif not (low and high) or math.min(high.x - low.x, high.y - low.y) < 1e-3 then
      refuse("there is no ground to be seen from above")
    end
    ---@cast low -?
    ---@cast high -?
    if p.target == "godot" then
      -- Terrain3D has one spacing for both axes.
      local side = math.max(high.x - low.x, high.y - low.y)
      high.x, high.y = low.x + side, low.y + side
    end
    local maps = terrain:heights(patches, low, high, size)
    local facts, files, warnings = maps:facts(), {}, {}
    low.z, high.z =
      math.round((facts.low or 0) * 1e6) / 1e6 + 0, math.round((facts.high or 0) * 1e6) / 1e6 + 0
    report(
      ("The map has %d x %d samples over %.6g x %.6g m, and heights from %.6g to %.6g m."):format(
        size,
        size,
        high.x - low.x,
        high.y - low.y,
        low.z,
        high.z
      )
    )
    warnings[#warnings + 1] = facts.overhangs > 0
        and ("%d samples have more ground under them, which a heightmap cannot keep."):format(facts.overhangs)
      or nil
    warnings[#warnings + 1] = facts.holes > 0
        and ("%d samples have no ground, and get the lowest height."):format(facts.holes)
      or nil
    for _, sentence in ipairs(warnings) do
      report(sentence)
    end
    if not out then
      return nil, facts
    end
    ---@param ending string
    ---@param contents string
    ---@return string
    local function write(ending, contents)
      files[#files + 1] = out:write(path .. ending, contents)
      return path .. ending
    end
    write(out.file:sub(#path + 1), maps:heights(format, p.target == "unity"))
    if p.splat or p.splat == nil and not out.is_conversion then
      local manifest = {
        target = p.target,
        files = files,
        warnings = warnings,
        size = size,
        zmin = low.z,
        zmax = high.z,
        south_west = { low.x, low.y },
        spacing = { (high.x - low.x) / (size - 1), (high.y - low.y) / (size - 1) },
        first_row = p.target == "unity" and "south" or "north",
        overhangs = facts.overhangs,
        holes = facts.holes,
        hole_mask = facts.holes > 0 and write("_holes.png", maps:holes()) or nil,
        colors = terrain:has_paint() and write("_colors.png", maps:colors()) or nil,
        layers = write_splats(
          terrain,
          p.target == "unity" and terrain:heights(patches, low, high, size - 1) or maps,
          p.target,
          write
        ),
        settings = target.settings(high - low, size, low),
      }
      out:write(out.file .. ".manifest.json", manifests.json(manifest))
    end
    return nil, facts
  end,
}
