--- Widens or narrows a set of patches at its rim, as a bevel does.
local control = require("drumlin.control")

local outline = {}

--- Where two rim edges meet at a sharp angle, the vertex moves at most this many outlines.
local MITRE_LIMIT = 3

---@param terrain Terrain
---@param edge integer
---@return Vec3
local function chord(terrain, edge)
  local ends = terrain:edge(edge).vertices
  return terrain:position(control.vertex(ends[2])) - terrain:position(control.vertex(ends[1]))
end

--- Moves the rim's vertices out by `distance`, square to `directions[patch]`, so that straight
--- stretches move by exactly that. Handles shrink or grow with their edges.
---@param terrain Terrain
---@param rim { patch: integer, from: integer, to: integer }[]
---@param directions table<integer, Vec3> by patch
---@param distance number
function outline.shift(terrain, rim, directions, distance)
  local normals, vertices, before = {}, {}, terrain:snapshot()
  for _, side in ipairs(rim) do
    local along = terrain:position(control.vertex(side.to)) - terrain:position(control.vertex(side.from))
    for _, vertex in ipairs({ side.from, side.to }) do
      vertices[#vertices + 1] = not normals[vertex] and terrain:is_free(control.vertex(vertex)) and vertex
        or nil
      normals[vertex] = normals[vertex] or {}
      table.insert(normals[vertex], along:cross(directions[side.patch]):unit())
    end
  end
  for _, vertex in ipairs(vertices) do
    local first, second = normals[vertex][1], normals[vertex][2] or normals[vertex][1]
    local mitre = (first + second) / math.max(1 + first:dot(second), 1e-9)
    terrain:place(
      control.vertex(vertex),
      mitre:unit() * math.min(mitre:length(), MITRE_LIMIT) * distance,
      { [control.vertex(vertex)] = 1 }
    )
  end
  for _, edge in ipairs(terrain:convert("vertex", vertices, "edge", "touching")) do
    local old, new = chord(before, edge), chord(terrain, edge)
    if old:length() > 0 and (new:dot(old) <= 0 or new:length() < 0.01 * old:length()) then
      -- The edge may be a copy, which is gone again once the op has refused.
      refuse(
        ("an outline of %g would shrink an edge of the top to nothing"):format(distance),
        "patch",
        terrain:edge(edge).patches[1]
      )
    end
    local ratio = old:length() > 0 and new:length() / old:length() or 1
    for which, vertex in ipairs(terrain:edge(edge).vertices) do
      local handle = control.handle(edge, which)
      if terrain:is_free(handle) then
        terrain:place(handle, { 0, 0, 0 }, { [control.vertex(vertex)] = 1 - ratio, [handle] = ratio })
      end
    end
  end
end

return outline
