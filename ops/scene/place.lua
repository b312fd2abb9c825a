local objects = require("drumlin.objects")
local param = require("drumlin.param")

return {
  label = "Place",
  icon = "move-3d",
  doc = "Moves a reference, water or a marker, or changes its look. Click one in the viewport to start.",
  params = {
    param.object("object", { doc = "Otherwise the last one" }),
    param.point("at", { optional = true }),
    param.angle("turn", { optional = true, gizmo = "angle", doc = "Anticlockwise, seen from above" }),
    param.number("scale", { optional = true, suggested = 1, min = 1e-6, max = 1e6, doc = "Of a reference" }),
    param.length("width", { optional = true, suggested = 100, min = 0.001, max = 1e7, doc = "Of water" }),
    param.length(
      "depth",
      { optional = true, suggested = 100, min = 0.001, max = 1e7, doc = "Of water, from south to north" }
    ),
    param.color("color", { optional = true }),
    param.number("opacity", { optional = true, suggested = 0.6, min = 0, max = 1 }),
    param.toggle("shown", { optional = true, suggested = true }),
  },

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local object = objects.named(terrain, p.object)
    for _, name in ipairs({ "turn", "scale", "width", "depth", "color", "opacity", "shown" }) do
      if p[name] ~= nil then
        if (objects.DEFAULTS[object.kind] or {})[name] == nil then
          refuse(("'%s' is a %s, which has no %s"):format(object.name, object.kind, name))
        end
        object.data[name] = p[name]
      end
    end
    object.position = p.at or object.position
    terrain:set_object(object)
  end,
}
