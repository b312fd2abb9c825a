--- Makes the landscape that Drumlin opens with: a dry river between mountains and overhanging mesas, and a
--- track across it. Try it with `drumlin run assets/demo.lua -o demo.drum`.
local vec3 = require("drumlin.vec3")

local PATCHES, PATCH = 48, 16
local SIDE = PATCHES * PATCH

local smoothstep = require("drumlin.ease").step

--- Sharp crests, from 0 to about 1. Finer ones ride mostly on the higher ground.
---@param x number
---@param y number
---@return number
local function ridges(x, y)
  local sum, weight, size = 0, 1, 300
  x, y = x + 25 * noise(7, x / 120, y / 120, 0), y + 25 * noise(8, x / 120, y / 120, 0)
  for octave = 1, 3 do
    local crest = (1 - math.sqrt(noise(10 + octave, x / size, y / size, 0.5) ^ 2 + 0.012 * octave)) ^ 2
    sum, weight, size = sum + weight * crest, 0.5 * weight * (0.35 + crest), size / 2.2
  end
  return sum
end

---@param x number
---@param y number
---@return number
local function height(x, y)
  local from_river = math.abs(y - 0.42 * SIDE - 55 * math.sin(x / 105) - 14 * noise(5, x / 70, 0, 0))
  local banks = 13 * smoothstep(6, 44 + 16 * noise(6, x / 60, y / 60, 0), from_river)
  local hills = 8 * noise(1, x / 150, y / 150, 0) + 2 * noise(2, x / 50, y / 50, 0)
  local range = smoothstep(0.5 * SIDE, 0.86 * SIDE, y) * (1 - 0.55 * smoothstep(0.86 * SIDE, 1.04 * SIDE, y))
  return banks + hills * smoothstep(0, 80, from_river) + range * (26 + 132 * ridges(x, y))
end

ops.grid(terrain, { width = PATCHES, depth = PATCHES, size = PATCH, zone = "valley" })
ops.tile_orders(terrain, { s = 8, t = 8 })
terrain:deform(function(x, y)
  local east = (height(x + 4, y) - height(x - 4, y)) / 8
  local north = (height(x, y + 4) - height(x, y - 4)) / 8
  return 0, 0, height(x, y), function(dx, dy)
    return 0, 0, east * dx + north * dy
  end
end)

--- Pulls a square of patches into a disc, and raises it in tiers of { height, widening }.
---@param column integer of its middle vertex
---@param row integer
---@param radius integer in patches
---@param tiers number[][]
local function mesa(column, row, radius, tiers)
  local center, reach = vec3(column * PATCH, row * PATCH, 0), vec3(radius * PATCH, radius * PATCH, 1000)
  terrain:select("patch", terrain:in_box("patch", center - reach, center + reach))
  terrain:displace(function(x, y)
    local u, v = (x - center.x) / reach.x, (y - center.y) / reach.y
    return -0.29 * reach.x * u * v * v, -0.29 * reach.y * v * u * u, 0
  end)
  for index, tier in ipairs(tiers) do
    ops.extrude(terrain, { height = tier[1] })
    ops.scale(terrain, { factors = { tier[2], tier[2], 0.6 } })
    ops.noise(terrain, { direction = "xyz", amplitude = 3, scale = 32, seed = column + index })
  end
end

mesa(12, 9, 4, { { 14, 0.84 }, { 22, 0.92 }, { 8, 1.18 }, { 7, 0.97 } })
mesa(36, 10, 3, { { 14, 0.7 }, { 30, 0.72 }, { 12, 1.6 }, { 7, 0.92 } })
mesa(26, 5, 2, { { 10, 0.62 }, { 24, 0.62 }, { 8, 1.8 }, { 5, 0.8 } })
terrain:select("patch", {})

ops.curve(terrain, {
  name = "track",
  width = 5,
  path = {
    { 250, 2 },
    { 318, 110 },
    { 330, 210 },
    { 400, 290 },
    { 440, 370 },
    { 560, 400 },
    { 690, 440 },
    { 766, 450 },
  },
})

ops.auto_paint(terrain, {
  ragged = 1,
  rules = [[
    grass
    #ffe2a0: noise(130, 3, 0.7)
    #c4d4c0: noise(38, 8, 0.6) and 0.7
    #d8d0b0: noise(9, 1, 0.6) and 0.45
    #f0c898: height(60, 999, 45) and 0.8
    dirt #d0d0c0: slope(33, 180, 12) or height(-99, 3, 4)
    sand #e8e4dc: height(-99, 1, 2)
    dirt: curve("track", 2)
    rock #dcd6d0 displace 6: slope(38, 180, 8) or height(112, 999, 36)
    #a8a4a8: slope(40) and noise(30, 4, 0.7) and 0.8
    #f4c8a0: slope(42) and height(0, 85, 15) and 0.75
    snow: height(122, 999, 44) and slope(0, 42, 16)
    #98989c: curvature(-9, -0.03, 0.03) and 0.4
  ]],
})
