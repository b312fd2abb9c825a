local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Turn",
  icon = "rotate-cw",
  doc = "Renames each patch's corners by one step, which swaps its s and t. Nothing moves.",
  levels = { "patch" },
  params = {
    param.choice("direction", { choices = { "ccw", "cw" }, doc = "Anticlockwise or clockwise" }),
  },
  ---@param terrain Terrain
  ---@param p { direction: string }
  run = function(terrain, p)
    local patches = selection.needed(terrain, "patch")
    for _ = 1, p.direction == "ccw" and 1 or 3 do
      terrain:turn(patches)
    end
  end,
}
