local control = require("drumlin.control")
local gate = require("drumlin.gate")
local vec3 = require("drumlin.vec3")

-- The middle vertex of four patches, with these offsets to its east, north, west and south.
local function star(kind, offsets)
  local terrain, handles = gate.sculpted(2), {}
  for index, far in ipairs({ 6, 8, 4, 2 }) do
    handles[index] = control.handle_at(terrain, terrain:convert("vertex", { 5, far }, "edge")[1], 5)
    terrain:place(handles[index], offsets[index], { [control.vertex(5)] = 1 })
  end
  terrain:select("vertex", 5)
  ops.vertex_type(terrain, { type = kind })
  return terrain, handles
end

local function offsets_of(terrain, handles)
  local offsets = {}
  for index, handle in ipairs(handles) do
    offsets[index] = terrain:offset(handle)
  end
  return offsets
end

local function after_lifting_the_first(kind, last, prepare)
  local terrain, handles = star(kind, { { 3, 0, 0 }, { 0, 2, 0 }, { -6, 0, 0 }, last })
  if prepare then
    prepare(terrain)
  end
  terrain:select_controls(handles[1])
  ops.move(terrain, { delta = { 1, 0, 3 } })
  return offsets_of(terrain, handles)
end

return {
  ["corner: the others stay"] = function()
    gate.near(
      after_lifting_the_first("corner", { -3, 4, 0 }),
      { { 4, 0, 3 }, { 0, 2, 0 }, { -6, 0, 0 }, { -3, 4, 0 } },
      1e-12
    )
  end,

  ["coplanar: the others tilt into the new plane"] = function()
    local expected = { { 4, 0, 3 }, { 0, 2, 0 }, { -4.8, 0, -3.6 }, { -2.058, 4.2875, -1.5435 } }
    gate.near(after_lifting_the_first("coplanar", { -3, 4, 0 }), expected, 1e-4)
  end,

  ["super: the opposite mirrors it, by their tile counts"] = function()
    gate.near(after_lifting_the_first("super", { 0, -2, 0 })[3], { -4, 0, -3 })
    local coarse = after_lifting_the_first("super", { 0, -2, 0 }, function(terrain)
      terrain:write_paint(1, nil)
      terrain:write_paint(3, nil)
      terrain:set("patch", { 1, 3 }, { order_s = 8 })
    end)
    gate.near(coarse[3], { -2, 0, -1.5 })
  end,

  ["a handle swung square to the plane turns the others with it"] = function()
    local terrain, handles = star("coplanar", { { 3, 0, 0 }, { 0, 2, 0 }, { -6, 0, 0 }, { 0, -2, 0 } })
    terrain:select_controls(handles[1])
    ops.move(terrain, { delta = { -3, 0, 3 } })
    gate.near(offsets_of(terrain, handles), { { 0, 0, 3 }, { 0, 2, 0 }, { 0, 0, -6 }, { 0, -2, 0 } })
  end,

  ["two locked handles hold the plane, and the moved one is projected"] = function()
    local terrain, handles = star("coplanar", { { 3, 0, 0 }, { 0, 2, 0 }, { -6, 0, 0 }, { 0, -2, 0 } })
    terrain:set("patch", 1, { zone = terrain:add_zone("ice") })
    ops.freeze_zone(terrain, { zone = "ice" })
    terrain:select_controls(handles[1])
    ops.move(terrain, { delta = { 1, 0, 3 } })
    gate.near(offsets_of(terrain, handles), { { 5, 0, 0 }, { 0, 2, 0 }, { -6, 0, 0 }, { 0, -2, 0 } })
    terrain:select_controls(handles[3])
    gate.refuses("every selected handle is locked", ops.move, terrain, { delta = { 1, 0, 0 } })
  end,

  ["after random drags on super vertices, slopes agree across every seam"] = function()
    local terrain = gate.grid(3)
    ops.vertex_type(terrain, { type = "super" })
    for _ = 1, 25 do
      local all = terrain:handles(math.random(16))
      terrain:select_controls(all[math.random(#all)].control)
      ops.move(terrain, { delta = { math.random() * 4 - 2, math.random() * 4 - 2, math.random() * 8 - 4 } })
    end
    for _, u in ipairs({ 0, 0.3, 0.8 }) do
      for _, west in ipairs({ 1, 2, 4, 5, 7, 8 }) do
        gate.near(terrain:derivatives(west, 1, u), (terrain:derivatives(west + 1, 0, u)), 1e-5)
      end
      for south = 1, 6 do
        gate.near(
          select(2, terrain:derivatives(south, u, 0)),
          select(2, terrain:derivatives(south + 3, u, 1)),
          1e-5
        )
      end
    end
  end,

  ["Lock Handles takes the siblings along"] = function()
    for _, locked in ipairs({ false, true }) do
      local terrain, handles = star("corner", { { 3, 0, 0 }, { 0, 2, 1 }, { -6, 0, 0 }, { 0, -2, 0 } })
      terrain:select_controls(handles[1])
      ops.move(terrain, { delta = { 0, 0, 2 }, lock_handles = locked })
      gate.near(
        { terrain:offset(handles[1]), terrain:offset(handles[2]) },
        { { 3, 0, 2 }, { 0, 2, locked and 3 or 1 } }
      )
    end
  end,

  ["a handle turns about the pivot, and deselecting its vertex deselects it"] = function()
    local terrain, handles = star("corner", { { 3, 0, 0 }, { 0, 2, 0 }, { -6, 0, 0 }, { 0, -2, 0 } })
    ops.set_pivot(terrain)
    terrain:select_controls(handles[1])
    ops.rotate(terrain, { angle = -90, axis = "y", pivot = "user" })
    gate.near(terrain:offset(handles[1]), { 0, 0, 3 })
    terrain:select("vertex", 5, "remove")
    gate.equal(terrain:selected_controls(), {})
  end,

  ["normalizing makes opposites collinear and shares their lengths"] = function()
    local terrain, handles = star("corner", { { 4, 0, 3 }, { 0, 2, 0 }, { -3, 0, 0 }, { 0, -4, 0 } })
    ops.normalize_tangents(terrain)
    gate.near(
      offsets_of(terrain, handles),
      { { 3.7947, 0, 1.2649 }, { 0, 3, 0 }, { -3.7947, 0, -1.2649 }, { 0, -3, 0 } },
      1e-4
    )
    gate.equal(terrain:vertex(5).type, "coplanar")
    local once = terrain:snapshot()
    ops.normalize_tangents(terrain)
    assert(terrain:same_as(once))
    ops.normalize_tangents(terrain, { length = "fixed", size = 1, type = "super" })
    gate.near(terrain:offset(handles[2]), { 0, 1, 0 })
    ops.normalize_tangents(terrain, { length = "chord", type = "keep" })
    gate.near(
      terrain:offset(handles[2]):length(),
      (terrain:vertex(8).position - terrain:vertex(5).position):length() / 3
    )
    gate.equal(terrain:vertex(5).type, "super")
  end,

  ["a manual interior is picked and moved on its own; an auto one is not"] = function()
    local terrain = gate.sculpted(2)
    local before, interior = terrain:snapshot(), control.interior(2, 1)
    terrain:select_controls(interior)
    gate.equal(terrain:selected_controls(), {})
    terrain:select("patch", 2)
    ops.interiors(terrain, { mode = "manual" })
    terrain:lock_borders(true)
    terrain:select_controls(control.interior(2, 2))
    ops.move(terrain, { delta = { 0, 0, 9 } })
    gate.near(terrain:point(2, 0.5, 0.5), before:point(2, 0.5, 0.5) + vec3(0, 0, 1.265625))
    terrain:select("patch", 2)
    ops.interiors(terrain, { mode = "auto" })
    assert(terrain:same_as(before))
  end,

  ["soft selection tilts handles along the falloff"] = function()
    local terrain = gate.grid(4)
    local before = terrain:snapshot()
    terrain:select("vertex", 13)
    ops.move(terrain, { delta = { 0, 0, 8 }, radius = 64 })
    local function handle_height(far)
      return terrain:position(
        control.handle_at(terrain, terrain:convert("vertex", { 14, far }, "edge")[1], 14)
      ).z
    end
    gate.near(
      { terrain:vertex(14).position.z, handle_height(13), handle_height(15), terrain:vertex(19).position.z },
      { 4, 6, 2, 1.6569 },
      1e-4
    )
    gate.equal(terrain:vertex(15).position, before:vertex(15).position)
  end,

  ["soft weights follow the nearest selected vertex, in every transform"] = function()
    local cases = {
      move = { delta = { 1, 2, 3 } },
      rotate = { angle = 20, pivot = "world" },
      scale = { factors = { 1, 2, 3 }, pivot = "world" },
      flatten = { z = 9 },
      noise = {},
    }
    for name, params in pairs(cases) do
      local before = gate.sculpted(3)
      local full, soft = before:snapshot(), before:snapshot()
      ops[name](full, params)
      params.radius = 70
      soft:select("vertex", { 1, 12 })
      ops[name](soft, params)
      for vertex = 1, 16 do
        local start = before:vertex(vertex).position
        local x = math.min(
          1,
          (start - before:vertex(1).position):length() / 70,
          (start - before:vertex(12).position):length() / 70
        )
        gate.near(
          soft:vertex(vertex).position - start,
          (full:vertex(vertex).position - start) * (1 - 3 * x ^ 2 + 2 * x ^ 3)
        )
      end
    end
  end,

  ["snapping"] = function()
    local terrain = gate.sculpted(1)
    terrain:place(control.vertex(2), { 31.3, 0.7, 0.1 })
    terrain:select("vertex", 1)
    terrain:select("vertex", 2, "add")
    ops.move(terrain, { delta = { 3.1, 0, 0 }, snap = "absolute" })
    gate.near(terrain:vertex(2).position, { 34, 0.7, 0.1 }, 1e-12)
    ops.move(terrain, { delta = { 3.1, -0.9, 5 }, snap = "delta" })
    gate.near(terrain:vertex(2).position, { 38, 0.7, 6.1 })
    ops.move(terrain, { delta = { -80, 79, 5 }, snap = "delta", grid = "cells" })
    gate.near(terrain:vertex(2).position, { -122, 0.7, 11.1 })
    gate.refuses("rounds to nothing", ops.move, terrain, { delta = { 2, 0, 0 }, snap = "delta", step = 5 })
  end,
}
