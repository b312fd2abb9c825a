local lattice = require("drumlin.lattice")
local selection = require("drumlin.selection")
local tiling = require("drumlin.tiling")

return {
  label = "Mend paint",
  icon = "bandage",
  doc = "Rebuilds broken transitions and 256 tiles in the selected patches, and gives their seams one colour.",
  levels = { "patch", "zone" },
  ---@param terrain Terrain
  run = function(terrain)
    local patches, broken = selection.needed(terrain, "patch"), {}
    for _, fault in ipairs(terrain:paint_faults(patches)) do
      broken[fault.kind] = true
    end
    if broken.transition or broken.block then
      tiling.report_skipped(terrain:mend_tiles(patches))
    end
    lattice.in_batches(terrain, patches, function(points)
      local colors = points.points:read("colors")
      for point = 0, points.count - 1 do
        buffer.writeu8(colors, 4 * point + 3, 1)
      end
      terrain:write_colors(points.points, colors)
    end)
    local fault = terrain:paint_faults(patches)[1]
    if fault then
      local cause = "no legal tiles fit there; paint over that place with one set"
      for side = 1, 4 do
        cause = select(2, terrain:side(fault.patch, side)) and "it has a locked edge, whose paint stays"
          or cause
      end
      cause = fault.kind == "unknown" and "the bank lacks its tiles" or cause
      report(("A fault remains on patch %d: %s."):format(fault.patch, cause))
    end
  end,
}
