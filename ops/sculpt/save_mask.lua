local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local sculpt = require("drumlin.sculpt")

return {
  label = "Save mask",
  icon = "save",
  doc = "Stores what a mask is now, over the selection or everywhere, as a painted one. A mask of 0 erases it.",
  overlay = sculpt.mask_overlay,
  params = {
    param.text("name", { default = "mask" }),
    param.mask("mask"),
  },

  ---@param terrain Terrain
  ---@param p { name: string, mask: Mask }
  run = function(terrain, p)
    lattice.in_batches(terrain, sculpt.ground(terrain), function(points)
      terrain:set_lattice_attribute(points.points, mask.attribute(p.name), mask.weights(points, p.mask))
    end)
  end,
}
