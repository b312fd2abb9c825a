local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "By slope",
  icon = "triangle-right",
  doc = "Selects the patches whose middles are this steep. Over 90 degrees is an overhang.",
  purpose = "select",
  levels = { "patch" },
  params = {
    param.angle("min", { default = 45, min = 0, max = 180 }),
    param.angle("max", { default = 180, min = 0, max = 180 }),
    selection.mode_param,
  },
  ---@param terrain Terrain
  ---@param p { min: number, max: number, mode: string }
  run = function(terrain, p)
    local all, found = p.mode == "within" and terrain:selected("patch") or terrain:all("patch"), {}
    for _, patch in ipairs(all) do
      local _, normal = terrain:point(patch, 0.5, 0.5)
      local slope = normal:slope()
      found[#found + 1] = slope >= p.min and slope <= p.max and patch or nil
    end
    selection.apply(terrain, "patch", found, p.mode)
  end,
}
