--- What Godot 4 needs beside the meshes: a material, a scene that holds the chunks, and settings for its importer.
local native = require("drumlin.native")

local godot = {}

local ENDINGS =
  string.split("col colonly convcol convcolonly noimp navmesh occ occonly rigid vehicle wheel", " ")

-- Godot would round each mesh to 16 bits within its own bounds, which opens cracks between them.
---@type table<string, string>
local IMPORTS = {
  glb = '[remap]\n\nimporter="scene"\nimporter_version=1\n\n[params]\n\nmeshes/force_disable_compression=true\n',
  png = '[remap]\n\nimporter="texture"\n\n[params]\n\nmipmaps/generate=true\n',
}

---@param text string
---@return string
local function quoted(text)
  return '"' .. text:gsub('["\\]', "\\%0") .. '"'
end

---@param kind string
---@param file string
---@param id string|integer
---@return string
local function resource(kind, file, id)
  -- Without the dot, a name with a colon would be taken for a whole path.
  return ('[ext_resource type="%s" path=%s id="%s"]'):format(kind, quoted("./" .. file), tostring(id))
end

--- Not the level's name alone, which is what a user would call a scene of their own.
---@param bake Bake
---@param extension string
---@return string
local function file_for(bake, extension)
  return native.file_name(bake.o.name) .. "_terrain." .. extension
end

---@param bake Bake
function godot.check_names(bake)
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
    if table.find(ENDINGS, ending or "") then
      bake:warn(
        ("Godot takes the '%s' at the end of '%s' as an order: rename it if that is not meant."):format(
          ending,
          name
        )
      )
    end
  end
end

--- The shader, the material, and the script that puts it on the ground.
---@param bake Bake
---@param out Output
---@param repeats_every integer
---@return WrittenFile[]
function godot.write_material(bake, out, repeats_every)
  local head = {
    '[gd_resource type="ShaderMaterial" format=3]\n',
    resource("Shader", file_for(bake, "gdshader"), "shader"),
  }
  local values = {
    "\n[resource]",
    'shader = ExtResource("shader")',
    ("shader_parameter/repeats_every = %d.0"):format(repeats_every),
    "shader_parameter/use_vertex_colors = " .. tostring(not bake.o.is_paint_data),
  }
  for index, set in ipairs(bake.look.sets) do
    head[#head + 1] = resource("Texture2D", bake.look.files[set + 1], index)
    values[#values + 1] = ('shader_parameter/layer_%d = ExtResource("%d")'):format(index, index)
  end
  return {
    out:write(file_for(bake, "gdshader"), native.asset("terrain.gdshader")),
    out:write(file_for(bake, "tres"), table.concat(head, "\n") .. "\n" .. table.concat(values, "\n") .. "\n"),
    out:write(file_for(bake, "gd"), native.asset("terrain.gd")),
  }
end

---@param bake Bake
---@param chunks Chunk[]
---@return string file
---@return string text
function godot.scene(bake, chunks)
  local head, nodes = { "[gd_scene format=3]\n" }, { '\n[node name="Terrain" type="Node3D"]' }
  if bake.look.sets then
    head[2], head[3] =
      resource("Script", file_for(bake, "gd"), "script"),
      resource("Material", file_for(bake, "tres"), "ground")
    nodes[2] = 'script = ExtResource("script")\nground = ExtResource("ground")'
  end
  for index, chunk in ipairs(chunks) do
    local name = quoted((chunk.name:gsub('[.:@/"%%]', "_")))
    head[#head + 1] = resource("PackedScene", chunk.file, index)
    nodes[#nodes + 1] = ('\n[node name=%s parent="." instance=ExtResource("%d")]'):format(name, index)
  end
  return file_for(bake, "tscn"), table.concat(head, "\n") .. "\n" .. table.concat(nodes, "\n") .. "\n"
end

--- Only where there are none: Godot fills them in, and from then on they are the user's.
---@param out Output
---@param entries Entry[]
function godot.write_imports(out, entries)
  for _, entry in ipairs(entries) do
    for _, written in ipairs(entry.files) do
      local name, settings = written.file .. ".import", IMPORTS[written.file:lower():match("%.(%a+)$") or ""]
      if settings and not out:checksum(name) then
        out:write(name, settings)
      end
    end
  end
end

return godot
