local bake_files = require("drumlin.bake_files")
local bake_options = require("drumlin.bake_options")
local baking = require("drumlin.baking")
local native = require("drumlin.native")
local props = require("drumlin.props")
local scene = require("drumlin.scene")
local water = require("drumlin.water")

-- The viewport holds these without levels of detail.
local MOST_SHOWN, MOST_PROP_TRIANGLES = 3000000, 1000000
local HEADINGS =
  { textures = "Look", chunks = "Layout", weld = "Mesh", props = "Things", floor_slope = "More" }

--- The first level of detail, with its props and water, and its colliders as wires.
---@param bake Bake
---@return Node, Chunk[] those that were made
local function preview(bake)
  local nodes, made, wanted, triangles, count, room = {}, {}, bake:wanted(), 0, 0, MOST_PROP_TRIANGLES
  for index, chunk in ipairs(wanted) do
    if triangles > MOST_SHOWN then
      bake:warn(("The preview stops after %d of %d chunks: name one to see it."):format(#made, #wanted))
      break
    end
    bake:make(chunk, (index - 1) / #wanted, index / #wanted)
    made[index] = chunk
    local ground = chunk.levels[1]
    if ground then
      triangles = triangles + ground.triangles
      nodes[#nodes + 1] =
        scene.model(ground:model({ shaded = not bake.o.is_paint_data }), { lit = true, two_sided = true })
    end
    for _, part in ipairs(chunk.parts) do
      nodes[#nodes + 1] = water.node({ part.mesh })
    end
    for _, part in ipairs(chunk.colliders or {}) do
      nodes[#nodes + 1] =
        scene.model(part.mesh:model({ wire = 0.02 }), { color = "#4dff6a", two_sided = true })
    end
    for _, placed in ipairs(chunk.props or {}) do
      local each = math.max(assert(placed.rule.mesh).triangles, 50)
      nodes[#nodes + 1] = props.node(placed, math.floor(room / each))
      room, count = math.max(room - each * #placed.spots, 0), count + #placed.spots
    end
  end
  report(
    ("This preview has %s%s."):format(
      native.count(triangles, "triangle"),
      count > 0 and " and " .. native.count(count, "prop") or ""
    )
  )
  return scene.group(nodes), made
end

return {
  label = "Bake",
  icon = "package-open",
  doc = "Makes meshes, textures, props and colliders for an engine. The document does not change.",
  purpose = "report",
  exports = { "glb", "obj", "stl" },
  params = bake_options.params(),

  ---@param ui Ui
  panel = function(ui)
    local names = {}
    for _, declared in ipairs(bake_options.params()) do
      if HEADINGS[declared.name] then
        ui:params(table.unpack(names))
        ui:heading(HEADINGS[declared.name])
        names = {}
      end
      names[#names + 1] = declared.name
    end
    ui:params(table.unpack(names))
  end,

  ---@param terrain Terrain
  ---@param p table<string, any>
  ---@param out? Output
  ---@return Node? preview, Chunk[]? chunks, Bake? bake
  run = function(terrain, p, out)
    local bake, node, made = baking.start(terrain, p, out), nil, nil
    if out then
      local manifest, triangles, kept = bake_files.write(bake, out), 0, 0
      for _, entry in ipairs(manifest.chunks) do
        triangles, kept = triangles + (entry.triangles or 0), kept + (entry.kept and 1 or 0)
      end
      local parts = { "The ground has " .. native.count(triangles, "triangle") }
      parts[#parts + 1] = manifest.props and " and " .. native.count(manifest.props, "prop") or nil
      parts[#parts + 1] = bake.o.chunks ~= "none" and ", in " .. native.count(#manifest.chunks, "chunk")
        or nil
      parts[#parts + 1] = kept == #manifest.chunks and ". Nothing had changed"
        or kept > 0 and (". %d had not changed"):format(kept)
        or nil
      report(table.concat(parts) .. ".")
    else
      node, made = preview(bake)
    end
    for _, sentence in ipairs(bake.warnings) do
      report(sentence)
    end
    return node, made, bake
  end,
}
