local control = require("drumlin.control")
local gate = require("drumlin.gate")
local paint = require("drumlin.paint")
local vec3 = require("drumlin.vec3")

local function middle_of_nine(terrain)
  terrain = terrain or gate.sculpted(3)
  terrain:select("patch", 5)
  return terrain, terrain:snapshot()
end

-- Two single patches, the second this far from the east side of the first.
local function facing(x, z)
  local terrain = gate.grid(1)
  ops.grid(terrain, { width = 1, depth = 1, origin = { 32 + x, 0, z } })
  terrain:select("edge", { terrain:patch(1).edges[3], terrain:patch(2).edges[1] })
  return terrain
end

return {
  ["delete takes only what the patches alone used"] = function()
    local terrain, before = middle_of_nine()
    ops.delete(terrain)
    gate.equal(gate.counts(terrain), { 8, 16, 24 })
    gate.equal(paint.read(terrain, 4):tile(1, 1, 1), 4 * 256 + 17)
    before:select("vertex", 1)
    ops.delete(before)
    gate.equal(gate.counts(before), { 8, 15, 22 })
    before:select_all("patch")
    gate.refuses("zone 'terrain' would have no patch", ops.delete, before)
    before:select("patch", 2)
    ops.lock_borders(before)
    gate.refuses("Lock Borders is on", ops.delete, before)
  end,

  ["turn renames corners and moves nothing"] = function()
    local terrain = gate.bound(2)
    terrain:set("patch", 1, { order_s = 4, order_t = 8 })
    local before = gate.sculpt(terrain):snapshot()
    terrain:lock_borders(true)
    ops.turn(terrain)
    gate.equal({ terrain:patch(1).order_s, terrain:patch(1).order_t }, { 8, 4 })
    gate.equal({ paint.read(terrain, 1):tile(5, 1, 1) }, { 256 + 33, 2 })
    gate.equal({ paint.read(terrain, 1):color(6, 1) }, { 1, 16, 32 })
    gate.each_point(before, function(patch, s, t, position)
      gate.near(terrain:point(patch, 1 - t, s), position)
    end)
    ops.turn(terrain, { direction = "cw" })
    assert(terrain:same_as(before))
  end,

  ["a new quad carries the ground on"] = function()
    local terrain = gate.sculpted(1)
    local side, edges = terrain:patch(1).edges[2], terrain:patch(1).edges
    for index, point in ipairs({
      control.vertex(1),
      control.vertex(2),
      control.handle(side, 1),
      control.handle(side, 2),
    }) do
      terrain:place(point, { ({ 0, 30, 10, 20 })[index], 0, ({ 0, 6, 3, 5 })[index] })
    end
    terrain:select("edge", edges[3])
    ops.add_quad(terrain)
    local grown, heights = terrain:patch(2), {}
    for index, point in ipairs({
      control.handle(grown.edges[2], 1),
      control.handle(grown.edges[2], 2),
      control.vertex(grown.vertices[3]),
    }) do
      heights[index] = terrain:position(point).z
    end
    gate.near(heights, { 7, 9, 12 })
    gate.near(
      terrain:offset(control.handle(grown.edges[3], 1)),
      terrain:offset(control.handle_at(terrain, edges[3], 2))
    )
    terrain:select("edge", edges[3])
    gate.refuses("is not open", ops.add_quad, terrain)
  end,

  ["quads along a side share their sides, and tile counts match"] = function()
    local terrain = gate.sculpted(3)
    terrain:select("edge", terrain:convert("vertex", { 1, 2, 3, 4 }, "edge"))
    ops.add_quad(terrain)
    gate.equal(gate.counts(terrain), { 12, 20, 31 })
    local single = gate.grid(1)
    single:set("patch", 1, { order_s = 4 })
    single:select_all("edge")
    ops.add_quad(single)
    for _, patch in ipairs(single:selected()) do
      local along_t = table.find(single:patch(1).edges, single:patch(patch).edges[1]) % 2 == 1
      gate.equal(
        { single:patch(patch).order_s, single:patch(patch).order_t },
        along_t and { 4, 16 } or { 16, 4 }
      )
    end
  end,

  ["a weld follows steps, to the lowest id at the mean"] = function()
    local terrain = gate.grid(1)
    ops.grid(terrain, { width = 1, depth = 1, size = 20, origin = { 0.08, 0, 0 } })
    ops.grid(terrain, { width = 1, depth = 1, size = 9, origin = { 0.16, 0, 0 } })
    terrain:select("vertex", { 1, 9 })
    gate.refuses("within 0.1 m", ops.weld, terrain)
    terrain:select_all("vertex")
    ops.weld(terrain)
    gate.equal({ terrain:selected(), terrain:count("vertex") }, { { 1 }, 10 })
    gate.near(terrain:vertex(1).position, { 0.08, 0, 0 })
  end,

  ["detach parts the selection, and a weld joins it again"] = function()
    local terrain, before = middle_of_nine()
    ops.detach(terrain)
    gate.equal(gate.counts(terrain), { 9, 20, 28 })
    gate.refuses("whole island already", ops.detach, terrain)
    local moved = terrain:snapshot()
    ops.move(moved, { delta = { 0, 0, 5 } })
    gate.lies_on(moved, before, { 1, 2, 3, 4, 6, 7, 8, 9 })
    terrain:select_all("vertex")
    ops.weld(terrain)
    gate.equal(gate.counts(terrain), { 9, 16, 24 })
    gate.lies_on(terrain, before)
  end,

  ["a copy keeps its paint and its inner binds, and will not weld back"] = function()
    local terrain = middle_of_nine()
    ops.detach(terrain, { copy = true, to = "zone" })
    gate.equal(
      { gate.counts(terrain), terrain:selected(), terrain:zone(2).name },
      { { 10, 20, 28 }, { 10 }, "terrain_2" }
    )
    gate.equal(paint.read(terrain, 10):tile(0, 0, 1), 5 * 256)
    terrain:select_all("vertex")
    gate.refuses("is not open", ops.weld, terrain)

    local bound = gate.sculpt(gate.bound(2))
    local before = bound:snapshot()
    ops.detach(bound, { copy = true })
    gate.equal(#gate.edges(bound, "host"), 2)
    gate.lies_on(bound, before, { 4, 5, 6 })
    bound:select("patch", { 1, 2 })
    ops.detach(bound)
    gate.equal(#gate.edges(bound, "host"), 1)
    gate.lies_on(bound, before)
  end,

  ["a target weld leaves the target's bits alone"] = function()
    local terrain = gate.sculpt(facing(9, 4))
    local before = terrain:snapshot()
    ops.target_weld(terrain, { source = 2, target = 5 })
    terrain:select("vertex", 4)
    terrain:select("vertex", 7, "add")
    ops.target_weld(terrain)
    gate.equal(gate.counts(terrain), { 2, 6, 7 })
    gate.each_point(before, function(patch, s, t, position)
      gate.equal(terrain:point(patch, s, t), position)
    end, { 2 })
  end,

  ["welds that refuse"] = function()
    local terrain = facing(0, 0)
    gate.refuses("two corners of patch 1", ops.target_weld, terrain, { source = 1, target = 4 })
    ops.target_weld(terrain, { source = 4, target = 5 })
    gate.refuses("run the same way", ops.target_weld, terrain, { source = 2, target = 7 })
    ops.lock_borders(terrain)
    gate.refuses("locked", ops.target_weld, terrain, { source = 1, target = 8 })
    local bound = gate.bound(2)
    gate.refuses(
      "is bound to edge",
      ops.target_weld,
      bound,
      { source = gate.vertex_at(bound, 32, 16), target = 1 }
    )
  end,

  ["a bevel tapers the top and its handles"] = function()
    local terrain, flat = middle_of_nine(gate.grid(3))
    ops.bevel(terrain, { outline = -4 })
    local top = terrain:patch(5)
    gate.near({ terrain:bounds(top.vertices) }, { { 36, 36, 8 }, { 60, 60, 8 } })
    gate.near(terrain:offset(control.handle(top.edges[1], 1)):length(), 8)
    gate.equal({ terrain:patch(10).order_s, terrain:patch(10).order_t }, { 8, 16 })
    gate.refuses("outline of -16", ops.bevel, flat, { outline = -16 })

    local plain, bevelled = middle_of_nine()
    ops.extrude(plain)
    ops.bevel(bevelled, { outline = 0 })
    assert(bevelled:same_as(plain))
  end,

  ["on sculpted ground each rim chord moves out by the outline, and inner vertices stay"] = function()
    local terrain = gate.sculpted(4)
    local before = terrain:snapshot()
    terrain:select("patch", { 6, 7, 10, 11 })
    ops.bevel(terrain, { height = 5, outline = 3 })
    local old, new = before:patch(6).vertices, terrain:patch(6).vertices
    local outward = (before:vertex(old[2]).position - before:vertex(old[1]).position)
      :cross(vec3(0, 0, 1))
      :unit()
    for corner = 1, 2 do
      gate.near((terrain:vertex(new[corner]).position - before:vertex(old[corner]).position):dot(outward), 3)
    end
    gate.near(terrain:vertex(13).position - before:vertex(13).position, { 0, 0, 5 })
  end,

  ["a straight bridge"] = function()
    local terrain = facing(12, 9)
    ops.bridge(terrain)
    local info = terrain:patch(3)
    gate.equal({ gate.counts(terrain), info.order_s, info.order_t, info.zone }, { { 3, 8, 10 }, 8, 16, 1 })
    gate.near(terrain:offset(control.handle(info.edges[2], 1)), { 4, 0, 3 })
    gate.equal({ terrain:vertex(2).type, paint.read(terrain, 3):tile(0, 0, 1) }, { "corner", nil, 0 })
    gate.near(select(2, terrain:point(3, 0.5, 0.5)), { -0.6, 0, 0.8 })
  end,

  ["a smooth bridge leaves each side along its slope"] = function()
    local terrain = gate.sculpt(facing(12, 9))
    local inward = terrain:offset(control.handle_at(terrain, terrain:patch(1).edges[2], 2))
    ops.bridge(terrain, { shape = "smooth" })
    local length = (terrain:vertex(5).position - terrain:vertex(2).position):length()
    gate.near(
      terrain:offset(control.handle_at(terrain, terrain:convert("vertex", { 2, 5 }, "edge")[1], 2)),
      inward:unit() * (-length / 3)
    )
  end,

  ["two loops give an untwisted tube, however they are numbered"] = function()
    for turns = 0, 3 do
      local terrain = gate.sculpted(3)
      terrain:select("patch", 5)
      ops.detach(terrain)
      ops.move(terrain, { delta = { 0, 0, 20 } })
      ops.rotate(terrain, { angle = 90 * turns + 10 })
      terrain:select("edge", terrain:in_box("edge", { 20, 20, -99 }, { 76, 76, 99 }))
      ops.bridge(terrain)
      gate.equal(gate.counts(terrain), { 13, 20, 32 })
      for patch = 10, 13 do
        assert((terrain:point(patch, 0, 0) - terrain:point(patch, 1, 0)):length() < 26)
      end
    end
  end,

  ["bridges that refuse"] = function()
    local terrain = facing(12, 9)
    local first, second = terrain:patch(1).edges, terrain:patch(2).edges
    for words, edges in pairs({
      ["the selection makes 1"] = { first[2], first[3] },
      ["have 2 and 1 edges"] = { first[2], first[3], second[1] },
      ["loop cannot be bridged to an open chain"] = { first[1], first[2], first[3], first[4], second[1] },
    }) do
      terrain:select("edge", edges)
      gate.refuses(words, ops.bridge, terrain)
    end
    gate.refuses("under 0.01 m apart", ops.bridge, facing(0.005, 0))
    local touching = facing(12, 0)
    ops.target_weld(touching, { source = 2, target = 5 })
    touching:select("edge", { touching:patch(1).edges[2], touching:patch(2).edges[1] })
    gate.refuses("fork at vertex 5", ops.bridge, touching)
  end,
}
