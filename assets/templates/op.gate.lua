-- Run it with: drumlin gate FOLDER
local gate = require("drumlin.gate")

return {
  ["the centre rises by the height"] = function()
    local terrain = gate.sculpted(3)
    local before = terrain:vertex(6).position
    ops.my_op(terrain, { center = before, height = 5 })
    gate.near(terrain:vertex(6).position.z, before.z + 5)
  end,
}
