local building = require("drumlin.building")
local landscape = require("drumlin.landscape")
local param = require("drumlin.param")
local tiles = require("drumlin.tiles")

return {
  label = "New landscape",
  icon = "hexagon",
  doc = "Starts a landscape of square, triangle or hexagon tiles.",
  params = {
    param.choice("shape", { choices = building.SHAPES }),
    param.length("size", { default = 1, min = 0.001, max = 10000, doc = "The length of a tile's side" }),
    param.length(
      "level_height",
      { optional = true, suggested = 1, min = 0.001, max = 10000, doc = "Otherwise the size" }
    ),
    param.vector("origin"),
    param.number(
      "gravity",
      { default = landscape.GRAVITY, doc = "In metres a second squared. It is only kept and exported" }
    ),
    param.text("name", { doc = "One of this name is replaced, if it has no tiles" }),
  },

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local old = terrain:object(p.name)
    if old and old.kind == "landscape" and #tiles.all(terrain, landscape.of(old)) > 0 then
      refuse(("'%s' has tiles already, and a landscape has one shape and one size"):format(p.name))
    end
    landscape.new(terrain, p.name, {
      shape = p.shape,
      size = p.size,
      level_height = p.level_height,
      origin = p.origin,
      gravity = p.gravity,
    })
  end,
}
