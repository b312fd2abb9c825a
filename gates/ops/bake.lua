local baked = require("lib.baked")
local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

local function field(side)
  local terrain = new_terrain()
  ops.add_tile(terrain, { shape = "square", width = side, depth = side })
  return terrain
end

local function maze(params)
  local terrain = new_terrain()
  ops.maze(terrain, params or { width = 3, depth = 3 })
  return terrain
end

local function step_names(terrain, params)
  local names = {}
  for index, step in ipairs(select(3, ops.bake(terrain, params)).steps) do
    names[index] = step.name
  end
  return table.concat(names, " ")
end

-- The six faces of a cube, blown up to a radius of 10 m.
local function ball()
  local terrain = new_terrain()
  for face = 0, 5 do
    local sign, turns = face % 2 * 2 - 1, math.floor(face / 2)
    ops.grid(terrain, { width = 8, depth = 8, size = 0.25, origin = { -1, -1, 0 } })
    terrain:displace(function(x, y, z)
      local at = { x * sign, y, sign, x * sign, y }
      return (vec3(table.unpack(at, turns + 1, turns + 3)):unit() * 10 - vec3(x, y, z)):unpack()
    end)
  end
  return terrain
end

return {
  ["the defaults are those of the manual, and an engine changes three"] = function()
    local o = select(3, ops.bake(gate.sculpted(1))).o
    for name, value in pairs({
      target = "gltf",
      tolerance = 0.05,
      seed = 0,
      textures = "baked",
      texel_density = 16,
      texture_budget = 64,
      displace = true,
      floor_slope = 45,
      roof_slope = 135,
      crease_angle = 30,
      weld = false,
      weld_distance = 0.001,
      merge_walls = true,
      merge_all = false,
      dissolve = false,
      dissolve_angle = 0.5,
      paint = false,
      paint_mode = "ao",
      paint_intensity = 1,
      paint_scale = 4,
      from = "entrance",
      to = "exit",
      path_style = "tint",
      ao_rays = 64,
      ao_distance = 16,
      lightmap = false,
      lightmap_method = "smart",
      lightmap_size = 1024,
      lightmap_padding = 4,
      lightmap_angle = 66,
      instancing = "nodes",
      colliders = false,
      merge_colliders = false,
      optimize_colliders = false,
      collider_tolerance = 0.25,
      chunks = "none",
      chunk_size = 128,
      lods = 1,
    }) do
      gate.equal({ name, o[name] }, { name, value })
    end
    o = select(3, ops.bake(maze({ size = 3, height = 2, width = 2, depth = 2 }), { target = "unity" })).o
    gate.equal(
      { o.textures, o.chunks, o.colliders, o.paint_scale, o.ao_distance },
      { "splat", "grid", true, 3, 12 }
    )
  end,

  ["steps run in one order"] = function()
    local all =
      { colliders = "on", lightmap = true, paint = true, dissolve = true, merge_all = true, weld = true }
    gate.equal(
      step_names(maze(), all),
      "tessellate weld merge_walls merge_all dissolve paint lightmap colliders"
    )
    gate.equal(step_names(maze()), "tessellate merge_walls")
  end,

  ["what is wrong is named"] = function()
    local terrain = gate.sculpted(2)
    gate.fails("lightmap_sise", ops.bake, terrain, { lightmap_sise = 5 })
    gate.fails("'lods'", ops.bake, terrain, { lods = 7 })
    gate.refuses(
      "no marker 'entrance'; there are none",
      ops.bake,
      terrain,
      { paint = true, paint_mode = "path" }
    )
    gate.refuses("no chunk '9_9'; there are 0_0", ops.bake, terrain, { chunks = "grid", zone = "9_9" })
    gate.refuses(
      "need a lightmap_size of",
      ops.bake,
      terrain,
      { lightmap = true, lightmap_method = "pack", lightmap_size = 16 }
    )
    gate.refuses("Godot does not read", ops.bake, terrain, { target = "godot", instancing = "gpu" })
    gate.refuses("no ground", ops.bake, new_terrain())
  end,

  ["triangles are classed by their slope, and hidden ones are baked too"] = function()
    local terrain = gate.sculpted(2)
    terrain:select("patch", 1)
    ops.extrude(terrain, { height = 20 })
    ops.scale(terrain, { factors = { 3, 3, 1 } })
    local triangles = baked.run(terrain, { floor_slope = 20, roof_slope = 110, tolerance = 0.5 })
    for _, triangle in ipairs(triangles) do
      local slope = math.deg(math.acos(triangle.normal.z))
      gate.equal(triangle.class, slope <= 20 and "floor" or slope >= 110 and "roof" or "wall")
    end
    assert(
      math.min(baked.area(triangles, "floor"), baked.area(triangles, "wall"), baked.area(triangles, "roof"))
        > 100
    )
    ops.hide(terrain)
    gate.equal(#baked.run(terrain, { tolerance = 0.5 }), #triangles)
  end,

  ["a frozen zone is left out, and the rest is as it would be with it"] = function()
    local terrain = gate.sculpted(2)
    terrain:select("patch", { 1, 2 })
    ops.move_to_zone(terrain, { target = "a", create = true })
    local params = { chunks = "zone", paint = true, textures = "none" }
    local with = baked.run(terrain, params)
    terrain:set("zone", terrain:all("zone")[1], { frozen = true })
    gate.equal(#select(2, ops.bake(terrain, params)), 1)
    gate.equal(baked.run(terrain, params), with)
  end,

  ["a ball is 14.6 % floor and as much roof"] = function()
    local terrain = ball()
    local triangles = baked.run(terrain, { tolerance = 0.01 })
    gate.near({
      baked.area(triangles, "floor") / baked.area(triangles),
      baked.area(triangles, "roof") / baked.area(triangles),
    }, { 0.146, 0.146 }, 0.01)
  end,

  ["a maze is 4, 3 or 1 objects, of the same triangles"] = function()
    local terrain, first = maze(), nil
    for _, case in ipairs({
      { { merge_walls = false }, "Floor Walls Caps Roof" },
      { {}, "Floor Walls Roof" },
      { { merge_all = true }, "Merged" },
    }) do
      case[1].paint = true
      local triangles, chunk = baked.run(terrain, case[1])
      gate.equal(baked.names({ { mesh = chunk.mesh } }), case[2])
      first = first or triangles
      gate.equal(triangles, first)
    end
  end,

  ["points 0.0009 apart are welded, and 0.0011 apart are not"] = function()
    for gap, rim in pairs({ [0.0009] = 6 * 32, [0.0011] = 8 * 32 }) do
      local terrain = gate.grid(1)
      ops.grid(terrain, { width = 1, depth = 1, origin = { 32 + gap, 0, 0 } })
      gate.near(baked.rim((baked.run(terrain, { weld = true }))), rim, 0.01)
    end
  end,

  ["a flat floor with one repeating texture dissolves to 2 triangles, and keeps a hole"] = function()
    local terrain = field(10)
    local triangles = baked.run(terrain, { dissolve = true, textures = "splat" })
    gate.equal(#triangles, 2)
    local shift = triangles[1][1].uv[1] - triangles[1][1].at.x / 8
    baked.each_corner(triangles, function(corner)
      gate.near(
        { corner.uv[1] - corner.at.x / 8, (corner.uv[2] + corner.at.y / 8 + 0.5) % 1 },
        { shift, 0.5 },
        1e-4
      )
    end)
    ops.delete_tile(terrain, { at = { 4, 4 } })
    triangles = baked.run(terrain, { dissolve = true, textures = "splat" })
    gate.near({ #triangles, baked.area(triangles), baked.rim(triangles) }, { 8, 99, 44 })
    assert(#baked.run(terrain, { dissolve = true }) > 100, "cells of an atlas stay apart")
  end,

  ["dissolving moves a hill by 2 mm at most, and opens nothing"] = function()
    local terrain = baked.hills(3)
    terrain:select("patch", terrain:in_box("patch", { 0, 0, -99 }, { 64, 64, 99 }))
    ops.flatten(terrain)
    local params = { paint = true, paint_intensity = 0, ao_rays = 1, tolerance = 0.01 }
    local before = baked.run(terrain, params)
    params.dissolve = true
    local after, chunk = baked.run(terrain, params)
    assert(#after < #before - 100)
    gate.near({ baked.rim(after), baked.area(after) / baked.area(before) }, { baked.rim(before), 1 }, 1e-4)
    for _, distance in
      ipairs(baked.cast(chunk.mesh, #before, function(index)
        return (before[index][1].at + before[index][2].at + before[index][3].at) / 3 + before[index].normal,
          -before[index].normal
      end))
    do
      gate.near(distance, 1, 0.002)
    end
  end,

  ["lightmap UVs lie in the square and leave the first set alone"] = function()
    local terrain = maze()
    local plain = baked.run(terrain)
    for _, method in ipairs({ "smart", "pack" }) do
      local triangles, chunk = baked.run(terrain, { lightmap = true, lightmap_method = method })
      local covered = 0
      for index, triangle in ipairs(triangles) do
        local a, b, c = triangle[1].lightmap, triangle[2].lightmap, triangle[3].lightmap
        covered = covered
          + (
            triangle.class == "floor"
              and math.abs((b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])) / 2
            or 0
          )
        gate.equal(triangle[1].uv, plain[index][1].uv)
        gate.near(a, { 0.5, 0.5 }, 0.5 - 1.99 / 1024)
      end
      gate.near(chunk.lightmap.Floor, covered, 1e-4)
      gate.between(covered, 0.85, 1)
    end
  end,

  ["any mix of levels of detail closes, and each has fewer triangles"] = function()
    local terrain = gate.sculpted(4)
    ops.auto_paint(terrain)
    local params = { lods = 3, tolerance = 0.2, paint = true, ao_rays = 1, paint_scale = 8, dissolve = true }
    local whole = baked.rim((baked.run(terrain, params)))
    params.chunks, params.chunk_size = "grid", 64
    local _, chunks = ops.bake(terrain, params)
    gate.equal({ #chunks, chunks[2].name }, { 4, "level_0_1" })
    for turn = 0, 2 do
      local mixed = {}
      for index, chunk in ipairs(chunks) do
        mixed[index] = baked.triangles(chunk.levels[(index + turn) % 3 + 1])
        assert(
          chunk.levels[1].triangles > chunk.levels[2].triangles
            and chunk.levels[2].triangles > chunk.levels[3].triangles
        )
      end
      -- A crack along one side of a patch would add 64 m.
      gate.near(baked.rim(table.unpack(mixed)), whole, 15)
    end
  end,

  ["colliders lie within their tolerance, and leave holes open"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("patch", 5)
    ops.delete(terrain)
    local counts, patches = {}, terrain:all("patch")
    for index, optimize in ipairs({ false, true }) do
      local _, chunk =
        baked.run(terrain, { colliders = "on", optimize_colliders = optimize, displace = false })
      local mesh = chunk.colliders[1].mesh
      for _, distance in
        ipairs(baked.cast(mesh, 10000, function()
          local at, normal = terrain:point(
            patches[math.random(#patches)],
            0.03 + 0.94 * math.random(),
            0.03 + 0.94 * math.random()
          )
          return at + normal, -normal
        end))
      do
        gate.near(distance, 1, 0.25)
      end
      gate.equal(baked.cast(mesh, 1, function()
        return vec3(48, 48, 100), vec3(0, 0, -1)
      end)[1] == math.huge, true)
      counts[index] = mesh.triangles
    end
    assert(counts[2] <= counts[1])
    gate.equal(select(2, baked.run(field(4), { colliders = "on" })).colliders[1].mesh.triangles, 32)
  end,

  ["colliders have the names that each engine reads"] = function()
    local function names(params)
      params.chunks, params.colliders = "none", "on"
      local _, chunk = baked.run(maze(), params)
      return { baked.names(chunk.colliders), chunk.has_collider_file }
    end
    gate.equal(names({}), { "level_Floor_Collider level_Walls_Collider level_Roof_Collider", false })
    gate.equal(names({ target = "godot", merge_colliders = true }), { "level_Collider-colonly", false })
    gate.equal(names({ target = "unity", merge_colliders = true }), { "level_Collider", true })
  end,

  ["Unreal's hulls are closed and convex, and do not stick through a thin wall"] = function()
    local _, chunk =
      baked.run(maze({ width = 6, depth = 6, seed = 4 }), { target = "unreal", chunks = "none" })
    gate.equal(baked.names({ chunk.colliders[1] }):match("^UCX_level_%a+_00$") ~= nil, true)
    for _, part in ipairs(chunk.colliders) do
      local triangles, low, high = baked.triangles(part.mesh), part.mesh:bounds()
      gate.equal(baked.rim(triangles), 0)
      for _, triangle in ipairs(triangles) do
        baked.each_corner(triangles, function(corner)
          assert((corner.at - triangle[1].at):dot(triangle.normal) < 1e-6)
        end)
      end
      assert(not part.prefix:find("Walls") or math.min(high.x - low.x, high.y - low.y) < 0.1001)
      assert(not part.prefix:find("Floor") or math.abs(low.z + 0.5) + math.abs(high.z) < 1e-9)
    end
    local _, chunks, bake = ops.bake(gate.sculpted(3), { target = "unreal", collider_tolerance = 0.05 })
    assert(
      chunks[1].has_collider_file and table.concat(bake.warnings):find("Use Complex Collision As Simple")
    )
  end,

  ["a river's surface falls all the way, between its bed and its banks"] = function()
    local terrain = baked.hills(4)
    ops.curve(terrain, { name = "brook", width = 12, path = { { 10, 60 }, { 60, 70 }, { 118, 50 } } })
    ops.road(terrain, { kind = "river", depth = 2 })
    ops.water(terrain, { level = -3 })
    local _, chunk = baked.run(terrain, { tolerance = 1 })
    gate.equal(baked.names(chunk.parts), "level_Water_Water level_Water_brook")
    local surface, rises, falls = baked.triangles(chunk.parts[2].mesh), 0, 0
    for index = 1, #surface - 2, 2 do
      local step = surface[index + 2][1].at.z - surface[index][1].at.z
      rises, falls = rises + math.max(step, 0), falls + math.max(-step, 0)
      local middle = (
        surface[index][1].at
        + surface[index][2].at
        + surface[index][3].at
        + surface[index + 1][1].at
        + surface[index + 1][2].at
        + surface[index + 1][3].at
      ) / 6
      gate.between(middle.z - gate.height(terrain, middle.x, middle.y), 0.9, 1.9)
      assert(surface[index].normal.z > 0.5)
    end
    assert(math.min(rises, falls) == 0 and rises + falls > 0)
  end,

  ["heightmaps count overhangs and holes, and name the sizes that an engine has"] = function()
    local terrain = gate.sculpted(3)
    gate.equal(select(2, ops.bake_maps(terrain, { size = 33 })).overhangs, 0)
    terrain = baked.hills(3)
    ops.push(terrain, { path = { 48, 12 }, radius = 20, height = 3 })
    gate.equal(select(2, ops.bake_maps(terrain, { size = 513 })).holes, 0)
    terrain = gate.grid(1)

    terrain:displace(function(x, y)
      return 0, y > 31 and x > 1 and x < 31 and 20 or 0, 0
    end)
    -- The north edge is a parabola that bulges 15 m, and leaves a third of that strip of the 47 m empty.
    gate.between(select(2, ops.bake_maps(terrain, { size = 513 })).holes / 513 ^ 2, 0.08, 0.11)
    terrain = gate.grid(3)
    terrain:select("patch", 5)
    ops.delete(terrain)
    ops.grid(terrain, { width = 1, depth = 1, size = 20, origin = { 1, 1, 7 } })
    -- Samples are 3 m apart: 7 x 7 lie on the roof, and 11 x 11 between 32 and 64 m.
    gate.equal(
      select(2, ops.bake_maps(terrain, { size = 33 })),
      { low = 0, high = 7, overhangs = 49, holes = 121 }
    )
    gate.refuses("the nearest are 505 and 1009", ops.bake_maps, terrain, { target = "unreal", size = 1000 })
    gate.refuses("the nearest are 2049 and 4097", ops.bake_maps, terrain, { target = "unity", size = 8000 })
  end,
}
