local gate = require("drumlin.gate")
local lattice = require("drumlin.lattice")
local vec3 = require("drumlin.vec3")

local function hill(top, spread)
  local terrain = gate.grid(5)
  terrain:sculpt(function(x, y)
    return 0, 0, top * math.exp(-((x - 80) ^ 2 + (y - 80) ^ 2) / spread ^ 2) + noise(1, x / 40, y / 40, 0)
  end)
  terrain:drop_ghost()
  return terrain
end

local function each_change(terrain, visit)
  local points = lattice.of(terrain, terrain:all("patch"))
  for point = 0, points.count - 1 do
    visit(vec3(points:position(point)), vec3(points:ghost(point)))
  end
end

return {
  ["scree keeps its volume, and comes to rest at the talus angle"] = function()
    local terrain = hill(40, 24)
    ops.erode(terrain, { kind = "thermal", talus = 30, crumble = 1, steps = 1200, refine = false })
    local volume, moved, heights = 0, 0, {}
    each_change(terrain, function(at, change)
      gate.equal({ change.x, change.y }, { 0, 0 })
      volume, moved = volume + change.z, moved + math.abs(change.z)
      heights[math.round(at.x) * 1000 + math.round(at.y)] = at.z
    end)
    assert(moved > 1000 and math.abs(volume) < 1e-6 * moved)
    for x = 86, 100, 2 do
      gate.near((heights[x * 1000 + 80] - heights[(x + 2) * 1000 + 80]) / 2, math.tan(math.rad(30)), 0.04)
    end
  end,

  ["rain cuts gullies that run downhill, and drops soil at the foot"] = function()
    local terrain = hill(50, 45)
    local before = terrain:snapshot()
    ops.erode(terrain, { kind = "hydraulic", spacing = 30, depth = 8 })
    local function change(radius, angle)
      local x, y = 80 + radius * math.cos(angle), 80 + radius * math.sin(angle)
      return terrain:pick({ x, y, 99 }, { 0, 0, -1 }).position.z
        - before:pick({ x, y, 99 }, { 0, 0, -1 }).position.z
    end
    local around, down, mean = 0, 0, 0
    for step = 0, 99 do
      local angle = step * math.pi / 50
      around, down =
        around + math.abs(change(36, angle + 1 / 9) - change(36, angle)),
        down + math.abs(change(40, angle) - change(36, angle))
      mean = mean + change(36, angle) / 100
    end
    assert(around > 1.5 * down and mean < -1 and mean > -8)
    local highest = 0
    each_change(terrain, function(at, by)
      highest = math.max(highest, at.z < 12 and by.z or 0)
    end)
    assert(highest > 0.2)
  end,

  ["another seed gives other streams, level ground stays, and so does what is not selected"] = function()
    local first = hill(50, 45)
    local second, part, before = first:snapshot(), first:snapshot(), first:snapshot()
    ops.erode(first, { steps = 5, refine = false })
    ops.erode(second, { steps = 5, seed = 1, refine = false })
    assert(not first:same_as(second))
    part:select("patch", part:in_box("patch", { -1, -1, -9 }, { 65, 161, 99 }))
    ops.erode(part, { steps = 5 })
    each_change(part, function(at, by)
      assert(at.x < 63 or by:length() == 0)
    end)
    assert(not part:same_as(before))
    local level = gate.grid(2)
    ops.erode(level)
    assert(level:same_as(gate.grid(2)))
  end,
}
