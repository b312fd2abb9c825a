local rims = require("drumlin.rims")

return {
  label = "Check gaps",
  icon = "unlink",
  doc = "Lists open edges that lie within 1.1 m of one another without being joined.",
  purpose = "check",
  listed = false,
  ---@param terrain Terrain
  ---@return Problem[]
  run = function(terrain)
    local problems = {}
    for _, side in ipairs(rims.of_patches(terrain, terrain:selected("patch"))) do
      local other, gap = rims.beside(terrain, side, side.to, side.from)
      if other and gap and (side.edge < other.edge or terrain:edge(other.edge).locked) then
        table.insert(problems, {
          patch = side.patch,
          edge = side.edge,
          message = ("edges %d and %d are not joined, and leave a gap of %.3f m"):format(
            side.edge,
            other.edge,
            gap
          ),
          fix = {
            op = "weld",
            level = "vertex",
            ids = { side.from, side.to, other.from, other.to },
            params = { threshold = math.ceil(gap * 1000 + 1) / 1000 },
          },
        })
      end
    end
    return problems
  end,
}
