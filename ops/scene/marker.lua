local objects = require("drumlin.objects")
local param = require("drumlin.param")

return {
  label = "Marker",
  icon = "map-pin",
  doc = "Names a place.",
  params = {
    param.point("at", { gizmo = "click" }),
    param.text("name", { doc = "A marker of this name is moved. With none, each click adds another" }),
  },

  ---@param terrain Terrain
  ---@param p { at: Vec3, name: string }
  run = function(terrain, p)
    local marker = objects.to_set(terrain, "marker", p.name, "Marker")
    marker.position = p.at
    terrain:set_object(marker)
  end,
}
