local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "No-smooth",
  icon = "triangle",
  doc = "Marks the selected edges as creases: light is not blended across them, and displacement fades out there.",
  levels = { "edge" },
  params = { param.toggle("on", { default = true, doc = "Set the flag, or clear it" }) },
  ---@param terrain Terrain
  ---@param p { on: boolean }
  run = function(terrain, p)
    terrain:set("edge", selection.needed(terrain, "edge"), { no_smooth = p.on })
  end,
}
