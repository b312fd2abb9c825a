local baked = require("lib.baked")
local gate = require("drumlin.gate")
local objects = require("drumlin.objects")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")
local walk = require("drumlin.walk")

local WEDGE, UP = args[1] .. "/../fixtures/wedge.obj", vec3(0, 0, 1)

-- The spots of one rule, over all chunks.
local function placed(terrain, rule, params)
  terrain, rule.file = terrain:snapshot(), WEDGE
  ops.props(terrain, rule)
  local spots, _, chunks = {}, ops.bake(terrain, params)
  for _, chunk in ipairs(chunks) do
    local own = chunk.props and chunk.props[1].spots or {}
    table.move(own, 1, #own, #spots + 1, spots)
  end
  table.sort(spots, function(a, b)
    return a.key < b.key
  end)
  return spots, chunks[1]
end

local function assert_about(count, mean, variance)
  gate.near(count, mean, 4 * math.sqrt(variance or mean))
end

local function maze(params)
  local terrain = new_terrain()
  ops.maze(terrain, params)
  return terrain
end

return {
  ["scattered props go by true area, and sit on the baked triangles"] = function()
    local terrain = gate.sculpted(3)
    -- One side of each patch gets far more ground than the other.
    terrain:displace(function(x, _, _)
      return x * x / 40, 0, x
    end)
    local spots, chunk = placed(
      terrain,
      { density = 0.2, class = "any" },
      { tolerance = 0.3, displace = false }
    )
    local west, west_area, triangles = 0, 0, baked.triangles(chunk.mesh)
    for _, triangle in ipairs(triangles) do
      west_area = west_area
        + (triangle[1].at.x + triangle[2].at.x + triangle[3].at.x < 60 and triangle.area or 0)
    end
    for index, distance in
      ipairs(baked.cast(chunk.mesh, #spots, function(ray)
        return spots[ray].position + spots[ray].normal * 0.1, -spots[ray].normal
      end))
    do
      gate.near(distance, 0.1, 0.001)
      west = west + (spots[index].position.x < 20 and 1 or 0)
    end
    assert_about(#spots, 0.2 * baked.area(triangles))
    assert_about(west, 0.2 * west_area)
  end,

  ["a seed gives the same props in any chunks, and they keep their spacing"] = function()
    local terrain, rule = gate.grid(4), { density = 0.05, spacing = 5, mask = "noise(40, 1, 0.5)" }
    local spots = placed(terrain, rule)
    gate.near(placed(terrain, rule, { chunks = "grid", chunk_size = 32 }), spots, 1e-6)
    assert(placed(terrain, rule, { seed = 1 })[1].key ~= spots[1].key and #spots > 50)
    for index, spot in ipairs(spots) do
      for other = 1, index - 1 do
        assert((spots[other].position - spot.position):length() >= 5)
      end
    end
  end,

  ["an edit moves no prop beyond its patches and their spacing"] = function()
    local terrain, rule = gate.sculpted(4), { density = 0.03, spacing = 4 }
    local function far_off(spots)
      local kept = {}
      for _, spot in ipairs(spots) do
        kept[#kept + 1] = math.max(spot.position.x, spot.position.y) > 32 + 2 + 4 + 2 and spot or nil
      end
      return kept
    end
    local before = placed(terrain, rule, { displace = false })
    terrain:select("vertex", gate.vertex_at(terrain, 0, 0))
    ops.move(terrain, { delta = { -30, -30, 5 } })
    local after = placed(terrain, rule, { displace = false })
    gate.near(far_off(after), far_off(before), 0.1)
    assert(#after > #before)
  end,

  ["props obey slopes, heights, paint and a painted mask"] = function()
    local terrain = baked.hills(4)
    for _, spot in
      ipairs(
        (placed(terrain, { density = 0.1, min_slope = 5, max_slope = 10, min_height = -2, max_height = 1 }))
      )
    do
      gate.between(math.deg(math.acos(terrain:nearest(spot.position).normal.z)), 4.9, 10.1)
      gate.between(spot.position.z, -2.05, 1.05)
    end
    terrain = gate.grid(4)
    ops.paint_mask(terrain, { name = "wood", path = { 64, 64 }, radius = 20, hardness = 1 })
    local spots = placed(terrain, { density = 0.3, mask = 'painted("wood")' })
    assert_about(#spots, 0.3 * math.pi * 400)
    for _, spot in ipairs(spots) do
      assert((spot.position - vec3(64, 64, 0)):length() < 23)
    end
    ops.fill_tiles(terrain, { set = "grass" })
    terrain:select("patch", gate.patch_at(terrain, 48, 48))
    ops.fill_tiles(terrain, { set = "sand" })
    spots = placed(terrain, { density = 0.3, material = "sand" }, { displace = false })
    assert_about(#spots, 0.3 * 34 ^ 2)
    for _, spot in ipairs(spots) do
      gate.near(spot.position, { 48, 48, 0 }, 17.001)
    end
  end,

  ["a chance of 1 puts a chest in every dead end, against its back wall"] = function()
    local terrain = maze({ width = 6, depth = 5, size = 2, goal = "exit", algorithm = "prim" })
    local spots, count = placed(terrain, { placement = "dead_end", chance = 1 }), 0
    local graph = walk.over_tiles(terrain)
    for node = 1, graph.count do
      local middle, ways = graph.position(node), {}
      for _, way in ipairs({ vec3(1, 0, 0), vec3(0, 1, 0), vec3(-1, 0, 0), vec3(0, -1, 0) }) do
        local hit = terrain:pick(middle + UP / 2, way)
        ways[#ways + 1] = not (hit and hit.distance < 1) and way or nil
      end
      for _, spot in ipairs(#ways == 1 and spots or {}) do
        if (spot.position - middle):length() < 1 then
          gate.near({ spot.position, spot.facing }, { middle - ways[1] * (1 - 0.05 - 0.3), ways[1] })
          count = count - 1
        end
      end
      count = count + (#ways == 1 and 1 or 0)
    end
    gate.equal(count, 0)
    gate.equal(#spots, #graph:dead_ends({
      graph:nearest(terrain:object("entrance").position),
      graph:nearest(terrain:object("exit").position),
    }))
    assert(#spots > 4)
  end,

  ["the doorway of a maze of cubes gets the door, and no chest"] = function()
    local terrain = maze({ width = 5, depth = 5, walls = "cube", goal = "exit" })
    for _, spot in ipairs((placed(terrain, { placement = "dead_end", chance = 1 }))) do
      gate.near(spot.position, { 5.5, 5.5, 0 }, 4.5)
    end
    for _, spot in ipairs((placed(terrain, { placement = "marker" }))) do
      gate.near((spot.position - vec3(5.5, 5.5, 0)):dot(spot.facing), 5.5)
    end
  end,

  ["torches hang on the faces that look onto a floor"] = function()
    local terrain = maze({ width = 8, depth = 8, height = 2, goal = "exit" })
    local spots = placed(terrain, { placement = "wall", chance = 1 })
    -- Four sides to a cell, less both sides of 63 passages, and two doors.
    gate.equal(#spots, 4 * 64 - 2 * 63 - 2)
    for _, spot in ipairs(spots) do
      gate.near({ spot.position.z, terrain:pick(spot.position, -spot.facing).distance }, { 1.2, 0.02 })
    end
    assert_about(#placed(terrain, { placement = "wall" }), 0.2 * #spots, 0.16 * #spots)
  end,

  ["doors stand in the openings, and other props at their markers"] = function()
    local terrain = maze({ width = 4, depth = 4, goal = "exit" })
    local spots = placed(terrain, { placement = "marker" })
    gate.equal(#spots, 2)
    for _, spot in ipairs(spots) do
      gate.near((spot.position - vec3(2, 2, 0)):dot(spot.facing), 2)
      assert(not terrain:pick(spot.position + UP / 2 - spot.facing / 2, spot.facing))
    end
    ops.marker(terrain, { name = "well 2", at = { 1.25, 1.5, 0 } })
    gate.near(placed(terrain, { placement = "marker", marker = "well" })[1].position, { 1.25, 1.5, 0 })
  end,

  ["a rule that cannot be followed is refused, and one that can is drawn"] = function()
    local terrain = gate.sculpted(2)
    gate.refuses("choose the file", ops.props, terrain)
    gate.refuses("nothing is painted", ops.props, terrain, { file = WEDGE, mask = 'painted("x")' })
    gate.refuses("save_mask", ops.props, terrain, { file = WEDGE, mask = "selection" })
    gate.refuses(
      "no marker 'well'",
      ops.props,
      terrain,
      { file = WEDGE, placement = "marker", marker = "well" }
    )
    ops.marker(terrain, { name = "well", at = { 5, 6, 7 } })
    ops.props(terrain, { file = WEDGE })
    ops.props(terrain, { name = "wedge", placement = "marker", marker = "well", scale = 0.5 })
    gate.near(
      scene.reach(objects.scene(terrain, { props = true }), { { 1, 0, 0 }, { 0, 1, 0 }, UP }),
      { 37, 38, 17 },
      1e-4
    )
    ops.delete_object(terrain, { object = "well" })
    gate.refuses("in the props 'wedge': there is no marker 'well'", ops.bake, terrain)
  end,
}
