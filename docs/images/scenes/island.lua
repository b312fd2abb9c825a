--- The live script of the workshop page.
local param = require("drumlin.param")

local p = params({
  param.integer("size", { default = 24, min = 4, max = 64, doc = "In patches" }),
  param.length("height", { default = 150 }),
  param.falloff("profile"),
  param.seed("seed"),
})

local ease, radius = require("drumlin.ease"), p.size * 16
ops.grid(terrain, { width = p.size, depth = p.size, origin = { -radius, -radius, 0 } })
terrain:sculpt(function(x, y)
  local ridges = 1 - math.abs(ease.noise(p.seed, 3, 260, x, y, 0))
  return 0, 0, p.height * ridges ^ 2 * p.profile(math.sqrt(x * x + y * y) / radius)
end)
ops.auto_paint(terrain, { rules = "sand; grass: height(6, 999); rock: slope(36); snow: height(115, 999)" })
