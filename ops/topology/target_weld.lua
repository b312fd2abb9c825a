local param = require("drumlin.param")
local region = require("drumlin.region")

return {
  label = "Target weld",
  icon = "target",
  doc = "Drag one vertex onto another, at any distance. The target stays where it is.",
  levels = { "vertex" },
  key = "T",
  gizmo = { kind = "link", params = { "source", "target" } },
  params = {
    param.integer("source", { optional = true, min = 1 }),
    param.integer("target", { optional = true, min = 1 }),
  },
  ---@param terrain Terrain
  ---@param p { source: integer?, target: integer? }
  run = function(terrain, p)
    local selected = terrain:selected("vertex")
    local source, target = p.source, p.target
    if #selected == 2 then
      target = target or terrain:last_picked() or selected[2]
      source = source or region.without(selected, { target })[1]
    end
    if
      not (
        source
        and target
        and source ~= target
        and terrain:contains("vertex", source)
        and terrain:contains("vertex", target)
      )
    then
      refuse("drag one vertex onto another, or select two with the target last")
    end
    ---@cast target integer
    terrain:merge({ { target, source } }, true)
    terrain:select("vertex", target)
  end,
}
