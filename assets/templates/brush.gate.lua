-- Run it with: drumlin gate FOLDER
local gate = require("drumlin.gate")

return {
  ["it raises the ground under it, and none far away"] = function()
    local terrain = gate.sculpted(6)
    local under, far = gate.height(terrain, 32, 32), gate.height(terrain, 180, 180)
    ops.my_op(terrain, { path = { 32, 32 }, radius = 30, height = 8 })
    gate.between(gate.height(terrain, 32, 32) - under, 3, 8)
    gate.near(gate.height(terrain, 180, 180), far)
  end,
}
