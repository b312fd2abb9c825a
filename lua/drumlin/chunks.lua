--- How a bake cuts the world into chunks, and what their files are called.
local native = require("drumlin.native")
local vec3 = require("drumlin.vec3")

local chunks = {}

--- The chunk that holds what belongs to no patch: water and markers.
chunks.SHARED = "Shared"
-- In metres. Further out, 32-bit positions lose their millimetres.
local NEAR = 4096

---@class Chunk
---@field key string what `zone` calls it; empty if it is the whole world
---@field name string what its objects' names start with
---@field file string
---@field patches integer[]
---@field origin Vec3 in whole metres
---@field has_objects boolean water and markers go with it
---@field level? integer of detail, from 0; the rest are set while it is baked
---@field mesh? BakedMesh of that level
---@field levels? BakedMesh[]
---@field parts? LevelPart[] drawn meshes besides the ground
---@field atlas? Atlas
---@field props? Placed[]
---@field colliders? LevelPart[]
---@field has_collider_file? boolean
---@field lightmap? table<string, number> coverage, by object
---@field warnings? string[]
---@field is_trial? boolean it is only tried, so textures and rays are left out

--- All but those of frozen zones, which are only context. It refuses if there is none.
---@param terrain Terrain
---@return integer[]
function chunks.exported(terrain)
  local copy = terrain:unhidden()
  copy:select_all("patch")
  local patches = copy:selected("patch")
  return #patches > 0 and patches or refuse("there is no ground to write, or all of it is frozen")
end

---@param file string
---@return string path without its extension
---@return string extension in lower case
function chunks.split_name(file)
  local path, extension = file:match("^(.*)%.([^.]*)$")
  return path, extension:lower()
end

--- With something before its extension.
---@param file string
---@param ending string
---@return string
function chunks.with_ending(file, ending)
  local path = chunks.split_name(file)
  return path .. ending .. file:sub(#path + 1)
end

---@param terrain Terrain
---@param patches integer[]
---@param step number it is rounded to this
---@return Vec3
local function middle_of(terrain, patches, step)
  local low, high = terrain:bounds(terrain:convert("patch", patches, "vertex", "touching"))
  local middle = low and high and (low + high) / (2 * step) or vec3(0, 0, 0)
  return vec3(math.round(middle.x), math.round(middle.y), math.round(middle.z)) * step
end

--- A patch lies in the cell that holds its middle, and a wall with its floor.
---@param terrain Terrain
---@param patches integer[]
---@param size number
---@return table<string, integer[]>
local function by_cell(terrain, patches, size)
  local groups = {}
  for _, patch in ipairs(patches) do
    local wall = terrain:attribute("patch", patch, "wall")
    local edge = wall and terrain:find("edge", "wall", wall)[1]
    local middle = terrain:point(edge and terrain:edge(edge).patches[1] or patch, 0.5, 0.5)
    local key = ("%d_%d"):format(math.floor(middle.x / size + 1e-9), math.floor(middle.y / size + 1e-9))
    groups[key] = groups[key] or {}
    table.insert(groups[key], patch)
  end
  return groups
end

---@param terrain Terrain
---@param patches integer[]
---@return table<string, integer[]>
local function by_zone(terrain, patches)
  local groups, names = {}, {}
  for _, zone in ipairs(terrain:all("zone")) do
    names[zone] = terrain:zone(zone).name
  end
  for _, patch in ipairs(patches) do
    local key = names[terrain:patch(patch).zone]
    groups[key] = groups[key] or {}
    table.insert(groups[key], patch)
  end
  return groups
end

--- In the order of their keys.
---@param terrain Terrain
---@param patches integer[]
---@param o BakeOptions
---@param file string that was asked for
---@param has_shared boolean there are things that belong to no patch
---@return Chunk[]
function chunks.of(terrain, patches, o, file, has_shared)
  if o.chunks == "none" then
    local middle = middle_of(terrain, patches, 1)
    local is_near = math.max(math.abs(middle.x), math.abs(middle.y), math.abs(middle.z)) < NEAR
    return {
      {
        key = "",
        has_objects = true,
        name = o.name,
        file = file,
        patches = patches,
        origin = is_near and middle * 0 or middle,
      },
    }
  end
  local groups, all, owners =
    o.chunks == "zone" and by_zone(terrain, patches) or by_cell(terrain, patches, o.chunk_size), {}, {}
  if has_shared then
    groups[groups[chunks.SHARED] and chunks.SHARED .. " objects" or chunks.SHARED] = {}
  end
  for key, own in pairs(groups) do
    local safe, before, after = native.file_name(key), file:match("^(.-){zone}(.*)$")
    all[#all + 1] = {
      key = key,
      name = before and key or o.name .. "_" .. key,
      file = before and before .. safe .. table.concat(string.split(after, "{zone}"), safe)
        or chunks.with_ending(file, "_" .. safe),
      patches = own,
      has_objects = #own == 0,
      origin = middle_of(terrain, own, 16),
    }
  end
  table.sort(all, function(a, b)
    return a.key < b.key
  end)
  for _, chunk in ipairs(all) do
    local other = owners[chunk.file:lower()]
    if other then
      refuse(("'%s' and '%s' would be written to one file: rename one"):format(other, chunk.key))
    end
    owners[chunk.file:lower()] = chunk.key
  end
  return all
end

--- It refuses if there is none.
---@param all Chunk[]
---@param key string
---@param kind string of chunks
---@return Chunk
function chunks.named(all, key, kind)
  local keys = {}
  for index, chunk in ipairs(all) do
    if chunk.key == key then
      return chunk
    end
    keys[index] = chunk.key
  end
  return refuse(
    ("with 'chunks = %s' there is no chunk '%s'; there are %s"):format(kind, key, native.list(keys))
  )
end

return chunks
