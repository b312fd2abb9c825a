local param = require("drumlin.param")

return {
  label = "Add layer",
  icon = "layers-plus",
  doc = "Adds an empty edit layer, and makes it the active one.",
  listed = false,
  params = {
    param.text("name", { optional = true }),
  },
  ---@param terrain Terrain
  ---@param p { name: string? }
  run = function(terrain, p)
    local taken, number = {}, 1
    for _, layer in ipairs(terrain:layers()) do
      taken[layer.name] = true
    end
    while taken["Layer " .. number] do
      number = number + 1
    end
    local name = p.name or ("Layer " .. number)
    terrain:add_layer(name)
    terrain:activate_layer(name)
  end,
}
