local control = require("drumlin.control")
local gate = require("drumlin.gate")

local function with_heights(terrain, heights)
  for corner, vertex in ipairs(terrain:patch(1).vertices) do
    local position = terrain:vertex(vertex).position
    terrain:place(control.vertex(vertex), { position.x, position.y, heights[corner] })
  end
  terrain:select("patch", 1)
  return terrain
end

return {
  ["heights 0, 2, 4 and 10 become 4, and so does the whole patch"] = function()
    local terrain = with_heights(gate.sculpted(2), { 0, 2, 4, 10 })
    local before = terrain:snapshot()
    ops.flatten(terrain)
    gate.each_point(before, function(patch, s, t, position)
      gate.near(terrain:point(patch, s, t), { position.x, position.y, 4 })
    end, { 1 })
  end,

  ["with ride, offsets and twists are as they were"] = function()
    local terrain = gate.sculpted(1)
    local before = terrain:snapshot()
    ops.flatten(terrain, { z = -3, handles = "ride" })
    for _, point in ipairs(gate.controls(terrain)) do
      if control.split(point) == "vertex" then
        gate.near(terrain:position(point).z, -3)
      else
        gate.equal(terrain:offset(point), before:offset(point))
      end
    end
  end,

  ["the fitted plane"] = function()
    local terrain = with_heights(gate.grid(1), { 0, 0, 0, 8 })
    ops.flatten(terrain, { mode = "plane" })
    gate.near(terrain:vertex(terrain:patch(1).vertices[4]).position, { 32.2384, 32.2384, 6.122 }, 1e-3)
    gate.near(select(2, terrain:point(1, 0.3, 0.6)), { -0.1249, -0.1249, 0.9843 }, 1e-4)
  end,

  ["a plane fits a wall too"] = function()
    local terrain = gate.sculpted(2)
    ops.flatten(terrain, { z = 0 })
    ops.rotate(terrain, { angle = 90, axis = "y", pivot = "world" })
    local before = terrain:snapshot()
    ops.flatten(terrain, { mode = "plane" })
    assert(terrain:same_as(before))
  end,

  ["a plane needs three vertices that are not in a line"] = function()
    local terrain = gate.grid(2)
    for _, vertices in ipairs({ { 1, 2 }, { 1, 2, 3 } }) do
      terrain:select("vertex", vertices)
      gate.refuses("not in a line", ops.flatten, terrain, { mode = "plane" })
    end
  end,
}
