local param = require("drumlin.param")
local region = require("drumlin.region")
local selection = require("drumlin.selection")
local vec3 = require("drumlin.vec3")

--- A function that gives the vertices within `reach` of one, each only once ever.
---@param terrain Terrain
---@param vertices integer[]
---@param reach number
---@return fun(vertex: integer): integer[]
local function finder(terrain, vertices, reach)
  local positions, cells, count = {}, {}, 0
  ---@param point Vec3
  ---@param step integer which of the 27 cells round it; 13 is its own
  ---@return number key two cells may share one, which only costs a comparison
  local function key(point, step)
    local x, y, z =
      math.floor(point.x / reach) + step % 3,
      math.floor(point.y / reach) + math.floor(step / 3) % 3,
      math.floor(point.z / reach) + math.floor(step / 9)
    return x % 2 ^ 17 * 2 ^ 34 + y % 2 ^ 17 * 2 ^ 17 + z % 2 ^ 17
  end
  terrain:each_position(function(x, y, z)
    count = count + 1
    local vertex, point = vertices[count], vec3(x, y, z)
    local cell = cells[key(point, 13)] or {}
    positions[vertex], cells[key(point, 13)], cell[#cell + 1] = point, cell, vertex
  end, vertices)
  return function(vertex)
    local near = {}
    for step = 0, 26 do
      local cell = cells[key(positions[vertex], step)]
      for index = cell and #cell or 0, 1, -1 do
        if (positions[cell[index]] - positions[vertex]):length() <= reach then
          near[#near + 1], cell[index] = cell[index], cell[#cell]
          table.remove(cell)
        end
      end
    end
    return near
  end
end

return {
  label = "Weld",
  icon = "combine",
  doc = "Merges selected vertices that lie close together, and fuses the open edges between them.",
  levels = { "vertex" },
  params = {
    param.length(
      "threshold",
      { default = 0.1, min = 0.0001, doc = "The longest step between vertices that become one" }
    ),
  },
  ---@param terrain Terrain
  ---@param p { threshold: number }
  run = function(terrain, p)
    local vertices, groups, kept, taken = selection.needed(terrain, "vertex"), {}, {}, {}
    local neighbours = finder(terrain, vertices, p.threshold)
    for _, vertex in ipairs(vertices) do
      local group = taken[vertex] and {} or region.flood({ vertex }, neighbours)
      for _, member in ipairs(group) do
        taken[member] = true
      end
      if #group > 1 then
        groups[#groups + 1], kept[#kept + 1] = group, vertex
      end
    end
    if #groups == 0 then
      refuse(("no two selected vertices are within %g m of each other"):format(p.threshold))
    end
    terrain:merge(groups)
    terrain:select("vertex", kept)
  end,
}
