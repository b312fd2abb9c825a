-- Writes stand-ins for what an artist brings: a heightmap, a revision of it, and a tree.
local build = require("drumlin.build")
local ease = require("drumlin.ease")

local SIDE = 2048

-- Each is where a slope starts and ends, in metres from the river, and how far it climbs.
local STRATA = {
  { 0, 130, 6 },
  { 85, 150, 26 },
  { 126, 158, 50 },
  { 150, 250, 22 },
  { 218, 250, 44 },
  { 246, 330, 12 },
  { 308, 334, 24 },
}

-- Noise bends the distance from the river, so that every stratum follows the same bays.
---@param x number
---@param y number
---@return number
local function height(x, y)
  local middle, heading = 1024 + 170 * math.sin(x / 190), 170 / 190 * math.cos(x / 190)
  local away = math.abs(y - middle) / math.sqrt(1 + 0.6 * heading ^ 2)
  -- Creases of noise are side canyons, which fade out before they reach the floor.
  local crease = math.abs(ease.noise(4, 2, 520, x, y, 0.5))
  local wall = math.min(away, 105 + 480 * crease + 0.2 * away)
  wall = wall + ease.step(50, 150, away) * 62 * ease.noise(1, 4, 150, x, y, 0.5)
  local z = 16 - x / 200 + 2 * ease.noise(2, 2, 90, x, y, 0.5)
  for _, layer in ipairs(STRATA) do
    z = z + layer[3] * ease.step(layer[1], layer[2], wall)
  end
  -- The plateau rolls.
  return z + ease.step(240, 420, wall) * 22 * ease.noise(3, 3, 340, x, y, 0.5)
end

-- Controls a few metres apart are close enough to hold the cliffs.
local land = new_terrain()
ops.grid(land, { width = 320, depth = 320, size = SIDE / 320 })
land:displace(function(x, y)
  return 0, 0, height(x, y)
end)
files.save(land, "canyon.r16", { size = 1025 })

-- The revision is a rockfall on the road. It spares the lowest and highest ground: black and white.
land:displace(function(x, y)
  return 0, 0, 10 * ease.step(70, 10, math.sqrt((x - 1110) ^ 2 + (y - 1020) ^ 2))
end)
files.save(land, "canyon_v2.r16", { size = 1025 })

-- A pine, turned on a lathe: each pair is a radius and a height.
local rows = {}
for row, ring in ipairs({ { 0.3, -1 }, { 0.3, 1.5 }, { 2.6, 1.6 }, { 1, 4.6 }, { 1.9, 4.6 }, { 0.02, 9 } }) do
  rows[row] = {}
  for step = 0, 5 do
    local angle = step * 2 * math.pi / 5
    rows[row][step + 1] = { ring[1] * math.cos(angle), ring[1] * math.sin(angle), ring[2] }
  end
end
local tree = new_terrain()
build.sheet(tree, rows, "pine")
files.save(tree, "pine.stl", { tolerance = 1 })
