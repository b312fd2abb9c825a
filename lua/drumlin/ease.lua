--- Smooth steps and noise.

local ease = {}

--- 0 at `from` and 1 at `to`, level at both.
---@param from number
---@param to number
---@param x number
---@return number
function ease.step(from, to, x)
  if from == to then
    return x >= to and 1 or 0
  end
  local t = math.clamp((x - from) / (to - from), 0, 1)
  return t * t * (3 - 2 * t)
end

--- From -1 to 1. Each octave is twice as fine and half as strong as the one before.
---@param seed integer
---@param octaves integer
---@param scale number the size of the largest bumps
---@param x number
---@param y number
---@param z number
---@return number
function ease.noise(seed, octaves, scale, x, y, z)
  local sum, total, weight, frequency = 0, 0, 1, 1 / scale
  for octave = 0, octaves - 1 do
    sum = sum + weight * noise(seed + octave, x * frequency, y * frequency, z * frequency)
    total, weight, frequency = total + weight, weight / 2, frequency * 2
  end
  return sum / total
end

return ease
