--- Writes a bake: a chunk at a time, leaving those that have not changed, and then the manifest.
local bake_looks = require("drumlin.bake_looks")
local chunks = require("drumlin.chunks")
local props = require("drumlin.props")

local bake_files = {}

local GODOT_ENDINGS =
  string.split("col colonly convcol convcolonly noimp navmesh occ occonly rigid vehicle wheel", " ")

--- What the manifest says of one chunk, or of the textures that all share.
---@class Entry
---@field name string
---@field fingerprint string
---@field files WrittenFile[]
---@field kept? boolean it is as an earlier bake left it
---@field [string] any

---@param value any
---@return string
local function as_text(value)
  return bake_files.json({ value = value })
end

---@param point Vec3?
---@return number[]?
local function listed(point)
  return point and { point:unpack() }
end

--- Of all that every chunk depends on.
---@param bake Bake
---@param out Output
---@return string
local function common_fingerprint(bake, out)
  local options, facts = table.clone(bake.o), { bake.look, bake.terrain:fingerprint() }
  options.zone, options.manifest = nil, nil
  for _, rule in ipairs(bake.rules) do
    facts[#facts + 1] = {
      rule.name,
      rule.data.up,
      tostring(rule.data.color),
      out:check_prop(props.packed({ rule = rule, spots = {} })),
    }
  end
  for _, marker in ipairs(bake.painter and bake.o.paint_mode ~= "ao" and bake.markers or {}) do
    facts[#facts + 1] = { marker.name, listed(marker.position) }
  end
  -- A user's step may read anything.
  local is_global = bake.painter and bake.painter.reach == math.huge or bake.o.steps ~= ""
  return out:fingerprint({
    out:fingerprint({}),
    as_text(options),
    as_text(facts),
    is_global and bake.terrain:fingerprint(bake.terrain:all("patch")) or "",
  })
end

--- What a chunk depends on besides.
---@param bake Bake
---@param chunk Chunk
---@param texts string[] they are added to these
---@return string[]
local function ingredients(bake, chunk, texts)
  local terrain, reach = bake.terrain, bake.painter and bake.painter.reach or math.huge
  texts[#texts + 1] = chunk.file .. terrain:fingerprint(chunk.patches)
  texts[#texts + 1] = reach < math.huge
      and #chunk.patches > 0
      and terrain:fingerprint(terrain:patches_in_reach(chunk.patches, reach))
    or ""
  for _, placed in ipairs(bake:timed("props", bake.props_of, bake, chunk)) do
    texts[#texts + 1] = buffer.tostring(assert(props.packed(placed).places))
  end
  if bake.o.chunks == "none" or #chunk.patches == 0 then
    for _, mesh in ipairs(bake.water) do
      texts[#texts + 1] = as_text(mesh:objects()) .. buffer.tostring(mesh:read("positions"))
    end
    for _, name in ipairs(terrain:object_names()) do
      local object = terrain:object(name) --[[@as Object]]
      texts[#texts + 1] = ("%s %s %s %s"):format(
        name,
        as_text(listed(object.position)),
        tostring(object.data.color),
        tostring(object.data.opacity)
      )
    end
  end
  return texts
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
  local main, others =
    { parts = {}, props = {}, props_name = chunk.name .. "_Props", instanced = o.instancing == "gpu" }, {}
  for level, mesh in ipairs(chunk.levels) do
    local part =
      { mesh = mesh, prefix = chunk.name .. "_", suffix = o.lods > 1 and "_LOD" .. level - 1 or "" }
    if level > 1 and (o.target ~= "gltf" or o.format == "stl") then
      others[#others + 1] = { part.suffix, { part } }
    else
      table.insert(main.parts, part)
    end
  end
  table.move(chunk.parts, 1, #chunk.parts, #main.parts + 1, main.parts)
  if chunk.has_collider_file then
    others[#others + 1] = { "_Collider", chunk.colliders }
  elseif chunk.colliders then
    table.move(chunk.colliders, 1, #chunk.colliders, #main.parts + 1, main.parts)
  end
  for index, placed in ipairs(chunk.props) do
    main.props[index], entry.props = props.packed(placed), entry.props or {}
    entry.props[placed.rule.name] = #placed.spots
  end
  main.markers = (o.chunks == "none" or #chunk.patches == 0) and {} or nil
  for index, marker in ipairs(main.markers and bake.markers or {}) do
    main.markers[index] = { name = marker.name, position = marker.position }
  end
  table.insert(others, 1, { "", main.parts })
  for _, file in ipairs(others) do
    local level = file[1] == "" and main or { parts = file[2] }
    level.origin, level.snap = chunk.origin, o.chunks ~= "none"
    local written = out:write_meshes(chunks.with_ending(chunk.file, file[1]), level)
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

--- The entries of a manifest that is there already, by their fingerprints. It may have been edited in any way.
---@param out Output
---@param name string
---@return table<string, Entry>
local function earlier_entries(out, name)
  local manifest, entries = out:manifest(name), {}
  if manifest and #manifest:problems(read_schema("manifest")) == 0 then
    for _, list in ipairs({ manifest:get("/chunks"), { manifest:get("/textures") } }) do
      for _, entry in ipairs(list) do
        entries[entry.fingerprint] = entry
      end
    end
  end
  return entries
end

---@param out Output
---@param entry? Entry
---@return Entry? entry if its files are there and whole
local function if_intact(out, entry)
  for _, file in ipairs(entry and entry.files or {}) do
    if out:checksum(file.file) ~= file.crc32 then
      return nil
    end
  end
  return entry
end

---@param bake Bake
local function check_names_for_godot(bake)
  local names = {}
  for _, list in ipairs({ bake.markers, bake.rules }) do
    for _, object in ipairs(list) do
      names[#names + 1] = object.name
    end
  end
  for _, mesh in ipairs(bake.water) do
    names[#names + 1] = (mesh:objects()[1] or {}).name
  end
  for _, name in ipairs(names) do
    local ending = name:lower():match("[-_$](%a+)[%d_ ]*$")
    if table.find(GODOT_ENDINGS, ending or "") then
      bake:warn(
        ("Godot takes the '%s' at the end of '%s' as an order: rename it if that is not meant."):format(
          ending,
          name
        )
      )
    end
  end
end

--- Names the files of an earlier bake that this one has no use for. They are the user's to delete.
---@param bake Bake
---@param out Output
---@param earlier table<string, Entry>
---@param entries Entry[]
local function tell_of_leftovers(bake, out, earlier, entries)
  local is_known, left = {}, {}
  for _, entry in ipairs(entries) do
    for _, file in ipairs(entry.files) do
      is_known[file.file] = true
    end
  end
  for _, entry in pairs(earlier) do
    for _, file in ipairs(entry.files) do
      left[#left + 1], is_known[file.file] =
        not is_known[file.file] and out:checksum(file.file) and file.file or nil, true
    end
  end
  table.sort(left)
  if #left > 0 then
    bake:warn(
      ("An earlier bake left files that are no longer part of the level: %s."):format(
        table.concat(left, ", ")
      )
    )
  end
end

---@param bake Bake
---@param out Output
---@param chunk? Chunk if it is baked alone
---@return string
local function manifest_name(bake, out, chunk)
  local has_placeholder = out.file:find("{zone}", 1, true)
  return (
    chunk and chunks.split_name(chunk.file)
    or has_placeholder and chunks.file_name(bake.o.name)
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
  local earlier, common = has_manifest and earlier_entries(out, name) or {}, common_fingerprint(bake, out)
  local manifest, has_tried =
    { chunks = {}, steps = {}, target = o.target, options = o, texel_density = bake.look.density }, false
  if o.target == "godot" then
    check_names_for_godot(bake)
  end
  for index, chunk in ipairs(wanted) do
    local fingerprint = has_manifest and out:fingerprint(ingredients(bake, chunk, { common })) or ""
    -- It may have been baked alone, on another machine.
    local entry = has_manifest
      and (
        if_intact(out, earlier[fingerprint])
        or if_intact(out, earlier_entries(out, manifest_name(bake, out, chunk))[fingerprint])
      )
    if entry then
      for _, sentence in ipairs(entry.warnings or {}) do
        bake:warn(sentence)
      end
      entry.kept = true
      progress(index / #wanted, chunk.key)
    else
      if not has_tried then
        has_tried = bake:timed("lightmap", bake.try_lightmap, bake, wanted) == nil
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
    local used = bake.terrain:sets_in(bake.patches)
    table.sort(used)
    local fingerprint = out:fingerprint({ common, as_text(used) })
    manifest.textures = if_intact(out, earlier[fingerprint])
      or {
        fingerprint = fingerprint,
        layers = bake_looks.layers(bake),
        files = bake:timed("textures", bake_looks.write, bake, out, used),
      }
    entries[#entries + 1] = manifest.textures
  end
  tell_of_leftovers(bake, out, earlier, entries)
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
    out:write(name, bake_files.json(manifest))
  end
  return manifest
end

---@param values table<string, any>
---@return string
function bake_files.json(values)
  local data, keys = parse_data("{}"), {}
  for key in pairs(values) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  for _, key in ipairs(keys) do
    data:set("/" .. key, values[key])
  end
  return data:text()
end

return bake_files
