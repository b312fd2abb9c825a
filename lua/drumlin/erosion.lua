--- Water and gravity at work on the heights of a lattice.
---
--- Water runs from each point to one lower neighbour. What it cuts grows with the area that it
--- drains and with the slope (the stream power law), so a groove gathers more water and becomes a
--- gully. It drops its load where the ground levels out.

local ease = require("drumlin.ease")
local lattice = require("drumlin.lattice")

local erosion = {}

local readf64, writef64, readf32, readu32 = buffer.readf64, buffer.writef64, buffer.readf32, buffer.readu32

-- Erosion fades in over so many rings of points, from those that must stay.
local FEATHER = 8

--- Each buffer holds an f64 for each point.
---@class Ground
---@field plan Plan
---@field areas buffer
---@field weights buffer how freely each point moves, from 0 to 1
---@field first buffer the heights before
---@field heights buffer
---@field private scratch buffer
local Ground = {}
Ground.__index = Ground

--- Points that are locked or face down stay, and so do those at the lattice's border.
---@param points Lattice
---@param weight_of Weigh
---@return Ground
function erosion.ground(points, weight_of)
  ---@param point integer
  ---@return number
  local function height(point)
    local _, _, z = points:position(point)
    return z
  end
  local freedom = points:fade_from(FEATHER, function(point)
    return points:is(point, lattice.LOCKED + lattice.ON_BORDER)
  end)
  local weights = points:numbers(function(point)
    local _, _, up = points:normal(point)
    return math.clamp(5 * up, 0, 1) * weight_of(point) * (freedom[point] or 1)
  end)

  local plan = points.points:plan()
  local fields =
    { plan = plan, areas = plan:areas(), weights = weights, scratch = buffer.create(points.count * 8) }
  fields.first, fields.heights = points:numbers(height), points:numbers(height)
  return setmetatable(fields, Ground)
end

--- Ground slides to each neighbour that it stands over more steeply than `slope`.
---@param slope number
---@param rate number up to 1
function Ground:crumble(slope, rate)
  local heights, changes = self.heights, self.plan:slide(self.heights, self.weights, slope)
  for at = 0, buffer.len(heights) - 8, 8 do
    writef64(heights, at, readf64(heights, at) + rate * readf64(changes, at))
  end
end

--- Evens out the change so far, over about a tile each pass. What was there before keeps its detail.
---@param passes integer
function Ground:soften(passes)
  local heights, first, levels = self.heights, self.first, self.scratch
  for _ = 1, passes do
    for at = 0, buffer.len(heights) - 8, 8 do
      writef64(levels, at, readf64(heights, at) - readf64(first, at))
    end
    local changes = self.plan:slide(levels, self.weights, 0)
    for at = 0, buffer.len(heights) - 8, 8 do
      writef64(heights, at, readf64(heights, at) + readf64(changes, at))
    end
  end
end

---@class Rain
---@field cut number metres that a large stream takes off steep ground
---@field gully number square metres that a stream drains before it cuts much
---@field sides number the steepest that a gully's sides get, over the slope that was there
---@field deposit number from 0 to 1
---@field bumps buffer heights that only steer the water, so that it gathers even on a smooth slope

--- Water for ground that has had none.
---@param points Lattice
---@param p { spacing: number, depth: number, steps: integer, deposit: number, seed: integer }
---@return Rain
function erosion.rain(points, p)
  local bumps = points:numbers(function(point)
    local x, y = points:position(point)
    local _, _, up = points:normal(point)
    local steepness = math.min(math.sqrt(math.max(1 - up * up, 0)), 0.7)
    return 0.45 * p.spacing * steepness * ease.noise(p.seed, 4, p.spacing, x, y, 0)
  end)
  return {
    cut = p.depth / p.steps,
    gully = 0.3 * p.spacing ^ 2,
    sides = 0.8,
    deposit = p.deposit,
    bumps = bumps,
  }
end

--- One shower over all the ground.
---@param rain Rain
function Ground:shower(rain)
  local areas, weights, heights, first, flows =
    self.areas, self.weights, self.heights, self.first, self.scratch
  local size, bumps, cut, gully, deposit = buffer.len(heights), rain.bumps, rain.cut, rain.gully, rain.deposit
  for at = 0, size - 8, 8 do
    writef64(flows, at, readf64(heights, at) + readf64(bumps, at))
  end
  local descents, loads = self.plan:descents(flows, math.random(0, 2 ^ 31)), buffer.create(size)
  buffer.copy(flows, 0, areas)
  for way = 0, buffer.len(descents) - 12, 12 do
    local at, below = readu32(descents, way) * 8, readu32(descents, way + 4) * 8
    local height, area, flow, load =
      readf64(heights, at), readf64(areas, at), readf64(flows, at), readf64(loads, at)
    local drop = math.max(height - readf64(heights, below), 0)
    local slope = math.min(drop / readf32(descents, way + 8), 1)
    local stream = math.sqrt(flow / gully)
    local taken = math.min(cut * 4 * slope * stream / (stream + 2), drop)
    -- What a stream can carry falls off quickly as it levels out.
    local dropped = deposit * math.clamp((load - 4 * cut * flow * slope * slope) / area / 4, 0, cut)
    local change = readf64(weights, at) * (dropped - taken)
    writef64(heights, at, height + change)
    writef64(flows, below, readf64(flows, below) + flow)
    writef64(loads, below, readf64(loads, below) + load - change * area)
  end
  local levels = flows
  for at = 0, size - 8, 8 do
    writef64(levels, at, readf64(heights, at) - readf64(first, at))
  end
  local cut_back = self.plan:undercut(self.plan:undercut(levels, rain.sides), rain.sides)
  for at = 0, size - 8, 8 do
    writef64(
      heights,
      at,
      readf64(heights, at) + readf64(weights, at) * (readf64(cut_back, at) - readf64(levels, at))
    )
  end
end

return erosion
