--- What rotating, scaling and flattening share: a pivot, and a linear map about it.
local param = require("drumlin.param")
local vec3 = require("drumlin.vec3")

local transform = {}

transform.pivot_param = param.choice("pivot", {
  choices = { "selection", "world", "zones", "selected_zones", "user" },
  doc = "The point that stays put",
})

--- The mean of the selected vertices.
---@param terrain Terrain
---@return Vec3
function transform.center(terrain)
  local sum_x, sum_y, sum_z = 0, 0, 0
  local count = terrain:each_position(function(x, y, z)
    sum_x, sum_y, sum_z = sum_x + x, sum_y + y, sum_z + z
  end)
  return count > 0 and vec3(sum_x, sum_y, sum_z) / count or refuse("nothing is selected")
end

---@param terrain Terrain
---@param kind string a value of `pivot_param`
---@return Vec3
function transform.pivot(terrain, kind)
  if kind == "selection" then
    return transform.center(terrain)
  elseif kind == "world" then
    return vec3(0, 0, 0)
  elseif kind == "user" then
    return terrain:user_pivot() or refuse("no user pivot has been set")
  end
  local zones = {}
  for _, zone in ipairs(kind == "zones" and terrain:all("zone") or terrain:selected("zone", "touching")) do
    if not terrain:zone(zone).frozen then
      table.insert(zones, zone)
    end
  end
  local low, high = terrain:bounds(terrain:convert("zone", zones, "vertex"))
  return low and high and (low + high) / 2 or refuse("nothing is selected")
end

--- Takes each selected vertex p to pivot + map(p - pivot), and its offsets and twists through `map`.
---@param terrain Terrain
---@param pivot Vec3
---@param map fun(x: number, y: number, z: number): number, number, number linear
---@param handles_ride? boolean leaves offsets and twists as they are
function transform.apply(terrain, pivot, map, handles_ride)
  ---@type Bend
  local function change(x, y, z)
    local new_x, new_y, new_z = map(x, y, z)
    return new_x - x, new_y - y, new_z - z
  end
  local bend = not handles_ride and change or nil
  terrain:deform(function(x, y, z)
    local dx, dy, dz = change(x - pivot.x, y - pivot.y, z - pivot.z)
    return dx, dy, dz, bend
  end)
end

return transform
