-- Save this file, and the editor makes the ground again with the new code.
local param = require("drumlin.param")

return {
  label = "My op",
  doc = "Makes an island, as a new zone.",
  params = {
    param.integer("patches", { default = 12, min = 2, max = 200, soft = { 4, 40 }, doc = "Along each side" }),
    param.length("height", { default = 70, soft = { 0, 200 } }),
    param.falloff("profile", { doc = "From the peak to the shore" }),
    param.seed("seed"),
  },
  ---@param terrain Terrain
  ---@param p { patches: integer, height: number, profile: Falloff, seed: integer }
  run = function(terrain, p)
    local radius = p.patches * 32 / 2
    -- It selects what it adds, so the rest acts on that alone.
    ops.grid(terrain, { width = p.patches, depth = p.patches, origin = { -radius, -radius, 0 } })
    terrain:sculpt(function(x, y)
      local rough = 1 + 0.3 * noise(p.seed, x / 70, y / 70, 0)
      return 0, 0, p.height * rough * p.profile(math.sqrt(x * x + y * y) / radius)
    end)
  end,
}
