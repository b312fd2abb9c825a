--- Soft selection: how much the vertices near the selection follow it.

local soft = {}

local readf64 = buffer.readf64

-- With more marks than this, they would only hide the ground.
local MOST_MARKED = 3000
-- The { s, t } of each corner of a patch.
local CORNERS = { { 0, 0 }, { 0, 1 }, { 1, 1 }, { 1, 0 } }

--- The weight of a vertex, from 1 at the selection to 0 at the radius, and its gradient.
---@param measures buffer from `Terrain:near`
---@param index integer the vertex's place among the near ones
---@param radius number
---@return number weight, number x, number y, number z
function soft.falloff(measures, index, radius)
  local at = (index - 1) * 32
  local t = readf64(measures, at) / radius
  local slope = 6 * t * (t - 1) / radius
  return 1 - t * t * (3 - 2 * t),
    slope * readf64(measures, at + 8),
    slope * readf64(measures, at + 16),
    slope * readf64(measures, at + 24)
end

--- An `overlay`: a cross on each vertex that will follow, as large as its weight.
---@param terrain Terrain
---@param p { radius: number }
---@return OverlayLine[]
function soft.overlay(terrain, p)
  local lines = {}
  if p.radius == 0 or #terrain:selected_controls() > 0 then
    return lines
  end
  local near, measures = terrain:near(terrain:selected("vertex"), p.radius)
  for index, vertex in ipairs(#near <= MOST_MARKED and near or {}) do
    local arm, info = 0.4 * soft.falloff(measures, index, p.radius), terrain:vertex(vertex)
    for _, patch in ipairs((info.locked or info.host) and {} or info.patches) do
      local corner = table.find(terrain:patch(patch).vertices, vertex) --[[@as integer]]
      local from, next_corner = CORNERS[corner], CORNERS[corner % 4 + 1]
      local to = { from[1] + arm * (next_corner[1] - from[1]), from[2] + arm * (next_corner[2] - from[2]) }
      table.insert(lines, { patch = patch, from = from, to = to })
    end
  end
  return lines
end

return soft
