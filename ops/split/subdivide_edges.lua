local cuts = require("drumlin.cuts")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Subdivide edges",
  icon = "columns-2",
  doc = "Cuts the patches on each selected edge through its middle.",
  levels = { "edge" },
  ---@param terrain Terrain
  ---@param p { propagate: boolean }
  ---@return OverlayLine[]
  overlay = function(terrain, p)
    return cuts.lines(terrain, cuts.through(terrain, terrain:selected("edge"), p.propagate))
  end,
  params = cuts.params(param.toggle("propagate", { doc = "Each cut runs on from patch to patch" })),
  ---@param terrain Terrain
  ---@param p CutParams|{ propagate: boolean }
  run = function(terrain, p)
    local split = cuts.make(terrain, cuts.through(terrain, selection.needed(terrain, "edge"), p.propagate), p)
    terrain:select("edge", split.edges)
  end,
}
