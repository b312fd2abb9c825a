local gate = require("drumlin.gate")

local function count(terrain)
  return #terrain:selected()
end

return {
  ["isolating hides the rest, and needs something to show"] = function()
    local terrain = gate.sculpted(2)
    terrain:select("patch", {})
    gate.refuses("select the ground", ops.isolate, terrain)
    terrain:select("vertex", gate.vertex_at(gate.grid(2), 32, 0))
    ops.isolate(terrain)
    gate.equal(terrain:hidden(), { 3, 4 })
  end,
  ["converting down gives all parts, and up what is touched or enclosed"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("patch", 5)
    ops.select_convert(terrain, { to = "edge" })
    gate.equal({ terrain:level(), count(terrain) }, { "edge", 4 })
    ops.select_convert(terrain, { to = "vertex" })
    local vertices = terrain:snapshot()
    ops.select_convert(terrain, { to = "patch", mode = "touching" })
    gate.equal(count(terrain), 9)
    ops.select_convert(vertices, { to = "patch", mode = "enclosed" })
    gate.equal(vertices:selected(), { 5 })
    ops.select_invert(vertices)
    gate.equal(vertices:selected(), { 1, 2, 3, 4, 6, 7, 8, 9 })
  end,

  ["grow and shrink go by one ring at each level"] = function()
    for level, counts in pairs({ patch = { 1, 9 }, edge = { 4, 24 }, vertex = { 4, 16 } }) do
      local terrain = gate.sculpted(5)
      terrain:select(level, terrain:convert("patch", 13, level))
      ops.select_grow(terrain)
      gate.equal(count(terrain), counts[2])
      ops.select_shrink(terrain)
      gate.equal(count(terrain), counts[1])
    end
  end,

  ["an island runs through binds and stops at a gap"] = function()
    local terrain = gate.sculpt(gate.bound(4))
    ops.grid(terrain, { width = 1, depth = 1 })
    terrain:select("patch", 3)
    ops.select_island(terrain)
    gate.equal(terrain:selected(), { 1, 2, 3, 4, 5 })
  end,

  ["loops run straight, and rims run round"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("edge", gate.edge_at(terrain, 32, 32, 64, 32))
    ops.select_loop(terrain)
    gate.equal(terrain:selected("vertex"), { 5, 6, 7, 8 })
    gate.refuses("no open edge", ops.select_rim, terrain)
    terrain:select("edge", 1)
    ops.select_rim(terrain)
    gate.equal(terrain:selected(), gate.edges(terrain, "open"))
  end,

  ["by box, zone and slope"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("patch", 5)
    ops.extrude(terrain)
    ops.select_slope(terrain, { min = 60, max = 120 })
    gate.equal(terrain:selected(), { 10, 11, 12, 13 })
    ops.select_box(terrain, { from = { -5, -5, -5 }, to = { 70, 40, 5 }, level = "patch", mode = "add" })
    gate.equal(terrain:selected(), { 1, 2, 10, 11, 12, 13 })
    terrain:set("patch", { 2, 3 }, { zone = terrain:add_zone("east") })
    ops.select_zone(terrain, { zone = "east", mode = "within" })
    gate.equal(terrain:selected(), { 2 })
    gate.refuses("no zone named 'west'", ops.select_zone, terrain, { zone = "west" })
  end,

  ["a named selection is kept, and follows splits"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("patch", 5)
    ops.save_selection(terrain, { name = "top" })
    ops.subdivide(terrain)
    terrain:select("vertex", 1)
    ops.select_name(terrain, { name = "top" })
    gate.equal({ terrain:level(), terrain:selected() }, { "patch", { 5, 10, 11, 12 } })
    gate.refuses("there are: top", ops.select_name, terrain, { name = "tip" })
  end,

  ["hidden patches cannot be picked, selected, deleted or softly moved, and nothing is saved"] = function()
    local terrain = gate.sculpted(2)
    ops.grid(terrain, { width = 1, depth = 1, size = 64, origin = { 0, 0, -9 } })
    local before = terrain:snapshot()
    terrain:select("vertex", 1)
    ops.hide(terrain)
    assert(terrain:same_as(before))
    gate.equal({ terrain:hidden(), gate.patch_at(terrain, 10, 10) }, { { 1 }, 5 })
    terrain:select("vertex", { 1, 2 })
    gate.equal(terrain:selected(), { 2 })
    ops.move(terrain, { delta = { 0, 0, 1 }, radius = 60 })
    gate.equal(terrain:vertex(1).position, before:vertex(1).position)
    terrain:select("zone", 1)
    ops.delete(terrain)
    gate.equal(terrain:all("patch"), { 1, 5 })
    terrain:split({ s = { 1 }, t = {} })
    gate.equal(terrain:hidden(), { 1, 6 })
    ops.unhide_all(terrain)
    gate.equal(gate.patch_at(terrain, 10, 10), 1)
  end,
}
