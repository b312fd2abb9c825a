--- The heights of a road's or a river's bed along its curve.

local curve = require("drumlin.curve")
local followers = require("drumlin.followers")
local path = require("drumlin.path")
local profile = require("drumlin.profile")

local design = {}

-- A bend of this radius, in metres, or a tighter one, leans fully.
local TIGHT_BEND = 30

--- Which samples have ground over them. Refuses a line that climbs from one sheet to another.
---@param terrain Terrain
---@param samples Sample[]
---@param step number
---@return boolean[]
function design.cover(terrain, samples, step)
  local covered, is_on_ground = {}, false
  for index, sample in ipairs(samples) do
    local top, last = path.ground_at(terrain, sample[1], sample[2]), samples[index - 1] or sample
    covered[index], is_on_ground =
      top ~= nil and sample[5] == 0 and top > sample[3] + 1, is_on_ground or top ~= nil
    local high, low = sample[3] > last[3] and sample or last, math.min(sample[3], last[3])
    if
      high[3] - low > 3 * step
      and (
        covered[index]
        or covered[index - 1]
        or (path.ground_at(terrain, high[1], high[2], low) or high[3]) < high[3] - 1
      )
    then
      refuse(
        ("the curve runs into an overhang at (%.0f, %.0f): lead it round, or dig a tunnel first"):format(
          sample[1],
          sample[2]
        )
      )
    end
  end
  return is_on_ground and covered or refuse("the curve is nowhere over the ground")
end

--- The samples at which a line crosses the middle of an earlier road, in order. It says where a road
--- and a river cross, since the later one cuts or dams the other.
---@param terrain Terrain
---@param followed Curve
---@param samples Sample[]
---@return { index: integer, name: string }[]
function design.crossings(terrain, followed, samples)
  local crossings = {}
  for _, other in ipairs(followers.all(terrain)) do
    local kinds = { followers.params(other).kind, followers.params(followed).kind }
    if other.data.rank < followed.data.rank and (kinds[1] == "road" or kinds[2] == "road") then
      local nearest, last = curve.finder((curve.spline(other.points, 2)), curve.STEP), nil
      for index, sample in ipairs(samples) do
        local leg = nearest(sample[1], sample[2])
        local is_crossed = leg
          and last
          and (leg.side < 0) ~= (last.side < 0)
          and math.abs(leg.side - last.side) < 2 * curve.STEP
        if is_crossed and kinds[1] ~= kinds[2] then
          report(
            ("It %s '%s' at (%.0f, %.0f)."):format(
              kinds[2] == "road" and "dams" or "cuts through",
              other.name,
              sample[1],
              sample[2]
            )
          )
        elseif is_crossed and index < #samples then
          table.insert(crossings, { index = index, name = other.name })
        end
        last = leg
      end
    end
  end
  table.sort(crossings, function(a, b)
    return a.index < b.index or a.index == b.index and a.name < b.name
  end)
  return crossings
end

--- Within the grade. It meets the ground at its ends and at its crossings, as far as the grade allows.
---@param ground number[]
---@param step number
---@param p RoadParams
---@param crossings { index: integer, name: string }[]
---@return number[]
local function graded(ground, step, p, crossings)
  local rise, stops, heights = p.grade / 100 * step, { 1 }, {}
  ---@param from integer
  ---@param to integer
  ---@return boolean
  local function can_climb(from, to)
    return math.abs(ground[to] - ground[from]) <= rise * (to - from) + 1e-6
  end
  if not can_climb(1, #ground) then
    local needed = 100 * math.abs(ground[#ground] - ground[1]) / (step * (#ground - 1))
    report(
      ("At %g %% it cannot meet the ground at its ends: that needs %.1f %%, or a longer curve."):format(
        p.grade,
        needed
      )
    )
  end
  for _, crossing in ipairs(crossings) do
    if can_climb(stops[#stops], crossing.index) and can_climb(crossing.index, #ground) then
      table.insert(stops, crossing.index)
    else
      report(
        ("At %g %% it cannot cross '%s' on the level, so it cuts or buries that."):format(
          p.grade,
          crossing.name
        )
      )
    end
  end
  for index, from in ipairs(stops) do
    local part = table.move(ground, from, stops[index + 1] or #ground, 1, {})
    table.move(profile.smoothed(profile.graded(part, rise), p.smoothing / step), 1, #part, from, heights)
  end
  return heights
end

--- The height of the bed at each sample, and its slope up to the left.
---@param samples Sample[]
---@param step number
---@param p RoadParams
---@param crossings { index: integer, name: string }[]
---@return number[] heights, number[] leans
function design.bed(samples, step, p, crossings)
  local ground, leans, lean = {}, {}, p.kind == "road" and math.tan(math.rad(p.lean)) or 0
  for index, sample in ipairs(samples) do
    local before, after = samples[index - 1] or sample, samples[index + 1] or sample
    local turn = (sample[1] - before[1]) * (after[2] - sample[2])
      - (sample[2] - before[2]) * (after[1] - sample[1])
    ground[index], leans[index] = sample[3], -lean * math.clamp(TIGHT_BEND * turn / step ^ 3, -1, 1)
  end
  local heights = p.kind == "road" and graded(ground, step, p, crossings)
    or profile.smoothed(profile.descending(ground), p.smoothing / step)
  return heights, profile.smoothed(leans, p.smoothing / step)
end

return design
