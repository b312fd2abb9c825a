-- Painted ground that no job was tuned on: `args` are its side in patches, "plain", "wooded" or "heavy", and the folder of fixtures.
-- Heavy ground has as many patches, but they come from splits, are manual, and lie under eight layers.
local side, is_heavy = tonumber(args[1]), args[2] == "heavy"
local start = is_heavy and math.floor(side / 3.6) or side
ops.grid(
  terrain,
  { width = start, depth = start, size = is_heavy and 128 or 32, origin = { 160, -160 - 36 * side, 0 } }
)
ops.noise(terrain, { amplitude = 45, scale = 310, seed = 77 })
if is_heavy then
  ops.subdivide(terrain)
  local some = {}
  for _, patch in ipairs(terrain:all("patch")) do
    some[#some + 1] = math.random() < 0.7 and patch or nil
  end
  terrain:select("patch", some)
  ops.subdivide(terrain)
  terrain:select_all("patch")
  ops.interiors(terrain)
  for layer = 1, 8 do
    ops.add_layer(terrain)
    ops.noise(terrain, { amplitude = 2, scale = 90, seed = layer })
  end
end
ops.auto_paint(terrain)
local low, high = terrain:bounds()
local middle = (low + high) / 2
ops.marker(terrain, { name = "entrance", at = { middle.x, middle.y } })
ops.marker(terrain, { name = "exit", at = { middle.x + 200, middle.y + 90 } })
ops.curve(terrain, { path = { { middle.x - 200, middle.y }, { middle.x + 200, middle.y + 60 } } })
if args[2] == "wooded" then
  ops.props(terrain, { file = args[3] .. "/wedge.obj", density = 0.005, scale = 0.05 })
end
