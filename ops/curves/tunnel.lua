local curve = require("drumlin.curve")
local ease = require("drumlin.ease")
local mouth = require("drumlin.mouth")
local param = require("drumlin.param")
local path = require("drumlin.path")
local region = require("drumlin.region")

local tube = require("drumlin.tube")
local vec3 = require("drumlin.vec3")

---@class TunnelParams
---@field curve string
---@field kind string
---@field width? number
---@field aspect number
---@field rise? number
---@field roughness number
---@field rounding number
---@field seed integer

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

--- Towards a place, but no further than an angle from square to the ground.
---@param square Vec3
---@param toward Vec3
---@param degrees number
---@return Vec3
local function heading(square, toward, degrees)
  local cos, wanted = math.cos(math.rad(degrees)), toward:unit()
  local aside = (wanted - square * wanted:dot(square)):unit()
  return wanted:dot(square) >= cos and wanted or (square * cos + aside * math.sin(math.rad(degrees))):unit()
end

--- How far from square to the ground a cave, and an arch, may leave it.
local CAVE_DEGREES, ARCH_DEGREES = 62, 20

--- Mouths at the two ends of the curve.
---@param terrain Terrain
---@param p TunnelParams
---@return Mouth[]
local function mouths_of_curve(terrain, p)
  local points, mouths = curve.named(terrain, p.curve).points, {}
  if #points < 2 then
    refuse("the curve needs a second point")
  end
  local is_arch = p.kind == "arch"
    or p.kind == "auto" and is_in_the_air(terrain, points[math.ceil(#points / 2)])
  local places = { curve.position(terrain, points[1]), curve.position(terrain, points[#points]) }
  for pass = 0, 3 do
    local which = pass % 2 + 1
    local width, hit = p.width or points[which == 1 and 1 or #points].width, terrain:nearest(places[which])
    if not hit or hit.distance > width then
      refuse("both ends of the curve must be on the ground")
    elseif pass < 2 then
      mouth.make_room(terrain, hit.position, width)
    else
      local facing = region.facing(terrain, terrain:patches_near({ hit.position }, width / 2))
      local ahead = heading(
        facing * (is_arch and 1 or -1),
        places[3 - which] - places[which],
        is_arch and ARCH_DEGREES or CAVE_DEGREES
      )
      mouths[which] = mouth.at(terrain, hit.position, ahead, { width / 2, p.aspect * width / 2 })
    end
  end
  return mouths
end

--- The one with fewer sides first.
---@param terrain Terrain
---@param p TunnelParams
---@return Mouth, Mouth
local function mouths_for(terrain, p)
  local selected, mouths = terrain:selected("patch"), nil
  if #terrain:curve_names() > 0 and (#selected == 0 or #selected == terrain:count("patch")) then
    p.curve, mouths = curve.named(terrain, p.curve).name, mouths_of_curve(terrain, p)
    selected = table.move(
      mouths[1].members,
      1,
      #mouths[1].members,
      #mouths[2].members + 1,
      table.clone(mouths[2].members)
    )
  end
  local islands = region.islands(terrain, selected)
  if #islands ~= 2 then
    refuse(
      mouths and "the ends of the curve are too close together for their mouths"
        or ("select two groups of patches that do not touch, or draw a curve and select nothing; the selection makes %d"):format(
          #islands
        )
    )
  end
  mouths = mouths or { mouth.of(terrain, islands[1]), mouth.of(terrain, islands[2]) }
  local fewer = #mouths[1].sides <= #mouths[2].sides and 1 or 2
  return mouths[fewer], mouths[3 - fewer]
end

---@param terrain Terrain
---@param before Terrain
---@param patches integer[] of a cave
---@param mouths Mouth[]
local function warn_of_breaks(terrain, before, patches, mouths)
  for _, patch in ipairs(patches) do
    local middle = terrain:point(patch, 0.5, 0.5)
    local is_lip = (middle - mouths[1].center):length() < 1.2 * mouths[1].radius
      or (middle - mouths[2].center):length() < 1.2 * mouths[2].radius
    local hit = not is_lip and before:nearest(middle)
    if hit and (middle - hit.position):dot(hit.normal) > 0 then
      report(
        ("It breaks through the ground at (%.0f, %.0f): make it narrower, or lower its rise."):format(
          middle.x,
          middle.y
        )
      )
      return
    end
  end
end

--- Roughens the tube, which is selected, and rounds off the corners that patches left at its mouths.
---@param terrain Terrain
---@param mouths Mouth[]
---@param width number
---@param p TunnelParams
local function weather(terrain, mouths, width, p)
  if p.roughness > 0 then
    terrain:sculpt(function(x, y, z, nx, ny, nz)
      local metres = 0.3 * width * p.roughness * ease.noise(p.seed, 3, 1.3 * width, x, y, z)
      return metres * nx, metres * ny, metres * nz
    end)
  end
  for _, rounded in ipairs(p.rounding > 0 and mouths or {}) do
    local rim = { rounded.sides[#rounded.sides].position }
    for _, side in ipairs(rounded.sides) do
      table.insert(rim, side.position)
    end
    local radius = math.max(1.3 * rounded.clearance, 4)
    local passes = math.clamp(math.ceil(p.rounding * radius ^ 2 / 2), 1, 400)
    ops.relax(terrain, { path = rim, radius = radius, falloff = "smooth", passes = passes })
  end
  if #terrain:residuals().patches > 0 then
    ops.refine(terrain, { tolerance = width / 30, smallest = width / 8 })
    terrain:drop_ghost()
  end
end

return {
  label = "Tunnel",
  doc = "Digs a cave, or raises an arch, between two selected groups of patches. With nothing selected, between the ends of a curve.",

  overlay = curve.overlay,
  params = {
    param.curve("curve", { doc = "Its way and its widths. Between selected mouths, none means straight" }),
    param.choice("kind", {
      choices = { "auto", "cave", "arch" },
      doc = "Auto is a cave, unless the curve is lifted into the air",
    }),
    param.length("width", { optional = true, min = 0.1, doc = "In place of the curve's, or the mouths'" }),
    param.number("aspect", { default = 0.8, min = 0.05, max = 20, doc = "Its height over its width" }),
    param.length("rise", { optional = true, doc = "Of its middle, over the straight way" }),
    param.number("roughness", { default = 0.5, min = 0, max = 1, doc = "At 0 it is a smooth pipe" }),
    param.number("rounding", {
      default = 0.5,
      min = 0,
      max = 1,
      doc = "How much the mouths are worn round. At 0 the ground about them stays",
    }),
    param.seed("seed", { doc = "Another number gives other rock" }),
  },

  ---@param terrain Terrain
  ---@param p TunnelParams
  run = function(terrain, p)
    local first, last = mouths_for(terrain, p)
    local points, first_width, last_width = waypoints(terrain, { first, last }, p)
    local natural = 1.1 * math.min(first.clearance, last.clearance)
    local is_arch = p.kind == "arch"
      or p.kind == "auto" and #points > 0 and is_in_the_air(terrain, points[math.ceil(#points / 2)])
    if #points == 0 then
      local width = (first_width and (first_width + last_width) / 2 or natural) * (is_arch and 0.7 or 1)
      points[1] = { position = (first.center + last.center) / 2, width = width, grounded = true }
    end
    table.insert(points, 1, { position = first.center, width = first_width or natural, grounded = false })
    table.insert(points, { position = last.center, width = last_width or natural, grounded = false })
    for _, point in ipairs(points) do
      point.width = p.width or point.width
    end
    local upness = math.max(first.normal.z + last.normal.z, 0) / 2
    give_heights(
      terrain,
      points,
      is_arch,
      p.rise or is_arch and 0.45 * upness * (last.center - first.center):length() or 0,
      p.aspect
    )

    local out, most = is_arch and 1 or -1, is_arch and ARCH_DEGREES or CAVE_DEGREES
    local start = heading(first.normal * out, points[2].position - first.center, most)
    local finish = -heading(last.normal * out, points[#points - 1].position - last.center, most)
    local samples, step = curve.spline(points, 3, start, finish)
    local is_free_to_dive = not is_arch and not p.rise
    for index = 2, #points - 1 do
      is_free_to_dive = is_free_to_dive and points[index].grounded
    end
    if is_free_to_dive then
      samples, step = tube.buried(terrain, samples, step, p.aspect)
    end
    local way = tube.way(samples, step, p.aspect)
    local before = terrain:snapshot()
    local patches = tube.build(terrain, first, last, way)
    if not is_arch then
      warn_of_breaks(terrain, before, patches, { first, last })
    end
    terrain:select("patch", patches)
    quietly(weather, terrain, { first, last }, points[math.ceil(#points / 2)].width, p)
    terrain:select("patch", {})
  end,
}
