--- Writes the terrains that the pictures show into the working folder.
local demo = files.run(files.beside("../../../assets/demo.lua"))
ops.water(demo, { level = 5 })
ops.marker(demo, { name = "Ford", at = { 412, 314, 6 } })
ops.marker(demo, { name = "Lookout", at = { 192, 144 } })
ops.marker(demo, { name = "High pass", at = { 420, 640 } })
files.save(demo, "valley.drum")

local hill = new_terrain()
ops.grid(hill, { width = 20, depth = 20 })
hill:sculpt(function(x, y)
  local out = math.min(1, math.sqrt((x - 320) ^ 2 + (y - 340) ^ 2) / 300)
  return 0,
    0,
    170 * (1 - out ^ 2) ^ 2 * (0.75 + 0.3 * noise(1, x / 170, y / 170, 0)) + 6 * noise(2, x / 90, y / 90, 0)
end)
ops.forget_detail(hill)
hill:select("patch", {})
ops.curve(hill, { name = "arch", width = 22, path = { { 420, 150 }, { 470, 110, 75 }, { 540, 70 } } })
ops.tunnel(hill, { kind = "arch" })
hill:select("patch", {})
ops.erode(hill)
ops.curve(
  hill,
  { name = "road", width = 9, path = { { 6, 150 }, { 130, 130 }, { 250, 60 }, { 400, 40 }, { 470, 6 } } }
)
ops.road(hill)
files.save(hill, "hill.drum")

local cave = new_terrain()
ops.grid(cave, { width = 10, depth = 10, size = 16 })
cave:sculpt(function(x, y)
  return 0, 0, 46 * math.exp(-((x - 80) ^ 2 / 1500 + (y - 80) ^ 2 / 3000))
end)
cave:select("patch", {})
ops.curve(cave, { width = 15, path = { { 36, 80 }, { 124, 80 } } })
ops.tunnel(cave)
files.save(cave, "cave.drum")

local sheet = new_terrain()
ops.grid(sheet, { width = 3, depth = 3, size = 40, origin = { -60, -60, 0 } })
sheet:sculpt(function(x, y)
  return 0, 0, 80 * math.exp(-(x * x + y * y) / 1100)
end, { refine = true, tolerance = 1 })
files.save(sheet, "spire.obj")
ops.add_reference(demo, { file = "spire.obj", at = { 470, 300, -8 } })
files.save(demo, "objects.drum")

local tree = new_terrain()
ops.grid(tree, { width = 1, depth = 1, size = 6, origin = { -3, -3, 0 } })
ops.subdivide(tree)
tree:select("vertex", tree:in_box("vertex", { -1, -1, -1 }, { 1, 1, 1 }))
ops.move(tree, { delta = { 0, 0, 13 } })
files.save(tree, "fir.stl", { tolerance = 2 })
ops.delete_object(demo, { object = "spire" })
ops.props(demo, {
  file = "fir.stl",
  density = 0.02,
  spacing = 5,
  material = "grass",
  mask = "noise(90)",
  scale_spread = 0.35,
  color = "#3f6f3a",
})
files.save(demo, "wooded.drum")

local isle = new_terrain()
ops.new_landscape(isle, { shape = "hexagon", size = 4 })
ops.add_tile(isle, { radius = 3 })
ops.delete_tile(isle, { at = { 1, 0 } })
ops.add_tile(isle, { at = { 1, -4 }, width = 2, material = "sand" })
for _, cell in ipairs({ { -1, 1 }, { 1, 2 } }) do
  ops.wall(isle, { at = cell, height = 2, thickness = 0.6 })
end
ops.wall(isle, { at = { -1, 1 }, side = 5, invert = true })
isle:select_all("patch")
isle:displace(function(x, y)
  return 0, 0, 2.5 * noise(3, x / 14, y / 14, 0.5)
end)
isle:select("patch", {})
files.save(isle, "tiles.drum")

local mazes = new_terrain()
ops.add_tile(mazes, { shape = "hexagon", radius = 4 })
ops.maze(mazes, { grid = "current", height = 0.6, thickness = 0.2 })
ops.maze(
  mazes,
  { grid = "polar", rings = 7, size = 1.2, origin = { -17, 0, 0 }, height = 0.6, thickness = 0.15 }
)
files.save(mazes, "mazes.drum")
