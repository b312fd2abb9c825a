local objects = require("drumlin.objects")
local param = require("drumlin.param")
local vec3 = require("drumlin.vec3")

return {
  label = "Water",
  icon = "droplets",
  doc = "Lays a sheet of water over the selection, or over all the ground.",
  params = {
    param.length("level", { optional = true, doc = "Otherwise a tenth of the way up that ground" }),
    param.text("name", { default = "Water", doc = "Water of this name is replaced" }),
  },

  ---@param terrain Terrain
  ---@param p { level: number?, name: string }
  run = function(terrain, p)
    local selected = terrain:selected("vertex")
    local low, high = terrain:bounds(#selected > 0 and selected or nil)
    local size = low and high and high - low
    if not size or size.x == 0 or size.y == 0 then
      refuse("there is no ground to cover")
    end
    ---@cast low -?
    ---@cast high -?
    local water = objects.to_set(terrain, "water", p.name, "Water")
    water.position =
      vec3((low.x + high.x) / 2, (low.y + high.y) / 2, p.level or low.z + (high.z - low.z) / 10)
    water.data.width, water.data.depth, water.data.turn = high.x - low.x, high.y - low.y, 0
    terrain:set_object(water)
    report(("The water is at %.4g m."):format(water.position.z))
  end,
}
