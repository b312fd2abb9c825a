local native = require("drumlin.native")
local param = require("drumlin.param")
local scene = require("drumlin.scene")
local walk = require("drumlin.walk")

-- More would take longer to draw than the ground.
local MOST_LINKS = 60000

---@param terrain Terrain
---@param p { from: string, to: string }
---@return Vec3[] points, string verdict, number? length
local function search(terrain, p)
  local from, to, points = walk.markers(terrain, p.from), walk.markers(terrain, p.to), {}
  local graph, path, length = walk.between(terrain, from, to)
  local source_names, goal_names = select(2, graph:at_markers(from)), select(2, graph:at_markers(to))
  if not path then
    return points, ("There is no way from '%s' to '%s'."):format(p.from, p.to)
  end
  for index, node in ipairs(path) do
    points[index] = graph.position(node)
  end
  local way = graph.tiles and native.count(#path - 1, "step") or ("%.1f m"):format(length)
  return points,
    ("From '%s' to '%s' is %s."):format(source_names[path[1]], goal_names[path[#path]], way),
    length
end

--- Each reached node joined to the one before it, from blue at the start to red.
---@param terrain Terrain
---@param from Object[]
---@return Node
local function distance_map(terrain, from)
  local graph = walk.graph(terrain, from[1].position)
  local distances, previous = graph:distances((graph:at_markers(from)))
  local furthest, count, pens = 0.0, 0, {}
  for _, distance in pairs(distances) do
    furthest, count = math.max(furthest, distance), count + 1
  end
  for shade = 0, 11 do
    pens[shade + 1] = scene.pen({ color = { 60 + 17 * shade, 200 - 4 * (shade - 5) ^ 2, 255 - 20 * shade } })
  end
  for node = 1, count <= MOST_LINKS and graph.count or 0 do
    local here, before =
      previous[node] and graph.position(node), previous[node] and graph.position(previous[node])
    if here and before then
      pens[1 + math.floor(11 * distances[node] / furthest)]:add(here.x, here.y, here.z, before:unpack())
    end
  end
  return scene.group(pens)
end

return {
  label = "Walk",
  icon = "footprints",
  doc = "Finds the shortest way between markers, over tiles or any ground, and draws it.",
  purpose = "report",
  params = {
    param.object("from", { default = "entrance", doc = "A marker, and those with its name and a number" }),
    param.object("to", { default = "exit" }),
    param.toggle("distances", { doc = "Also draw the way to everywhere, from blue to red" }),
  },

  ---@param terrain Terrain
  ---@param p { from: string, to: string, distances: boolean }
  ---@return Overlay
  overlay = function(terrain, p)
    local points, verdict = search(terrain, p)
    local line = scene.line(points, { color = "#4dff6a", width = 3, on_top = true })
    return {
      { text = verdict },
      line,
      p.distances and distance_map(terrain, walk.markers(terrain, p.from)) or nil,
    }
  end,

  ---@param terrain Terrain
  ---@param p { from: string, to: string }
  ---@return number? length, Vec3[] points
  run = function(terrain, p)
    local points, verdict, length = search(terrain, p)
    report(verdict)
    return length, points
  end,
}
