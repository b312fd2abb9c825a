-- Builds the level from the files that sources.lua writes.
ops.import_heightmap(terrain, { file = "canyon.r16", height_range = { 5, 214 }, fit_tolerance = 1.5 })

-- Both follow the bends of the canyon.
local river, road = {}, {}
for x = 0, 2048, 64 do
  local middle = 1024 + 170 * math.sin(x / 190)
  river[#river + 1] = { x, middle - 14 + 16 * math.sin(x / 47) }
  road[#road + 1] = { x, middle + 48 }
end
ops.curve(terrain, { name = "River", path = river, width = 32 })
ops.road(terrain, { curve = "River", kind = "river", depth = 3, cutting = 25, reach = 16, tolerance = 0.4 })
-- A short reach keeps the cuttings off the cliffs.
ops.curve(terrain, { name = "Road", path = road, width = 8 })
ops.road(terrain, { curve = "Road", reach = 12, tolerance = 0.3 })

-- With nothing selected, a tunnel makes its mouths at the ends of its curve.
terrain:select("patch", {})
ops.curve(terrain, { name = "Arch", path = { { 895, 752 }, { 905, 951 } }, width = 24 })
ops.tunnel(terrain, { curve = "Arch", kind = "arch", rise = 72, aspect = 0.9, roughness = 0.6 })
terrain:select("patch", {})
ops.curve(terrain, { name = "Cave", path = { { 812, 1003 }, { 900, 1040 }, { 1004, 1012 } }, width = 24 })
ops.tunnel(terrain, { curve = "Cave", kind = "cave", roughness = 0.3, rounding = 1 })

-- Strokes go on the layer Handwork. These raise some spires.
for _, spire in ipairs({ { 1040, 836, 30 }, { 1054, 822, 19 }, { 1022, 822, 14 } }) do
  local at, height = { spire[1], spire[2] }, spire[3]
  ops.push(terrain, { path = at, height = height, radius = 14, direction = "z", falloff = "smooth" })
end
ops.refine(terrain, { tolerance = 0.5 })
ops.noise_brush(terrain, { path = { 1040, 830 }, radius = 36, amplitude = 3, scale = 9, mask = "slope(35)" })
ops.refine(terrain, { tolerance = 0.5 })

terrain:select_all("patch")
-- Cliffs stretch the tiles that were laid out from above.
ops.fit_orders(terrain, { tile = 2 })
ops.auto_paint(terrain, {
  rules = [[
    sand #e8c0a0
    #d8a080: noise(140, 1, 0.8)
    grass #f0c890: curve("River", 44) and height(0, 24)
    #c89878: slope(20, 180, 10)
    rock #ffa878 displace 6: slope(42) or tunnel
    #ffc8a0: slope(30) and (height(60, 66, 4) or height(84, 88, 4) or height(126, 136, 5) or height(176, 220))
    #d88060: slope(30) and (height(74, 76, 4) or height(146, 152, 5))
    sand #c8c0a8: curve("River", 4) and not tunnel
    dirt #f8e0c8: curve("Road", 2) and not tunnel
  ]],
})
-- The cave gets darker inside. A stroke spreads over the ground, so it leaves the hill above alone.
ops.paint_color(terrain, {
  path = { { 855, 1026, 45 }, { 900, 1040, 42 }, { 968, 1026, 42 } },
  radius = 24,
  hardness = 0.6,
  color = "#603828",
})

-- A saved mask can be touched up with a brush.
local woods = 'noise(70, 2) and height(0, 26) and not (tunnel or curve("River", 8) or curve("Road", 12))'
ops.save_mask(terrain, { name = "Woods", mask = woods })
ops.props(terrain, {
  file = "pine.stl",
  mask = 'painted("Woods")',
  density = 0.012,
  spacing = 6,
  scale_spread = 0.4,
  max_slope = 22,
  color = "#465c34",
})
