local followers = require("drumlin.followers")
local param = require("drumlin.param")
local path = require("drumlin.path")
local vec3 = require("drumlin.vec3")

return {
  label = "Set curve",
  doc = "Makes a curve through some points, or gives one new points. A point with no height lies on the ground.",
  listed = false,
  params = {
    param.text("name", { default = "Curve 1" }),
    param.path("path", { doc = "Its points" }),
    param.length("width", { default = 8, min = 0.1, max = 1000, doc = "At each point" }),
  },

  ---@param terrain Terrain
  ---@param p { name: string, path: Runs, width: number }
  run = function(terrain, p)
    if #p.path ~= 1 or #p.path[1] == 0 then
      refuse("a curve needs one unbroken path")
    end
    local made = terrain:curve(p.name) or { name = p.name, data = {} }
    made.points = {}
    for index, point in ipairs(p.path[1]) do
      local position = vec3(point[1], point[2], point[3] or path.ground_at(terrain, point[1], point[2]) or 0)
      made.points[index] = { position = position, width = p.width, grounded = not point[3] }
    end
    followers.store(terrain, made)
  end,
}
