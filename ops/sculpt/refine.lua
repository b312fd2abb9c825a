local param = require("drumlin.param")
local refine = require("drumlin.refine")
local sculpt = require("drumlin.sculpt")

return {
  label = "Refine",
  icon = "grid-2x2",
  doc = "Splits only the patches that miss what was sculpted, shown in red, and fits again.",
  overlay = sculpt.residual_overlay,
  params = {
    param.length("tolerance", { default = 0.1, min = 0.001, doc = "How far the patches may miss" }),
    param.length("smallest", { default = 2, min = 0.1, doc = "No patch is halved to less than this" }),
  },

  ---@param terrain Terrain
  ---@param p { tolerance: number, smallest: number }
  run = function(terrain, p)
    local patches = terrain:residuals().patches
    if #patches == 0 then
      refuse("there is no sculpted detail to fit: it lasts only until some other edit, and is not saved")
    end
    refine.report(terrain, refine.run(terrain, patches, { tolerance = p.tolerance, smallest = p.smallest }))
  end,
}
