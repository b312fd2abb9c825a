local gate = require("drumlin.gate")

return {
  ["a ramp of 16 m over 64 gets eight level treads, 2 m apart"] = function()
    local terrain = gate.grid(2)
    terrain:displace(function(x)
      return 0, 0, 16 - x / 4
    end)
    terrain:select("edge", { gate.edge_at(terrain, 0, 32, 32, 32), gate.edge_at(terrain, 32, 32, 64, 32) })
    ops.stairs(terrain, { tread = 8, width = 6, lift = 0.5 })
    gate.equal(#terrain:selected("patch"), 16)
    for step = 1, 8 do
      local hit = terrain:pick({ 68 - 8 * step, 34, 99 }, { 0, 0, -1 })
      gate.near(hit.position.z, 2 * step + 0.5)
      gate.near(hit.normal, { 0, 0, 1 })
    end
    gate.near(gate.height(terrain, 32, 36), 8)
  end,

  ["on rough ground they start at the lower end, and one chain is needed"] = function()
    local terrain = gate.sculpted(2)
    gate.refuses("fork", ops.stairs, terrain)
    terrain:select("edge", 1)
    local ends = terrain:edge(1).vertices
    local a, b = terrain:vertex(ends[1]).position, terrain:vertex(ends[2]).position
    local last = terrain:count("vertex")
    ops.stairs(terrain, { lift = 0 })
    gate.near(
      (terrain:vertex(last + 1).position + terrain:vertex(last + 2).position) / 2,
      a.z < b.z and a or b
    )
  end,
}
