local gate = require("drumlin.gate")

return {
  ["each copy stands on the ground, turned and scaled"] = function()
    local terrain, piece = gate.sculpted(3), files.beside("pieces/ramp.bpt")
    local ground = gate.height(terrain, 40, 50)
    ops.place_piece(terrain, { at = { 40, 50 }, piece = piece, angle = 90, scale = 2 })
    -- The ramp is 12 m long, 6 m wide and 3 m high, and rises to the east.
    gate.near({ terrain:bounds(terrain:selected("vertex")) }, { { 34, 38, ground }, { 46, 62, ground + 6 } })
    gate.near(gate.height(terrain, 40, 60), ground + 5.5)
    ops.place_piece(terrain, { at = { 80, 80 }, piece = piece })
    gate.equal({ terrain:count("patch"), terrain:count("zone") }, { 11, 2 })
    gate.refuses("choose a file", ops.place_piece, terrain)
  end,
}
