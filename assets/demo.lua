--- Makes the landscape that Drumlin opens with: a river valley between mountains, and mesas that
--- overhang. Try it with `drumlin run assets/demo.lua -o demo.drum`.
local vec3 = require("drumlin.vec3")

local PATCHES, PATCH = 32, 24
local SIDE = PATCHES * PATCH

local smoothstep = require("drumlin.ease").step

---@param x number
---@param y number
---@return number
local function height(x, y)
  local from_river = math.abs(y - 0.42 * SIDE - 55 * math.sin(x / 105))
  local banks = 16 * smoothstep(8, 52, from_river)
  local hills = 9 * noise(1, x / 150, y / 150, 0) + 2.5 * noise(2, x / 55, y / 55, 0)
  local ridges = 1 - math.sqrt(noise(11, x / 210, y / 210, 0) ^ 2 + 0.02)
  local crags = 14 * noise(4, x / 70, y / 70, 0)
  local mountains = smoothstep(0.55 * SIDE, 0.9 * SIDE, y) * (150 * ridges * ridges + crags)
  return banks + hills * smoothstep(0, 80, from_river) + mountains
end

ops.grid(terrain, { width = PATCHES, depth = PATCHES, size = PATCH, zone = "valley" })
terrain:deform(function(x, y)
  local east = height(x + 0.5, y) - height(x - 0.5, y)
  local north = height(x, y + 0.5) - height(x, y - 0.5)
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
    ops.noise(terrain, { direction = "xyz", amplitude = 3.5, scale = 45, seed = column + index })
  end
end

mesa(8, 6, 3, { { 16, 0.82 }, { 24, 0.93 }, { 8, 1.16 }, { 6, 0.97 } })
mesa(24, 7, 2, { { 14, 0.7 }, { 34, 0.72 }, { 12, 1.6 }, { 7, 0.92 } })
mesa(17, 4, 1, { { 10, 0.7 }, { 26, 0.6 }, { 7, 1.9 }, { 5, 0.8 } })
terrain:select("patch", {})

ops.auto_paint(terrain, {
  rules = [[
    grass
    #d8cf96: noise(110, 3) and 0.8
    #9fb894: noise(45, 8) and 0.6
    #c8b896: height(45, 999, 30) and 0.7
    dirt: slope(30, 180, 10)
    dirt #d8ccb8: height(-99, 5, 4)
    sand: height(-99, 1.6, 1.5)
    rock displace 4: slope(36) or height(95, 999, 30)
    #d8b08c: slope(50) and height(0, 80, 10) and noise(25, 2)
    snow: height(112, 999, 30) and slope(0, 44, 10)
  ]],
})
