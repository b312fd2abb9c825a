--- Strews places over the ground, evenly by its true area. Each patch has its own chance, so an edit moves only
--- those on it, and those within their spacing.
local chance = require("drumlin.chance")
local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local nearby = require("drumlin.nearby")
local region = require("drumlin.region")
local tiling = require("drumlin.tiling")

local scatter = {}

local BATCH = 1024
local MOST_ON_A_PATCH = 1e6

---@class Spot
---@field position Vec3
---@field normal? Vec3 of the ground, if it is to be set down on the baked triangles
---@field key integer for its chance
---@field facing? Vec3 otherwise it is turned by chance
---@field s? number
---@field t? number
---@field patch integer whose chunk it goes with

---@param terrain Terrain
---@param patch integer
---@param s number
---@param t number
---@return number square metres to a unit of s and t
local function stretch(terrain, patch, s, t)
  local along_s, along_t = terrain:derivatives(patch, s, t)
  return along_s:cross(along_t):length()
end

--- Those that a mask lets through. It is worked out only round them.
---@param terrain Terrain
---@param given string
---@param patches integer[] that they lie on
---@param spots Spot[] with their s and t, patch by patch
---@return Spot[]
local function masked(terrain, given, patches, spots)
  -- With the patches round them, a mask has the same weights whichever batch asks.
  local points, kept = lattice.of(terrain, region.around(terrain, patches)), {}
  ---@param value fun(point: integer): number
  ---@param visit fun(spot: Spot, blended: number)
  local function each(value, visit)
    local patch, info, own = nil, nil, nil
    for _, spot in ipairs(spots) do
      if spot.patch ~= patch then
        patch, info, own = spot.patch, terrain:patch(spot.patch), points.points:points_of(spot.patch)
      end
      visit(
        spot,
        lattice.between(assert(info), spot.s, spot.t, function(index)
          return value(assert(own)[index])
        end)
      )
    end
  end
  local where = buffer.create(8 * points.count)
  each(function(point)
    buffer.writef64(where, 8 * point, 1)
    return 0
  end, function() end)
  local weights = mask.weights(points, given, where)
  each(function(point)
    return buffer.readf64(weights, 8 * point)
  end, function(spot, weight)
    kept[#kept + 1] = chance.draw(spot.key, 4) < weight and spot or nil
  end)
  points:free()
  return kept
end

--- Whether a place passes the rule's class, slopes, heights and material.
---@param terrain Terrain
---@param rule table<string, any>
---@param slopes { floor_slope: number, roof_slope: number }
---@return fun(patch: integer, s: number, t: number, position: Vec3, normal: Vec3): boolean
local function filter(terrain, rule, slopes)
  local set = rule.material and tiling.set(terrain, rule.material)
  return function(patch, s, t, position, normal)
    local slope, tag = normal:slope(), terrain:attribute("patch", patch, "class")
    local class = tag == "cap" and "wall"
      or tag
      or slope <= slopes.floor_slope + 1e-7 and "floor"
      or slope >= slopes.roof_slope - 1e-7 and "roof"
      or "wall"
    return (rule.class == "any" or class == rule.class)
      and slope >= (rule.min_slope or 0)
      and slope <= (rule.max_slope or 180)
      and position.z >= (rule.min_height or -math.huge)
      and position.z <= (rule.max_height or math.huge)
      and (not set or tiling.set_at(terrain, patch, s, t) == set)
  end
end

--- Darts fall at random in s, t and a third axis, and those under the patch's stretch count. So more density or more
--- stretch adds some, and leaves the others where they are.
---@param terrain Terrain
---@param rule table<string, any>
---@param key integer
---@param patch integer
---@param visit fun(s: number, t: number, key: integer)
local function throw(terrain, rule, key, patch, visit)
  local most, height, count = 0.0, 0.0, 0
  for sample = 0, 15 do
    most = math.max(most, 1.25 * stretch(terrain, patch, sample % 4 / 3, math.floor(sample / 4) / 3))
  end
  if most * rule.density > MOST_ON_A_PATCH then
    refuse(("that is over a million props on patch %d: lower the density"):format(patch), "patch", patch)
  end
  key = chance.mix(key, patch)
  while true do
    count = count + 1
    local own = chance.mix(key, count)
    height = height - math.log(chance.draw(own, 1)) / rule.density
    if height > most then
      return
    end
    local s, t = chance.draw(own, 2), chance.draw(own, 3)
    if height < stretch(terrain, patch, s, t) then
      visit(s, t, own)
    end
  end
end

--- Of two that are too near, the one with the lower key stays, whatever becomes of that.
---@param spots Spot[]
---@param spacing number
---@return fun(spot: Spot): boolean
local function room_among(spots, spacing)
  local near = nearby.new(spacing)
  for _, spot in ipairs(spacing > 0 and spots or {}) do
    near:add(spot, spot.position, spot.position)
  end
  return function(spot)
    local x, y, z = spot.position:unpack()
    for _, other in ipairs(spacing > 0 and near:at(x, y) or {}) do
      local at = other.position
      if
        other.key <= spot.key
        and other ~= spot
        and (at.x - x) ^ 2 + (at.y - y) ^ 2 + (at.z - z) ^ 2 < spacing ^ 2
      then
        return false
      end
    end
    return true
  end
end

---@param terrain Terrain
---@param rule table<string, any>
---@param key integer
---@param patches integer[]
---@param slopes { floor_slope: number, roof_slope: number }
---@return Spot[]
function scatter.spots(terrain, rule, key, patches, slopes)
  local kept, passes = {}, filter(terrain, rule, slopes)
  local batches = rule.density > 0 and terrain:clusters(patches, BATCH) or {}
  for index, batch in ipairs(batches) do
    if index % 8 == 0 then
      progress(index / #batches, "Scattering")
    end
    local is_own, spots = {}, {}
    local near = rule.spacing > 0 and terrain:patches_in_reach(batch, rule.spacing) or batch
    for _, patch in ipairs(batch) do
      is_own[patch] = true
    end
    for _, patch in ipairs(near) do
      throw(terrain, rule, key, patch, function(s, t, own)
        local position, normal = terrain:point(patch, s, t)
        spots[#spots + 1] = passes(patch, s, t, position, normal)
            and { position = position, normal = normal, key = own, patch = patch, s = s, t = t }
          or nil
      end)
    end
    spots = rule.mask ~= "" and masked(terrain, rule.mask, near, spots) or spots
    local has_room = room_among(spots, rule.spacing)
    for _, spot in ipairs(spots) do
      kept[#kept + 1] = is_own[spot.patch] and has_room(spot) and spot or nil
    end
  end
  return kept
end

return scatter
