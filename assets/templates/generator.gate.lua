-- Run it with: drumlin gate FOLDER
local gate = require("drumlin.gate")

return {
  ["the island peaks in the middle, and is level at its corners"] = function()
    local terrain = new_terrain()
    ops.my_op(terrain, { patches = 8, height = 50 })
    gate.equal(terrain:count("patch"), 64)
    gate.between(gate.height(terrain, 0, 0), 35, 65)
    gate.near(gate.height(terrain, 127, 127), 0, 0.1)
  end,
}
