local param = require("drumlin.param")

return {
  label = "Move",
  doc = "Moves the selection. Handles ride along with their vertices.",
  params = {
    param.vector("delta", { doc = "Metres east, north and up" }),
  },
  ---@param terrain Terrain
  ---@param p { delta: Vec3 }
  run = function(terrain, p)
    terrain:deform(function()
      return p.delta.x, p.delta.y, p.delta.z
    end)
  end,
}
