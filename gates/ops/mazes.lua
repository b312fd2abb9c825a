local gate = require("drumlin.gate")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local walk = require("drumlin.walk")

local function maze(params, terrain)
  terrain = terrain or new_terrain()
  ops.maze(terrain, params)
  return terrain
end

-- Cells, passages, and cells that can be reached from the first.
local function census(terrain)
  local graph, passages, reached, is_seen = walk.over_tiles(terrain), 0, { 1 }, { true }
  for node = 1, graph.count do
    passages = passages + #graph.links(node) / 2
  end
  for _, node in ipairs(reached) do
    for _, other in ipairs((graph.links(node))) do
      reached[#reached + 1], is_seen[other] = not is_seen[other] and other or nil, true
    end
  end
  return { graph.count, passages, #reached }
end

-- Rays at knee height, which know nothing of the graph.
local function walks_freely(terrain)
  local length, points = ops.walk(terrain)
  gate.equal(length, #points - 1)
  for index = 2, #points do
    local from, step = points[index - 1] + vec3(0, 0, 0.3), points[index] - points[index - 1]
    local hit = terrain:pick(from, step:unit())
    assert(
      not hit or hit.distance > step:length() or terrain:attribute("patch", hit.patch, "class") == "floor"
    )
  end
  return points
end

return {
  ["every algorithm gives a spanning tree, and a seed always the same one"] = function()
    for _, algorithm in ipairs({ "dfs", "kruskal", "prim", "wilson" }) do
      local params = { width = 7, depth = 5, algorithm = algorithm, seed = 3 }
      local terrain = maze(params)
      gate.equal(census(terrain), { 35, 34, 35 })
      local points = walks_freely(terrain)
      gate.near({ points[1], points[#points] }, { { 3.5, 0.5, 0 }, { 3.5, 2.5, 0 } })
      -- 82 edges, less the passages and the entrance.
      gate.equal(#terrain:with_attribute("edge", "wall"), 82 - 34 - 1)
      assert(terrain:same_as(maze(params)))
      params.seed = 4
      assert(not terrain:same_as(maze(params)))
    end
  end,

  ["loops take walls away, and doors are gaps in the outer wall"] = function()
    gate.equal(census(maze({ width = 4, depth = 3, loops = 1 })), { 12, 17, 12 })
    gate.between(census(maze({ loops = 0.5 }))[2], 99 + 22, 99 + 59)
    local terrain = maze({ width = 5, depth = 5, goal = "exit", entrances = 2, exits = 2, loops = 1 })
    gate.equal(terrain:object_names(), { "Maze", "entrance", "entrance 2", "exit", "exit 2" })
    gate.equal(#terrain:with_attribute("edge", "wall"), 16)
    assert(
      not terrain:pick({ 2.5, -1, 0.5 }, { 0, 1, 0 }) and not terrain:pick({ -1, 2.5, 0.5 }, { 1, 0, 0 })
    )
    gate.refuses("no room", maze, { width = 1, depth = 1, entrances = 5 })
    gate.refuses("at most 250000", maze, { width = 2000, depth = 2000 })
  end,

  ["a polar maze has its rings, round arcs and no T-junction"] = function()
    local terrain = maze({ grid = "polar", size = 2 })
    gate.equal(census(terrain), { 55, 54, 55 })
    walks_freely(terrain)
    local floor, arcs = new_terrain(), 0
    floor:copy_from(terrain, terrain:find("patch", "class", "floor"))
    -- 6 at the centre, 5 in rings 1 and 3, and 4 in the others.
    gate.equal({ floor:count("patch"), #gate.edges(floor, "open") }, { 6 + 30 + 48 + 60 + 96, 48 })
    for _, patch in ipairs(floor:all("patch")) do
      for _, line in ipairs({ { 0, 1, 1, 0 }, { 1, 0, 0, 1 } }) do
        local function radius(u)
          return floor:point(patch, line[1] + u * line[3], line[2] + u * line[4]):length()
        end
        if math.abs(radius(0) - radius(1)) < 1e-9 then
          arcs = arcs + 1
          gate.near({ radius(0.2) / radius(0), radius(0.5) / radius(0) }, { 1, 1 }, 1e-5)
        end
      end
    end
    assert(arcs > 200)
  end,

  ["a landscape of any shape becomes a maze round its holes, sculpted or not"] = function()
    for shape, cells in pairs({ hexagon = 36, triangle = 95, square = 48 }) do
      local terrain = new_terrain()
      ops.add_tile(terrain, { shape = shape, radius = 3 })
      ops.delete_tile(terrain, { at = { 1, 0 } })
      terrain:select_all("patch")
      terrain:displace(function(x, y)
        return 0, 0, 0.1 * noise(1, x, y, 0.5)
      end)
      for seed = 1, 2 do
        gate.equal(census(maze({ grid = "current", seed = seed }, terrain)), { cells, cells - 1, cells })
        walks_freely(terrain)
      end
      gate.equal({ #terrain:object_names(), terrain:paint_faults(terrain:all("patch")) }, { 3, {} })
    end
  end,

  ["floors are joined by stairs, with a hole above each"] = function()
    for _, params in ipairs({ { width = 5, depth = 4 }, { grid = "polar", rings = 3 } }) do
      params.floors = 3
      local terrain, cells, stairs = maze(params), 3 * (params.grid and 19 or 20) - 2, 0
      gate.equal(census(terrain), { cells, cells - 1, cells })
      local points = walks_freely(terrain)
      gate.near({ points[1].z, points[#points].z }, { 0, 2.04 })
      for _, tile in ipairs(tiles.all(terrain)) do
        if tile:get("stair") then
          local above = terrain:pick(tile:centroid() + vec3(0.01, 0.02, 0.2), { 0, 0, 1 })
          stairs = stairs + 1
          assert(not above or above.distance > 1)
        end
      end
      gate.equal(stairs, 2)
    end
  end,

  ["a second maze stands clear, and markers that are left behind are refused"] = function()
    local terrain = maze({ width = 3, depth = 3 }, maze({ width = 5, depth = 5 }))
    gate.near(terrain:object("entrance 2").position, { 9.5, -0.5, 0 })
    terrain:select_all("patch")
    ops.move(terrain, { delta = { 0, 40, 0 } })
    gate.refuses("the marker 'entrance' is 39.5 m from", ops.walk, terrain)
    gate.equal(
      #parse_data(ops.export_tiles(maze({ width = 3, depth = 3, thickness = 0 }))):get("/tiles"),
      9 + 24 - 8 - 1
    )
  end,

  ["with cubes, whole tiles are solid"] = function()
    local terrain = maze({ width = 4, depth = 3, walls = "cube", height = 2 })
    gate.equal(census(terrain), { 12 + 11 + 1, 23, 24 })
    gate.equal({
      #terrain:find("patch", "class", "roof"),
      gate.height(terrain, 2.5, 2.5),
      gate.height(terrain, 1.5, 1.5),
    }, { 63 - 24, 2, 0 })
    walks_freely(terrain)
    local tall = census(maze({ width = 4, depth = 3, walls = "cube", floors = 2 }))
    gate.equal({ tall[2], tall[3] }, { tall[1] - 1, tall[1] })
    gate.refuses("only a rectangular", maze, { grid = "polar", walls = "cube" })
  end,

  ["distances are those of a plain search, and dead ends have one link"] = function()
    local graph = walk.over_tiles(maze({ width = 6, depth = 6, loops = 0.2 }))
    local expected, ends = { [1] = 0, [20] = 0 }, {}
    for _ = 1, graph.count do
      for node = 1, graph.count do
        for _, other in ipairs((graph.links(node))) do
          expected[node] = math.min(expected[node] or math.huge, (expected[other] or math.huge) + 1)
        end
      end
    end
    gate.equal((graph:distances({ 1, 20 })), expected)
    for _, node in ipairs(graph:dead_ends()) do
      ends[#graph.tiles[node]:neighbours() - #graph.links(node) > 0 and #graph.links(node) or 0] = true
    end
    gate.equal(ends, { true })
  end,

  ["a short way is found on ground that is too large for one lattice"] = function()
    local terrain = new_terrain()
    ops.grid(terrain, { width = 200, depth = 200 })
    ops.marker(terrain, { name = "entrance", at = { 3000, 3000 } })
    ops.marker(terrain, { name = "exit", at = { 3040, 3040 } })
    gate.near(ops.walk(terrain), 40 * math.sqrt(2))
  end,

  ["on free ground a way is nearly straight, goes round a cliff, or is said not to exist"] = function()
    local terrain = gate.grid(3)
    ops.marker(terrain, { name = "entrance", at = { 4, 48, 0 } })
    ops.marker(terrain, { name = "exit", at = { 92, 84, 0 } })
    gate.between(ops.walk(terrain) / math.sqrt(88 ^ 2 + 36 ^ 2), 1, 1.083)
    ops.place(terrain, { object = "exit", at = { 92, 48, 0 } })
    local function raised(patches)
      local copy = terrain:snapshot()
      copy:select("patch", patches)
      ops.extrude(copy, { height = 30 })
      return copy
    end
    local length, points = ops.walk(raised({ gate.patch_at(terrain, 48, 48) }))
    gate.between(length, 32 + 2 * math.sqrt(28 ^ 2 + 16 ^ 2), 110)
    for _, point in ipairs(points) do
      assert(point.z < 1)
    end
    gate.equal(
      ops.walk(raised({
        gate.patch_at(terrain, 48, 16),
        gate.patch_at(terrain, 48, 48),
        gate.patch_at(terrain, 48, 80),
      })),
      nil
    )
    gate.refuses("there is no marker 'gate'; there are entrance and exit", ops.walk, terrain, { to = "gate" })
  end,
}
