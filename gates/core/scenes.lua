--- Scenes, effects, lines, labels and clicks.
local effects = require("drumlin.effects")
local gate = require("drumlin.gate")
local items = require("drumlin.items")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

-- Straight down, with north up and 10 pixels to a metre. The origin is at pixel 100,100.
local ABOVE = { eye = { 0, 0, 50 }, target = { 0, 0, 0 }, span = 20 }

local function draw(nodes, camera, options)
  options = options or {}
  options.size, options.camera = { 200, 200 }, camera or ABOVE
  return scene.draw(scene.group(nodes), options)
end

local function square(side, options)
  local half = side / 2
  return scene.face(
    { { half, half, 0 }, { -half, half, 0 }, { -half, -half, 0 }, { half, -half, 0 } },
    options
  )
end

local function of_kind(picture, kind)
  local found = {}
  for _, item in ipairs(picture:items()) do
    found[#found + 1] = item.kind == kind and item or nil
  end
  return found
end

local function length(picture)
  local sum = 0
  for _, line in ipairs(of_kind(picture, "line")) do
    for index = 2, #line.points do
      sum = sum + (line.points[index] - line.points[index - 1]):length()
    end
  end
  return sum
end

local function each(change)
  return function(list)
    items.each_polygon(list, change)
  end
end

return {
  ["a box shows the right face, upright and unmirrored, from all six sides"] = function()
    local sides = {
      east = { vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1) },
      west = { vec3(-1, 0, 0), vec3(0, -1, 0), vec3(0, 0, 1) },
      north = { vec3(0, 1, 0), vec3(-1, 0, 0), vec3(0, 0, 1) },
      south = { vec3(0, -1, 0), vec3(1, 0, 0), vec3(0, 0, 1) },
      top = { vec3(0, 0, 1), vec3(1, 0, 0), vec3(0, 1, 0) },
      bottom = { vec3(0, 0, -1), vec3(-1, 0, 0), vec3(0, 1, 0) },
    }
    for _, scale in ipairs({ { 1, 1, 1 }, { -1, 1, 1 } }) do
      local nodes = { scene.box({ 2, 2, 2 }, { scale = scale }) }
      for name, side in pairs(sides) do
        nodes[#nodes + 1] = scene.label(name, side[1] + side[2] * 0.5 + side[3] * 0.25)
      end
      for name, side in pairs(sides) do
        local picture = draw(nodes, { eye = side[1] * 6, target = { 0, 0, 0 }, fov = 90 })
        local labels, faces = of_kind(picture, "label"), of_kind(picture, "polygon")
        gate.equal({ #labels, labels[1].text, #faces }, { 1, name, 2 })
        gate.near(labels[1].pixels[1], { 110, 95 })
        gate.near({ faces[1].normal, faces[1].points[1]:dot(side[1]) }, { { side[1]:unpack() }, 1 })
      end
    end
  end,

  ["a point half the field of view above the axis lands on the top edge"] = function()
    local picture = draw({}, { eye = { 0, 0, 0 }, target = { 0, 1, 0 } })
    gate.near({ picture:project({ 0, 7, 7 * math.tan(math.rad(25)) }) }, { 100, 0 })
    gate.equal({ picture:project({ 0, -1, 0 }) }, {})
  end,

  ["transforms nest, and keys are paths"] = function()
    local inner = scene.group(
      { square(1), square(1, { translate = { 3, 0, 0 } }) },
      { scale = 2, rotate = { 0, 0, 90 } }
    )
    local picture = draw({ scene.group({}), scene.group({ inner }, { translate = { -4, 0, 1 } }) })
    gate.near(picture:click(60, 40).point, { -4, 6, 1 })
    gate.equal(picture:click(60, 40).key, "2/1/2")
  end,

  ["shapes are closed and face outwards"] = function()
    local shapes = {
      { scene.box({ 1, 2, 3 }), 6 },
      { scene.prism(6, 2, 3), 18 * math.sqrt(3) },
      { scene.tube({ { 0, 0, 0 }, { 2, 0, 0 }, { 5, 0, 0 } }, 1, 4), 10 },
    }
    for _, shape in ipairs(shapes) do
      local volume = 0
      local picture =
        draw({ scene.group({ shape[1] }, { two_sided = true, opacity = 0.5, rotate = { 10, 20, 30 } }) })
      for _, item in ipairs(picture:items()) do
        local a, b, c = item.points[1], item.points[2], item.points[3]
        local outwards = draw({ scene.group({ shape[1] }, { rotate = { 10, 20, 30 } }) })
        local is_front = false
        for _, front in ipairs(outwards:items()) do
          is_front = is_front or front.triangle == item.triangle
        end
        volume = volume
          + (is_front and 1 or -1) * math.abs((b - a):cross(c - a).z) / 2 * (a.z + b.z + c.z) / 3
      end
      gate.near(volume, shape[2])
    end
  end,

  ["backs are drawn only if it is two-sided or flipped"] = function()
    local function count(options)
      return draw({ scene.group({ square(4, { rotate = { 180, 0, 0 } }) }, options) }).counts.polygons
    end
    gate.equal({ count({}), count({ two_sided = true }), count({ flipped = true }) }, { 0, 2, 2 })
  end,

  ["a higher layer wins among coplanar faces, also in a cycle"] = function()
    local wall = square(9, { rotate = { 0, 50, 0 }, translate = { 3, 0, 0 } })
    local picture = draw({
      square(4, { key = "a", layer = 1, translate = { 0, 0, -0.0005 } }),
      square(8, { key = "b" }),
      wall,
    })
    assert(picture.counts.in_cycles > 0)
    gate.equal({ picture:click(85, 105).key, picture:click(70, 100).key }, { "a", "b" })
  end,

  ["a wall that fills the view leaves no polygon of the ground, unless it is translucent"] = function()
    local function count(options)
      local camera = { eye = { 48, 48, 120 }, target = { 48, 48, 0 } }
      local wall = scene.group({ square(200, { translate = { 48, 48, 60 } }) }, options)
      return draw({ scene.terrain(gate.sculpted(3)), wall }, camera).counts.polygons
    end
    gate.equal(count({}), 2)
    assert(count({ opacity = 0.99 }) > 200)
  end,

  ["a dented mesh declared convex is an error"] = function()
    gate.fails("'dent' of the scene is declared convex, but is dented", draw, {
      scene.group(
        { scene.box({ 1, 1, 1 }), scene.box({ 1, 1, 1 }, { translate = { 3, 0, 0 } }) },
        { sort = "convex", key = "dent" }
      ),
    })
  end,

  ["bad nodes are named"] = function()
    gate.fails("did you mean 'color'", scene.box, { 1, 1, 1 }, { colour = "#ffffff" })
    gate.fails("node '1' of the scene: 'opacity' must be", draw, { square(1, { opacity = 2 }) })
    gate.fails("not a finite point", draw, { square(0 / 0) })
    gate.fails(
      "must be 1 to 3, not 4",
      draw,
      { scene.mesh({ { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }, { { 1, 2, 4 } }) }
    )
    gate.fails("it is not a node", draw, { {} })
    local endless = {}
    endless[1] = scene.group(endless)
    gate.fails("nodes deep", draw, endless)
  end,

  ["an atomic group has one opacity as a whole"] = function()
    local function overlap(sort)
      local both =
        { square(4, { color = "#ff0000" }), square(4, { color = "#0000ff", translate = { 0, 0, 1 } }) }
      return draw({
        square(9, { color = "#000000", translate = { 0, 0, -1 } }),
        scene.group(both, { opacity = 0.4, sort = sort }),
      }):pixel(100, 100)
    end
    gate.equal({ overlap("atomic"), overlap("general") }, { { 0, 0, 102, 255 }, { 61, 0, 102, 255 } })
  end,

  ["a line is hidden exactly behind a ridge, and shows on a surface"] = function()
    local ridge = scene.mesh(
      { { -3, -5, -1 }, { 0, -5, 2 }, { 3, -5, -1 }, { -3, 5, -1 }, { 0, 5, 2 }, { 3, 5, -1 } },
      { { 1, 2, 5, 4 }, { 2, 3, 6, 5 } }
    )
    local through = { { -8, 1, 0 }, { 8, 1, 0 } }
    local lines = of_kind(draw({ ridge, scene.line(through) }, nil, { epsilon = 1e-9 }), "line")
    local ends = { lines[1].points[1].x, lines[1].points[2].x, lines[2].points[1].x, lines[2].points[2].x }
    table.sort(ends)
    gate.near({ #lines, ends }, { 2, { -8, -2, 2, 8 } })
    gate.near(length(draw({ ridge, scene.line(through, { on_top = true }) })), 16)
    gate.near(
      length(draw({ ridge, scene.line({ { -3, 0, -1 }, { 0, 0, 2 }, { 0, 4, 2 } }) })),
      4 + 3 * math.sqrt(2)
    )
    local behind_the_eye = scene.line({ { 1, -9, -1 }, { 1, 9, -1 } })
    gate.near(
      length(draw({ behind_the_eye }, { eye = { 0, 0, 0 }, target = { 0, 1, 0 }, fov = 90 })),
      8,
      0.01
    )
  end,

  ["a line is seen through glass, and a label only if its place shows"] = function()
    local picture = draw({
      square(4, { color = "#0000ff", opacity = 0.4, translate = { 0, 0, 1 } }),
      square(2, { translate = { 0, 6, 1 } }),
      scene.line({ { -8, 0, 0 }, { 8, 0, 0 } }, { color = "#ff0000", width = 4 }),
      scene.label("hidden", { 0, 6, 0 }),
      scene.label("on top", { 0, 6, 0 }, { on_top = true }),
      scene.label("under glass", { 0, -1.8, 0 }),
    })
    gate.equal(
      { picture:pixel(40, 100), picture:pixel(112, 100) },
      { { 255, 0, 0, 255 }, { 153, 0, 102, 255 } }
    )
    local labels = of_kind(picture, "label")
    gate.equal({ #labels, labels[1].text, labels[2].text }, { 2, "on top", "under glass" })
  end,

  ["a click calls the nearest clickable node round what it meets"] = function()
    local heard = {}
    local function note(name)
      return function(hit)
        heard[#heard + 1] = name .. " " .. hit.key
      end
    end
    local picture = draw({
      scene.group(
        { square(10, { key = "floor" }), square(2, { key = "mat", layer = 1, on_click = note("inner") }) },
        { on_click = note("outer") }
      ),
      square(12, { opacity = 0.5, translate = { 0, 0, 1 } }),
      square(2, { key = "lid", translate = { 3, 3, 2 } }),
    })
    gate.near(picture:click(103, 104).point, { 0.3, -0.4, 0 })
    gate.equal(
      { picture:click(70, 100).key, picture:click(130, 70).key, (picture:click(155, 100)) },
      { "floor", "lid" }
    )
    gate.equal(heard, { "inner mat", "outer floor" })
  end,

  ["a click on ground gives its patch, s and t"] = function()
    local terrain = gate.sculpted(2)
    local picture = draw(
      { scene.terrain(terrain, { detail = 2 }) },
      { eye = { 20, -40, 90 }, target = { 32, 32, 0 } }
    )
    local hit = picture:click(picture:project((terrain:point(3, 0.3, 0.8))))
    gate.near({ hit.patch, hit.s, hit.t }, { 3, 0.3, 0.8 }, 0.01)
  end,

  ["shade is the colour times the ambient and each light's cosine"] = function()
    local lights =
      { { toward = vec3(0, 3, 4), color = { 0.5, 0, 2 } }, { at = vec3(0, 0, -9), color = { 1, 1, 1 } } }
    local face = scene.face(
      { { -3, -3, 0 }, { 3, -3, 0 }, { 0, 6, 0 } },
      { color = { 200, 100, 200 }, opacity = 0.5 }
    )
    local function shaded()
      return draw({ scene.effect("shade", effects.shade(lights, { 0.1, 0.2, 0.3 }), { face }) }):items()[1]
    end
    gate.near({ shaded().color, shaded().opacity }, { { 100, 20, 255 }, 0.5 }, 1e-3)
    lights[2].at = vec3(4, 0, 3)
    gate.near(shaded().color, { 220, 80, 255 }, 1e-3)
  end,

  ["an outline follows every polygon, and traces no cut"] = function()
    local camera = { eye = { 20, -30, 25 }, target = { 0, 0, 0 }, span = 20 }
    local cube = scene.effect("outline", effects.outline(), { scene.box({ 4, 4, 4 }) })
    gate.near(length(draw({ cube }, camera)), 9 * 4, 0.1)
    local picture = draw({ cube, square(14, { opacity = 0.5, rotate = { 5, 10, 0 } }) }, camera)
    assert(picture.counts.polygons > picture.counts.triangles)
    gate.near(length(picture), 9 * 4, 0.1)
    local list = draw({ cube, scene.box({ 1, 1, 1 }, { translate = { 3, -5, 4 } }) }, camera):items()
    for index = 2, #list do
      assert(list[index].kind == "line" or list[index - 1].kind == "polygon")
    end
  end,

  ["an effect recolours, removes, replaces and adds, and its items keep their places"] = function()
    local function change(list)
      local top = list[#list]
      local copy = top:copy({ { -1, -1, 2 }, { 1, -1, 2 }, { 0, 1, 2 } })
      list[1].red, copy.green = 10, 20
      return { square(1, { key = "over" }), copy, list[1], square(19, { key = "under", pass = "first" }) }
    end
    local function triangle(key, z)
      return scene.face({ { -5, -5, z }, { 5, -5, z }, { 0, 5, z } }, { key = key })
    end
    local mine = scene.effect("change", change, { triangle("low", 0), triangle("high", 2) })
    local keys, list =
      {}, draw({ mine, triangle("between", 1), triangle("above", 3) }, nil, { occlusion = false }):items()
    for index, item in ipairs(list) do
      keys[index] = item.key
    end
    gate.equal(keys, { "under", "under", "low", "between", "high", "above", "over", "over" })
    gate.near(
      { list[3].color, list[4].color, list[5].color },
      { { 10, 255, 255 }, { 255, 255, 255 }, { 255, 20, 255 } },
      1e-3
    )
  end,

  ["what an effect removes hides nothing"] = function()
    local gone = scene.effect("gone", function()
      return {}
    end, { square(30, { translate = { 0, 0, 5 } }) })
    local picture = draw({ gone, square(2), scene.line({ { 3, 0, 0 }, { 5, 0, 0 } }) })
    gate.near({ picture.counts.polygons, length(picture) }, { 2, 2 })
  end,

  ["a nested effect arrives as one node, and opacity and clip end with it"] = function()
    local seen
    local inner = scene.effect("inner", function()
      return nil, { opacity = 0.4, clip = { 0, 0, 50, 200 } }
    end, { square(4, { translate = { -5, 0, 0 } }), scene.line({ { -9, 5, 0 }, { 9, 5, 0 } }) })
    local picture = draw({
      scene.effect("outer", function(list)
        seen = { #list, list[1].kind, list[1].name, #list[1].items, list[2]:key() }
      end, { inner, square(4, { key = "plain", translate = { 5, 0, 0 } }) }),
    })
    gate.equal(seen, { 3, "effect", "inner", 3, "plain" })
    gate.near(
      { picture:pixel(40, 100)[4], picture:pixel(60, 100)[4], picture:pixel(150, 100)[4], length(picture) },
      { 102, 0, 255, 4 }
    )
  end,

  ["an effect that raises leaves its items as they were"] = function()
    local broken = each(function(item)
      item.red = 0
      error("no more")
    end)
    gate.equal(
      draw({ scene.effect("broken", broken, { square(4) }) }):pixel(100, 100),
      { 255, 255, 255, 255 }
    )
  end,

  ["contours lie at their heights, and tints follow height"] = function()
    local ramp = scene.face({ { -8, -3, -4.5 }, { 8, -3, 3.5 }, { 8, 3, 3.5 }, { -8, 3, -4.5 } })
    local picture =
      draw({ scene.effect("contours", effects.contours(2, { width = 1 }, { width = 3 }), { ramp }) })
    local found = {}
    for _, line in ipairs(of_kind(picture, "line")) do
      found[math.round(line.points[1].x)] = line.width
    end
    gate.near({ found, length(picture) }, { { [-7] = 1, [-3] = 1, [1] = 3, [5] = 1 }, 24 })
    local tints = effects.height_tints(0, 8, { { 0, 0, 0 }, { 200, 100, 0 }, { 0, 0, 200 } })
    gate.equal(
      draw({ scene.effect("tints", tints, { square(4, { translate = { 0, 0, 5 } }) }) }):pixel(100, 100),
      { 150, 75, 50, 255 }
    )
  end,

  ["the debug effect labels each polygon"] = function()
    local labels =
      of_kind(draw({ scene.effect("keys", effects.keys(), { square(9, { key = "a" }) }) }), "label")
    gate.equal({ labels[1].text, labels[2].text }, { "a:1", "a:2" })
  end,

  ["a shadow falls where the sun puts it"] = function()
    local nodes = { square(18, { lit = true }), square(2, { translate = { 0, 0, 5 } }) }
    local picture = draw(nodes, nil, { sun = { -1, 0, 1 }, shadows = true })
    assert(picture:pixel(150, 100)[1] < 0.75 * picture:pixel(50, 100)[1])
    gate.equal(picture:pixel(150, 120), picture:pixel(50, 100))
  end,
}
