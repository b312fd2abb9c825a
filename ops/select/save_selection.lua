local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Keep as",
  icon = "bookmark-plus",
  doc = "Keeps the selection in the document under a name. Saving an empty one forgets the name.",
  params = {
    param.text("name", { default = "selection" }),
  },
  ---@param terrain Terrain
  ---@param p { name: string }
  run = function(terrain, p)
    local attribute = selection.PREFIX .. p.name
    for _, level in ipairs(selection.LEVELS) do
      terrain:set_attribute(level, terrain:with_attribute(level, attribute), attribute, nil)
    end
    terrain:set_attribute(terrain:level(), terrain:selected(), attribute, true)
  end,
}
