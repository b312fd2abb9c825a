local interiors = require("drumlin.interiors")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Interiors",
  icon = "square-dot",
  doc = "Manual interiors can be moved on their own. Auto ones follow the handles.",
  levels = { "patch" },
  params = {
    param.choice("mode", { choices = { "manual", "auto" }, doc = "Going to auto drops the twists" }),
  },
  ---@param terrain Terrain
  ---@param p { mode: string }
  run = function(terrain, p)
    local patches = selection.needed(terrain, "patch")
    if p.mode == "manual" then
      terrain:set("patch", patches, { manual = true })
    else
      interiors.make_auto(terrain, patches)
    end
  end,
}
