local param = require("drumlin.param")

return {
  label = "Terrace",
  icon = "chart-no-axes-column-increasing",
  doc = "Steps the selection into flat shelves.",
  params = {
    param.length("step", { default = 4, min = 0.1, doc = "Height of one shelf" }),
  },
  ---@param terrain Terrain
  ---@param p { step: number }
  run = function(terrain, p)
    terrain:displace(function(_, _, z)
      return 0, 0, math.floor(z / p.step + 0.5) * p.step - z
    end)
  end,
}
