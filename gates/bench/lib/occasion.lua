-- Readies any ground for an op. `args` are its name, "all" or "few" of the patches, and the folder of fixtures.
-- The object "given" stands in the middle, and holds the op's params.
local name, is_all, fixtures = args[1], args[2] == "all", args[3] .. "/"
terrain:set_hidden(terrain:hidden(), false)
ops.lock_borders(terrain, { locked = false })
local low, high = terrain:bounds()
local middle = terrain:nearest((low + high) / 2).position
local x, y = middle.x, middle.y
local half = is_all and math.min(high.x - low.x, high.y - low.y) / 2 - 70 or 40

local function select_block(level)
  terrain:select(level, terrain:in_box(level, { x - half, y - half, -1e4 }, { x + half, y + half, 1e4 }))
end

local function keep(level, test)
  local kept = {}
  for _, id in ipairs(terrain:selected(level)) do
    kept[#kept + 1] = test(terrain[level](terrain, id)) and id or nil
  end
  terrain:select(level, kept)
end

local function block()
  select_block("patch")
end

local function one_patch()
  terrain:select("patch", terrain:nearest(middle).patch)
end

local function lifted()
  one_patch()
  local edges = terrain:patch(terrain:selected()[1]).edges
  ops.delete(terrain)
  terrain:select("edge", name == "bridge" and { edges[1], edges[3] } or edges[1])
end

local function detached()
  block()
  ops.detach(terrain)
  ops.select_convert(terrain, { to = "vertex" })
  local far = half + 1
  terrain:select("vertex", terrain:in_box("vertex", { x - far, y - far, -1e4 }, { x + far, y + far, 1e4 }))
end

local function bound()
  block()
  ops.subdivide(terrain)
  ops.select_convert(terrain, { to = "vertex" })
  keep("vertex", function(vertex)
    return vertex.host
  end)
end

local function layered()
  ops.add_layer(terrain)
  ops.noise(terrain)
end

local function tiled()
  local side = is_all and math.floor(math.sqrt(terrain:count("patch"))) or 4
  ops.new_landscape(terrain, { origin = { high.x + 50, low.y, 0 } })
  ops.add_tile(terrain, { width = side, depth = side })
  terrain:select("patch", is_all and {} or terrain:all("patch")[terrain:count("patch")])
  if is_all then
    terrain:select("patch", terrain:in_box("patch", { high.x + 1, -1e7, -1e4 }, { 1e7, 1e7, 1e4 }))
  end
end

local function zoned()
  block()
  ops.move_to_zone(terrain, { target = "other", create = true })
end

local function curved()
  local reach = math.max(half, 90)
  ops.curve(terrain, { name = "way", path = { { x - reach, y }, { x + reach, y + 20 } } })
  terrain:select("patch", {})
end

local function marked()
  ops.marker(terrain, { name = "entrance", at = { x, y } })
  ops.marker(terrain, { name = "exit", at = { x + 40, y + 20 } })
end

local HERE = ("%f,%f"):format(x, y)
-- Each has the params as words, and what to do first.
local OCCASIONS = {
  add_quad = { first = lifted },
  add_reference = { file = fixtures .. "wedge.obj" },
  add_tile = { first = tiled, at = "-1,0", path = "" },
  attach = { first = zoned, source = "other", target = terrain:zone(terrain:all("zone")[1]).name },
  bevel = { first = block, outline = "-1" },
  bind = {
    first = function()
      bound()
      terrain:select("vertex", terrain:selected()[1])
      ops.unbind(terrain)
    end,
  },
  bridge = { first = lifted },
  curve_point = { first = curved, at = HERE .. "," .. middle.z },
  delete = { first = block },
  delete_curve = { first = curved },
  delete_layer = { first = layered },
  delete_tile = { first = tiled, at = "1,1", path = "" },
  detach = { first = block },
  extrude = { first = block },
  fence = { first = tiled },
  fit_to_reference = {
    first = function()
      ops.add_reference(terrain, { file = fixtures .. "wedge.obj", at = middle, scale = 4 })
    end,
  },
  import_heightmap = { file = fixtures .. "waves.png" },
  import_tiles = { file = fixtures .. "boxes.json" },
  layer_weight = { first = layered, weight = "0.5" },
  merge_layer = { first = layered },
  mirror = { copy = tostring(not is_all) },
  move = { delta = "0,0,1" },
  move_to_zone = { first = block, target = "other", create = "true" },
  mute_layer = { first = layered },
  pick_paint = { path = ("%s,%f"):format(HERE, middle.z) },
  place = { first = marked, object = "exit", at = HERE },
  props = { file = fixtures .. "wedge.obj" },
  refine = {
    first = function()
      ops.push(terrain, { path = { { x - half, y }, { x + half, y } }, radius = 12 })
    end,
    tolerance = "0.5",
  },
  rename_layer = { first = layered, name = "other" },
  rename_zone = { first = one_patch, name = "other" },
  render = { size = "640,400" },
  road = { first = curved, grade = "100" },
  rotate = { angle = "5" },
  save_mask = { mask = "noise(99)" },
  save_view = { camera = "eye=0,-90,40 target=0,0,0" },
  scale = { factors = "1,1,2" },
  select_box = {
    from = ("%f,%f,-999"):format(x - half, y - half),
    to = ("%f,%f,999"):format(x + half, y + half),
  },
  select_rim = { first = lifted },
  select_name = { first = ops.save_selection },
  stamp = { image = fixtures .. "waves.png" },
  target_weld = {
    first = function()
      one_patch()
      local before = terrain:patch(terrain:selected()[1]).vertices[1]
      ops.detach(terrain)
      local after = terrain:patch(terrain:selected()[1]).vertices[1]
      terrain:select("vertex", before)
      terrain:select("vertex", after, "add")
    end,
  },
  tile_material = { first = tiled, material = "sand" },
  tile_orders = { s = "8" },
  tunnel = { first = curved },
  turn_tile = { first = tiled },
  unbind = { first = bound },
  use_bank = { bank = "builtin" },
  walk = { first = marked },
  wall = { first = tiled, at = "1,1", side = "1", path = "" },
  weld = { first = detached },
}

if is_all then
  terrain:select_all("patch")
else
  block()
end
local given = OCCASIONS[name] or {}
local prepare = given.first
given.first = nil
if prepare then
  prepare(terrain)
end
terrain:set_object({ name = "given", kind = "words", position = middle, data = given })
