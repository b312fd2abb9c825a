local rims = require("drumlin.rims")

--- The vertex between the two shorter sides, if an open side is the longest of a hole with three.
---@param terrain Terrain
---@param side Side
---@return integer?
local function middle_of(terrain, side)
  local from, to = terrain:vertex(side.from).position, terrain:vertex(side.to).position
  for _, first in ipairs(rims.leaving(terrain, side.to)) do
    local middle = terrain:vertex(first.to).position
    for _, second in ipairs(rims.leaving(terrain, first.to)) do
      if
        second.to == side.from
        and (from - to):length() > math.max((middle - from):length(), (middle - to):length())
      then
        return first.to
      end
    end
  end
end

return {
  label = "Check T-junctions",
  icon = "git-fork",
  doc = "Lists the open edges that lie along two shorter ones without being bound to them.",
  purpose = "check",
  listed = false,
  ---@param terrain Terrain
  ---@return Problem[]
  run = function(terrain)
    local problems = {}
    for _, side in ipairs(rims.of_patches(terrain, terrain:selected("patch"))) do
      local middle = middle_of(terrain, side)
      problems[#problems + 1] = middle
        and {
          patch = side.patch,
          edge = side.edge,
          message = ("vertex %d makes a T-junction on edge %d that is not bound, so the ground can crack"):format(
            middle,
            side.edge
          ),
          fix = { op = "bind", level = "vertex", ids = { middle }, params = { host = side.edge } },
        }
    end
    return problems
  end,
}
