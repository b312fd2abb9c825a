local control = require("drumlin.control")
local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

return {
  ["a vertex takes its handles round with it"] = function()
    local terrain = gate.grid(1)
    local vertex = gate.vertex_at(terrain, 32, 0)
    local handle = control.handle_at(terrain, terrain:patch(1).edges[3], vertex)
    terrain:place(handle, { 32, 8, 0 })
    terrain:select("vertex", vertex)
    ops.rotate(terrain, { angle = 90, pivot = "world" })
    gate.near(terrain:vertex(vertex).position, { 0, 32, 0 })
    gate.near(terrain:position(handle), { -8, 32, 0 })
  end,

  ["a whole island with binds and manual patches turns at every point"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    local before, pivot = terrain:snapshot(), vec3(5, -6, 7)
    terrain:user_pivot(pivot)
    -- A third of a turn about the diagonal takes x to y, y to z and z to x.
    ops.rotate(terrain, { angle = 120, axis = { 2, 2, 2 }, pivot = "user" })
    gate.each_point(before, function(patch, s, t, position)
      local from = position - pivot
      gate.near(terrain:point(patch, s, t), pivot + vec3(from.z, from.x, from.y))
    end)
  end,

  ["each pivot stays put"] = function()
    for pivot, expected in pairs({
      selection = { 32, 0, 0 },
      selected_zones = { 64, 64, 0 },
      zones = { 132, 64, 0 },
    }) do
      local terrain = gate.grid(2)
      ops.grid(terrain, { width = 1, depth = 1, origin = { 100, 0, 0 } })
      terrain:select("vertex", { 1, 2 })
      ops.rotate(terrain, { angle = 180, pivot = pivot })
      gate.near(terrain:vertex(1).position, expected)
    end
  end,

  ["it refuses an unset pivot and an axis of no length"] = function()
    local terrain = gate.sculpted(1)
    gate.refuses("no user pivot", ops.rotate, terrain, { angle = 1, pivot = "user" })
    gate.refuses("no direction", ops.rotate, terrain, { angle = 1, axis = { 0, 0, 0 } })
  end,
}
