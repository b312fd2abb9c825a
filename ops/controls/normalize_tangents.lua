local control = require("drumlin.control")
local param = require("drumlin.param")
local selection = require("drumlin.selection")
local vec3 = require("drumlin.vec3")

---@param handle Handle
---@param opposite? Handle
---@param normal Vec3
---@return Vec3
local function direction(handle, opposite, normal)
  local along = handle.offset:unit()
  if opposite then
    -- A derived handle cannot come half way.
    along = opposite.derived and -opposite.offset or along - opposite.offset:unit()
  end
  return (along - normal * along:dot(normal)):unit()
end

---@param handle Handle
---@param opposite? Handle
---@param p { length: string, size: number }
---@return number
local function length(handle, opposite, p)
  if p.length ~= "mean" then
    return p.length == "chord" and handle.chord / 3 or p.size
  elseif not opposite or opposite.derived then
    return handle.offset:length()
  end
  return (handle.offset:length() + opposite.offset:length()) * handle.tiles / (handle.tiles + opposite.tiles)
end

return {
  label = "Smooth handles",
  icon = "tangent",
  doc = "Puts each vertex's handles in one plane, with opposites in line and lengths that match.",
  levels = { "vertex", "edge", "patch" },
  params = {
    param.choice("length", {
      choices = { "mean", "chord", "fixed" },
      doc = "Shared with the opposite, a third of the edge, or the size below",
    }),
    param.length("size", { default = 1, min = 0, when = { length = "fixed" }, doc = "Of every handle" }),
    param.choice(
      "type",
      { choices = { "coplanar", "super", "keep" }, doc = "The type that the vertices get" }
    ),
  },
  ---@param terrain Terrain
  ---@param p { length: string, size: number, type: string }
  run = function(terrain, p)
    local vertices, changes, done = selection.needed(terrain, "vertex"), {}, {}
    for index, vertex in ipairs(vertices) do
      local normal = vec3(terrain:normal(vertex))
      if terrain:is_free(control.vertex(vertex)) and normal:length() > 0 then
        local all = terrain:handles(vertex)
        for _, handle in ipairs(all) do
          local opposite = all[handle.opposite]
          if not handle.derived then
            changes[handle.control] = direction(handle, opposite, normal) * length(handle, opposite, p)
              - handle.offset
          end
        end
        table.insert(done, vertex)
      end
      progress(index / #vertices)
    end
    if #done == 0 then
      refuse("every selected vertex is bound, locked or has no normal", "vertex", vertices[1])
    elseif #done < #vertices then
      report(("Skipped %d vertices that are bound, locked or have no normal."):format(#vertices - #done))
    end
    terrain:write(changes, "offsets")
    terrain:set("vertex", done, { type = p.type ~= "keep" and p.type or nil })
  end,
}
