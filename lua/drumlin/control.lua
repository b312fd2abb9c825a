--- A control is one of the points that shape the ground, and is known by a number.
local control = {}

---@alias Control integer

---@param vertex integer
---@return Control
function control.vertex(vertex)
  return vertex * 8
end

---@param edge integer
---@param which integer 1 or 2, as in the edge's `vertices`
---@return Control
function control.handle(edge, which)
  assert(which == 1 or which == 2, "the end of an edge must be 1 or 2")
  return edge * 8 + which
end

---@param patch integer
---@param corner integer 1 to 4, as in the patch's `vertices`
---@return Control
function control.interior(patch, corner)
  assert(corner >= 1 and corner <= 4, "the corner of a patch must be 1 to 4")
  return patch * 8 + 3 + corner
end

--- The handle of an edge at one of its vertices.
---@param terrain Terrain
---@param edge integer
---@param vertex integer
---@return Control
function control.handle_at(terrain, edge, vertex)
  return control.handle(
    edge,
    assert(table.find(terrain:edge(edge).vertices, vertex), "the edge does not end there")
  )
end

---@param number Control
---@return "vertex"|"handle"|"interior" kind, integer id of its vertex, edge or patch
function control.split(number)
  local slot = number % 8
  return slot == 0 and "vertex" or slot < 3 and "handle" or "interior", math.floor(number / 8)
end

return control
