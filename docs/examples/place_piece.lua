local build = require("drumlin.build")
local param = require("drumlin.param")

return {
  label = "Place a piece",
  icon = "stamp",
  doc = "Puts a copy of a saved terrain wherever you click. Detach saves one.",
  params = {
    param.point("at", { gizmo = "click" }),
    param.file("piece", { doc = "A .drum, or any file that Drumlin opens" }),
    param.angle("angle", { min = -360, max = 360, gizmo = "angle" }),
    param.number("scale", { default = 1, min = 0.01, soft = { 0.2, 3 } }),
  },
  overlay = function(_, p)
    local low, high = read_terrain(p.piece):bounds()
    return { low and { circle = p.at, radius = p.scale * math.max(high.x - low.x, high.y - low.y) / 2 } }
  end,
  run = function(terrain, p)
    build.place(
      terrain,
      read_terrain(p.piece),
      { at = p.at, angle = p.angle, scale = p.scale, zone = "pieces" }
    )
  end,
}
