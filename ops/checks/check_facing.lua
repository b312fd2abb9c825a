local rims = require("drumlin.rims")

local STEPS = 8
-- The cosine between two normals that are as good as opposite.
local OPPOSITE = -0.94

---@param a buffer
---@param first integer
---@param b buffer
---@param second integer
---@return boolean
local function are_opposite(a, first, b, second)
  local sum = 0
  for axis = 0, 16, 8 do
    sum = sum + buffer.readf64(a, 24 * first + axis) * buffer.readf64(b, 24 * second + axis)
  end
  return sum < OPPOSITE
end

--- Whether its normal swings right round from one sample to the next. The rim is left out: many real
--- patches have a speck of a fold at a corner.
---@param normals buffer
---@return boolean
local function is_folded(normals)
  for row = 1, STEPS - 1 do
    for step = 1, STEPS - 2 do
      local along_s, along_t = row * (STEPS + 1) + step, step * (STEPS + 1) + row
      if
        are_opposite(normals, along_s, normals, along_s + 1)
        or are_opposite(normals, along_t, normals, along_t + STEPS + 1)
      then
        return true
      end
    end
  end
  return false
end

-- The sample in the middle of each side, among 9 x 9 and among 3 x 3.
local MIDDLES, COARSE_MIDDLES = { 36, 76, 44, 4 }, { 3, 7, 5, 1 }

return {
  label = "Check flipped patches",
  icon = "flip-vertical-2",
  doc = "Lists patches that fold over themselves or a neighbour, or face the other way from the ground beside them.",
  purpose = "check",
  listed = false,
  ---@param terrain Terrain
  ---@return Problem[]
  run = function(terrain)
    local patches, problems = terrain:selected("patch"), {}
    for _, patch in ipairs(patches) do
      local normals = terrain:normals(patch, STEPS)
      if is_folded(normals) then
        table.insert(
          problems,
          { patch = patch, message = ("patch %d folds over, so a part of it is flipped"):format(patch) }
        )
      end
      for side = 1, 4 do
        local edge, _, other, far = terrain:side(patch, side)
        if
          other
          and other > patch
          and are_opposite(normals, MIDDLES[side], terrain:normals(other, 2), COARSE_MIDDLES[far])
        then
          table.insert(problems, {
            patch = patch,
            edge = edge,
            message = ("patches %d and %d are flipped onto each other"):format(patch, other),
          })
        end
      end
    end
    for _, side in ipairs(rims.of_patches(terrain, patches)) do
      local other = rims.beside(terrain, side, side.from, side.to)
      if other then
        local ours, theirs =
          select(2, terrain:point(side.patch, 0.5, 0.5)), select(2, terrain:point(other.patch, 0.5, 0.5))
        if ours.z < theirs.z or ours.z == theirs.z and side.patch > other.patch then
          local is_copy = ours:dot(theirs) > 0.9
          table.insert(problems, {
            patch = side.patch,
            edge = side.edge,
            message = (
              is_copy and "patch %d lies on top of patch %d"
              or "patch %d is flipped, so it cannot join patch %d beside it"
            ):format(side.patch, other.patch),
            fix = not is_copy and { op = "flip" } or nil,
          })
        end
      end
    end
    return problems
  end,
}
