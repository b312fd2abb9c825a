local control = require("drumlin.control")
local gate = require("drumlin.gate")
local landscape = require("drumlin.landscape")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local walk = require("drumlin.walk")

local ROOT3 = math.sqrt(3)

local function field(shape, cells, settings)
  local terrain = new_terrain()
  settings = table.clone(settings or {})
  settings.shape = shape
  ops.new_landscape(terrain, settings)
  ops.add_tile(terrain, cells)
  return terrain, landscape.named(terrain)
end

local function tile_at(terrain, i, j, part, level)
  local land = landscape.named(terrain)
  return tiles.at(terrain, land, land:cell(i, j, level, part))
end

local function roughen(terrain, seed)
  terrain:select_all("patch")
  terrain:displace(function(x, y)
    return 0, 0, 0.3 * noise(seed or 1, x * 0.7, y * 0.7, 0.5)
  end)
  terrain:settle()
end

local function lift(terrain, vertex, height)
  terrain:place(control.vertex(vertex), { 0, 0, height }, { [control.vertex(vertex)] = 1 })
end

local function of_class(terrain, class)
  return terrain:find("patch", "class", class)
end

local function link_count(graph)
  local count = 0
  for node = 1, graph.count do
    count = count + #graph.links(node)
  end
  return count / 2
end

-- Seen from above, of patches with straight sides.
local function plan_area(terrain, patches)
  local sum = 0
  for _, patch in ipairs(patches) do
    local corners = terrain:patch(patch).vertices
    for side = 1, 4 do
      local a, b = terrain:vertex(corners[side]).position, terrain:vertex(corners[side % 4 + 1]).position
      sum = sum + (a.x * b.y - a.y * b.x) / 2
    end
  end
  return sum
end

local function problems(terrain)
  local found = {}
  terrain:select_all("patch")
  for _, check in ipairs({ "check_gaps", "check_facing" }) do
    for _, problem in ipairs(ops[check](terrain)) do
      found[#found + 1] = problem.message
    end
  end
  return found
end

return {
  ["fields have the counts of their lattices"] = function()
    gate.equal(gate.counts((field("square", { at = { -2, -1 }, width = 5, depth = 3 }))), { 15, 24, 38 })
    for radius = 0, 3 do
      local terrain, count = field("hexagon", { radius = radius }), 3 * radius ^ 2 + 3 * radius + 1
      gate.equal({ #tiles.all(terrain), terrain:count("patch") }, { count, 3 * count })
      gate.equal(
        { terrain:count("vertex"), #gate.edges(terrain, "open") },
        { 6 * (radius + 1) ^ 2 + count, 12 * radius + 6 }
      )
    end
    -- 24 triangles, with 19 corners and 42 sides.
    local terrain = field("triangle", { radius = 1 })
    gate.equal(
      { #tiles.all(terrain), terrain:count("vertex"), #gate.edges(terrain, "open") },
      { 24, 19 + 42 + 24, 24 }
    )
    gate.equal(problems(terrain), {})
  end,

  ["a cell lies where its coordinate says, and its centroid maps back"] = function()
    for _, case in ipairs({
      { "square", -3, 2, nil, { -2.5, 2.5 } },
      { "triangle", -3, 2, 0, { -2 + 0.5, ROOT3 + ROOT3 / 6 } },
      { "triangle", 1, -4, 1, { -1 + 1, -2 * ROOT3 + ROOT3 / 3 } },
      { "hexagon", -3, 1, nil, { ROOT3 * -2.5, 1.5 } },
    }) do
      local cell = { at = { case[2], case[3] }, part = case[4], level = -2 }
      local terrain, land = field(case[1], cell, { size = 2, level_height = 5, origin = { 10, 20, 30 } })
      local tile = tiles.all(terrain)[1]
      gate.near(
        { tile:centroid(), tile:normal() },
        { { 10 + 2 * case[5][1], 20 + 2 * case[5][2], 20 }, { 0, 0, 1 } }
      )
      gate.equal(land:cell_at(tile:centroid(), -2), land:cell(case[2], case[3], -2, case[4]))
    end
    gate.near(tile_at(field("hexagon", { at = { 0, 0 } }), 0, 0):outline()[3], { 0, 1, 0 })
  end,

  ["inner tiles have their neighbours, both ways"] = function()
    for shape, counts in pairs({ square = { 4, 8 }, triangle = { 3, 12 }, hexagon = { 6, 6 } }) do
      local terrain = field(shape, { radius = 3 })
      roughen(terrain)
      local tile = tile_at(terrain, 0, 0)
      gate.equal({ #tile:neighbours(), #tile:neighbours(true) }, counts)
      for _, other in ipairs(tile:neighbours()) do
        local ids = {}
        for index, back in ipairs(other:neighbours()) do
          ids[index] = back:id()
        end
        assert(table.find(ids, tile:id()))
      end
    end
    local names = {}
    for index, other in ipairs(tile_at(field("triangle", { radius = 2 }), 0, 0, 0):neighbours()) do
      names[index] = other.land:describe(other.cell)
    end
    gate.equal(names, { "(0, -1, down)", "(0, 0, down)", "(-1, 0, down)" })
  end,

  ["holes and islands are legal, and tiles that touch at a corner or lie on other levels are apart"] = function()
    local terrain = field("square", { width = 3, depth = 3 })
    ops.delete_tile(terrain, { at = { 1, 1 } })
    ops.add_tile(terrain, { at = { 3, 3 } })
    ops.add_tile(terrain, { at = { 0, 0 }, level = 1 })
    local sizes = {}
    for index, island in ipairs(tiles.islands(terrain)) do
      sizes[index] = #island
    end
    gate.equal({ sizes, terrain:count("vertex") }, { { 8, 1, 1 }, 16 + 3 + 4 })
    gate.refuses("duplicate tile at (3, 3)", ops.add_tile, terrain, { at = { 3, 3 } })
    gate.refuses("a landscape has one shape", ops.add_tile, terrain, { at = { 9, 9 }, shape = "hexagon" })
    gate.refuses("there is no tile at (1, 1)", ops.delete_tile, terrain, { at = { 1, 1 } })
    gate.refuses("has tiles already", ops.new_landscape, terrain, { name = "Landscape", shape = "hexagon" })
  end,

  ["a stroke fills the empty cells under it, or empties them"] = function()
    local terrain = field("square", { at = { 2, 0 } })
    ops.add_tile(terrain, { path = { { 0.5, 0.5, 0 }, { 4.5, 0.5, 0 }, { 4.5, 2.5, 0 } } })
    gate.equal(#tiles.all(terrain), 7)
    ops.add_tile(terrain, { path = { { 3.5, 0.5, 0 }, { 6.5, 0.5, 0 } }, invert = true })
    gate.equal({ #tiles.all(terrain), #tiles.islands(terrain) }, { 5, 2 })
  end,

  ["a new tile takes the edges of sculpted ones, and deleting it leaves them as they were"] = function()
    for _, shape in ipairs({ "square", "triangle", "hexagon" }) do
      local terrain = field(shape, { radius = 2 })
      ops.delete_tile(terrain, { at = { 0, 0 } })
      roughen(terrain)
      local before, open = terrain:snapshot(), #gate.edges(terrain, "open")
      ops.add_tile(terrain, { at = { 0, 0 } })
      gate.equal(#gate.edges(terrain, "open"), open - (shape == "square" and 4 or 6))
      gate.lies_on(before, terrain)
      ops.delete_tile(terrain, { at = { 0, 0 } })
      gate.equal(gate.counts(terrain), gate.counts(before))
      gate.lies_on(terrain, before)
    end
  end,

  ["a tile that has been split is still one tile, and a new one is bound to it"] = function()
    local terrain = field("square", { at = { 0, 0 } })
    roughen(terrain)
    ops.subdivide(terrain, { densify = true })
    ops.add_tile(terrain, { at = { 1, 0 } })
    local tile = tile_at(terrain, 0, 0)
    gate.equal(
      { #tile.patches, #tile:sides(), #tile:neighbours(), #gate.edges(terrain, "host") },
      { 4, 4, 1, 1 }
    )
    gate.equal(link_count(walk.over_tiles(terrain)), 1)
  end,

  ["a vertex's normal counts each tile once, through a thousand edits"] = function()
    local terrain = field("triangle", { at = { 0, 0 } })
    ops.add_tile(terrain, { at = { 0, 0 }, part = 1 })
    local shared, far = gate.vertex_at(terrain, 0.75, ROOT3 / 4), gate.vertex_at(terrain, 1.5, ROOT3 / 2)
    gate.near(tiles.vertex_normal(terrain, shared), { 0, 0, 1 })
    -- The far corner is a triangle's height from the shared side, so that tile now leans by 45 degrees.
    lift(terrain, far, ROOT3 / 2)
    local sine, cosine = math.sin(math.pi / 8), math.cos(math.pi / 8)
    gate.near(tiles.vertex_normal(terrain, shared), { -sine * ROOT3 / 2, -sine / 2, cosine })

    terrain = field("square", { radius = 3 })
    local land, is_there = landscape.named(terrain), {}
    for _ = 1, 1000 do
      local i, j = math.random(-3, 3), math.random(-3, 3)
      local tile, before = tile_at(terrain, i, j), terrain:snapshot()
      if tile and math.random() < 0.5 then
        lift(terrain, tile:sides()[1].from, math.random() - 0.5)
      elseif tile then
        terrain:remove(tile.patches)
      else
        tiles.add(terrain, land, { land:cell(i, j) })
      end
      terrain:settle()
      for _, patch in ipairs(select(2, terrain:changed_since(before))) do
        local other = terrain:contains("patch", patch) and tiles.of(terrain, { patch })[1]
        assert(not other or math.max(math.abs(other.cell.i - i), math.abs(other.cell.j - j)) <= 1)
      end
    end
    for _, patch in ipairs(terrain:all("patch")) do
      local corners, points = terrain:patch(patch).vertices, {}
      for index, vertex in ipairs(corners) do
        points[index] = terrain:vertex(vertex).position
      end
      for _, vertex in ipairs(corners) do
        is_there[vertex] = (is_there[vertex] or vec3(0, 0, 0))
          + (points[3] - points[1]):cross(points[4] - points[2]):unit()
      end
    end
    for vertex, sum in pairs(is_there) do
      gate.near(tiles.vertex_normal(terrain, vertex), sum:unit())
    end
  end,

  ["a material covers all of a tile, and attributes stay with it"] = function()
    local terrain = field("hexagon", { radius = 1 }, { size = 8 })
    ops.delete_tile(terrain, { at = { 1, 0 } })
    roughen(terrain)
    local tile = tile_at(terrain, 0, 0)
    tile:set("owner", "red")
    terrain:select("patch", { tile.patches[2] })
    ops.tile_material(terrain, { material = "sand" })
    for _, place in ipairs({ { 3, 2 }, { -3, 2 }, { 0, -4 } }) do
      gate.equal(gate.set_at(terrain, place[1], place[2]), "sand")
    end
    gate.equal(
      { tile:get("material"), tile:get("owner"), gate.set_at(terrain, -14, 0) },
      { "sand", "red", "grass" }
    )
  end,

  ["paint stays whole as tiles come and go"] = function()
    for _, shape in ipairs({ "square", "triangle", "hexagon" }) do
      local terrain = field(shape, { at = { 0, 0 } })
      for stroke = 1, 24 do
        local path =
          { { math.random() * 8, math.random() * 8, 0 }, { math.random() * 8, math.random() * 8, 0 } }
        ops.add_tile(terrain, { path = path, material = tostring(stroke % 3), invert = stroke % 5 == 0 })
      end
      gate.equal(terrain:paint_faults(terrain:all("patch")), {})
    end
  end,

  ["turning a tile turns its paint about its centre, and not its ground"] = function()
    for shape, steps in pairs({ square = 4, triangle = 3, hexagon = 6 }) do
      local terrain = field(shape, { radius = 1 }, { size = 4 })
      local tile = tile_at(terrain, 0, 0)
      local id, middle, marked =
        tile:id(), tile:centroid(), require("drumlin.paint").read(terrain, tile.patches[1])
      marked:set_color(2, 2, 255, 0, 0)
      marked:write()
      local place = terrain:point(tile.patches[1], 2 / marked.order_s, 2 / marked.order_t) - middle
      for step = 1, steps do
        terrain:select("patch", tile_at(terrain, 0, 0).patches)
        ops.turn_tile(terrain)
        local found, angle = {}, 2 * math.pi * step / steps
        for _, patch in ipairs(tile_at(terrain, 0, 0).patches) do
          local painted = require("drumlin.paint").read(terrain, patch)
          for v = 0, painted.order_t do
            for u = 0, painted.order_s do
              found[#found + 1] = select(2, painted:color(u, v)) == 0
                  and terrain:point(patch, u / painted.order_s, v / painted.order_t) - middle
                or nil
            end
          end
        end
        gate.near(found[1], {
          place.x * math.cos(angle) - place.y * math.sin(angle),
          place.x * math.sin(angle) + place.y * math.cos(angle),
          0,
        })
        tile = tile_at(terrain, 0, 0)
        gate.equal({ tile:id(), tile:get("orientation"), #tile:neighbours() }, { id, step % steps, steps })
      end
    end
  end,

  ["a wall has two faces, a top and caps, and cuts one link"] = function()
    local terrain = field("square", { width = 3, depth = 3 })
    ops.wall(terrain, { at = { 1, 1 }, side = 1, height = 2, thickness = 0.2 })
    gate.equal(
      { #of_class(terrain, "wall"), #of_class(terrain, "roof"), #of_class(terrain, "cap") },
      { 2, 2, 4 }
    )
    gate.near(
      { terrain:bounds(terrain:convert("patch", of_class(terrain, "roof"), "vertex")) },
      { { 1.9, 1, 2 }, { 2.1, 2, 2 } }
    )
    for _, way in ipairs({ { 1, 0, 0 }, { -1, 0, 0 }, { 0, 1, 0 }, { 0, -1, 0 }, { 0, 0, 1 } }) do
      gate.near(
        terrain:pick(vec3(2.01, 1.4, 1) + vec3(way[1], way[2], way[3]) * 5, -vec3(way[1], way[2], way[3])).normal,
        way
      )
    end
    gate.equal({ link_count(walk.over_tiles(terrain)), problems(terrain) }, { 11, {} })
    ops.wall(terrain, { at = { 2, 1 }, side = 3, thickness = 0 })
    gate.equal({ terrain:count("patch"), #terrain:with_attribute("patch", "two_sided") }, { 10, 1 })
    ops.wall(terrain, { at = { 1, 1 }, invert = true })
    gate.equal({ gate.counts(terrain), link_count(walk.over_tiles(terrain)) }, { { 9, 16, 24 }, 12 })
    gate.refuses("too thick", ops.wall, terrain, { at = { 0, 0 }, thickness = 0.6 })
  end,

  ["tops are mitred, so that none overlap"] = function()
    local terrain = field("square", { width = 2, depth = 2 })
    ops.wall(terrain, { at = { 0, 0 }, thickness = 0.2 })
    gate.near(
      { plan_area(terrain, of_class(terrain, "roof")), #of_class(terrain, "cap") },
      { 1.2 ^ 2 - 0.8 ^ 2, 0 }
    )
    for _, cell in ipairs({ { 1, 0 }, { 0, 1 }, { 1, 1 } }) do
      ops.wall(terrain, { at = cell, thickness = 0.2 })
    end
    gate.near(plan_area(terrain, of_class(terrain, "roof")), 2.2 ^ 2 - 4 * 0.8 ^ 2)
    terrain = field("hexagon", { radius = 1 })
    terrain:select("patch", tile_at(terrain, 0, 0).patches)
    ops.fence(terrain, { thickness = 0.2 })
    -- A hexagon's area is 2 sqrt(3) times the square of the way from its centre to a side.
    gate.near(
      plan_area(terrain, of_class(terrain, "roof")),
      2 * ROOT3 * ((ROOT3 / 2 + 0.1) ^ 2 - (ROOT3 / 2 - 0.1) ^ 2)
    )
    ops.fence(terrain, { remove = true })
    gate.equal(terrain:count("patch"), 21)
  end,

  ["a drag raises walls on the sides that it runs along"] = function()
    local terrain = field("square", { width = 4, depth = 3 })
    ops.wall(terrain, { path = { { 0.9, 1.05, 0 }, { 3.05, 0.95, 0 }, { 3, 2.1, 0 } } })
    gate.near(plan_area(terrain, of_class(terrain, "roof")), 0.3)
    gate.equal(link_count(walk.over_tiles(terrain)), 17 - 3)
  end,

  ["walls follow their edges through sculpting and splitting, and go with their last tile"] = function()
    local terrain = field("square", { width = 2, depth = 1 })
    ops.wall(terrain, { at = { 0, 0 }, side = 1, height = 2, thickness = 0.2 })
    local function stands()
      for _, y in ipairs({ 0.1, 0.35, 0.8 }) do
        local floor = new_terrain()
        floor:copy_from(terrain, of_class(terrain, "floor"))
        gate.near(gate.height(terrain, 1.05, y), gate.height(floor, 1, y) + 2, 1e-5)
      end
    end
    roughen(terrain)
    stands()
    terrain:select("patch", of_class(terrain, "floor"))
    ops.subdivide(terrain, { densify = true })
    roughen(terrain, 2)
    stands()
    local before = terrain:snapshot()
    ops.follow_walls(terrain)
    assert(terrain:same_as(before))
    ops.delete_tile(terrain, { at = { 0, 0 } })
    gate.equal(#of_class(terrain, "wall"), 4)
    ops.delete_tile(terrain, { at = { 1, 0 } })
    gate.equal(gate.counts(terrain), { 0, 0, 0 })
  end,

  ["a wall stays whole if one of its tiles is split, or it is sculpted itself"] = function()
    local terrain = field("square", { width = 3, depth = 1 })
    ops.wall(terrain, { at = { 1, 0 }, side = 1 })
    terrain:select("patch", tile_at(terrain, 1, 0).patches)
    ops.subdivide(terrain, { densify = true })
    terrain:select("patch", of_class(terrain, "roof"))
    ops.move(terrain, { delta = { 0.3, 0, 1 } })
    gate.near(
      { plan_area(terrain, of_class(terrain, "roof")), gate.height(terrain, 2.02, 0.3), problems(terrain) },
      { 0.1, 1, {} }
    )
    gate.equal(link_count(walk.over_tiles(terrain)), 1)
  end,

  ["an upright tile blocks the way, and no tile is added beside those that were moved off"] = function()
    local terrain = field("square", { width = 3, depth = 1 })
    ops.add_tile(terrain, { at = { 1, 0 }, part = 4 })
    ops.add_tile(terrain, { at = { 0, 0 }, part = 4, level = -1 })
    gate.equal(link_count(walk.over_tiles(terrain)), 1)
    terrain:select_all("patch")
    ops.move(terrain, { delta = { 5, 0, 0 } })
    gate.refuses("have left the lattice", ops.add_tile, terrain, { at = { 3, 0 } })
    gate.refuses("still has tiles", ops.delete_object, terrain)
    ops.place(terrain, { at = { 5, 0, 0 } })
    ops.add_tile(terrain, { at = { 3, 0 } })
    gate.near(tile_at(terrain, 3, 0):centroid(), { 8.5, 0.5, 0 })
  end,

  ["no cell of a field is left without paint"] = function()
    for _, terrain in ipairs({ (field("triangle", { radius = 3 })), (field("hexagon", { radius = 4 })) }) do
      for _, patch in ipairs(terrain:all("patch")) do
        for cell = 0, terrain:patch(patch).order_s ^ 2 - 1 do
          assert(terrain:materials(patch, cell))
        end
      end
    end
  end,

  ["a wall whose patches are deleted no longer blocks the way"] = function()
    local terrain = field("square", { width = 2, depth = 1 })
    ops.wall(terrain, { at = { 0, 0 }, side = 1 })
    terrain:select("patch", terrain:with_attribute("patch", "wall"))
    ops.delete(terrain)
    gate.equal(link_count(walk.over_tiles(terrain)), 1)
  end,
}
