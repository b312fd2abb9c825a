--- The options of a bake, and those that follow from others.
local chunks = require("drumlin.chunks")
local objects = require("drumlin.objects")
local param = require("drumlin.param")

local bake_options = {}

--- A bake's params, with every "auto" and every optional one settled.
---@alias BakeOptions table<string, any>

local PAINT, LIGHTMAP, COLLIDERS = { paint = true }, { lightmap = true }, { colliders = { "auto", "on" } }
local BAKED, AO = { textures = { "auto", "baked" } }, { paint = true, paint_mode = "ao" }
local CHUNKED = { chunks = { "auto", "zone", "grid" } }

bake_options.TARGETS = { "gltf", "godot", "unity", "unreal" }

---@return Param[]
function bake_options.params()
  return {
    param.choice(
      "target",
      { choices = bake_options.TARGETS, doc = "An engine gets splat textures, chunks and colliders" }
    ),
    param.length("tolerance", {
      default = 0.05,
      min = 0.0001,
      max = 1000,
      soft = { 0.01, 1 },
      doc = "The furthest that a triangle lies from the ground",
    }),
    param.choice("textures", {
      choices = { "auto", "baked", "splat", "none" },
      doc = "Baked ones show in any viewer. Splat ones stay sharp up close",
    }),
    param.number(
      "texel_density",
      { default = 16, min = 0.001, max = 1024, soft = { 1, 64 }, when = BAKED, doc = "Texels a metre" }
    ),
    param.number("texture_budget", {
      default = 64,
      min = 0.01,
      max = 1e6,
      soft = { 1, 256 },
      when = BAKED,
      doc = "Megatexels in all. The density is lowered to fit",
    }),
    param.toggle("displace", { default = true, doc = "With the bumps of the paint" }),
    param.choice(
      "chunks",
      { choices = { "auto", "none", "zone", "grid" }, doc = "A file for each zone, or for each square" }
    ),
    param.length(
      "chunk_size",
      { default = 128, min = 1, max = 2048, when = { chunks = { "auto", "grid" } } }
    ),
    param.text("zone", {
      label = "Only chunk",
      when = CHUNKED,
      doc = "Bake only this chunk: a zone's name, or a square such as 2_0",
    }),
    param.integer("lods", {
      label = "Levels of detail",
      default = 1,
      min = 1,
      max = 6,
      doc = "Each has four times the tolerance of the one before",
    }),
    param.toggle("weld", { doc = "Join points that nearly meet" }),
    param.length("weld_distance", { default = 0.001, min = 0, max = 10, when = { weld = true } }),
    param.toggle("merge_walls", { default = true, doc = "The ends of walls go with their faces" }),
    param.toggle("merge_all", { doc = "One object for floor, walls and roof" }),
    param.toggle("dissolve", { doc = "Fewer triangles where it is flat" }),
    param.angle("dissolve_angle", { default = 0.5, min = 0, max = 45, when = { dissolve = true } }),
    param.toggle("paint", { label = "Vertex paint" }),
    param.choice("paint_mode", { choices = { "ao", "blend", "path", "distance" }, when = PAINT }),
    param.number("paint_intensity", { default = 1, min = 0, max = 1, when = PAINT }),
    param.length("paint_scale", {
      optional = true,
      suggested = 4,
      min = 0.01,
      max = 1000,
      when = PAINT,
      doc = "Otherwise the size of a tile, or 4 m",
    }),
    param.object("from", {
      default = "entrance",
      when = { paint = true, paint_mode = { "path", "distance" } },
      doc = "A marker, and those with its name and a number",
    }),
    param.object("to", { default = "exit", when = { paint = true, paint_mode = "path" } }),
    param.choice(
      "path_style",
      { choices = { "tint", "mask" }, when = { paint = true, paint_mode = "path" } }
    ),
    param.choice("ao_method", {
      label = "AO method",
      choices = { "auto", "seam", "rays" },
      when = AO,
      doc = "By default seams on tiles, and rays on other ground",
    }),
    param.integer(
      "ao_rays",
      { label = "AO rays", default = 64, min = 1, max = 4096, soft = { 16, 256 }, when = AO }
    ),
    param.length("ao_distance", {
      label = "AO distance",
      optional = true,
      suggested = 16,
      min = 0.01,
      max = 10000,
      when = AO,
      doc = "Otherwise four times the paint's scale",
    }),
    param.toggle("lightmap", { label = "Lightmap UVs" }),
    param.choice("lightmap_method", {
      label = "Method",
      choices = { "smart", "pack" },
      when = LIGHTMAP,
      doc = "Few seams, or an island for each face",
    }),
    param.integer(
      "lightmap_size",
      { label = "Size", default = 1024, min = 8, max = 65536, soft = { 256, 4096 }, when = LIGHTMAP }
    ),
    param.integer("lightmap_padding", {
      label = "Padding",
      default = 4,
      min = 0,
      max = 256,
      soft = { 0, 16 },
      when = LIGHTMAP,
      doc = "In texels",
    }),
    param.angle("lightmap_angle", {
      label = "Angle",
      default = 66,
      min = 1,
      max = 89,
      when = { lightmap = true, lightmap_method = "smart" },
    }),
    param.toggle("props", { default = true, doc = "Those of the document's rules" }),
    param.choice(
      "instancing",
      { choices = { "nodes", "gpu" }, when = { props = true }, doc = "Every importer reads nodes" }
    ),
    param.seed("seed", { doc = "For props and rays" }),
    param.toggle("water", { default = true, doc = "Sheets of water, and the surfaces of rivers" }),
    param.choice(
      "colliders",
      { choices = { "auto", "on", "off" }, doc = "By default only an engine gets them" }
    ),
    param.toggle("merge_colliders", { when = COLLIDERS }),
    param.toggle("optimize_colliders", { when = COLLIDERS }),
    param.length("collider_tolerance", {
      default = 0.25,
      min = 0.0001,
      max = 1000,
      soft = { 0.05, 2 },
      when = COLLIDERS,
      doc = "The furthest that a collider lies from the ground",
    }),
    param.angle("floor_slope", { default = 45, min = 0, max = 180, doc = "The steepest floor" }),
    param.angle(
      "roof_slope",
      { default = 135, min = 0, max = 180, doc = "Ground that hangs over this far is roof" }
    ),
    param.angle(
      "crease_angle",
      { default = 30, min = 0, max = 180, doc = "Seams that bend more stay sharp" }
    ),
    param.text("name", { doc = "What objects' names start with; otherwise the file's" }),
    param.text("steps", { label = "Own steps", doc = "A Lua module that returns more steps" }),
    param.toggle("manifest", {
      optional = true,
      suggested = true,
      doc = "Otherwise there is one, but for 'convert' and 'files.save'",
    }),
  }
end

--- The size of the first landscape's tiles, if all the ground is tiles and walls.
---@param terrain Terrain
---@return number? size, boolean is_all_tiles
local function tile_size(terrain)
  for _, object in ipairs(objects.of_kind(terrain, "landscape")) do
    if not object.data.is_bare then
      return object.data.east:length(), #terrain:with_attribute("patch", "class") == terrain:count("patch")
    end
  end
  return nil, false
end

--- It refuses options that do not go together.
---@param terrain Terrain
---@param p table<string, any>
---@param file string
---@param warn fun(sentence: string)
---@return BakeOptions
function bake_options.settle(terrain, p, file, warn)
  local o, is_engine, path, format = {}, p.target ~= "gltf", chunks.split_name(file)
  for _, declared in ipairs(bake_options.params()) do
    o[declared.name] = p[declared.name]
  end
  local has_placeholder = file:find("{zone}", 1, true)
  o.format, o.name = format, o.name ~= "" and o.name or has_placeholder and "level" or path
  o.chunks = o.chunks ~= "auto" and o.chunks
    or has_placeholder and "zone"
    or is_engine and "grid"
    or o.zone ~= "" and "zone"
    or "none"
  o.textures = format == "stl" and "none"
    or o.textures ~= "auto" and o.textures
    or is_engine and "splat"
    or "baked"
  o.colliders = o.colliders == "on" or o.colliders == "auto" and is_engine
  if format ~= "glb" and (is_engine or o.textures == "splat") then
    refuse(("%s needs a .glb"):format(is_engine and "the target " .. o.target or "'textures = splat'"))
  elseif o.chunks == "none" and (has_placeholder or o.zone ~= "") then
    refuse(
      ("%s needs chunks, and 'chunks' is none"):format(has_placeholder and "{zone} in the name" or "'zone'")
    )
  elseif o.target == "godot" and o.props and o.instancing == "gpu" then
    refuse("Godot does not read 'instancing = gpu', and would show one prop for all: use nodes")
  elseif o.roof_slope <= o.floor_slope then
    refuse("'roof_slope' must be more than 'floor_slope'")
  end
  for _, lost in ipairs(({ obj = { "lightmap" }, stl = { "paint", "lightmap" } })[format] or {}) do
    if o[lost] then
      warn(("An .%s cannot hold what '%s' makes, so that step is left out."):format(format, lost))
    end
    o[lost] = false
  end
  o.water = o.water and format ~= "stl"
  local size, is_all_tiles = tile_size(terrain)
  o.tile_scale, o.paint_scale = o.paint_scale or size or 4, o.paint_scale or is_all_tiles and size or 4
  o.is_paint_data = o.paint
    and not (o.paint_mode == "ao" or o.paint_mode == "path" and o.path_style == "tint")
  if o.paint_mode ~= "ao" and not p.paint then
    warn("'paint_mode' does nothing while 'paint' is off.")
  end
  o.ao_distance = o.ao_distance or (4 * o.paint_scale)
  if o.paint and o.paint_mode == "ao" and o.ao_method == "seam" and not size then
    refuse("'ao_method = seam' needs a landscape of tiles; other ground takes rays")
  end
  return o
end

return bake_options
