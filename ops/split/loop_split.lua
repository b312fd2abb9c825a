local cuts = require("drumlin.cuts")
local param = require("drumlin.param")
local selection = require("drumlin.selection")

---@param terrain Terrain
---@param p { edge: integer? }
---@return Cuts
local function loop(terrain, p)
  if p.edge and not terrain:contains("edge", p.edge) then
    refuse(("there is no edge %d"):format(p.edge))
  end
  return cuts.through(terrain, p.edge and { p.edge } or selection.needed(terrain, "edge"), true)
end

return {
  label = "Loop split",
  icon = "separator-vertical",
  doc = "Cuts a whole loop across an edge. Point at an edge to see it, and click.",
  key = "K",
  gizmo = { kind = "edge", params = { "edge" } },
  ---@param terrain Terrain
  ---@param p { edge: integer? }
  ---@return OverlayLine[]
  overlay = function(terrain, p)
    return p.edge and cuts.lines(terrain, loop(terrain, p)) or {}
  end,
  params = cuts.params(
    param.integer("edge", { optional = true, min = 1, doc = "Otherwise the selected edges" })
  ),
  ---@param terrain Terrain
  ---@param p CutParams|{ edge: integer? }
  run = function(terrain, p)
    terrain:select("edge", cuts.make(terrain, loop(terrain, p), p).edges)
  end,
}
