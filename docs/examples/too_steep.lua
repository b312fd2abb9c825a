local param = require("drumlin.param")
local region = require("drumlin.region")

local function find(terrain, p)
  local steep = {}
  for _, patch in ipairs(terrain:all("patch")) do
    steep[#steep + 1] = region.steepest(terrain, patch) > p.limit and patch or nil
  end
  return steep, ("%d of %d patches are steeper than %g°."):format(#steep, terrain:count("patch"), p.limit)
end

return {
  label = "Too steep",
  icon = "footprints",
  doc = "Shows and lists the patches that cannot be walked on.",
  purpose = "report",
  params = { param.angle("limit", { default = 40, min = 0, max = 90, doc = "The steepest that can" }) },
  overlay = function(terrain, p)
    local steep, sentence = find(terrain, p)
    return { { patches = steep, color = "#ff4030" }, { text = sentence } }
  end,
  panel = function(ui, terrain, p)
    local steep = find(terrain, p)
    ui:params()
    ui:bar(1 - #steep / terrain:count("patch"), "Walkable")
    if ui:button("Select them") then
      ui:select("patch", steep)
    end
  end,
  run = function(terrain, p)
    local steep, sentence = find(terrain, p)
    report(sentence)
    for _, patch in ipairs(steep) do
      print(patch, math.round(region.steepest(terrain, patch)), (terrain:point(patch, 0.5, 0.5)))
    end
    return steep
  end,
}
