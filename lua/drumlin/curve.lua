--- The smooth line through the points of a curve, and what is near it.

local path = require("drumlin.path")
local vec3 = require("drumlin.vec3")

local curve = {}

--- Metres between the samples of a trace: a tile.
curve.STEP = 2

--- { x, y, z, width, how far it is free of the ground from 0 to 1 }
---@alias Sample number[]

--- With no name, the curve that was last changed.
---@param terrain Terrain
---@param name? string
---@return Curve
function curve.named(terrain, name)
  local names = terrain:curve_names()
  if not name or name == "" then
    name = names[#names] or refuse("there is no curve yet: draw one first")
  end
  return terrain:curve(name)
    or refuse(
      ("there is no curve named '%s'; there %s"):format(
        name,
        #names > 0 and "are '" .. table.concat(names, "', '", 1, math.min(#names, 12)) .. "'" or "are none"
      )
    )
end

--- Where a point is now.
---@param terrain Terrain
---@param point CurvePoint
---@return Vec3
function curve.position(terrain, point)
  local x, y, z = point.position:unpack()
  return vec3(x, y, point.grounded and path.ground_at(terrain, x, y, z) or z)
end

--- The same line, in equal steps of about `curve.STEP`.
---@param samples Sample[]
---@param axes integer 2 measures from above, 3 in space
---@return Sample[] samples, number step
function curve.evened(samples, axes)
  local length = path.length(samples, axes)
  local step = length > 0 and length / math.ceil(length / curve.STEP) or curve.STEP
  return path.spaced(samples, axes, step), step
end

--- Evenly spaced samples of a smooth line through some points.
---@param points CurvePoint[]
---@param axes integer 2 for a line that is laid out from above, 3 for one in space
---@param first? Vec3 the direction in which it starts
---@param last? Vec3 and ends
---@return Sample[] samples, number step
function curve.spline(points, axes, first, last)
  local spans, lengths, dense = {}, {}, {}
  for index = 1, #points - 1 do
    local span = points[index + 1].position - points[index].position
    lengths[index] = axes == 3 and span:length() or math.sqrt(span.x ^ 2 + span.y ^ 2)
    spans[index] = lengths[index] > 0 and span / lengths[index] or span * 0
  end
  ---@param index integer
  ---@return Vec3
  local function heading(index)
    local sum = (spans[index - 1] or spans[index]) + (spans[index] or spans[index - 1])
    local length = axes == 3 and sum:length() or math.sqrt(sum.x ^ 2 + sum.y ^ 2)
    return index == 1 and first or index == #points and last or sum / math.max(length, 0.5)
  end
  for index, from in ipairs(points) do
    local to = points[index + 1] or from
    local a, d, steps =
      from.position, to.position, math.clamp(math.ceil((lengths[index] or 0) / curve.STEP) * 2, 1, 400)
    local b, c = a, d
    if to ~= from then
      b, c = a + heading(index) * (lengths[index] / 3), d - heading(index + 1) * (lengths[index] / 3)
    end
    for step = 0, steps - 1 do
      local u, v = step / steps, 1 - step / steps
      local at, eased = a * v ^ 3 + b * (3 * u * v * v) + c * (3 * u * u * v) + d * u ^ 3, u * u * (3 - 2 * u)
      local free = (from.grounded and 0 or 1 - eased) + (to.grounded and 0 or eased)
      table.insert(dense, { at.x, at.y, at.z, from.width + (to.width - from.width) * eased, free })
    end
  end
  return curve.evened(dense, axes)
end

--- Samples along a curve, as seen from above. Between grounded points they lie on the ground.
---@param terrain Terrain
---@param traced Curve
---@return Sample[] samples, number step
function curve.trace(terrain, traced)
  local points = {}
  for index, point in ipairs(traced.points) do
    points[index] =
      { position = curve.position(terrain, point), width = point.width, grounded = point.grounded }
  end
  local samples, step = curve.spline(points, 2)
  local previous = samples[1][3]
  local off = {} ---@type Sample[]?
  for _, sample in ipairs(samples) do
    -- The sheet that the last sample was on, so that a road passes under an arch.
    local ground = sample[5] == 1 and sample[3] or path.ground_at(terrain, sample[1], sample[2], previous)
    previous = ground or previous
    sample[3] = previous + (sample[3] - previous) * sample[5]
    -- Off the ground, it goes on at the height of where it left, or of where it first arrives.
    if off and ground then
      for _, waiting in ipairs(off) do
        waiting[3] = ground
      end
    end
    off = not ground and off or nil
    if off then
      table.insert(off, sample)
    end
  end
  return samples, step
end

--- Where one stretch of a line comes nearest to a place, seen from above.
---@class Leg
---@field index integer it lies between this sample and the next
---@field share number from 0 to 1
---@field side number metres to the left of the line, or to the right below 0
---@field width number
---@field beyond number metres outside the line's width, or inside below 0

---@param samples Sample[]
---@param index integer
---@param x number
---@param y number
---@return Leg
local function leg_at(samples, index, x, y)
  local from, to = samples[index], samples[index + 1] or samples[index]
  local dx, dy, ox, oy = to[1] - from[1], to[2] - from[2], x - from[1], y - from[2]
  local share = math.clamp((ox * dx + oy * dy) / math.max(dx * dx + dy * dy, 1e-18), 0, 1)
  local distance, width =
    math.sqrt((ox - share * dx) ^ 2 + (oy - share * dy) ^ 2), from[4] + (to[4] - from[4]) * share
  local side = dx * oy >= dy * ox and distance or -distance
  return { index = index, share = share, side = side, width = width, beyond = distance - width / 2 }
end

--- A function that gives the two nearest legs within `reach` of the line's edges. There are two
--- inside a hairpin.
---@param samples Sample[]
---@param reach number
---@return fun(x: number, y: number): Leg?, Leg?
function curve.finder(samples, reach)
  local cells, furthest = {}, 0
  for _, sample in ipairs(samples) do
    furthest = math.max(furthest, sample[4] / 2 + reach + curve.STEP)
  end
  local size, x0, y0 = furthest / 2, samples[1][1], samples[1][2]
  for index, sample in ipairs(samples) do
    local column, row = math.floor((sample[1] - x0) / size), math.floor((sample[2] - y0) / size)
    for cell = 0, 24 do
      local key = (column + cell % 5 - 2) * 2 ^ 26 + row + math.floor(cell / 5) - 2
      cells[key] = cells[key] or {}
      table.insert(cells[key], index)
    end
  end
  return function(x, y)
    local near = cells[math.floor((x - x0) / size) * 2 ^ 26 + math.floor((y - y0) / size)]
    local first, second, previous, was_falling = nil, nil, math.huge, false
    for slot = 1, near and #near + 1 or 0 do
      local index, last = near[slot], near[slot - 1]
      local squared = index and (samples[index][1] - x) ^ 2 + (samples[index][2] - y) ^ 2 or math.huge
      local is_gap = not index or not last or index ~= last + 1
      if was_falling and (is_gap or squared >= previous) and previous <= furthest ^ 2 then
        local leg, other = leg_at(samples, math.max(last - 1, 1), x, y), leg_at(samples, last, x, y)
        leg = math.abs(other.side) < math.abs(leg.side) - 1e-9 and other or leg
        if leg.beyond <= reach and (not first or leg.beyond < first.beyond) then
          first, second = leg, first
        elseif leg.beyond <= reach and (not second or leg.beyond < second.beyond) then
          second = leg
        end
      end
      previous, was_falling = squared, is_gap or squared < previous
    end
    return first, second
  end
end

--- Every curve with its two edges, and a handle on each point. The chosen one is set apart.
---@param terrain Terrain
---@param p { curve: string? }
---@return Overlay
function curve.overlay(terrain, p)
  local parts, names = {}, terrain:curve_names()
  for _, name in ipairs(names) do
    local shown, is_chosen = curve.named(terrain, name), name == (p.curve ~= "" and p.curve or names[#names])
    local samples, lines = curve.trace(terrain, shown), { {}, {}, {} }
    for index, sample in ipairs(samples) do
      local before, after = samples[index - 1] or sample, samples[index + 1] or sample
      local left = vec3(before[2] - after[2], after[1] - before[1], 0):unit() * (sample[4] / 2)
      for slot, side in ipairs(is_chosen and (index % 2 == 1 or index == #samples) and { 0, 1, -1 } or { 0 }) do
        local x, y = sample[1] + side * left.x, sample[2] + side * left.y
        local z = side ~= 0 and sample[5] == 0 and path.ground_at(terrain, x, y, sample[3]) or sample[3]
        table.insert(lines[slot], { x, y, z + 0.1 })
      end
    end
    for _, line in ipairs(lines) do
      table.insert(parts, { points = line, extra = not is_chosen })
    end
    for index, point in ipairs(shown.points) do
      local at = curve.position(terrain, point)
      local lift = point.grounded and 0 or at.z - (path.ground_at(terrain, at.x, at.y) or 0)
      table.insert(
        parts,
        { handle = at, params = { curve = name, index = index, width = point.width, lift = lift } }
      )
    end
  end
  return parts
end

return curve
