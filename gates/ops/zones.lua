local gate = require("drumlin.gate")
local paint = require("drumlin.paint")

local function two_cells()
  local terrain = gate.sculpted(2)
  ops.rename_zone(terrain, { name = "5_AZ" })
  terrain:select("patch", { 2, 4 })
  ops.move_to_zone(terrain, { neighbour = "east", create = true })
  return terrain
end

return {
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
