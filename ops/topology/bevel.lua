local param = require("drumlin.param")
local transform = require("drumlin.transform")

return {
  label = "Bevel",
  icon = "pyramid",
  doc = "Extrudes, and tapers or flares the top.",
  levels = { "patch" },
  key = "B",
  gizmo = { kind = "height", params = { "height" } },
  anchor = transform.along_selection,
  params = {
    param.length("height", { default = 8, doc = "How far the selection moves" }),
    param.length("outline", { default = -4, doc = "How far the top's rim moves out; negative tapers" }),
    param.choice("direction", { choices = { "z", "normal", "island" }, doc = "As for Extrude" }),
  },
  ---@param terrain Terrain
  ---@param p { height: number, outline: number, direction: string }
  run = function(terrain, p)
    ops.extrude(terrain, p)
  end,
}
