--- Adds patches by their corners, and joins each to the open edges that it runs along.
local control = require("drumlin.control")
local rims = require("drumlin.rims")

local weave = {}

---@class Weaver
---@field terrain Terrain
---@field patches integer[] those that it has added
---@field private zone integer
---@field private fresh table<integer, boolean> its own vertices, which have no edges but its own
---@field private waiting table<integer, table<integer, integer>> its open edges, by the ends that a patch would run between
local Weaver = {}
Weaver.__index = Weaver

---@param terrain Terrain
---@param zone integer
---@return Weaver
function weave.new(terrain, zone)
  return setmetatable({ terrain = terrain, zone = zone, patches = {}, fresh = {}, waiting = {} }, Weaver)
end

---@param point Point
---@param terms? Terms
---@return integer
function Weaver:vertex(point, terms)
  local vertex = self.terrain:add_vertex(point, terms)
  self.fresh[vertex] = true
  return vertex
end

--- The open edges that lead from one vertex to another, where splitting has made 2 or 4 of one.
---@param terrain Terrain
---@param from integer
---@param to integer
---@param left integer how many it may still take
---@return integer[]?
local function chain(terrain, from, to, left)
  for _, edge in ipairs(terrain:vertex(from).edges) do
    local info = terrain:edge(edge)
    local side = info.role == "open" and #info.patches == 1 and rims.side(terrain, edge, true)
    if
      side and side.to == from and side.from == to or #info.patches == 0 and table.find(info.vertices, to)
    then
      return { edge }
    elseif side and side.to == from and left > 1 and not terrain:attribute("vertex", side.from, "corner") then
      local rest = chain(terrain, side.from, to, left - 1)
      if rest then
        return table.move(rest, 1, #rest, 2, { edge })
      end
    end
  end
end

--- An edge for a patch to run along, and whether it is new.
---@param from integer
---@param to integer
---@param is_alone? boolean nothing joins it
---@return integer, boolean, integer[]? fine edges to bind to it
function Weaver:edge(from, to, is_alone)
  local terrain, known = self.terrain, not is_alone and self.waiting[from] and self.waiting[from][to]
  if known then
    self.waiting[from][to] = nil
    return known, false
  end
  local found = not (is_alone or self.fresh[from] or self.fresh[to]) and chain(terrain, from, to, 4) or {}
  if #found == 1 then
    return found[1], false
  end
  local edge = terrain:add_edge(from, to)
  if #found == 2 or #found == 4 then
    for which, vertex in ipairs({ from, to }) do
      local handle = control.handle_at(terrain, found[which == 1 and 1 or #found], vertex)
      terrain:place(
        control.handle(edge, which),
        { 0, 0, 0 },
        { [handle] = #found, [control.vertex(vertex)] = 1 - #found }
      )
    end
    return edge, false, found
  elseif not is_alone then
    self.waiting[to] = self.waiting[to] or {}
    self.waiting[to][from] = edge
  end
  return edge, true
end

--- The vertices run anticlockwise seen from its front.
---@param corners integer[]
---@param is_alone? fun(from: integer, to: integer): boolean
---@return integer patch, integer[] edges, boolean[] are_new
function Weaver:quad(corners, is_alone)
  local edges, are_new, binds = {}, {}, {}
  for side, from in ipairs(corners) do
    local to = corners[side % 4 + 1]
    edges[side], are_new[side], binds[side] = self:edge(from, to, is_alone and is_alone(from, to))
  end
  local patch = self.terrain:add_patch(edges, self.zone)
  for side = 1, 4 do
    if binds[side] then
      self.terrain:bind(edges[side], binds[side])
    end
  end
  self.patches[#self.patches + 1] = patch
  return patch, edges, are_new
end

--- Removes patches, and any zone that has no others.
---@param terrain Terrain
---@param patches integer[]
function weave.remove(terrain, patches)
  local zones = terrain:convert("patch", patches, "zone", "touching")
  terrain:remove(patches)
  for _, zone in ipairs(zones) do
    if terrain:zone(zone).patch_count == 0 then
      terrain:remove_zone(zone)
    end
  end
end

return weave
