--- Questions about a set of patches taken as one piece of ground.
local vec3 = require("drumlin.vec3")

local region = {}

--- Some patches, and all that touch them.
---@param terrain Terrain
---@param patches integer[]
---@return integer[]
function region.around(terrain, patches)
  return terrain:convert(
    "vertex",
    terrain:convert("patch", patches, "vertex", "touching"),
    "patch",
    "touching"
  )
end

---@param ids integer[]
---@return table<integer, boolean>
function region.set_of(ids)
  local set = {}
  for _, id in ipairs(ids) do
    set[id] = true
  end
  return set
end

---@param ids integer[]
---@param others integer[]
---@return integer[]
function region.without(ids, others)
  local dropped, rest = region.set_of(others), {}
  for _, id in ipairs(ids) do
    rest[#rest + 1] = not dropped[id] and id or nil
  end
  return rest
end

--- All that can be reached from some ids, in the order in which it is found.
---@param seeds integer[]
---@param neighbours fun(id: integer): integer[]
---@return integer[]
function region.flood(seeds, neighbours)
  local found, seen = table.clone(seeds), region.set_of(seeds)
  -- The list grows as it is walked.
  for _, id in ipairs(found) do
    for _, other in ipairs(neighbours(id)) do
      found[#found + 1] = not seen[other] and other or nil
      seen[other] = true
    end
  end
  return found
end

--- The patches that share a vertex or a bind with this one.
---@param terrain Terrain
---@param patch integer
---@return integer[]
function region.neighbours(terrain, patch)
  local near = terrain:convert("vertex", terrain:patch(patch).vertices, "patch", "touching")
  for side = 1, 4 do
    local across = terrain:across(patch, side)
    table.move(across, 1, #across, #near + 1, near)
  end
  return near
end

--- A side of a patch, running as the patch does: anticlockwise seen from the front.
---@class Side
---@field patch integer
---@field index integer 1 to 4
---@field edge integer
---@field from integer vertex
---@field to integer vertex
---@field tiles integer along it

---@param terrain Terrain
---@param patch integer
---@return Side[]
function region.sides(terrain, patch)
  local info, sides = terrain:patch(patch), {}
  for side, edge in ipairs(info.edges) do
    local tiles = side % 2 == 1 and info.order_t or info.order_s
    sides[side] = {
      patch = patch,
      index = side,
      edge = edge,
      from = info.vertices[side],
      to = info.vertices[side % 4 + 1],
      tiles = tiles,
    }
  end
  return sides
end

--- The sides at which the patches meet the rest of the ground. Open edges are not among them.
---@param terrain Terrain
---@param patches integer[]
---@return Side[]
function region.rim(terrain, patches)
  local inside, rim = region.set_of(patches), {}
  for _, patch in ipairs(patches) do
    for index, side in ipairs(region.sides(terrain, patch)) do
      local across, outside = terrain:across(patch, index), 0
      for _, other in ipairs(across) do
        outside = outside + (inside[other] and 0 or 1)
      end
      if outside > 0 and outside < #across then
        refuse(
          ("edge %d hosts a bind, and only some of its fine patches are selected"):format(side.edge),
          "edge",
          side.edge
        )
      elseif outside > 0 then
        table.insert(rim, side)
      end
    end
  end
  return rim
end

--- The patches in groups that are connected through vertices or binds.
---@param terrain Terrain
---@param patches integer[]
---@return integer[][]
function region.islands(terrain, patches)
  local waiting, islands = region.set_of(patches), {}
  for _, first in ipairs(patches) do
    if waiting[first] then
      waiting[first] = nil
      local island = region.flood({ first }, function(patch)
        local inside = {}
        for _, other in ipairs(region.neighbours(terrain, patch)) do
          inside[#inside + 1], waiting[other] = waiting[other] and other or nil, nil
        end
        return inside
      end)
      table.insert(islands, island)
    end
  end
  return islands
end

-- Three Gauss points a side integrate a bicubic's normal exactly.
local GAUSS = { { 0.5 - math.sqrt(0.15), 5 / 18 }, { 0.5, 8 / 18 }, { 0.5 + math.sqrt(0.15), 5 / 18 } }

--- The direction that the patches face, weighted by area. Refuses if they face all ways.
---@param terrain Terrain
---@param patches integer[]
---@return Vec3
function region.facing(terrain, patches)
  local sum, area = vec3(0, 0, 0), 0
  for _, patch in ipairs(patches) do
    for _, s in ipairs(GAUSS) do
      for _, t in ipairs(GAUSS) do
        local along_s, along_t = terrain:derivatives(patch, s[1], t[1])
        local normal = along_t:cross(along_s) * (s[2] * t[2])
        sum, area = sum + normal, area + normal:length()
      end
    end
  end
  if sum:length() <= 0.001 * area then
    refuse("the selection faces all ways, so it has no normal", "patch", patches[1])
  end
  return sum:unit()
end

--- The greatest slope of a patch, in degrees from level, among nine places on it. Over 90 is an overhang.
---@param terrain Terrain
---@param patch integer
---@return number
function region.steepest(terrain, patch)
  local least = 1
  for s = 1, 5, 2 do
    for t = 1, 5, 2 do
      local _, normal = terrain:point(patch, s / 6, t / 6)
      least = math.min(least, normal.z)
    end
  end
  return math.deg(math.acos(math.max(least, -1)))
end

return region
