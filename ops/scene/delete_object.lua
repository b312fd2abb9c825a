local landscape = require("drumlin.landscape")
local objects = require("drumlin.objects")
local param = require("drumlin.param")
local tiles = require("drumlin.tiles")

return {
  label = "Delete object",
  icon = "package-x",
  doc = "Removes a reference, water, a marker, props or a view. A reference's file stays.",
  params = { param.object("object", { doc = "Otherwise the last one" }) },

  ---@param terrain Terrain
  ---@param p { object: string }
  run = function(terrain, p)
    local object = objects.named(terrain, p.object)
    local own = object.kind == "landscape" and tiles.all(terrain, landscape.of(object)) or {}
    if #own > 0 then
      refuse(("'%s' still has tiles, which need it: delete those first"):format(object.name))
    end
    terrain:remove_object(object.name)
  end,
}
