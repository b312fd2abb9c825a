local gate = require("drumlin.gate")

return {
  ["it lies on the high shelf, but not on the cliff or the low ground"] = function()
    local terrain = gate.grid(3)
    ops.fill_tiles(terrain, { set = "grass" })
    terrain:displace(function(x)
      return 0, 0, math.clamp((x - 32) * 3, 0, 96)
    end)
    ops.snow(terrain, { line = 30, fade = 0 })
    gate.equal(gate.set_at(terrain, 16, 48), "grass")
    gate.equal(gate.set_at(terrain, 54, 48), "grass")
    gate.equal(gate.set_at(terrain, 80, 48), "snow")
  end,
}
