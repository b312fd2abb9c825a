--- A bake's manifest, and telling from an earlier one which files can stay.
local objects = require("drumlin.objects")
local props = require("drumlin.props")

local manifests = {}

--- What the manifest says of one chunk, of the textures that all share, or of Godot's scene.
---@class Entry
---@field name string
---@field fingerprint string
---@field files WrittenFile[]
---@field kept? boolean it is as an earlier bake left it
---@field [string] any

--- With its keys in order.
---@param values table<string, any>
---@return string
function manifests.json(values)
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

---@param value any
---@return string
function manifests.as_text(value)
  return manifests.json({ value = value })
end

--- Of all that every chunk depends on.
---@param bake Bake
---@param out Output
---@return string
function manifests.common_fingerprint(bake, out)
  local options, facts = table.clone(bake.o), { bake.look, bake.terrain:bank_fingerprint() }
  options.zone, options.manifest = nil, nil
  for _, rule in ipairs(bake.rules) do
    facts[#facts + 1] = {
      rule.name,
      rule.data.up,
      tostring(rule.data.color),
      out:check_prop(props.packed({ rule = rule, spots = {} })),
    }
  end
  for _, marker in
    ipairs(bake.painter and bake.o.paint_mode ~= "ao" and objects.of_kind(bake.terrain, "marker") or {})
  do
    facts[#facts + 1] = { marker.name, { marker.position:unpack() } }
  end
  -- A user's step may read anything.
  local is_global = bake.painter and bake.painter.reach == math.huge or bake.o.steps ~= ""
  return out:fingerprint({
    out:code_fingerprint(),
    manifests.as_text(options),
    manifests.as_text(facts),
    is_global and bake.terrain:fingerprint(bake.terrain:all("patch")) or "",
  })
end

--- What a chunk depends on besides.
---@param bake Bake
---@param chunk Chunk
---@param texts string[] they are added to these
---@return string[]
function manifests.ingredients(bake, chunk, texts)
  local terrain, reach = bake.terrain, bake.painter and bake.painter.reach or math.huge
  texts[#texts + 1] = chunk.file .. terrain:fingerprint(chunk.patches)
  texts[#texts + 1] = reach < math.huge
      and #chunk.patches > 0
      and terrain:fingerprint(terrain:patches_in_reach(chunk.patches, reach))
    or ""
  for _, placed in ipairs(bake:timed("props", bake.props_of, bake, chunk)) do
    texts[#texts + 1] = buffer.tostring(assert(props.packed(placed).places))
  end
  if chunk.has_objects then
    for _, mesh in ipairs(bake.water) do
      texts[#texts + 1] = manifests.as_text(mesh:objects()) .. buffer.tostring(mesh:read("positions"))
    end
    for _, name in ipairs(terrain:object_names()) do
      local object = terrain:object(name) --[[@as Object]]
      texts[#texts + 1] = ("%s %s %s %s"):format(
        name,
        manifests.as_text({ object.position:unpack() }),
        tostring(object.data.color),
        tostring(object.data.opacity)
      )
    end
  end
  return texts
end

--- The entries of a manifest that is there already, by their fingerprints. It may have been edited in any way.
---@param out Output
---@param name string
---@return table<string, Entry>
function manifests.entries(out, name)
  local manifest, entries = out:manifest(name), {}
  if manifest and #manifest:problems(read_schema("manifest")) == 0 then
    for _, list in ipairs({
      manifest:get("/chunks"),
      { manifest:get("/textures") },
      { manifest:get("/scene") },
    }) do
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
function manifests.if_intact(out, entry)
  for _, file in ipairs(entry and entry.files or {}) do
    if out:checksum(file.file) ~= file.crc32 then
      return nil
    end
  end
  return entry
end

--- Names the files of an earlier bake that this one has no use for. They are the user's to delete.
---@param bake Bake
---@param out Output
---@param earlier table<string, Entry>
---@param entries Entry[]
function manifests.tell_of_leftovers(bake, out, earlier, entries)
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

return manifests
