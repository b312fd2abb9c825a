local param = require("drumlin.param")
local plane = require("drumlin.plane")
local soft = require("drumlin.soft")
local transform = require("drumlin.transform")
local vec3 = require("drumlin.vec3")

return {
  label = "Flatten",
  icon = "arrow-down-to-line",
  doc = "Presses the selection onto a level height, or onto the plane that fits it best.",
  overlay = soft.overlay,
  params = {
    param.choice("mode", { choices = { "height", "plane" }, doc = "Level, or the best-fitting plane" }),
    param.length(
      "z",
      { optional = true, when = { mode = "height" }, doc = "The height; otherwise the selection's mean" }
    ),
    param.choice(
      "handles",
      { choices = { "project", "ride" }, doc = "Press handles flat too, or keep their slopes" }
    ),
    transform.radius_param,
  },
  ---@param terrain Terrain
  ---@param p { mode: string, z: number?, handles: string, radius: number }
  run = function(terrain, p)
    local center, normal
    if p.mode == "plane" then
      center, normal = plane.fit(terrain)
    else
      center, normal = vec3(0, 0, p.z or transform.vertex_center(terrain).z), vec3(0, 0, 1)
    end
    transform.vertices(terrain, center, function(x, y, z)
      local above = x * normal.x + y * normal.y + z * normal.z
      return x - above * normal.x, y - above * normal.y, z - above * normal.z
    end, p.radius, p.handles == "ride")
  end,
}
