-- The function that the peers' `script` job applies.
local param = require("drumlin.param")

return {
  params = { param.length("center") },
  run = function(terrain, p)
    local c = p.center
    terrain:displace(function(x, y)
      local falloff = math.max(0, 1 - math.sqrt((x - c) ^ 2 + (y - c) ^ 2) / (1.5 * c))
      return 0, 0, 4 * math.sin(0.05 * x) * math.cos(0.05 * y) * falloff
    end)
  end,
}
