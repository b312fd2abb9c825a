local control = require("drumlin.control")
local gate = require("drumlin.gate")
local soft = require("drumlin.soft")
local vec3 = require("drumlin.vec3")

return {
  ["the overlay marks each vertex in reach by its weight"] = function()
    local terrain = gate.sculpted(4)
    terrain:select("vertex", 13)
    local lines, middle = soft.overlay(terrain, { radius = 60 }), terrain:vertex(13).position
    gate.near(#lines, 9 * 4)
    for _, line in ipairs(lines) do
      local x = (terrain:point(line.patch, line.from[1], line.from[2]) - middle):length() / 60
      local arm = math.abs(line.to[1] - line.from[1]) + math.abs(line.to[2] - line.from[2])
      gate.near(arm, 0.4 * (1 - 3 * x ^ 2 + 2 * x ^ 3))
    end
  end,

  ["a vertex of four selected patches moves once, and everything rides along"] = function()
    local terrain = gate.sculpted(2)
    local before = terrain:snapshot()
    ops.move(terrain, { delta = { 3, -1, 8 } })
    gate.each_point(before, function(patch, s, t, position)
      gate.near(terrain:point(patch, s, t), position + vec3(3, -1, 8))
    end)
  end,

  ["raising one corner by 16 makes the lump"] = function()
    local terrain = gate.sculpted(1)
    local before = terrain:snapshot()
    terrain:select("vertex", terrain:patch(1).vertices[1])
    ops.move(terrain, { delta = { 0, 0, 16 } })
    gate.each_point(before, function(patch, s, t, position)
      local rise = 16 * (1 - 3 * s ^ 2 + 2 * s ^ 3) * (1 - 3 * t ^ 2 + 2 * t ^ 3)
      gate.near(terrain:point(patch, s, t), position + vec3(0, 0, rise))
    end)
  end,

  ["a bound vertex follows its host, and cannot be moved alone"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    local before, quarter = terrain:snapshot(), gate.vertex_at(terrain, 32, 8)
    terrain:select("vertex", gate.vertex_at(terrain, 32, 0))
    ops.move(terrain, { delta = { 0, 0, 32 } })
    gate.near(terrain:vertex(quarter).position - before:vertex(quarter).position, { 0, 0, 27 })
    terrain:select("vertex", quarter)
    gate.refuses("locked or bound", ops.move, terrain, { delta = { 0, 0, 1 } })
  end,

  ["at weight 0.5 a move of 1 stores 2, and a muted layer refuses"] = function()
    local terrain = gate.sculpted(1)
    local point = control.vertex(1)
    local start = terrain:position(point)
    terrain:add_layer("hills")
    terrain:set_layer("hills", { weight = 0.5 })
    terrain:activate_layer("hills")
    ops.move(terrain, { delta = { 0, 0, 1 } })
    gate.near(terrain:position(point) - start, { 0, 0, 1 })
    terrain:set_layer("hills", { weight = 1 })
    gate.near(terrain:position(point) - start, { 0, 0, 2 })
    terrain:set_layer("hills", { muted = true })
    gate.equal(terrain:position(point), start)
    gate.refuses("'hills', is muted", ops.move, terrain, { delta = { 0, 0, 1 } })
    terrain:set_layer("hills", { muted = false, weight = 0.005 })
    gate.refuses("weight under 0.01", ops.move, terrain, { delta = { 0, 0, 1 } })
  end,

  ["locked borders are skipped"] = function()
    local terrain = gate.sculpted(2)
    local before, middle = terrain:snapshot(), gate.vertex_at(terrain, 32, 32)
    terrain:lock_borders(true)
    ops.move(terrain, { delta = { 0, 0, 5 } })
    for _, vertex in ipairs(terrain:all("vertex")) do
      gate.near(
        terrain:vertex(vertex).position.z - before:vertex(vertex).position.z,
        vertex == middle and 5 or 0
      )
    end
  end,

  ["it refuses nothing selected and a frozen zone, and a tiny move changes nothing"] = function()
    local terrain = gate.sculpted(1)
    local before = terrain:snapshot()
    ops.move(terrain, { delta = { 0, 0, 1e-7 } })
    assert(terrain:same_as(before))
    gate.fails("'delta' must be three numbers", ops.move, terrain, { delta = { 0, 0, 0 / 0 } })
    terrain:set("zone", 1, { frozen = true })
    gate.refuses("locked", ops.move, terrain, { delta = { 0, 0, 1 } })
    terrain:select("patch", {})
    gate.refuses("nothing is selected", ops.move, terrain, { delta = { 0, 0, 1 } })
  end,
}
