--- Questions about a set of patches taken as one piece of ground.
local vec3 = require("drumlin.vec3")

local region = {}

---@param ids integer[]
---@return table<integer, boolean>
function region.set_of(ids)
  local set = {}
  for _, id in ipairs(ids) do
    set[id] = true
  end
  return set
end

--- The selected patches. Refuses if there is none.
---@param terrain Terrain
---@param reach? Reach
---@return integer[]
function region.selected(terrain, reach)
  local patches = terrain:selected("patch", reach)
  return #patches > 0 and patches or refuse("no patch is selected")
end

--- A side of a patch, running as the patch does: anticlockwise seen from the front.
---@class Side
---@field patch integer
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
      local island = { first }
      -- The list grows as it is walked.
      for _, patch in ipairs(island) do
        local near = terrain:convert("vertex", terrain:patch(patch).vertices, "patch", "touching")
        for side = 1, 4 do
          local across = terrain:across(patch, side)
          table.move(across, 1, #across, #near + 1, near)
        end
        for _, other in ipairs(near) do
          if waiting[other] then
            waiting[other] = nil
            table.insert(island, other)
          end
        end
      end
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

return region
