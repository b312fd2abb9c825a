local gate = require("drumlin.gate")
local paint = require("drumlin.paint")

return {
  ["every point is reflected, layers too, and the ground still faces up"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    ops.add_layer(terrain)
    ops.noise(terrain, { direction = "xyz", scale = 20 })
    local before = terrain:snapshot()
    ops.set_pivot(terrain, { point = { 100, 0, 0 } })
    ops.mirror(terrain, { pivot = "user" })
    for _, weight in ipairs({ 1, 0 }) do
      before:set_layer("Layer 1", { weight = weight })
      terrain:set_layer("Layer 1", { weight = weight })
      gate.each_point(before, function(patch, s, t, position)
        local mirrored, normal = terrain:point(patch, t, s)
        gate.near(mirrored, { 200 - position.x, position.y, position.z })
        gate.near(normal.z, select(2, before:point(patch, s, t)).z)
      end)
    end
    gate.equal({ paint.read(terrain, 2):color(1, 6) }, { paint.read(before, 2):color(6, 1) })
    gate.equal(paint.read(terrain, 2):tile(1, 6, 1), (paint.read(before, 2):tile(6, 1, 1)))
  end,

  ["a mirrored copy welds to its source; part of an island refuses"] = function()
    local terrain = gate.grid(2)
    terrain:select("patch", { 1, 3 })
    gate.refuses("only whole islands", ops.mirror, terrain)
    ops.mirror(terrain, { pivot = "world", copy = true })
    terrain:select_all("vertex")
    ops.weld(terrain)
    gate.equal(gate.counts(terrain), { 6, 12, 17 })
  end,
}
