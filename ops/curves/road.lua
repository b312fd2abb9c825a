local design = require("drumlin.design")
local curve = require("drumlin.curve")
local ease = require("drumlin.ease")
local followers = require("drumlin.followers")
local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local path = require("drumlin.path")
local refine = require("drumlin.refine")
local sculpt = require("drumlin.sculpt")
local tube = require("drumlin.tube")

---@class RoadParams: SculptParams
---@field curve string
---@field kind string
---@field grade number
---@field shoulder number
---@field bank number
---@field cutting number
---@field lean number
---@field depth number
---@field smoothing number
---@field reach number

-- In metres. Sharper edges would fall between the corners of the tiles, and ripple.
local ROUNDING = 4
-- Metres above or below the bed.
local TUNNEL_FLOOR = 3

--- Ground at height `z`, as one leg cuts or fills it.
---@param z number
---@param leg Leg
---@param heights number[]
---@param leans number[]
---@param p RoadParams
---@return number
local function shaped(z, leg, heights, leans, p)
  local edge, index, following = leg.width / 2, leg.index, math.min(leg.index + 1, #heights)
  local bed = heights[index] + (heights[following] - heights[index]) * leg.share
  bed = bed
    + (leans[index] + (leans[following] - leans[index]) * leg.share) * math.clamp(leg.side, -edge, edge)
  if p.kind == "river" then
    bed = bed - p.depth * (1 - ease.step(0, edge, math.abs(leg.side)))
  end
  -- The bank is rounded where it leaves the shoulder, and where it meets the old ground.
  local out, gap = math.max(leg.beyond - p.shoulder, 0), math.abs(z - bed)
  local allowed = math.tan(math.rad(z > bed and p.cutting or p.bank)) * out * out / (out + ROUNDING)
  local round = math.min(allowed, ROUNDING)
  local kept = math.min(gap, allowed)
    - (round > 0 and math.max(round - math.abs(gap - allowed), 0) ^ 2 / (4 * round) or 0)
  return z + ((z > bed and bed + kept or bed - kept) - z) * ease.step(p.reach, 0.6 * p.reach, out)
end

--- Where the ground has several sheets, the road takes only the one that faces up nearest to its bed.
--- It fades out towards the others, so as not to tear the mouth of a cave.
---@param points Lattice
---@param any_under boolean some of the bed has ground over it
---@param bed_near fun(x: number, y: number): number?, boolean? its height, and whether it does there
---@return table<integer, number> weights by point, with nil for 1
local function own_sheet(points, any_under, bed_near)
  local covered, is_tube = {}, {}
  ---@param x number
  ---@param y number
  ---@return number
  local function cell(x, y)
    return math.floor(x / 8) * 2 ^ 26 + math.floor(y / 8)
  end
  for point = 0, points.count - 1 do
    if select(3, points:normal(point)) < -0.05 then
      local x, y = points:position(point)
      for corner = 0, 3 do
        covered[cell(x + corner % 2 * 8 - 4, y + math.floor(corner / 2) * 8 - 4)] = true
      end
    end
  end
  for _, patch in ipairs(points.terrain:with_attribute("patch", tube.MARK)) do
    for _, point in ipairs(points.points:points_of(patch) or {}) do
      is_tube[point] = true
    end
  end
  return points:fade_from(4, function(point)
    local x, y, z = points:position(point)
    local has_sheets = covered[cell(x, y)]
    if has_sheets or any_under or is_tube[point] then
      local bed, is_under = bed_near(x, y)
      -- In a tunnel and on an arch there are no banks, and only the floor is evened out.
      return (is_under or is_tube[point]) and math.abs(z - (bed or math.huge)) > TUNNEL_FLOOR
        or bed and has_sheets and math.abs((path.ground_at(points.terrain, x, y, bed) or z) - z) > 0.1
    end
  end)
end

---@param terrain Terrain
---@param followed Curve
---@param p RoadParams
local function lay(terrain, followed, p)
  local samples, step = curve.trace(terrain, followed)
  local is_under = design.cover(terrain, samples, step)
  local line, radius, narrowest = {}, 0, math.huge
  for index, sample in ipairs(samples) do
    line[#line + 1] = (index % 4 == 1 or index == #samples) and { sample[1], sample[2], sample[3] } or nil
    narrowest = math.min(narrowest, sample[4])
    radius = math.max(radius, sample[4] / 2 + p.shoulder + p.reach + 4 * step)
  end
  local heights, leans = design.bed(samples, step, p, design.crossings(terrain, followed, samples))
  if p.refine then
    refine.tiles(terrain, line, radius - p.reach, math.max(narrowest / 3, 1.5 * curve.STEP), true)
  end
  local cut, fill = 0, 0
  for index, sample in ipairs(samples) do
    cut, fill = math.max(cut, sample[3] - heights[index]), math.max(fill, heights[index] - sample[3])
  end
  report(
    ("It is %.0f m long, and cuts up to %.1f m and fills up to %.1f m."):format(
      step * (#samples - 1),
      cut,
      fill
    )
  )
  local points = lattice.of(terrain, terrain:patches_near(line, radius, true))
  local approaches, legs_near =
    points.points:reach({ line }, radius, true), curve.finder(samples, p.shoulder + p.reach)
  local weight_of = mask.on(points, p.mask)
  local freedom = own_sheet(points, table.find(is_under, true) ~= nil, function(x, y)
    local leg = legs_near(x, y)
    return leg and heights[leg.index], leg and is_under[leg.index]
  end)
  local touched, furthest = points:push(function(point)
    local x, y, z = points:position(point)

    if buffer.readf64(approaches, point * 16) <= radius then
      local first, second = legs_near(x, y)
      local wanted = first
          and shaped(second and shaped(z, second, heights, leans, p) or z, first, heights, leans, p)
        or z
      if first and second then
        -- Inside a hairpin the two banks may disagree, and then the nearer counts for more.
        local near, far = math.max(first.beyond, 0), math.max(second.beyond, 0) + 1e-9
        wanted = wanted
          + (shaped(shaped(z, first, heights, leans, p), second, heights, leans, p) - wanted)
            * near
            / (near + far)
      end
      return 0,
        0,
        math.abs(wanted - z) > 1e-6 and (wanted - z) * weight_of(point) * (freedom[point] or 1) or 0
    end
  end)
  sculpt.fit(terrain, p, touched, furthest)
end

return {
  label = "Road",
  icon = "route",
  doc = "Cuts and fills a road or a river bed along a curve, on a layer of its own. Moving the curve redoes it.",
  overlay = curve.overlay,
  params = sculpt.params({
    param.curve("curve", { doc = "Otherwise the last one" }),
    param.choice(
      "kind",
      { choices = { "road", "river" }, doc = "A river only descends, from its higher end" }
    ),
    param.number("grade", {
      label = "Grade in %",
      default = 12,
      min = 0,
      max = 1000,
      when = { kind = "road" },
      doc = "The steepest that it climbs, in percent",
    }),
    param.angle(
      "lean",
      { min = 0, max = 45, when = { kind = "road" }, doc = "How far it tilts into a tight bend" }
    ),
    param.length(
      "depth",
      { default = 2, min = 0, when = { kind = "river" }, doc = "Of the middle, under the shoulders" }
    ),
    param.length("shoulder", { default = 1.5, min = 0, max = 1000, doc = "The level strip on each side" }),
    param.angle("bank", { default = 38, min = 1, max = 85, doc = "The slope of its embankments" }),
    param.angle(
      "cutting",
      { default = 55, min = 1, max = 85, doc = "The slope where it cuts into the ground" }
    ),
    param.length("reach", { default = 48, min = 1, max = 1000, doc = "The furthest that a bank runs out" }),
    param.length(
      "smoothing",
      { default = 30, min = 0, max = 10000, doc = "Bumps shorter than this are evened out" }
    ),
  }, { refine = true, tolerance = 0.1 }),

  ---@param terrain Terrain
  ---@param p RoadParams
  run = function(terrain, p)
    local followed = curve.named(terrain, p.curve)
    if #followed.points < 2 then
      refuse(("curve '%s' needs a second point"):format(followed.name))
    end
    followers.follow(terrain, followed, { op = "road", params = p, reach = p.shoulder + p.reach }, function()
      lay(terrain, followed, p)
    end)
  end,
}
