local param = require("drumlin.param")

return {
  label = "Wall round",
  icon = "fence",
  doc = "Raises a wall round the selected tiles, or on the selected edges.",
  menu = "tile",
  params = {
    param.length("height", { default = 1, min = 0.001, max = 10000 }),
    param.length("thickness", { default = 0.1, min = 0, max = 1000 }),
    param.toggle("remove", { doc = "Take those walls away" }),
  },

  ---@param terrain Terrain
  ---@param p { height: number, thickness: number, remove: boolean }
  run = function(terrain, p)
    ops.wall(terrain, { height = p.height, thickness = p.thickness, invert = p.remove })
  end,
}
