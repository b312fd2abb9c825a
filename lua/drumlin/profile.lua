--- Heights at even steps along a line.

local profile = {}

--- The highest profile under the heights (`sign` 1), or the lowest over them (-1), that is nowhere
--- steeper than `rise` a step.
---@param heights number[]
---@param rise number
---@param sign number
---@return number[]
local function envelope(heights, rise, sign)
  local result = table.clone(heights)
  for pass = 1, 2 * #heights - 2 do
    local index = pass < #heights and pass + 1 or 2 * #heights - 1 - pass
    local from = result[pass < #heights and index - 1 or index + 1]
    result[index] = sign * math.min(sign * result[index], sign * from + rise)
  end
  return result
end

--- No steeper than `rise` a step, cutting as deep as it fills. The ends stay, if that can be.
---@param heights number[]
---@param rise number
---@return number[]
function profile.graded(heights, rise)
  local under, over, result = envelope(heights, rise, 1), envelope(heights, rise, -1), {}
  local first, last, count = heights[1], heights[#heights], #heights
  local short = math.max(math.abs(last - first) - rise * (count - 1), 0) / 2 * (last > first and 1 or -1)
  first, last = first + short, last - short
  for index = 1, count do
    local highest = math.min(first + rise * (index - 1), last + rise * (count - index))
    local lowest = math.max(first - rise * (index - 1), last - rise * (count - index))
    result[index] = math.max(math.min((under[index] + over[index]) / 2, highest), lowest)
  end
  return result
end

--- Never climbing on its way from the higher end, and never above the heights.
---@param heights number[]
---@return number[]
function profile.descending(heights)
  local result, is_forwards, lowest = table.clone(heights), heights[1] >= heights[#heights], math.huge
  for step = 1, #heights do
    local index = is_forwards and step or #heights + 1 - step
    lowest = math.min(lowest, heights[index])
    result[index] = lowest
  end
  return result
end

--- Two running means over about `steps`. They keep the ends, a limit on the grade, and a descent.
---@param heights number[]
---@param steps number
---@return number[]
function profile.smoothed(heights, steps)
  local count = #heights
  local reach = math.min(math.floor(steps / 2), count - 1)
  for _ = 1, 2 do
    local from, result, sum = heights, {}, 0
    ---@param index integer past an end, the profile goes on upside down
    ---@return number
    local function at(index)
      return from[index]
        or index < 1 and 2 * from[1] - from[2 - index]
        or 2 * from[count] - from[2 * count - index]
    end
    for index = 1 - reach, reach do
      sum = sum + at(index)
    end
    for index = 1, count do
      sum = sum + at(index + reach)
      result[index] = sum / (2 * reach + 1)
      sum = sum - at(index - reach)
    end
    heights = result
  end
  return heights
end

return profile
