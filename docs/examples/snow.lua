local param = require("drumlin.param")
local sculpt = require("drumlin.sculpt")

local function where(p)
  return ("height(%f, 99999, %f) and slope(0, %f)"):format(p.line, p.fade, p.steepest)
end

return {
  label = "Snow",
  icon = "snowflake",
  doc = "Paints what is high and not too steep, in the selection or everywhere.",
  params = {
    param.tile_set("set", { default = "snow" }),
    param.length("line", { default = 40, soft = { -100, 400 }, doc = "The height at which it starts" }),
    param.length("fade", { default = 10, min = 0, soft = { 0, 50 }, doc = "How far the line wanders" }),
    param.angle("steepest", { default = 35, min = 0, max = 90, doc = "It slides off what is steeper" }),
  },
  overlay = function(terrain, p)
    return sculpt.mask_overlay(terrain, { mask = where(p) })
  end,
  run = function(terrain, p)
    ops.auto_paint(terrain, { rules = ('"%s": %s'):format(p.set, where(p)) })
  end,
}
