local gate = require("drumlin.gate")
local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local vec3 = require("drumlin.vec3")

local function smooth(t)
  t = math.clamp(t, 0, 1)
  return 3 * t ^ 2 - 2 * t ^ 3
end

--- That a mask is `expected(position, normal)` at every point, and neither all off nor all on.
local function weighs(terrain, given, expected, tolerance)
  local points, least, most = lattice.of(terrain, terrain:all("patch")), 1, 0
  local weight_of = mask.on(points, given)
  for point = 0, points.count - 1 do
    gate.near(weight_of(point), expected(vec3(points:position(point)), vec3(points:normal(point))), tolerance)
    least, most = math.min(least, weight_of(point)), math.max(most, weight_of(point))
  end
  assert(most - least > 0.3)
end

local function low(at)
  return smooth((0.5 - at.z) / 1.5 + 1)
end

local function steep(_, normal)
  return smooth((math.deg(math.acos(normal.z)) - 8) / 5 + 1)
end

return {
  ["height, slope and noise fade as they say, and combine"] = function()
    local terrain = gate.sculpted(2)
    weighs(terrain, "height(-50, 0.5, 1.5)", low)
    weighs(terrain, "slope(8)", steep)
    weighs(terrain, "noise(20, 3)", function(at)
      local value = (
        noise(3, at.x / 20, at.y / 20, at.z / 20) + noise(4, at.x / 10, at.y / 10, at.z / 10) / 2
      ) / 1.5
      return smooth((value + 0.15) / 0.3)
    end)
    weighs(terrain, " NOT Slope( 8 )and 0.8*height(-5e1,.5,1.5) or 0.1", function(at, normal)
      return math.max((1 - steep(at, normal)) * 0.8 * low(at), 0.1)
    end)
    weighs(terrain, "not (slope(8) or height(-50, 0.5, 1.5))", function(at, normal)
      return 1 - math.max(steep(at, normal), low(at))
    end)
  end,

  ["curvature is half of 1 / r across a ridge, and below 0 in a hollow"] = function()
    local terrain = gate.grid(4)
    terrain:deform(function(x)
      return 0,
        0,
        -(x - 64) ^ 3 / 20000,
        function(dx)
          return 0, 0, -3 * (x - 64) ^ 2 / 20000 * dx
        end
    end)
    weighs(terrain, "curvature(0.003, 1, 0.003)", function(at)
      local slope = 3 * (at.x - 64) ^ 2 / 20000
      return smooth(6 * (at.x - 64) / 20000 / (1 + slope ^ 2) ^ 1.5 / 2 / 0.003)
    end, 0.36)
  end,

  ["the selection, a curve and a function"] = function()
    local terrain = gate.grid(3)
    terrain:select("patch", 5)
    weighs(terrain, "selection", function(at)
      return math.max(math.abs(at.x - 48), math.abs(at.y - 48)) < 16.01 and 1 or 0
    end)
    terrain = gate.sculpted(3)
    ops.curve(terrain, { name = "way", path = { { 20, 30 }, { 70, 30 } }, width = 10 })
    weighs(terrain, "curve('way', 6)", function(at)
      return smooth(1 - (vec3(at.x - math.clamp(at.x, 20, 70), at.y - 30, 0):length() - 5) / 6)
    end)
    weighs(terrain, function(x, _, _, _, _, up)
      return x > 40 and up
    end, function(at, normal)
      return at.x > 40 and normal.z or 0
    end)
  end,

  ["a brush and a lattice op obey a mask"] = function()
    local terrain = gate.sculpted(3)
    local before, brushed = lattice.of(terrain, terrain:all("patch")), terrain:snapshot()
    ops.push(
      brushed,
      { path = { 48, 48 }, radius = 200, hardness = 1, direction = "z", mask = "height(-50, 0.5, 1.5)" }
    )
    terrain:sculpt(function()
      return 0, 0, 1
    end, { mask = "height(-50, 0.5, 1.5)" })
    for _, result in ipairs({ terrain, brushed }) do
      local after = lattice.of(result, result:all("patch"))
      for point = 0, after.count - 1 do
        gate.near(vec3(after:ghost(point)), { 0, 0, low(vec3(before:position(point))) })
      end
    end
    local unmoved = gate.sculpted(2)
    ops.erode(unmoved, {
      mask = function()
        return false
      end,
    })
    assert(unmoved:same_as(gate.sculpted(2)))
  end,

  ["a painted mask stays on its ground through splits and turns, and can be erased"] = function()
    local terrain = gate.sculpted(2)
    local center = terrain:pick({ 28, 36, 99 }, { 0, 0, -1 }).position
    local function painted(at)
      return 0.8 * smooth(1 - (at - center):length() / 24)
    end
    ops.paint_mask(terrain, { path = center, name = "village", opacity = 0.8 })
    ops.turn(terrain)
    terrain:select("patch", 3)
    ops.subdivide(terrain)
    weighs(terrain, 'painted("village")', painted, 1e-4)
    terrain:select("patch", {})
    ops.save_mask(terrain, { name = "rest", mask = 'not painted("village")' })
    ops.paint_mask(terrain, { path = center, name = "village", radius = 99, hardness = 1, invert = true })
    gate.equal(terrain:attribute_names("patch"), { "mask:rest" })
    weighs(terrain, 'not painted("rest")', painted, 1e-4)
  end,

  ["a mask that cannot be read is refused by its place"] = function()
    local terrain = gate.grid(1)
    for text, words in pairs({
      ["slop(1)"] = "at 'slop(1)': the kinds are",
      ["slope()"] = "write slope(FROM",
      ["slope(1, 'a')"] = "write slope(FROM",
      ["slope(1"] = "at its end: expected ')'",
      ["slope(1) height(2)"] = "at 'height(2)': expected 'and' or 'or'",
      ["slope(1) and"] = "expected a mask",
      ["painted(village)"] = "a name in quotes",
      ["painted('x')"] = "nothing is painted",
      ["curve('x')"] = "no curve named 'x'",
      ["height(5, 1)"] = "runs upwards",
      ["image('nowhere.png')"] = "nowhere.png",
      [("("):rep(1500)] = "expected a mask",
      [("1 or "):rep(500) .. "1"] = "at most 2000",
    }) do
      gate.refuses(words, ops.push, terrain, { path = { 9, 9 }, mask = text })
    end
  end,
}
