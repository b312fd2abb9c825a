local gate = require("drumlin.gate")
local objects = require("drumlin.objects")
local scene = require("drumlin.scene")

local WEDGE = args[1] .. "/../fixtures/wedge.obj"

local function extent(terrain)
  return scene.reach(
    objects.scene(terrain),
    { { -1, 0, 0 }, { 1, 0, 0 }, { 0, -1, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
  )
end

local function count(picture, kind)
  local found = 0
  for _, item in ipairs(picture:items()) do
    found = found + (item.kind == kind and 1 or 0)
  end
  return found
end

return {
  ["a reference stands where it is put, Z up"] = function()
    local terrain = gate.sculpted(2)
    ops.add_reference(terrain, { file = WEDGE })
    gate.near(extent(terrain), { 0, 64, 0, 64, 20 })
    ops.place(terrain, { at = { 100, 10, 1 }, turn = 90, scale = 0.5 })
    gate.near(extent(terrain), { -68, 100, -10, 42, 11 })
    ops.add_reference(terrain, { file = WEDGE, name = "wedge", up = "z" })
    gate.near(extent(terrain), { -90, 100, -10, 42, 1 })
    ops.add_reference(terrain, { file = WEDGE })
    gate.equal(terrain:object_names(), { "wedge", "wedge 2" })
    ops.delete_object(terrain, { object = "wedge" })
    ops.place(terrain, { shown = false })
    gate.equal({ terrain:object_names(), (extent(terrain)) }, { { "wedge 2" } })
    gate.refuses("has no width", ops.place, terrain, { width = 3 })
    gate.refuses("there is no object 'a'; there are wedge 2", ops.place, terrain, { object = "a" })
  end,

  ["the ground is fitted to its top, its bottom or what is nearest"] = function()
    for _, case in ipairs({ { "top", 0, 1, 0.25 }, { "bottom", 0, -12, 0 }, { "nearest", 7, -5, 0 } }) do
      local terrain = gate.sculpted(3)
      ops.interiors(terrain, { mode = "manual" })
      ops.add_reference(terrain, { file = WEDGE, scale = 3, at = { -4, -48, case[2] - 12 } })
      ops.fit_to_reference(terrain, { onto = case[1], reach = 40, refine = true })
      for _, place in ipairs({ { 20, 30 }, { 48, 48 }, { 75, 61 } }) do
        gate.near(gate.height(terrain, place[1], place[2]), case[3] + case[4] * place[1], 0.15)
      end
    end
  end,

  ["ground that misses the reference stays"] = function()
    local terrain = gate.sculpted(6)
    local before = gate.height(terrain, 170, 170)
    gate.refuses("no reference", ops.fit_to_reference, terrain)
    ops.add_reference(terrain, { file = WEDGE, at = { 500, 0, 0 } })
    gate.refuses("no ground is above or below 'wedge'", ops.fit_to_reference, terrain)
    ops.place(terrain, { at = { 0, 0, 0 } })
    ops.fit_to_reference(terrain, { offset = 2 })
    gate.near(gate.height(terrain, 170, 170), before)
    gate.near(gate.height(terrain, 16, 16), 10, 1)
  end,

  ["water covers the selection, and a marker lands on the ground"] = function()
    local terrain = gate.sculpted(3)
    ops.marker(terrain, { at = { 40, 50 }, name = "camp" })
    gate.near(terrain:object("camp").position, { 40, 50, gate.height(terrain, 40, 50) })
    gate.refuses("'camp' is the name of a marker", ops.water, terrain, { name = "camp" })
    ops.delete_object(terrain)
    terrain:select("patch", { 1 })
    ops.water(terrain, { level = 3 })
    local low, high = terrain:bounds(terrain:patch(1).vertices)
    gate.near(extent(terrain), { -low.x, high.x, -low.y, high.y, 3 })
  end,

  ["a picture frames everything, or looks through a saved view"] = function()
    local terrain = gate.sculpted(3)
    for _, camera in ipairs({ "auto", "top", "east" }) do
      local picture = ops.render(terrain, { size = { 300, 200 }, camera = camera, plinth = false })
      local reach = 0
      gate.each_point(terrain, function(_, _, _, position)
        local x, y = picture:project(position)
        reach = math.max(reach, math.abs(x - 150) / 150, math.abs(y - 100) / 100)
      end)
      gate.between(reach, 0.9, 0.95)
    end
    ops.save_view(terrain, { name = "gate", camera = "eye = 10, -50, 0  target=10,0,0 fov=90" })
    gate.near(
      { ops.render(terrain, { size = { 300, 200 }, camera = "gate" }):project({ 35, 0, 10 }) },
      { 200, 80 }
    )
    gate.refuses("give the camera", ops.save_view, terrain)
  end,

  ["lines and names are drawn only when they are asked for"] = function()
    local terrain = gate.sculpted(2)
    ops.marker(terrain, { at = { 30, 30 } })
    local function counts(params)
      params.size, params.camera = { 200, 200 }, "top"
      local picture = ops.render(terrain, params)
      return { count(picture, "line") > 0, count(picture, "label") }
    end
    gate.equal(counts({}), { false, 0 })
    gate.equal(counts({ markers = true, zone_names = true })[2], 2)
    for _, params in ipairs({ { cage = true }, { contour_step = 1 }, { outlines = true }, { style = "map" } }) do
      gate.equal(counts(params), { true, 0 })
    end
    gate.equal(counts({ style = "map", contours = false }), { false, 0 })
  end,
}
