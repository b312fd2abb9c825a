local cuts = require("drumlin.cuts")
local region = require("drumlin.region")
local selection = require("drumlin.selection")

return {
  label = "Subdivide",
  icon = "grid-2x2",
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
    local children = split.children
    if split.added > 0 then
      local asked = region.set_of(patches)
      children = cuts.children_of(before, children, function(parent)
        return asked[parent]
      end)
    end
    terrain:select("patch", children)
  end,
}
