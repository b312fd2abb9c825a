--- The textures of a bake: an atlas for each chunk, or tiling ones that all chunks share.
local chunks = require("drumlin.chunks")
local godot = require("drumlin.godot")
local native = require("drumlin.native")

local bake_looks = {}

local MOST_SETS = 12
-- A tiling texture has 4 x 4 tiles of 2 m.
local REPEAT = 8

---@class BakeLook
---@field density? number of baked textures, in texels a metre
---@field sets? integer[] those that have weights
---@field files? string[] by set, plus 1

--- It falls in steps, so that most edits leave it as it was, and the other chunks with it.
---@param bake Bake
---@return number
local function density_within_budget(bake)
  local o, patches, density = bake.o, bake.patches, bake.o.texel_density
  while density > 0.001 and bake.terrain:texels(patches, density) > o.texture_budget * 2 ^ 20 do
    density = density / 2 ^ 0.25
  end
  if density < o.texel_density then
    bake:warn(("Textures have %.3g texels a metre, to stay within 'texture_budget'."):format(density))
  end
  return density
end

---@param bake Bake
---@return BakeLook look
---@return integer[]? used with splat textures, all the sets that need one, in order
function bake_looks.plan(bake)
  local terrain, o = bake.terrain, bake.o
  local used = o.textures ~= "none" and terrain:has_tiles() and terrain:sets_in(bake.patches)
  if used and #used == 0 then
    bake:warn("The tile bank is missing or lacks these tiles, so the ground has no textures.")
  end
  if not used or #used == 0 then
    return {}
  elseif o.textures == "baked" then
    return { density = density_within_budget(bake) }
  end
  local sets, files, all = table.move(used, 1, math.min(#used, MOST_SETS), 1, {}), {}, terrain:tile_sets()
  for index, set in ipairs(all) do
    files[index] = ("%s_textures/%d_%s.png"):format(
      native.file_name(o.name),
      index - 1,
      native.file_name(set.name)
    )
  end
  table.sort(sets)
  if #used > MOST_SETS then
    bake:warn(
      ("Only the %d most used of %d tile sets have weights. The others count as '%s'."):format(
        MOST_SETS,
        #used,
        all[sets[1] + 1].name
      )
    )
  end
  table.sort(used)
  return { sets = sets, files = files }, used
end

--- Adds to the options of a chunk's triangles.
---@param bake Bake
---@param chunk Chunk
---@param options TessellateOptions
function bake_looks.dress(bake, chunk, options)
  local look = bake.look
  options.look = bake.o.format == "stl" and "unseen"
    or look.density and "baked"
    or look.sets and "splat"
    or "plain"
  if look.density then
    local name = chunks.split_name(chunk.file):match("[^/]*$")
    chunk.atlas = chunk.atlas
      or bake.terrain:atlas(chunk.patches, look.density, name, chunk.is_trial or not bake.out)
    options.atlas = chunk.atlas
  elseif look.sets then
    local up = chunk.file:gsub("[^/]", ""):gsub("/", "../")
    options.sets, options.scale, options.files = look.sets, REPEAT, {}
    for index, file in ipairs(look.files) do
      options.files[index] = up .. file
    end
  end
end

--- What the manifest says: for each weight in order, its set, its texture and where a vertex has it.
---@param bake Bake
---@return table[]
function bake_looks.layers(bake)
  local layers = {}
  for index, set in ipairs(bake.look.sets or {}) do
    layers[index] = {
      name = bake.terrain:tile_sets()[set + 1].name,
      texture = bake.look.files[set + 1],
      repeats_every = REPEAT,
      weight = ("TEXCOORD_%d.%s"):format(1 + math.ceil(index / 2), index % 2 == 1 and "x" or "y"),
    }
  end
  return layers
end

--- The tiling textures of all sets that are used, and for Godot their material.
---@param bake Bake
---@param out Output
---@param used integer[]
---@return WrittenFile[]
function bake_looks.write(bake, out, used)
  local files = bake.o.target == "godot" and godot.write_material(bake, out, REPEAT) or {}
  for _, set in ipairs(used) do
    files[#files + 1] = out:write(bake.look.files[set + 1], bake.terrain:tiling_texture(set))
  end
  return files
end

return bake_looks
