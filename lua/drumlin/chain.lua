--- A chain of edges, as a line to build along.

local control = require("drumlin.control")
local path = require("drumlin.path")
local selection = require("drumlin.selection")
local vec3 = require("drumlin.vec3")

local chain = {}

local STEPS_AN_EDGE = 24

--- The selected edges in order, from the lower end. Refuses unless they are one chain or one loop.
---@param terrain Terrain
---@return integer[] edges, integer[] vertices one more than the edges
function chain.selected(terrain)
  local selected, at_vertex, first = selection.needed(terrain, "edge"), {}, nil
  for _, edge in ipairs(selected) do
    for _, vertex in ipairs(terrain:edge(edge).vertices) do
      at_vertex[vertex] = at_vertex[vertex] or {}
      table.insert(at_vertex[vertex], edge)
    end
  end
  local lowest = math.huge
  for _, vertex in ipairs(terrain:convert("edge", selected, "vertex")) do
    local height = terrain:position(control.vertex(vertex)).z
    if #at_vertex[vertex] > 2 then
      refuse(("the selected edges fork at vertex %d; select one chain"):format(vertex), "vertex", vertex)
    elseif #at_vertex[vertex] == 1 and height < lowest then
      first, lowest = vertex, height
    end
  end
  local edges, vertices = {}, { first or terrain:edge(selected[1]).vertices[1] }
  repeat
    local here = at_vertex[vertices[#vertices]]
    local edge = here[1] ~= edges[#edges] and here[1] or here[2]
    if edge then
      local ends = terrain:edge(edge).vertices
      table.insert(vertices, ends[1] == vertices[#vertices] and ends[2] or ends[1])
      table.insert(edges, edge)
    end
  until not edge or vertices[#vertices] == vertices[1]
  if #edges < #selected then
    refuse("the selected edges are in several pieces; select one chain")
  end
  return edges, vertices
end

---@class Station
---@field position Vec3
---@field forward Vec3 level, and of length 1
---@field right Vec3 likewise

--- Evenly spaced places along the selected chain, both ends among them, from its lower end.
---@param terrain Terrain
---@param spacing number about how far apart, seen from above
---@return Station[]
function chain.stations(terrain, spacing)
  local edges, vertices = chain.selected(terrain)
  local line = {}
  for index, edge in ipairs(edges) do
    local from, to = vertices[index], vertices[index + 1]
    local a, b =
      terrain:position(control.vertex(from)), terrain:position(control.handle_at(terrain, edge, from))
    local d, c = terrain:position(control.vertex(to)), terrain:position(control.handle_at(terrain, edge, to))
    for step = index > 1 and 1 or 0, STEPS_AN_EDGE do
      local t = step / STEPS_AN_EDGE
      local point = a * (1 - t) ^ 3 + b * (3 * t * (1 - t) ^ 2) + c * (3 * t * t * (1 - t)) + d * t ^ 3
      table.insert(line, { point:unpack() })
    end
  end
  local length = path.length(line, 2)
  if length < 1e-3 then
    refuse("the selected edges run straight up")
  end
  local count = math.max(1, math.round(length / spacing))
  local points, stations = path.spaced(line, 2, length / count), {}
  points[count + 1] = line[#line]
  for index = 1, count + 1 do
    local here, before, after =
      points[index], points[math.max(index - 1, 1)], points[math.min(index, count) + 1]
    local forward = vec3(after[1] - before[1], after[2] - before[2], 0):unit()
    stations[index] = {
      position = vec3(here[1], here[2], here[3]),
      forward = forward,
      right = vec3(forward.y, -forward.x, 0),
    }
  end
  return stations
end

return chain
