--- Writes a bake: a chunk at a time, leaving those that have not changed, and then the manifest.
local bake_looks = require("drumlin.bake_looks")
local chunks = require("drumlin.chunks")
local godot = require("drumlin.godot")
local manifests = require("drumlin.manifests")
local native = require("drumlin.native")
local props = require("drumlin.props")

local bake_files = {}

---@param point Vec3?
---@return number[]?
local function listed(point)
  return point and { point:unpack() }
end

---@param bake Bake
---@param out Output
---@param chunk Chunk
---@return Entry
local function write_chunk(bake, out, chunk)
  local o, entry =
    bake.o, {
      files = {},
      objects = {},
      origin = listed(chunk.origin),
      lightmap_coverage = chunk.lightmap,
      warnings = chunk.warnings,
    }
  local main = {
    parts = {},
    props = {},
    markers = {},
    props_name = chunk.name .. "_Props",
    instanced = o.instancing == "gpu",
  }
  local files = { { ending = "", level = main } } ---@type { ending: string, level: LevelFile }[]
  for level, mesh in ipairs(chunk.levels) do
    local part =
      { mesh = mesh, prefix = chunk.name .. "_", suffix = o.lods > 1 and "_LOD" .. level - 1 or "" }
    if level > 1 and (o.target ~= "gltf" or o.format == "stl") then
      files[#files + 1] = { ending = part.suffix, level = { parts = { part } } }
    else
      table.insert(main.parts, part)
    end
  end
  table.move(chunk.parts, 1, #chunk.parts, #main.parts + 1, main.parts)
  if chunk.has_collider_file then
    files[#files + 1] = { ending = "_Collider", level = { parts = chunk.colliders } }
  elseif chunk.colliders then
    table.move(chunk.colliders, 1, #chunk.colliders, #main.parts + 1, main.parts)
  end
  for index, placed in ipairs(chunk.props) do
    main.props[index], entry.props = props.packed(placed), entry.props or {}
    entry.props[placed.rule.name] = #placed.spots
  end
  for index, marker in ipairs(chunk.has_objects and bake.markers or {}) do
    main.markers[index] = { name = marker.name, position = marker.position }
  end
  for _, file in ipairs(files) do
    local level = file.level
    level.origin, level.snap = chunk.origin, o.chunks ~= "none"
    local written = out:write_meshes(chunks.with_ending(chunk.file, file.ending), level)
    table.move(written, 1, #written, #entry.files + 1, entry.files)
    for _, part in ipairs(level.parts) do
      for _, object in ipairs(part.mesh:objects()) do
        table.insert(
          entry.objects,
          { name = (part.prefix or "") .. object.name .. (part.suffix or ""), triangles = object.triangles }
        )
      end
    end
  end
  if chunk.levels[1] then
    local low, high = chunk.levels[1]:bounds()
    entry.low, entry.high, entry.triangles = listed(low), listed(high), chunk.levels[1].triangles
  end
  return entry
end

--- Gives a chunk's memory back.
---@param chunk Chunk
local function forget(chunk)
  for _, mesh in ipairs(chunk.levels or {}) do
    mesh:free()
  end
  for _, part in ipairs(chunk.colliders or {}) do
    part.mesh:free()
  end
  chunk.levels, chunk.mesh, chunk.colliders, chunk.atlas, chunk.props, chunk.parts =
    nil, nil, nil, nil, nil, nil
end

---@param bake Bake
---@param out Output
---@param chunk? Chunk if it is baked alone
---@return string
local function manifest_name(bake, out, chunk)
  local has_placeholder = out.file:find("{zone}", 1, true)
  return (
    chunk and chunks.split_name(chunk.file)
    or has_placeholder and native.file_name(bake.o.name)
    or chunks.split_name(out.file)
  )
    .. (bake.o.format == "glb" and "" or "." .. bake.o.format)
    .. ".manifest.json"
end

---@param bake Bake
---@param out Output
---@return table manifest
function bake_files.write(bake, out)
  local o, wanted, entries = bake.o, bake:wanted(), {}
  local has_manifest = o.manifest or o.manifest == nil and not out.is_conversion
  local name = manifest_name(bake, out, o.zone ~= "" and wanted[1] or nil)
  local earlier, common =
    has_manifest and manifests.entries(out, name) or {}, manifests.common_fingerprint(bake, out)
  local manifest, has_tried =
    { chunks = {}, steps = {}, target = o.target, options = o, texel_density = bake.look.density }, false
  if o.target == "godot" then
    godot.check_names(bake)
  end
  for index, chunk in ipairs(wanted) do
    local fingerprint = has_manifest and out:fingerprint(manifests.ingredients(bake, chunk, { common })) or ""
    -- It may have been baked alone, on another machine.
    local entry = has_manifest
      and (
        manifests.if_intact(out, earlier[fingerprint])
        or manifests.if_intact(out, manifests.entries(out, manifest_name(bake, out, chunk))[fingerprint])
      )
    if entry then
      for _, sentence in ipairs(entry.warnings or {}) do
        bake:warn(sentence)
      end
      entry.kept = true
      progress(index / #wanted, chunk.key)
    else
      if not has_tried then
        bake:timed("lightmap", bake.try_lightmap, bake, wanted)
        has_tried = true
      end
      bake:props_of(chunk)
      bake:make(chunk, (index - 1) / #wanted, index / #wanted)
      entry = bake:timed("write", write_chunk, bake, out, chunk)
      entry.name, entry.fingerprint, entry.kept = chunk.key, fingerprint, false
    end
    entries[index], manifest.chunks[index] = entry, entry
    forget(chunk)
  end
  if bake.look.sets then
    local used = assert(bake.used_sets)
    local fingerprint = out:fingerprint({ common, manifests.as_text(used) })
    manifest.textures = manifests.if_intact(out, earlier[fingerprint])
      or {
        fingerprint = fingerprint,
        layers = bake_looks.layers(bake),
        files = bake:timed("textures", bake_looks.write, bake, out, used),
      }
    entries[#entries + 1] = manifest.textures
  end
  if o.target == "godot" then
    if o.zone == "" then
      local file, text = godot.scene(bake, wanted)
      local fingerprint = out:fingerprint({ file, text })
      manifest.scene = manifests.if_intact(out, earlier[fingerprint])
        or { fingerprint = fingerprint, files = { out:write(file, text) } }
      entries[#entries + 1] = manifest.scene
    end
    godot.write_imports(out, entries)
  end
  manifests.tell_of_leftovers(bake, out, earlier, entries)
  for _, rule in ipairs(bake.rules) do
    local count = 0
    for _, entry in ipairs(manifest.chunks) do
      count = count + ((entry.props or {})[rule.name] or 0)
    end
    manifest.props = (manifest.props or 0) + count
    if count == 0 and o.zone == "" then
      bake:warn(("The props '%s' found no place."):format(rule.name))
    end
  end
  for index, step in ipairs(bake.steps) do
    manifest.steps[index] = { name = step.name, seconds = bake.seconds[step.name] or 0 }
  end
  manifest.seconds =
    { textures = bake.seconds.textures or 0, write = bake.seconds.write or 0, all = out:seconds() }
  manifest.warnings = bake.warnings
  if has_manifest then
    out:write(name, manifests.json(manifest))
  end
  return manifest
end

return bake_files
