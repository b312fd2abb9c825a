local gate = require("drumlin.gate")

return {
  ["a bank of 45 degrees is found by a limit of 44, and not by one of 46"] = function()
    local terrain = gate.grid(3)
    terrain:displace(function(x)
      return 0, 0, math.clamp(x - 32, 0, 32)
    end)
    gate.equal(ops.too_steep(terrain, { limit = 44 }), { 2, 5, 8 })
    gate.equal(ops.too_steep(terrain, { limit = 46 }), {})
  end,
}
