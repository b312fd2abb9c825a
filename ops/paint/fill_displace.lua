local param = require("drumlin.param")
local tiling = require("drumlin.tiling")

return {
  label = "Fill displace",
  icon = "chart-spline",
  doc = "Gives every tile of the selected patches one bump map of its set.",
  levels = { "patch", "zone" },
  params = {
    param.integer("index", { min = 0, max = 15, doc = "In a generated bank, 0 is flat and 15 the roughest" }),
  },
  ---@param terrain Terrain
  ---@param p { index: integer }
  run = function(terrain, p)
    local index = p.index
    tiling.each(terrain, tiling.selected(terrain), function(painted, u, v)
      painted:set_displace(u, v, index)
    end)
  end,
}
