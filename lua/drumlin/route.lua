--- The middle line of a tunnel or an arch.

local curve = require("drumlin.curve")
local path = require("drumlin.path")
local profile = require("drumlin.profile")
local vec3 = require("drumlin.vec3")

local route = {}

--- An arch stands on feet this much wider than its curve says.
route.FEET = 1.6

--- The curve's points that lie between the mouths, from the first mouth on, and its widths at its ends.
---@param terrain Terrain
---@param mouths Mouth[]
---@param p TunnelParams
---@return CurvePoint[] between, number? first, number? last
local function waypoints(terrain, mouths, p)
  local points, between = p.curve ~= "" and curve.named(terrain, p.curve).points or {}, {}
  ---@param index integer
  ---@param which integer
  ---@return number
  local function away(index, which)
    return (curve.position(terrain, points[index]) - mouths[which].center):length()
  end
  if #points == 0 then
    return between
  end
  local is_backwards = away(1, 1) + away(#points, 2) > away(1, 2) + away(#points, 1)
  for step = 1, #points do
    local index = is_backwards and #points + 1 - step or step
    local is_clear = away(index, 1) > 1.3 * mouths[1].radius and away(index, 2) > 1.3 * mouths[2].radius
    between[#between + 1] = is_clear and points[index] or nil
  end
  return between, points[is_backwards and #points or 1].width, points[is_backwards and 1 or #points].width
end

--- A point that was clicked onto the ground only says where the tube passes under, or over.
---@param terrain Terrain
---@param points CurvePoint[]
---@param is_arch boolean
---@param rise number
---@param aspect number
local function give_heights(terrain, points, is_arch, rise, aspect)
  local along, before = { 0 }, 1
  for index = 2, #points do
    local span = points[index].position - points[index - 1].position
    along[index] = along[index - 1] + math.sqrt(span.x ^ 2 + span.y ^ 2) + 1e-6
  end
  for after = 2, #points do
    for index = before + 1, points[after].grounded and 0 or after - 1 do
      local point, share = points[index], (along[index] - along[before]) / (along[after] - along[before])
      local x, y, from = point.position.x, point.position.y, points[before].position.z
      local z = from + (points[after].position.z - from) * share + 4 * rise * share * (1 - share)
      local ground, clear = path.ground_at(terrain, x, y), 1.1 * aspect * point.width
      point.position =
        vec3(x, y, not ground and z or is_arch and math.max(z, ground + clear) or math.min(z, ground - clear))
    end
    before = points[after].grounded and before or after
  end
end

---@param terrain Terrain
---@param point CurvePoint
---@return boolean
local function is_in_the_air(terrain, point)
  local hit = not point.grounded and terrain:nearest(point.position)
  return hit and (point.position - hit.position):dot(hit.normal) > 0 or false
end

---@param terrain Terrain
---@param points CurvePoint[]
---@param p TunnelParams
---@return boolean
function route.is_arch(terrain, points, p)
  return p.kind == "arch"
    or p.kind == "auto" and #points > 0 and is_in_the_air(terrain, points[math.ceil(#points / 2)])
end

--- The way that a tube leaves the ground: towards a place, but not at too shallow an angle.
---@param normal Vec3
---@param toward Vec3
---@param is_arch boolean
---@return Vec3
function route.heading(normal, toward, is_arch)
  local square, angle, wanted = normal * (is_arch and 1 or -1), math.rad(is_arch and 20 or 62), toward:unit()
  local aside = (wanted - square * wanted:dot(square)):unit()
  return wanted:dot(square) >= math.cos(angle) and wanted
    or (square * math.cos(angle) + aside * math.sin(angle)):unit()
end

--- Pushes a line into the ground wherever a tube along it would come out, but for at its ends.
---@param terrain Terrain
---@param samples Sample[]
---@param step number
---@param aspect number
---@return Sample[] samples, number step
local function buried(terrain, samples, step, aspect)
  for _ = 1, 12 do
    local pushes, most = { {}, {}, {} }, 0
    for index, sample in ipairs(samples) do
      local at, from_end = vec3(sample[1], sample[2], sample[3]), step * math.min(index - 1, #samples - index)
      local cover = math.min(0.85 * sample[4] * math.max(aspect, 1), 0.6 * from_end)
      local hit = assert(terrain:nearest(at))
      local short =
        math.max(cover - ((hit.position - at):dot(hit.normal) > 0 and hit.distance or -hit.distance), 0)
      local push = hit.normal * (from_end > 0 and -short or 0)
      pushes[1][index], pushes[2][index], pushes[3][index], most =
        push.x, push.y, push.z, math.max(most, push:length() / sample[4])
    end
    if most < 0.1 then
      break
    end
    for axis, amounts in ipairs(pushes) do
      for index, amount in ipairs(profile.smoothed(amounts, 1.5 * samples[1][4] / step)) do
        samples[index][axis] = samples[index][axis] + amount
      end
    end
  end
  return curve.evened(samples, 3)
end

---@param terrain Terrain
---@param first Mouth
---@param last Mouth
---@param p TunnelParams
---@return Sample[] samples, number step, boolean is_arch
function route.between(terrain, first, last, p)
  local points, first_width, last_width = waypoints(terrain, { first, last }, p)
  local natural = 1.1 * math.min(first.clearance, last.clearance)
  local is_arch = route.is_arch(terrain, points, p)
  if #points == 0 then
    local width = (first_width and (first_width + last_width) / 2 or natural)
      * (is_arch and not first_width and 0.7 or 1)
    points[1] = { position = (first.center + last.center) / 2, width = width, grounded = true }
  end
  table.insert(points, 1, { position = first.center, width = first_width or natural, grounded = false })
  table.insert(points, { position = last.center, width = last_width or natural, grounded = false })
  for index, point in ipairs(points) do
    local is_foot = is_arch and (index == 1 or index == #points)
    point.width = (p.width or point.width) * (is_foot and route.FEET or 1)
  end
  local upness = math.max(first.normal.z + last.normal.z, 0) / 2
  give_heights(
    terrain,
    points,
    is_arch,
    p.rise or is_arch and 0.45 * upness * (last.center - first.center):length() or 0,
    p.aspect
  )

  local start = route.heading(first.normal, points[2].position - first.center, is_arch)
  local finish = -route.heading(last.normal, points[#points - 1].position - last.center, is_arch)
  local samples, step = curve.spline(points, 3, start, finish)
  local is_free_to_dive = not is_arch and not p.rise
  for index = 2, #points - 1 do
    is_free_to_dive = is_free_to_dive and points[index].grounded
  end
  if is_free_to_dive then
    samples, step = buried(terrain, samples, step, p.aspect)
  end
  return samples, step, is_arch
end

return route
