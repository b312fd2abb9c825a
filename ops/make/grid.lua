local build = require("drumlin.build")
local param = require("drumlin.param")

return {
  label = "Grid",
  icon = "grid-2x2-plus",
  doc = "Adds a flat grid of patches as a new zone, and selects it.",
  params = {
    param.integer("width", { default = 8, min = 1, max = 2000, doc = "Patches from west to east" }),
    param.integer("depth", { default = 8, min = 1, max = 2000, doc = "Patches from south to north" }),
    param.length("size", { default = 32, min = 0.01, doc = "Side of one patch" }),
    param.length("size_north", { optional = true, min = 0.01, doc = "From south to north, if that differs" }),
    param.vector("origin", { doc = "The south-west corner" }),
    param.text("zone", { default = "terrain", doc = "Name of the new zone" }),
  },
  ---@param terrain Terrain
  ---@param p { width: integer, depth: integer, size: number, size_north: number?, origin: Vec3, zone: string }
  run = function(terrain, p)
    local rows = {}
    for row = 0, p.depth do
      local points = {}
      for i = 0, p.width do
        points[i + 1] = { p.origin.x + i * p.size, p.origin.y + row * (p.size_north or p.size), p.origin.z }
      end
      rows[row + 1] = points
    end
    build.sheet(terrain, rows, p.zone)
  end,
}
