local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Vertex type",
  icon = "circle-dot",
  doc = "Sets what a vertex's other handles do when one is moved. Nothing moves now.",
  levels = { "vertex" },
  params = {
    param.choice("type", {
      choices = { "corner", "coplanar", "super" },
      doc = "Independent, in one plane, or also in line with their opposites",
    }),
  },
  ---@param terrain Terrain
  ---@param p { type: string }
  run = function(terrain, p)
    local vertices = selection.needed(terrain, "vertex")
    local editable = terrain:editable("vertex", vertices)
    if #editable == 0 then
      refuse(("vertex %d is in a frozen zone"):format(vertices[1]), "vertex", vertices[1])
    end
    terrain:set("vertex", editable, { type = p.type })
  end,
}
