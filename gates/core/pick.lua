local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

return {
  ["flat ground is hit inside a patch, on an edge, at a vertex and on the rim"] = function()
    local terrain = gate.grid(2)
    for _, case in ipairs({
      { 5, 7, 1 },
      { 32, 7, 1 },
      { 40, 32, 2 },
      { 32, 32, 1 },
      { 64, 64, 4 },
      { 0, 50, 3 },
    }) do
      for _, slant in ipairs({ vec3(0, 0, 100), vec3(70, -30, 20), vec3(-1000, 300, 0.5) }) do
        local target = vec3(case[1], case[2], 0)
        local hit = terrain:pick(target + slant, -slant)
        gate.near(hit.position, target, 1e-4)
        gate.near(hit.distance, slant:length(), 1e-4)
      end
      gate.equal(gate.patch_at(terrain, case[1], case[2]), case[3])
    end
    gate.equal(terrain:pick({ 64.001, 5, 9 }, { 0, 0, -1 }), nil)
    gate.equal(terrain:pick({ 5, 5, 9 }, { 0, 0, 1 }), nil)
    gate.equal(terrain:pick({ -5, 5, 1e-5 }, { 1, 0.7, 0 }), nil)
  end,

  ["the true surface is hit, seams and binds too, also 500 km out"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    ops.move(terrain, { delta = { 500000, -500000, 0 } })
    gate.each_point(terrain, function(patch, s, t, position)
      local _, normal = terrain:point(patch, s, t)
      gate.near(terrain:pick(position + normal * 0.5, -normal).position, position, 1e-5)
    end)
  end,

  ["under an overhang the nearest sheet is hit"] = function()
    local terrain = gate.grid(3)
    terrain:select("patch", 5)
    ops.extrude(terrain, { height = 20 })
    ops.scale(terrain, { factors = { 2, 2, 1 } })
    gate.near(terrain:pick({ 24, 48, 50 }, { 0, 0, -1 }).position, { 24, 48, 20 }, 1e-5)
    gate.near(terrain:pick({ 24, 48, 2 }, { 0, 0, -1 }).position, { 24, 48, 0 }, 1e-5)
    local underside = terrain:pick({ 24, 48, 2 }, { 0, 0, 1 })
    gate.near(underside.position, { 24, 48, 10 }, 1e-5)
    assert(underside.normal.z < 0)
  end,
}
