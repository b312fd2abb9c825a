local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Fill colour",
  icon = "droplets",
  doc = "Tints the selected patches.",
  levels = { "patch", "zone" },
  params = {
    param.color("color", { label = "Colour", default = "#a08c6e" }),
    param.number("opacity", { default = 1, min = 0, max = 1 }),
    param.mask("mask", { doc = "Where it tints" }),
  },
  ---@param terrain Terrain
  ---@param p { color: Vec3, opacity: number, mask: Mask }
  run = function(terrain, p)
    lattice.in_batches(terrain, selection.needed(terrain, "patch"), function(points)
      local colors = points.points:read("colors")
      local weights = mask.weights(points, p.mask)
      bulk.scale(weights, p.opacity, 0)
      bulk.blend(colors, weights, p.color)
      terrain:write_colors(points.points, colors)
    end)
  end,
}
