local objects = require("drumlin.objects")
local param = require("drumlin.param")

return {
  label = "Delete object",
  icon = "package-x",
  doc = "Removes a reference, water, a marker or a view. A reference's file stays.",
  params = { param.object("object", { doc = "Otherwise the last one" }) },

  ---@param terrain Terrain
  ---@param p { object: string }
  run = function(terrain, p)
    terrain:remove_object(objects.named(terrain, p.object).name)
  end,
}
