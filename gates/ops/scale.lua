local gate = require("drumlin.gate")

return {
  ["every point is stretched, also 500 km out"] = function()
    local terrain = gate.sculpt(gate.bound(2))
    local before = terrain:snapshot()
    ops.move(terrain, { delta = { 500000, 0, 0 } })
    terrain:user_pivot({ 500000, 0, 1 })
    ops.scale(terrain, { factors = { 2, 0.5, 3 }, pivot = "user" })
    gate.each_point(before, function(patch, s, t, position)
      gate.near(terrain:point(patch, s, t), { 500000 + 2 * position.x, position.y / 2, 3 * position.z - 2 })
    end)
  end,

  ["a factor under 0.01 is an error"] = function()
    gate.fails("at least 0.01", ops.scale, gate.grid(1), { factors = { 1, -1, 1 } })
  end,
}
