local control = require("drumlin.control")
local gate = require("drumlin.gate")

return {
  ["a sheet refuses a patch with no area, and a piece a scale of 0"] = function()
    local build, terrain = require("drumlin.build"), gate.sculpted(2)
    local row = { { 0, 0, 9 }, { 4, 0, 9 } }
    gate.refuses("no area", build.sheet, new_terrain(), { row, row }, "a")
    gate.refuses("above 0", build.place, terrain, gate.grid(1), { at = { 9, 9 }, scale = 0 })
    local ground = gate.height(terrain, 9, 9)
    build.place(terrain, gate.grid(1), { at = { 9, 9 } })
    gate.near(terrain:point(5, 0.5, 0.5), { 9, 9, ground })
  end,
  ["s runs east and t south, with handles at thirds"] = function()
    local terrain = gate.grid(3)
    gate.equal(gate.counts(terrain), { 9, 16, 24 })
    gate.equal(#gate.edges(terrain, "open"), 12)
    local patch = gate.patch_at(terrain, 40, 40)
    local position, normal = terrain:point(patch, 0.25, 0.125)
    gate.near(position, { 40, 60, 0 })
    gate.near(normal, { 0, 0, 1 })
    local info = terrain:patch(patch)
    gate.equal({ info.order_s, info.order_t, info.manual }, { 16, 16, false })
    gate.near(
      terrain:position(control.handle_at(terrain, info.edges[1], info.vertices[1])),
      { 32, 64 - 32 / 3, 0 }
    )
    gate.equal(terrain:vertex(info.vertices[1]).type, "coplanar")
  end,

  ["beside sculpted ground it makes a zone of its own and selects it"] = function()
    local terrain = gate.sculpted(2)
    local before = terrain:snapshot()
    ops.grid(terrain, { width = 3, depth = 1, size = 10, origin = { 500000, -7, 2 } })
    gate.equal(terrain:selected(), { 5, 6, 7 })
    gate.equal(terrain:zone(2), { name = "terrain_2", frozen = false, patch_count = 3 })
    gate.near(terrain:point(7, 1, 0), { 500030, 3, 2 })
    gate.each_point(before, function(patch, s, t, position)
      gate.equal(terrain:point(patch, s, t), position)
    end)
  end,

  ["bad params are named"] = function()
    local terrain = gate.grid(1)
    gate.fails("'width' must be a whole number from 1 to 2000, not '0'", ops.grid, terrain, { width = 0 })
    gate.fails("'depth' must be a whole number", ops.grid, terrain, { depth = 1.5 })
    gate.fails("no param 'widht' (did you mean 'width'?)", ops.grid, terrain, { widht = 2 })
    gate.refuses("within 10000 km", ops.grid, terrain, { origin = { 1e8, 0, 0 } })
  end,
}
