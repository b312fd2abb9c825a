--- What moving, rotating, scaling and flattening share: a pivot, a soft edge, and a linear map.
local handles = require("drumlin.handles")
local param = require("drumlin.param")
local region = require("drumlin.region")
local vec3 = require("drumlin.vec3")

local transform = {}

transform.pivot_param = param.choice("pivot", {
  choices = { "selection", "world", "zones", "selected_zones", "user" },
  doc = "The point that stays put",
})
transform.radius_param = param.length(
  "radius",
  { label = "Soft radius", min = 0, doc = "Soft selection: ground this near follows, less and less" }
)
transform.lock_handles_param =
  param.toggle("lock_handles", { doc = "At a corner vertex, one handle takes the others along" })

--- The mean of the selected vertices.
---@param terrain Terrain
---@return Vec3
function transform.vertex_center(terrain)
  local sum_x, sum_y, sum_z = 0, 0, 0
  local count = terrain:each_position(function(x, y, z)
    sum_x, sum_y, sum_z = sum_x + x, sum_y + y, sum_z + z
  end)
  return count > 0 and vec3(sum_x, sum_y, sum_z) / count or refuse("nothing is selected")
end

--- The mean of the selected handles and interiors or, if there are none, of the vertices.
---@param terrain Terrain
---@return Vec3
function transform.center(terrain)
  local controls, sum = terrain:selected_controls(), vec3(0, 0, 0)
  for _, point in ipairs(controls) do
    sum = sum + terrain:position(point)
  end
  return #controls > 0 and sum / #controls or transform.vertex_center(terrain)
end

--- Also serves as an op's `anchor`.
---@param terrain Terrain
---@param p { pivot: string }
---@return Vec3
function transform.pivot(terrain, p)
  if p.pivot == "selection" then
    return transform.center(terrain)
  elseif p.pivot == "world" then
    return vec3(0, 0, 0)
  elseif p.pivot == "user" then
    return terrain:user_pivot() or refuse("no user pivot has been set")
  end
  local zones = p.pivot == "zones" and terrain:all("zone") or terrain:selected("zone", "touching")
  local low, high = terrain:bounds(terrain:convert("zone", terrain:editable("zone", zones), "vertex"))
  return low and high and (low + high) / 2 or refuse("nothing is selected")
end

--- An `anchor` for an op that pushes patches up, or along their normal.
---@param terrain Terrain
---@param p { direction: string }
---@return Vec3 point, Vec3? direction
function transform.along_selection(terrain, p)
  return transform.vertex_center(terrain),
    p.direction == "normal" and region.facing(terrain, terrain:selected("patch")) or nil
end

---@alias LinearMap fun(x: number, y: number, z: number): number, number, number

--- Takes each selected vertex p to pivot + map(p - pivot), and its offsets and twists through `map`.
---@param terrain Terrain
---@param pivot Vec3
---@param map LinearMap
---@param radius number
---@param handles_ride? boolean leaves offsets and twists as they are
function transform.vertices(terrain, pivot, map, radius, handles_ride)
  ---@type Bend
  local function change(x, y, z)
    local new_x, new_y, new_z = map(x, y, z)
    return new_x - x, new_y - y, new_z - z
  end
  local bend = not handles_ride and change or nil
  terrain:deform(function(x, y, z)
    local dx, dy, dz = change(x - pivot.x, y - pivot.y, z - pivot.z)
    return dx, dy, dz, bend
  end, radius)
end

--- Acts on the selected handles and interiors if there are any, and otherwise on vertices.
---@param terrain Terrain
---@param p { pivot: string, radius: number, lock_handles: boolean }
---@param map LinearMap
function transform.apply(terrain, p, map)
  local pivot, controls = transform.pivot(terrain, p), terrain:selected_controls()
  if #controls == 0 then
    transform.vertices(terrain, pivot, map, p.radius)
    return
  end
  handles.move(terrain, controls, function(position)
    return pivot + vec3(map((position - pivot):unpack()))
  end, p.lock_handles)
end

return transform
