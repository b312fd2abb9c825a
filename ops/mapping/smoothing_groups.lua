local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Smoothing groups",
  icon = "group",
  doc = "Puts the selected patches in one of 32 groups, or takes them out. Nothing moves.",
  levels = { "patch", "zone" },
  params = {
    param.integer("group", { default = 1, min = 1, max = 32 }),
    param.toggle("on", { default = true, doc = "Put them in it, or take them out" }),
  },
  ---@param terrain Terrain
  ---@param p { group: integer, on: boolean }
  run = function(terrain, p)
    for _, patch in ipairs(selection.needed(terrain, "patch")) do
      local groups = bit32.replace(terrain:patch(patch).smoothing_groups, p.on and 1 or 0, p.group - 1, 1)
      terrain:set("patch", patch, { smoothing_groups = groups })
    end
  end,
}
