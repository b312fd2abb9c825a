local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "By name",
  icon = "bookmark",
  doc = "Brings back a saved selection.",
  purpose = "select",
  params = {
    param.text("name", { default = "selection" }),
    selection.mode_param,
  },
  ---@param terrain Terrain
  ---@param p { name: string, mode: string }
  run = function(terrain, p)
    local known = {}
    for _, level in ipairs(selection.LEVELS) do
      for _, attribute in ipairs(terrain:attribute_names(level)) do
        if attribute == selection.PREFIX .. p.name then
          selection.apply(terrain, level, terrain:with_attribute(level, attribute), p.mode)
          return
        end
        known[#known + 1] = attribute:match("^" .. selection.PREFIX .. "(.*)")
      end
    end
    refuse(
      ("no selection is saved as '%s'; there are: %s"):format(
        p.name,
        #known > 0 and table.concat(known, ", ") or "none"
      )
    )
  end,
}
