local region = require("drumlin.region")
local selection = require("drumlin.selection")

return {
  label = "Loop",
  icon = "repeat",
  doc = "Runs on from each selected edge, straight across its vertices.",
  purpose = "select",
  levels = { "edge" },
  key = "L",
  ---@param terrain Terrain
  run = function(terrain)
    local loop = region.flood(selection.needed(terrain, "edge"), function(edge)
      local onward = {}
      for _, vertex in ipairs(terrain:edge(edge).vertices) do
        local all = terrain:handles(vertex)
        for _, handle in ipairs(all) do
          onward[#onward + 1] = handle.edge == edge and handle.opposite and all[handle.opposite].edge or nil
        end
      end
      return onward
    end)
    selection.apply(terrain, "edge", loop)
  end,
}
