local param = require("drumlin.param")
local selection = require("drumlin.selection")
local transform = require("drumlin.transform")

return {
  label = "Mirror",
  icon = "flip-horizontal-2",
  doc = "Reflects whole islands, and reverses their patches so that they still face outwards.",
  levels = { "patch", "zone" },
  params = {
    param.vector("axis", { default = "x", doc = "Square to the mirror: a direction, or x, y or z" }),
    transform.pivot_param,
    param.toggle("copy", { doc = "Mirror a copy, which may be any patches" }),
  },
  ---@param terrain Terrain
  ---@param p { axis: Vec3, pivot: string, copy: boolean }
  run = function(terrain, p)
    if p.axis:length() == 0 then
      refuse("the axis has no direction")
    end
    local pivot = transform.pivot(terrain, p)
    if p.copy then
      ops.detach(terrain, { copy = true })
    end
    terrain:flip(selection.needed(terrain, "patch"), pivot, p.axis)
  end,
}
