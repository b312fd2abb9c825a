local control = require("drumlin.control")
local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

-- Amplitude 5, scale 40 and three octaves, written out.
local function field(seed, p)
  local x, y, z = (p / 40):unpack()
  return 5
    * (4 * noise(seed, x, y, z) + 2 * noise(seed + 1, 2 * x, 2 * y, 2 * z) + noise(
      seed + 2,
      4 * x,
      4 * y,
      4 * z
    ))
    / 7
end

local function roughened(direction)
  local terrain = gate.sculpted(2)
  local before = terrain:snapshot()
  ops.noise(terrain, { seed = 7, amplitude = 5, scale = 40, octaves = 3, direction = direction })
  return terrain, before
end

return {
  ["the host's noise keeps its values, since stored scripts depend on them"] = function()
    gate.near(
      { noise(0, 0, 0, 0), noise(0, 0.5, 1.25, -2.75), noise(-7, 1234.5, 0.1, 3) },
      { -0.69637121625228, 0.21592965016330, -0.42311820331200 },
      1e-12
    )
  end,

  ["vertices move by the field, and handles by its slope"] = function()
    local terrain, before = roughened("z")
    for _, vertex in ipairs(terrain:all("vertex")) do
      local start = before:vertex(vertex).position
      gate.near(terrain:vertex(vertex).position, start + vec3(0, 0, field(7, start)))
      for _, edge in ipairs(terrain:vertex(vertex).edges) do
        local handle = control.handle_at(terrain, edge, vertex)
        local offset = before:offset(handle)
        local slope = (field(7, start + offset * 1e-4) - field(7, start - offset * 1e-4)) / 2e-4
        gate.near(terrain:offset(handle), offset + vec3(0, 0, slope), 1e-3)
      end
    end
  end,

  ["xyz uses three seeds"] = function()
    local terrain, before = roughened("xyz")
    for _, vertex in ipairs(terrain:all("vertex")) do
      local start = before:vertex(vertex).position
      gate.near(
        terrain:vertex(vertex).position - start,
        { field(7, start), field(107, start), field(207, start) }
      )
    end
  end,

  ["normal moves a wall sideways, and smooth vertices stay coplanar"] = function()
    local terrain = gate.grid(2)
    ops.rotate(terrain, { angle = 90, axis = "x", pivot = "world" })
    ops.noise(terrain, { seed = 7, amplitude = 5, scale = 40, octaves = 3, direction = "normal" })
    gate.near(terrain:vertex(5).position, { 32, -field(7, vec3(32, 0, 32)), 32 })
    for _, edge in ipairs(terrain:vertex(5).edges) do
      gate.near(terrain:offset(control.handle_at(terrain, edge, 5)):dot(vec3(terrain:normal(5))), 0)
    end
  end,

  ["it does not vanish on a lattice, and stays within the amplitude"] = function()
    local terrain = gate.grid(6)
    ops.noise(terrain, { scale = 32, octaves = 1 })
    local low, high = terrain:bounds()
    assert(low.z > -2 and low.z < -1 and high.z > 1 and high.z < 2)
    gate.refuses("amplitude is 0", ops.noise, terrain, { amplitude = 0 })
    gate.fails("'scale' must be", ops.noise, terrain, { scale = 0 })
  end,
}
