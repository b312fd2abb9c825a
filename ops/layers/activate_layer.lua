local followers = require("drumlin.followers")
local heightmap = require("drumlin.heightmap")
local param = require("drumlin.param")

return {
  label = "Activate layer",
  icon = "layers-2",
  doc = "Chooses where moves are written.",
  listed = false,
  params = {
    param.layer("layer", { doc = "Otherwise the base" }),
  },
  ---@param terrain Terrain
  ---@param p { layer: string }
  run = function(terrain, p)
    local name = p.layer or ""
    if name ~= "" and (followers.claims(terrain)[name] or heightmap.claims(terrain)[name]) then
      refuse(
        ("layer '%s' is replaced whenever its curve or its map changes, and work on it would be lost. Rename it to make it yours"):format(
          name
        )
      )
    end
    terrain:activate_layer(p.layer ~= "" and p.layer or nil)
  end,
}
