local gate = require("drumlin.gate")

return {
  ["the bowl sinks by the depth, the rim rises by its height, and the rest stays"] = function()
    local terrain = gate.sculpted(8)
    local before = terrain:snapshot()
    ops.crater(terrain, { path = { 96, 96 }, radius = 60, depth = 10, rim = 5, tolerance = 0.2 })
    for _, case in ipairs({ { 96, -10, 0.4 }, { 96 + 0.65 * 60, 5, 0.6 }, { 250, 0, 1e-6 } }) do
      gate.near(gate.height(terrain, case[1], 96) - gate.height(before, case[1], 96), case[2], case[3])
    end
  end,
}
