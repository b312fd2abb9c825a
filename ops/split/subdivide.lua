local cuts = require("drumlin.cuts")
local region = require("drumlin.region")
local selection = require("drumlin.selection")

return {
  label = "Subdivide",
  doc = "Cuts each selected patch into four, keeping the surface and its paint.",
  levels = { "patch", "zone" },
  key = "D",
  ---@param terrain Terrain
  ---@return OverlayLine[]
  overlay = function(terrain)
    local patches = terrain:selected("patch")
    return cuts.lines(terrain, { s = patches, t = patches })
  end,
  params = cuts.params(),
  ---@param terrain Terrain
  ---@param p CutParams
  run = function(terrain, p)
    local patches, before = selection.needed(terrain, "patch"), terrain:snapshot()
    local split = cuts.make(terrain, { s = patches, t = patches }, p)
    local asked = split.added > 0 and region.set_of(patches)
    terrain:select(
      "patch",
      not asked and split.children
        or cuts.children_of(before, split.children, function(parent)
          return asked[parent]
        end)
    )
  end,
}
