local ease = require("drumlin.ease")
local param = require("drumlin.param")
local soft = require("drumlin.soft")
local transform = require("drumlin.transform")

---@class NoiseParams
---@field seed integer
---@field amplitude number
---@field scale number
---@field octaves integer
---@field direction string
---@field radius number

--- Octaves of noise, each twice as fine and half as strong, reaching at most the amplitude.
---@param p NoiseParams
---@param seed integer
---@param x number
---@param y number
---@param z number
---@return number
local function field(p, seed, x, y, z)
  return p.amplitude * ease.noise(seed, p.octaves, p.scale, x, y, z)
end

--- The field at a point, and its gradient.
---@param p NoiseParams
---@param seed integer
---@param x number
---@param y number
---@param z number
---@return number value, number by_x, number by_y, number by_z
local function sample(p, seed, x, y, z)
  local step = p.scale / 1000
  return field(p, seed, x, y, z),
    (field(p, seed, x + step, y, z) - field(p, seed, x - step, y, z)) / (2 * step),
    (field(p, seed, x, y + step, z) - field(p, seed, x, y - step, z)) / (2 * step),
    (field(p, seed, x, y, z + step) - field(p, seed, x, y, z - step)) / (2 * step)
end

return {
  label = "Noise",
  icon = "audio-lines",
  doc = "Roughens the selection with smooth, seeded noise. Handles follow its slope, so no crease appears.",
  overlay = soft.overlay,
  params = {
    param.length("amplitude", { default = 2, doc = "The furthest that a vertex moves" }),
    param.length("scale", { default = 128, min = 0.001, doc = "Size of the largest bumps" }),
    param.integer("octaves", { default = 2, min = 1, max = 8, doc = "Levels of finer bumps" }),
    param.choice("direction", { choices = { "z", "normal", "xyz" }, doc = "Which way vertices move" }),
    param.seed("seed", { doc = "Another number gives other bumps" }),
    transform.radius_param,
  },
  ---@param terrain Terrain
  ---@param p NoiseParams
  run = function(terrain, p)
    if p.amplitude == 0 then
      refuse("the amplitude is 0")
    end
    terrain:deform(function(x, y, z, vertex)
      local f, fx, fy, fz = sample(p, p.seed, x, y, z)
      if p.direction == "xyz" then
        local g, gx, gy, gz = sample(p, p.seed + 100, x, y, z)
        local h, hx, hy, hz = sample(p, p.seed + 200, x, y, z)
        return f,
          g,
          h,
          function(a, b, c)
            return fx * a + fy * b + fz * c, gx * a + gy * b + gz * c, hx * a + hy * b + hz * c
          end
      end
      local nx, ny, nz = 0, 0, 1 ---@type number, number, number
      if p.direction == "normal" then
        nx, ny, nz = terrain:normal(vertex)
      end
      return f * nx,
        f * ny,
        f * nz,
        function(a, b, c)
          local rise = fx * a + fy * b + fz * c
          return rise * nx, rise * ny, rise * nz
        end
    end, p.radius)
  end,
}
