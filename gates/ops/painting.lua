local gate = require("drumlin.gate")
local paint = require("drumlin.paint")
local tiling = require("drumlin.tiling")

-- From the format of banks: top, bottom, left and right, a bit for each quarter.
local CODES = {}
for code in
  ([[0F77 7F7F 0707 EEF0 EFF7 0E70 0F11 0810 F8F8 88F0 8080 F18F 0F71 0F17 7F1F E8F0 8EF0 F1EF 80E0 0701 F8FE
7008 0870 F78F F0EE FEFE E0E0 770F F7EF 700E F088 1008 1F1F 110F 0101 8FF1 F08E F0E8 8FF7 170F 710F FEF8 0107 E080 1F7F
0E10 100E EFF1]]):gmatch("%x+")
do
  table.insert(CODES, tonumber(code, 16))
end

local function blank(terrain)
  for _, patch in ipairs(terrain:all("patch")) do
    terrain:write_paint(patch, nil)
  end
  return terrain
end

local function grassy(count)
  local terrain = blank(gate.sculpted(count))
  ops.fill_tiles(terrain, { set = "grass" })
  return terrain
end

local function spot(terrain, patch, u, v)
  local info = terrain:patch(patch)
  return (terrain:point(patch, (u + 0.5) / info.order_s, (v + 0.5) / info.order_t))
end

local function each_tile(terrain, visit)
  for _, patch in ipairs(terrain:all("patch")) do
    local painted = paint.read(terrain, patch)
    for tile = 0, painted.order_s * painted.order_t - 1 do
      visit(painted, painted:place(tile))
    end
  end
end

local function count_tiles(terrain, test)
  local count = 0
  each_tile(terrain, function(...)
    count = count + (test(...) and 1 or 0)
  end)
  return count
end

local function layers(painted, u, v)
  return painted:tile(u, v, 3) and 3 or painted:tile(u, v, 2) and 2 or painted:tile(u, v, 1) and 1 or 0
end

-- The built-in bank gives each set 60 numbers, of which the transitions are the last 48.
local function is_full(set)
  return function(painted, u, v)
    return layers(painted, u, v) == 1 and math.floor(painted:tile(u, v, 1) / 60) == set
  end
end

--- What an eye sees at a point of a tile's rim: the set, and the way that the top of its texture points.
local function seen(painted, u, v, x, y)
  for layer = layers(painted, u, v), 1, -1 do
    local tile, rotation = painted:tile(u, v, layer)
    local tx, ty = x, y
    for _ = 1, rotation do
      tx, ty = 1 - ty, tx
    end
    local digit, along =
      ty == 0 and 3 or ty == 1 and 2 or tx == 0 and 1 or 0, (ty == 0 or ty == 1) and tx or ty
    if layer == 1 or bit32.extract(CODES[tile % 60 - 11], 4 * digit + 3 - math.floor(along * 4)) == 1 then
      local ds, dt =
        painted.terrain:derivatives(painted.patch, (u + x) / painted.order_s, (v + y) / painted.order_t)
      return math.floor(tile / 60), ({ -dt, -ds, dt, ds })[rotation + 1]:unit()
    end
  end
end

--- Pairs up the rims of tiles by position alone, and counts the places where the two differ.
local function breaks(terrain, only_sets)
  local first, count, pairs_seen = {}, 0, 0
  each_tile(terrain, function(painted, u, v)
    for step = 0, layers(painted, u, v) > 0 and 15 or -1 do
      local along = (step % 4 + 0.5) / 4
      local x, y =
        unpack(({ { 0, along }, { along, 1 }, { 1, along }, { along, 0 } })[math.floor(step / 4) + 1])
      local at = terrain:point(painted.patch, (u + x) / painted.order_s, (v + y) / painted.order_t)
      local key = ("%.3f %.3f %.3f"):format(at.x + 1e-5, at.y + 1e-5, at.z + 1e-5)
      local set, top = seen(painted, u, v, x, y)
      if first[key] then
        pairs_seen = pairs_seen + 1
        count = count + ((first[key][1] ~= set or not only_sets and first[key][2]:dot(top) < 0.75) and 1 or 0)
      end
      first[key] = { set, top }
    end
  end)
  assert(pairs_seen > 100)
  return count
end

local function select_patch(terrain, ...)
  terrain:select("patch", { ... })
end

--- Turned patches, binds of 2 and of 4, and two zones.
local function awkward()
  local terrain = blank(gate.sculpted(3))
  select_patch(terrain, 2, 4)
  ops.turn(terrain)
  select_patch(terrain, 4, 9)
  ops.turn(terrain)
  select_patch(terrain, 1)
  ops.subdivide(terrain)
  ops.subdivide(terrain)
  select_patch(terrain, 7, 8, 9)
  ops.move_to_zone(terrain, { target = "north", create = true })
  terrain:select_all("patch")
  return terrain
end

local function rim_of(terrain)
  local rim = {}
  each_tile(terrain, function(painted, u, v)
    for side, on in { u == 0, v == painted.order_t - 1, u == painted.order_s - 1, v == 0 } do
      for step = 0, on and select(2, terrain:side(painted.patch, side)) and 3 or -1 do
        local along = (step + 0.5) / 4
        table.insert(
          rim,
          (seen(painted, u, v, unpack(({ { 0, along }, { along, 1 }, { 1, along }, { along, 0 } })[side])))
        )
      end
    end
  end)
  return rim
end

-- Through the primitives, since the harness replays every op several times.
local function dabs(terrain, count, dab)
  local patches = terrain:all("patch")
  for step = 1, count do
    local at = terrain:point(patches[math.random(#patches)], math.random(), math.random())
    local parts = terrain:tiles_near({ terrain:nearest(at) }, math.random(0, 4))
    dab(parts, step)
  end
end

local function random_paint(terrain, count)
  dabs(terrain, count, function(parts, step)
    tiling.align(terrain, parts, nil, step % 9 == 0 and math.random(0, 3) or nil)
    local set = math.random(0, 2)
    for _, part in ipairs(parts) do
      part.set = set
    end
    terrain:lay_tiles(parts, { seed = step, big = step % 3 == 0 })
  end)
end

return {
  sizes_cover_diamonds_across_seams = function()
    for size, count in { [0] = 1, [4] = 41, [8] = 145 } do
      local terrain = blank(awkward())
      ops.paint_tiles(terrain, { path = spot(terrain, 5, 1, 14), set = 2, size = size })
      gate.equal(count_tiles(terrain, is_full(2)), count)
      gate.equal(
        count_tiles(terrain, function(...)
          return layers(...) > 0
        end),
        count
      )
    end
  end,

  one_tile_gets_eight_transitions_over_it_or_under_it = function()
    local terrain = grassy(2)
    ops.paint_tiles(terrain, { path = spot(terrain, 1, 15, 0), set = "Rock" })
    gate.equal(
      { count_tiles(terrain, is_full(1)), count_tiles(terrain, is_full(0)), breaks(terrain) },
      { 1, 1015, 0 }
    )
    ops.fill_tiles(terrain, { set = "snow" })
    ops.paint_tiles(terrain, { path = spot(terrain, 1, 15, 0), set = "sand" })
    gate.equal(
      { count_tiles(terrain, is_full(3)), count_tiles(terrain, is_full(4)), breaks(terrain) },
      { 1, 1015, 0 }
    )
  end,

  random_dabs_leave_no_break_and_spare_locked_edges = function()
    local terrain = awkward()
    ops.fill_tiles(terrain, { set = "rock" })
    random_paint(terrain, 100)
    ops.lock_borders(terrain, { locked = true })
    local rim = rim_of(terrain)
    random_paint(terrain, 1000)
    gate.equal(rim_of(terrain), rim)
    gate.equal(ops.check_seams(terrain), {})
    gate.equal(breaks(terrain), 0)
    assert(#rim == 768 and count_tiles(terrain, function(...)
      return layers(...) == 3
    end) > 20)
  end,

  paint_runs_round_vertices_of_three_and_five_patches = function()
    local terrain = blank(gate.sculpted(4))
    select_patch(terrain, 6, 7, 10)
    ops.extrude(terrain, { height = 12 })
    ops.extrude(terrain, { height = 9 })
    terrain:select_all("patch")
    ops.auto_paint(
      terrain,
      { rules = "grass; rock: noise(9); dirt: noise(5, 1); sand: noise(4, 2); snow: noise(3, 3)" }
    )
    gate.equal(
      count_tiles(terrain, function(...)
        return layers(...) == 0
      end),
      0
    )
    random_paint(terrain, 500)
    gate.equal({ ops.check_seams(terrain), breaks(terrain, true) }, { {}, 0 })
  end,

  a_fill_points_north_on_turned_patches_and_a_turn_keeps_it = function()
    local terrain = awkward()
    ops.fill_tiles(terrain, { rotation = 0 })
    select_patch(terrain, 5)
    ops.turn(terrain, { direction = "ccw" })
    assert(select(2, terrain:derivatives(5, 0.5, 0.5)):unit().x > 0.9, "the patch's arrow points west")
    each_tile(terrain, function(painted, u, v)
      assert(select(2, seen(painted, u, v, 0.5, 0)).y > 0.7)
    end)
  end,

  big_tiles_cover_blocks_and_fall_apart = function()
    local terrain = grassy(1)
    ops.paint_tiles(terrain, { path = spot(terrain, 1, 5, 7), set = 1, big = true, rotation = 1 })
    local painted = paint.read(terrain, 1)
    gate.equal(
      { painted:quadrant(4, 6), painted:quadrant(4, 7), painted:quadrant(5, 7), painted:quadrant(5, 6) },
      { 3, 0, 1, 2 }
    )
    gate.equal(count_tiles(terrain, painted.quadrant), 4)
    local cleared = terrain:snapshot()
    ops.paint_tiles(cleared, { path = spot(terrain, 1, 5, 7), invert = true })
    gate.equal({ count_tiles(cleared, painted.quadrant), count_tiles(cleared, is_full(1)) }, { 0, 3 })
    ops.paint_tiles(terrain, { path = spot(terrain, 1, 6, 7), set = 2 })
    gate.equal({ count_tiles(terrain, painted.quadrant), ops.check_seams(terrain) }, { 0, {} })
  end,

  a_stroke_is_its_line_and_obeys_masks = function()
    local terrain = grassy(2)
    local few, many, points = terrain:snapshot(), terrain:snapshot(), {}
    for step = 0, 200 do
      points[step + 1] = { 5 + step / 4, 10 + step / 8 }
    end
    ops.paint_tiles(few, { path = { points[1], points[201] }, set = 2, size = 1 })
    ops.paint_tiles(many, { path = points, set = 2, size = 1 })
    assert(few:same_as(many) and count_tiles(few, is_full(2)) > 60)
    select_patch(terrain, 1)
    ops.paint_tiles(terrain, { path = spot(terrain, 1, 15, 0), set = 2, size = 2, mask = true })
    gate.equal(count_tiles(terrain, is_full(2)), 6)
  end,

  groups_seeds_and_refusals = function()
    local terrain, used = grassy(1), {}
    local first = terrain:snapshot()
    ops.fill_tiles(terrain, { seed = 1 })
    assert(not terrain:same_as(first))
    ops.fill_tiles(terrain, { group = 2 })
    each_tile(terrain, function(painted, u, v)
      used[#used + 1] = not table.find(used, (painted:tile(u, v, 1))) and painted:tile(u, v, 1) or nil
    end)
    gate.equal(#used, 2)
    gate.refuses("no 128 tile in group 12", ops.fill_tiles, terrain, { group = 12 })
    gate.refuses("no tile set 'lava'; it has grass, rock", ops.fill_tiles, terrain, { set = "lava" })
    gate.refuses("no tile set '5'", ops.fill_tiles, terrain, { set = 5 })
    gate.refuses("no-such.bank", ops.use_bank, terrain, { bank = "no-such.bank" })
    gate.refuses("choose a bank", ops.use_bank, terrain)
    ops.use_bank(terrain, { bank = "builtin" })
    local zone = files.open(args[1] .. "/../fixtures/3_AB.zone")
    gate.refuses("there is no tile bank", ops.fill_tiles, zone)
  end,

  rotate_pick_and_clear = function()
    local terrain = grassy(2)
    local at = spot(terrain, 1, 8, 8)
    ops.paint_tiles(terrain, { path = at, set = "dirt", size = 3 })
    ops.rotate_tiles(terrain, { path = at })
    ops.paint_displace(terrain, { path = at, index = 7 })
    ops.fill_color(terrain, { color = "#102030" })
    gate.equal(
      ops.pick_paint(terrain, { path = at }),
      { set = 2, rotation = 1, displace = 7, color = { 16, 32, 48 } }
    )
    gate.equal({ breaks(terrain), layers(paint.read(terrain, 1), 9, 8) }, { 0, 2 })
    local before = terrain:snapshot()
    select_patch(terrain, 1)
    ops.clear_tiles(terrain)
    gate.equal(ops.pick_paint(terrain, { path = at }), { displace = 7, color = { 16, 32, 48 } })
    gate.equal(buffer.tostring(terrain:read_paint(2)), buffer.tostring(before:read_paint(2)))
  end,

  displace_changes_nothing_else_and_skips_locked_edges = function()
    local terrain = gate.sculpted(2)
    local before = terrain:snapshot()
    ops.lock_borders(terrain, { locked = true })
    ops.fill_displace(terrain, { index = 9 })
    gate.equal(
      count_tiles(terrain, function(painted, u, v)
        return painted:displace(u, v) == 9
      end),
      900
    )
    ops.fill_displace(terrain, { index = 0 })
    assert(terrain:same_as(before))
  end,

  colour_follows_its_formula = function()
    local terrain = gate.grid(2)
    ops.paint_color(terrain, { path = { 32, 32, 0 }, color = { 0, 0, 0 }, opacity = 0.8 })
    local painted = paint.read(terrain, 4)
    gate.equal(
      { painted:color(0, 16), painted:color(2, 16), painted:color(4, 16), (painted:color(5, 16)) },
      { 51, 102, 153, 255 }
    )
    gate.equal({
      paint.read(terrain, 1):color(16, 0),
      paint.read(terrain, 2):color(0, 0),
      (paint.read(terrain, 3):color(16, 16)),
    }, { 51, 51, 51 })

    terrain = blank(awkward())
    local center = terrain:point(5, 0.1, 0.9)
    ops.paint_color(terrain, { path = center, color = "#004080", radius = 14, hardness = 0.25 })
    each_tile(terrain, function(sheet, u, v)
      local distance = (terrain:point(sheet.patch, u / sheet.order_s, v / sheet.order_t) - center):length()
      local share = distance < 14 and 0.25 + 0.75 * (1 - distance / 14) or 0
      gate.near({ sheet:color(u, v) }, { 255 - share * 255, 255 - share * 191, 255 - share * 127 }, 0.51)
    end)
  end,

  a_finer_side_takes_the_colour_between_and_locked_points_stay = function()
    local terrain = blank(gate.sculpted(2))
    select_patch(terrain, 1)
    ops.tile_orders(terrain, { t = 4 })
    ops.lock_borders(terrain, { locked = true })
    ops.paint_color(
      terrain,
      { path = terrain:point(2, 0, 0.75), color = "#000000", radius = 10, hardness = 0.3 }
    )
    local coarse, fine = paint.read(terrain, 1), paint.read(terrain, 2)
    gate.equal(
      { (coarse:color(16, 3)), (fine:color(0, 14)), (fine:color(0, 16)), (coarse:color(16, 4)) },
      { 0, 128, 255, 255 }
    )
    gate.equal(ops.check_seams(terrain), {})
  end,

  a_stencil_lets_colour_through_where_it_is_white = function()
    local terrain, file = gate.grid(1), args[1] .. "/../fixtures/ramp.png"
    ops.paint_color(terrain, { path = { 16, 16, 0 }, color = "#000000", hardness = 1, stencil = file })
    local painted, image = paint.read(terrain, 1), read_image(file)
    gate.near(
      { (painted:color(10, 7)), (painted:color(6, 10)) },
      { 255 * (1 - image:grey(0.75, 0.625)), 255 * (1 - image:grey(0.25, 0.25)) },
      0.51
    )
    assert(painted:color(10, 7) ~= painted:color(6, 10))
  end,

  reset_takes_one_zone_back_to_never_painted = function()
    local terrain = awkward()
    local plain = terrain:snapshot()
    ops.auto_paint(terrain, { rules = "sand #808080 displace 2" })
    ops.lock_borders(terrain, { locked = true })
    ops.reset_paint(terrain, { zone = "north" })
    gate.equal({ terrain:patch(8).painted, terrain:patch(5).painted }, { false, true })
    ops.reset_paint(terrain, { zone = "terrain" })
    assert(terrain:same_as(plain))
  end,

  rules_paint_by_height_and_later_ones_win = function()
    local terrain = awkward()
    ops.rotate(terrain, { axis = "x", angle = 30 })
    local rules =
      "grass #ff0000 -- all; of it\r\n  ROCK displace 5 : height(0, 999, 0);; #0000ff: height(12, 999, 0) and 0.5\n"
    ops.auto_paint(terrain, { rules = rules, ragged = 0 })
    local wrong, rocky = 0, 0
    each_tile(terrain, function(painted, u, v)
      local z = terrain:point(painted.patch, u / painted.order_s, v / painted.order_t).z
      gate.equal(
        { painted:color(u, v) },
        z >= 12 and { 128, 128, 255 } or z >= 0 and { 255, 255, 255 } or { 255, 0, 0 }
      )
      wrong = wrong + (seen(painted, u, v, 0, 0.1) ~= (z >= 0 and 1 or 0) and 1 or 0)
      rocky = rocky + (z > 3 and 1 or 0)
      assert(math.abs(z) < 3 or painted:displace(u, v) == (z > 0 and 5 or 0))
    end)
    assert(wrong <= 2 and rocky > 500)
    gate.equal(breaks(terrain), 0)
    local once = terrain:snapshot()
    ops.auto_paint(terrain, { rules = rules, ragged = 0 })
    assert(terrain:same_as(once))
  end,

  a_rule_with_no_base_keeps_the_paint_round_it = function()
    local terrain = grassy(3)
    ops.curve(terrain, { name = "way", path = { { 5, 48 }, { 90, 48 } }, width = 8 })
    ops.auto_paint(terrain, { rules = 'dirt: curve("way", 1)' })
    local dirt = count_tiles(terrain, is_full(2))
    assert(dirt > 120 and dirt < 220 and count_tiles(terrain, is_full(0)) > 1900, dirt)
    blank(terrain)
    ops.auto_paint(terrain, { rules = "dirt: noise(9); snow: noise(7, 1)" })
    gate.equal({ breaks(terrain), ops.check_seams(terrain) }, { 0, {} })
    for rules, words in
      {
        ["lava: slope(3)"] = "in the rule 'lava: slope(3)': the bank has no tile set 'lava'",
        ["rock slope(3)"] = "a colon goes between",
        ["rock: slop(3)"] = "in the rule 'rock: slop(3)': in the mask",
        ["rock #12"] = "is no colour",
        [" -- none"] = "give 1 to 64 rules",
      }
    do
      gate.refuses(words, ops.auto_paint, terrain, { rules = rules })
    end
  end,

  resampling_keeps_the_picture = function()
    local terrain = blank(gate.sculpted(1))
    ops.tile_orders(terrain, { s = 2, t = 2 })
    local painted = paint.read(terrain, 1)
    for point = 0, 8 do
      painted:set_color(point % 3, math.floor(point / 3), 100 * (point % 3), 0, 0)
    end
    painted:set_displace(0, 0, 3)
    painted:write()
    local coarse, cropped = terrain:snapshot(), terrain:snapshot()
    ops.tile_orders(terrain, { s = 4 })
    painted = paint.read(terrain, 1)
    for u = 0, 4 do
      gate.equal((painted:color(u, 1)), 50 * u)
    end
    gate.equal({ painted:displace(1, 0), painted:displace(2, 0) }, { 3, 0 })
    ops.tile_orders(terrain, { s = 2 })
    assert(terrain:same_as(coarse))
    ops.tile_orders(cropped, { s = 8, t = 4, paint = "crop" })
    painted = paint.read(cropped, 1)
    gate.equal(
      { painted:displace(0, 0), painted:displace(1, 0), (painted:color(2, 2)), (painted:color(3, 2)) },
      { 3, 0, 200, 255 }
    )
    ops.lock_borders(terrain, { locked = true })
    gate.refuses("must keep its tile count", ops.tile_orders, terrain, { t = 8 })
  end,

  transitions_survive_other_orders_and_splits_that_double_tiles = function()
    local terrain = blank(gate.sculpted(2))
    ops.auto_paint(terrain, { rules = "grass; rock: noise(25); snow: noise(18, 1)" })
    local share = count_tiles(terrain, is_full(4)) / 1024
    ops.tile_orders(terrain, { s = 4, t = 4 })
    gate.equal(breaks(terrain), 0)
    for _ = 1, 3 do
      ops.subdivide(terrain, { densify = true })
    end
    gate.equal({ breaks(terrain), ops.check_seams(terrain) }, { 0, {} })
    gate.near(count_tiles(terrain, is_full(4)) / 1024, share, 0.12)
  end,

  a_mirror_image_has_the_same_materials_and_whole_transitions = function()
    local terrain = awkward()
    ops.auto_paint(terrain, { rules = "grass; rock: noise(25); snow: noise(18, 1)" })
    local before = terrain:snapshot()
    ops.mirror(terrain)
    gate.equal({ breaks(terrain), ops.check_seams(terrain) }, { 0, {} })
    each_tile(before, function(painted, u, v)
      gate.equal((seen(paint.read(terrain, painted.patch), v, u, 0.1, 0)), (seen(painted, u, v, 0, 0.1)))
    end)
  end,

  fit_and_balance = function()
    local terrain = new_terrain()
    ops.grid(terrain, { width = 1, depth = 1, size = 20, size_north = 24 })
    ops.fit_orders(gate.sculpt(terrain))
    gate.equal({ terrain:patch(1).order_s, terrain:patch(1).order_t }, { 8, 16 })

    terrain = blank(gate.sculpted(2))
    ops.tile_orders(terrain, { s = 4, t = 4 })
    select_patch(terrain, 2)
    ops.turn(terrain)
    select_patch(terrain, 1)
    ops.tile_orders(terrain, { t = 8 })
    terrain:select_all("patch")
    ops.balance_orders(terrain)
    gate.equal({ terrain:patch(2).order_s, terrain:patch(2).order_t, terrain:patch(3).order_t }, { 8, 4, 4 })
    local bound = gate.sculpt((gate.bound(2)))
    select_patch(bound, 2)
    ops.tile_orders(bound, { t = 16 })
    bound:select_all("patch")
    gate.refuses("patch 1 would need more than 16 tiles", ops.balance_orders, bound)
    select_patch(bound, 3)
    ops.tile_orders(bound, { s = 2 })
    bound:select_all("patch")
    ops.balance_orders(bound)
    gate.equal(bound:patch(3).order_s, bound:patch(2).order_s)
  end,

  a_split_that_joins_unequal_neighbours_breaks_no_transition = function()
    for seed = 30, 60 do
      math.randomseed(seed)
      local terrain = gate.sculpted(3)
      for patch = 1, 9 do
        select_patch(terrain, patch)
        ops.tile_orders(terrain, { s = tostring(2 ^ math.random(3)), t = tostring(2 ^ math.random(3)) })
      end
      terrain:select_all("patch")
      ops.auto_paint(
        terrain,
        { rules = ("grass; sand: noise(30, %d, 0.01); rock: noise(40, 7, 0.01)"):format(seed) }
      )
      for _ = 1, 12 do
        local patch = math.random(terrain:count("patch"))
        refusal_of(terrain.split, terrain, { [math.random() < 0.5 and "s" or "t"] = patch }, true)
        gate.equal(terrain:paint_faults(terrain:all("patch")), {})
      end
    end
  end,

  unequal_tile_counts_are_a_problem_only_where_paint_must_cross = function()
    local terrain = blank(gate.sculpted(2))
    select_patch(terrain, 1)
    ops.tile_orders(terrain, { s = 8, t = 8 })
    terrain:select_all("patch")
    ops.fill_tiles(terrain, { set = "grass" })
    gate.equal({ #terrain:unlinked({ 1 }), ops.check_seams(terrain) }, { 2, {} })
    select_patch(terrain, 1)
    ops.fill_tiles(terrain, { set = "sand" })
    terrain:select_all("patch")
    gate.equal(#ops.check_seams(terrain), 2)
  end,

  flags_survive_splits_and_turns = function()
    local terrain = gate.sculpted(2)
    ops.smoothing_groups(terrain, { group = 32 })
    ops.smoothing_groups(terrain, { group = 2 })
    ops.noise_rotation(terrain, { rotation = 3 })
    terrain:select("edge", { gate.edge_at(terrain, 32, 0, 32, 32) })
    ops.no_smooth(terrain)
    select_patch(terrain, 1)
    ops.subdivide(terrain)
    ops.smoothing_groups(terrain, { group = 2, on = false })
    local creased = 0
    for _, edge in terrain:all("edge") do
      creased = creased + (terrain:edge(edge).no_smooth and 1 or 0)
    end
    gate.equal({
      creased,
      terrain:patch(7).smoothing_groups,
      terrain:patch(2).smoothing_groups,
      terrain:patch(7).noise_rotation,
    }, { 3, 2 ^ 31, 2 ^ 31 + 2, 3 })
  end,

  broken_paint_is_found_and_mended = function()
    local terrain = grassy(2)
    local painted = paint.read(terrain, 1)
    painted:set_tile(15, 4, 1, 60)
    painted:set_tile(3, 3, 1, 9999)
    painted:set_color(16, 9, 1, 2, 3)
    painted:write()
    local said = {}
    for index, problem in ipairs(ops.check_seams(terrain)) do
      said[index] = problem.message
    end
    gate.equal(said, {
      "patch 1 has 4 broken transitions",
      "patch 1 has a tile that the bank lacks",
      "patch 1 has a colour that differs across a seam",
    })
    ops.mend_paint(terrain)
    gate.equal({ #ops.check_seams(terrain), (paint.read(terrain, 1):tile(3, 3, 1)) }, { 1, 9999 })
  end,
}
