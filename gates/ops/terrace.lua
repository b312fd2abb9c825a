local control = require("drumlin.control")
local gate = require("drumlin.gate")

return {
  ["every free control goes to the nearest shelf, straight up or down"] = function()
    local terrain = gate.sculpt(gate.bound(2))
    ops.rotate(terrain, { angle = 25, axis = "x" })
    local before = terrain:snapshot()
    ops.terrace(terrain, { step = 3 })
    for _, point in ipairs(gate.controls(terrain)) do
      if terrain:is_free(point) then
        local was, is = before:position(point), terrain:position(point)
        gate.near(is, { was.x, was.y, math.round(is.z / 3) * 3 })
        assert(math.abs(is.z - was.z) <= 1.5)
      end
    end
  end,

  ["only the selection changes"] = function()
    local terrain = gate.sculpted(3)
    terrain:place(control.vertex(1), { 0, 0, 6.1 })
    local before = terrain:snapshot()
    terrain:select("vertex", 1)
    ops.terrace(terrain)
    gate.near(terrain:vertex(1).position.z, 8)
    gate.each_point(before, function(patch, s, t, position)
      gate.equal(terrain:point(patch, s, t), position)
    end, { 2, 3, 4, 5, 9 })
  end,
}
