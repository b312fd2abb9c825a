local gate = require("drumlin.gate")
local paint = require("drumlin.paint")
local vec3 = require("drumlin.vec3")

---@param terrain Terrain
---@return table<string, integer> patches by the name of their zone
local function census(terrain)
  local counts = {}
  for _, zone in ipairs(terrain:all("zone")) do
    counts[terrain:zone(zone).name] = terrain:zone(zone).patch_count
  end
  return counts
end

--- That no corner lies further out of the cell that its zone is named for. Columns end at AZ.
---@param terrain Terrain
---@param overhang number
local function near_their_cells(terrain, overhang)
  for _, zone in ipairs(terrain:all("zone")) do
    local row, letter = terrain:zone(zone).name:match("^(%d+)_A(%u)$")
    local x, y = (letter:byte() - 65) * 160 + 80, 80 - tonumber(row) * 160
    for _, vertex in ipairs(terrain:convert("zone", zone, "vertex")) do
      local position = terrain:vertex(vertex).position
      gate.near({ position.x, position.y }, { x, y }, 80.001 + overhang)
    end
  end
end

--- That the ground, and the tile and its turn at each place, are those of `before`.
---@param terrain Terrain
---@param before Terrain
local function same_ground_and_tiles(terrain, before)
  gate.lies_on(terrain, before)
  ---@param ground Terrain
  ---@param patch integer
  ---@param s number
  ---@param t number
  local function tile(ground, patch, s, t)
    local painted = paint.read(ground, patch)
    return { painted:tile(math.floor(s * painted.order_s), math.floor(t * painted.order_t), 1) }
  end
  for _, patch in ipairs(terrain:all("patch")) do
    local hit = assert(before:nearest((terrain:point(patch, 0.3, 0.7))))
    gate.equal(tile(terrain, patch, 0.3, 0.7), tile(before, hit.patch, hit.s, hit.t))
  end
end

--- A strip of 16 x 2 patches from cell 2_AB. Each patch of its south row hosts two of its north row, and
--- every other one of those is quartered, so that binds chain all the way along.
---@return Terrain
local function chained()
  local terrain = new_terrain()
  ops.grid(terrain, { width = 16, depth = 2, origin = { 160, -224, 0 } })
  gate.sculpt(terrain)
  local asked = { s = {}, t = {} }
  for patch = 17, 32 do
    table.insert(asked.s, patch)
    asked.t[#asked.t + 1] = patch % 2 == 0 and patch or nil
    asked.t[#asked.t + 1] = patch % 2 == 1 and patch - 16 or nil
  end
  terrain:split(asked)
  return terrain
end

local function two_cells()
  local terrain = gate.sculpted(2)
  ops.rename_zone(terrain, { name = "5_AZ" })
  terrain:select("patch", { 2, 4 })
  ops.move_to_zone(terrain, { neighbour = "east", create = true })
  return terrain
end

return {
  ["cutting puts the north-west corner on the cell's, and each patch in its cell"] = function()
    local terrain = gate.sculpted(7)
    local before = terrain:snapshot()
    ops.cut_zones(terrain)
    gate.equal(census(terrain), { ["2_AB"] = 25, ["2_AC"] = 10, ["3_AB"] = 10, ["3_AC"] = 4 })
    local low, high = terrain:bounds()
    gate.near({ assert(low).x, assert(high).y }, { 160, -160 })
    local by = low - before:bounds()
    gate.each_point(terrain, function(patch, s, t, position)
      gate.near(position, before:point(patch, s, t) + vec3(by.x, by.y, 0))
    end)
    ops.cut_zones(before, { cell = "10_az" })
    gate.equal(census(before), { ["10_AZ"] = 25, ["10_BA"] = 10, ["11_AZ"] = 10, ["11_BA"] = 4 })
  end,

  ["what is on the grid stays there, also once it has grown to the west"] = function()
    local terrain = gate.sculpted(5)
    ops.cut_zones(terrain, { cell = "5_AM" })
    local cut = terrain:snapshot()
    ops.cut_zones(terrain)
    assert(terrain:same_as(cut))
    ops.grid(terrain, { width = 2, depth = 1, origin = { 1800, -700, 0 } })
    ops.cut_zones(terrain, { cell = "5_AM" })
    gate.equal(census(terrain), { ["5_AM"] = 25, ["5_AL"] = 2 })
    gate.equal(terrain:vertex(1).position, cut:vertex(1).position)
    ops.cut_zones(terrain, { move_again = true })
    gate.near(terrain:bounds().x, 160)
  end,

  ["an imported zone is left as it is, and cannot move away from its neighbours"] = function()
    local terrain = files.open(args[1] .. "/../fixtures/3_AB.zone")
    gate.refuses("a zone that is not open", ops.cut_zones, terrain, { move_again = true })
    ops.release_links(terrain)
    local low, high = terrain:bounds()
    -- Most of it is now in the cell to the east.
    ops.move(terrain, { delta = { 370 - assert(high).x, -330 - high.y, 0 } })
    assert(low and high.x - low.x < 90)
    local before = terrain:snapshot()
    ops.cut_zones(terrain)
    assert(terrain:same_as(before))
  end,

  ["the move goes into the base, past Lock Borders, and takes curves and the pivot along"] = function()
    local terrain = gate.grid(3)
    ops.add_layer(terrain, { name = "bumps" })
    gate.sculpt(terrain)
    local point = { position = vec3(10, 20, 3), width = 8, grounded = false }
    terrain:set_curve({ name = "way", points = { point }, data = { low = vec3(1, 2, 0), rank = 1 } })
    terrain:user_pivot({ 10, 20, 3 })
    ops.mute_layer(terrain, { layer = "bumps" })
    ops.lock_borders(terrain)
    ops.cut_zones(terrain)
    local curve = assert(terrain:curve("way"))
    gate.near({ curve.points[1].position, terrain:user_pivot() }, { { 170, -236, 3 }, { 170, -236, 3 } })
    gate.near({ curve.data.low, curve.data.rank }, { { 161, -254, 0 }, 1 })
    gate.near(terrain:vertex(1).position, { 160, -256, 0 })
    gate.equal({ terrain:layers()[1].active, terrain:lock_borders() }, { true, false })
    ops.lock_borders(terrain)
    ops.cut_zones(terrain)
    assert(terrain:lock_borders())
  end,

  ["a heightmap can be imported again once it is cut"] = function()
    local terrain, map = new_terrain(), args[1] .. "/../fixtures/waves.png"
    ops.import_heightmap(
      terrain,
      { file = map, cell_size = 7, height_range = { 0, 10 }, fit_tolerance = 0.05 }
    )
    ops.cut_zones(terrain)
    local cut = terrain:snapshot()
    assert(terrain:count("zone") > 1)
    ops.import_heightmap(terrain, { file = map, height_range = { 0, 20 }, fit_tolerance = 0.05 })
    gate.equal(terrain:layers(), cut:layers())
    for sample = 1, 23 do
      local above, down = { 160 + 7 * (sample + 9), -160 - 7 * sample, 99 }, { 0, 0, -1 }
      gate.near(
        assert(terrain:pick(above, down)).position.z,
        2 * assert(cut:pick(above, down)).position.z,
        0.15
      )
    end
  end,

  ["a chain of binds is cut only where it must be, with shape and paint kept"] = function()
    for overhang, most_added in pairs({ [8] = 12, [64] = 8 }) do
      local terrain = chained()
      local before = terrain:snapshot()
      ops.cut_zones(terrain, { keep_place = true, overhang = overhang })
      near_their_cells(terrain, overhang)
      same_ground_and_tiles(terrain, before)
      local added = terrain:count("patch") - before:count("patch")
      assert(added > 0 and added <= most_added, added)
      local cut = terrain:snapshot()
      ops.cut_zones(terrain, { overhang = overhang })
      assert(terrain:same_as(cut))
    end
  end,

  ["a bind that straddles a border goes whole to one side"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    ops.move(terrain, { delta = { 288, -300, 0 } })
    ops.cut_zones(terrain, { keep_place = true })
    gate.equal(census(terrain), { ["2_AB"] = 5 })
  end,

  ["a patch that is wider than a cell is halved across its length"] = function()
    local terrain = new_terrain()
    ops.grid(terrain, { width = 1, depth = 1, size = 640, size_north = 100, origin = { 160, -290, 0 } })
    local before = gate.sculpt(terrain):snapshot()
    ops.cut_zones(terrain, { keep_place = true })
    gate.equal(census(terrain), { ["2_AB"] = 1, ["2_AC"] = 1, ["2_AD"] = 1, ["2_AE"] = 1 })
    same_ground_and_tiles(terrain, before)
  end,

  ["cuts that refuse"] = function()
    local terrain = gate.sculpted(8)
    gate.refuses("'300_AA' is not a cell", ops.cut_zones, terrain, { cell = "300_AA" })
    gate.refuses("off the east", ops.cut_zones, terrain, { cell = "2_JV" })
    gate.refuses("off the north", ops.cut_zones, terrain, { keep_place = true })
    gate.refuses("id 0", ops.cut_zones, terrain, { cell = "1_AA" })
    gate.refuses("allow more overhang", ops.cut_zones, terrain, { overhang = 0 })
    gate.refuses("no ground", ops.cut_zones, new_terrain())
    ops.cut_zones(terrain)
    ops.freeze_zone(terrain, { zone = "3_AC" })
    gate.refuses("'3_AC' is frozen", ops.cut_zones, terrain, { cell = "9_AC", move_again = true })
    ops.grid(terrain, { width = 1, depth = 1, origin = { 440, -470, 0 } })
    gate.refuses("'3_AC', which is frozen", ops.cut_zones, terrain)
  end,

  ["patches change zones and nothing else"] = function()
    local terrain = two_cells()
    gate.equal(terrain:zone(2), { name = "5_BA", frozen = false, patch_count = 2 })
    terrain:select("patch", 4)
    ops.move_to_zone(terrain, { target = "5_AZ" })
    gate.equal(
      { terrain:zone(1).patch_count, gate.counts(terrain), paint.read(terrain, 4):tile(0, 0, 1) },
      { 3, { 4, 9, 12 }, 1024, 0 }
    )
    gate.lies_on(terrain, gate.sculpted(2))
  end,

  ["moves that refuse"] = function()
    local terrain = two_cells()
    gate.refuses("already", ops.move_to_zone, terrain, { target = "5_BA" })
    gate.refuses("no zone named '4_BB'", ops.move_to_zone, terrain, { neighbour = "north_east" })
    gate.refuses("'5_BA' would have no patch", ops.move_to_zone, terrain, { neighbour = "west" })
    terrain:select("patch", 2)
    ops.freeze_zone(terrain, { zone = "5_AZ" })
    gate.refuses("frozen", ops.move_to_zone, terrain, { neighbour = "west" })
    gate.refuses("already a zone named", ops.rename_zone, terrain, { name = "5_AZ" })
    local bound = gate.bound(2)
    bound:select("patch", 2)
    gate.refuses("would cross from zone", ops.move_to_zone, bound, { target = "other", create = true })
  end,

  ["attach empties a zone into another, unless one is frozen"] = function()
    local terrain = two_cells()
    ops.freeze_zone(terrain, { zone = "5_AZ" })
    gate.refuses("frozen", ops.attach, terrain, { source = "5_AZ", target = "5_BA" })
    ops.freeze_zone(terrain, { zone = "5_AZ", frozen = false })
    ops.attach(terrain, { source = "5_AZ" })
    gate.equal({ terrain:all("zone"), terrain:zone(2).patch_count }, { { 2 }, 4 })
    gate.lies_on(terrain, gate.sculpted(2))
  end,

  ["releasing links frees the border of a zone that was opened alone"] = function()
    local terrain = files.open(args[1] .. "/../fixtures/3_AB.zone")
    gate.refuses("a zone that is not open", ops.turn, terrain)
    ops.release_links(terrain)
    local before = terrain:snapshot()
    ops.move(terrain, { delta = { 0, 0, 1 } })
    for _, vertex in ipairs(terrain:all("vertex")) do
      gate.near(terrain:vertex(vertex).position.z, before:vertex(vertex).position.z + 1)
    end
  end,
}
