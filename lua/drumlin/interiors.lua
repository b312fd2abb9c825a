--- Turning manual patches auto, which is the one change of interiors that moves the ground.
local interiors = {}

-- A twist has its greatest effect a third of the way in from its corner.
local SAMPLES = { { 1 / 3, 1 / 3 }, { 1 / 3, 2 / 3 }, { 2 / 3, 1 / 3 }, { 2 / 3, 2 / 3 }, { 0.5, 0.5 } }

--- Drops the twists, and reports how far that moved the ground.
---@param terrain Terrain
---@param patches integer[]
function interiors.make_auto(terrain, patches)
  local before, largest = terrain:snapshot(), 0
  terrain:set("patch", patches, { manual = false })
  for _, patch in ipairs(patches) do
    for _, at in ipairs(before:patch(patch).manual and SAMPLES or {}) do
      largest =
        math.max(largest, (terrain:point(patch, at[1], at[2]) - before:point(patch, at[1], at[2])):length())
    end
  end
  if largest > 0 then
    report(("Auto interiors moved the ground by up to %.4f m."):format(largest))
  end
end

return interiors
