local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Freeze zone",
  icon = "snowflake",
  doc = "A frozen zone is only context: it is neither edited nor exported, and its borders are locked.",
  listed = false,
  params = {
    param.zone("zone"),
    param.toggle("frozen", { default = true }),
  },
  ---@param terrain Terrain
  ---@param p { zone: string, frozen: boolean }
  run = function(terrain, p)
    terrain:set("zone", selection.zone(terrain, p.zone), { frozen = p.frozen })
    selection.apply(terrain, terrain:level(), terrain:selected())
  end,
}
