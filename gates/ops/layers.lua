local gate = require("drumlin.gate")

local function height(terrain)
  return terrain:vertex(1).position.z - gate.sculpted(2):vertex(1).position.z
end

return {
  ["weights, muting, merging and deleting"] = function()
    local terrain = gate.sculpted(2)
    for _, rise in ipairs({ 4, 10 }) do
      ops.add_layer(terrain)
      ops.move(terrain, { delta = { 0, 0, rise } })
    end
    ops.rename_layer(terrain, { layer = "Layer 1", name = "low" })
    ops.layer_weight(terrain, { layer = "low", weight = 0.5 })
    gate.near(height(terrain), 12)
    ops.mute_layer(terrain)
    gate.near(height(terrain), 2)
    ops.activate_layer(terrain)
    ops.move(terrain, { delta = { 0, 0, 100 } })
    ops.merge_layer(terrain, { layer = "low" })
    ops.mute_layer(terrain, { layer = "Layer 2", muted = false })
    gate.near(height(terrain), 112)
    ops.delete_layer(terrain, { layer = "Layer 2" })
    gate.near({ height(terrain), #terrain:layers() }, { 102, 0 })
  end,

  ["refusals"] = function()
    local terrain = gate.sculpted(2)
    gate.refuses("none is active", ops.mute_layer, terrain)
    ops.add_layer(terrain, { name = "hills" })
    gate.refuses("already a layer", ops.add_layer, terrain, { name = "hills" })
    gate.refuses("did you mean 'hills'", ops.activate_layer, terrain, { layer = "hils" })
    ops.noise(terrain)
    ops.lock_borders(terrain)
    gate.refuses("Lock Borders", ops.layer_weight, terrain, { weight = 0.5 })
    gate.refuses("Lock Borders", ops.delete_layer, terrain)
    ops.merge_layer(terrain)
  end,

  ["every linear topology op gives the same ground before or after a change of weight"] = function()
    local edits = {
      subdivide = { "patch", { 1, 2 } },
      subdivide_edges = { "edge", { 1 } },
      turn = { "patch", { 1, 3 } },
      detach = { "patch", { 2 } },
      delete = { "patch", { 2 } },
      unbind = { "vertex", { 6 } },
      add_quad = { "edge", { 1 } },
      extrude = { "patch", { 1 } },
    }
    for name, chosen in pairs(edits) do
      local first = gate.sculpt(gate.bound(2))
      ops.add_layer(first)
      ops.noise(first, { direction = "xyz", scale = 15 })
      first:select(chosen[1], chosen[2])
      local second = first:snapshot()
      ops[name](first)
      ops.layer_weight(first, { weight = -0.6 })
      ops.layer_weight(second, { weight = -0.6 })
      ops[name](second)
      gate.each_point(first, function(patch, s, t, position)
        gate.near(second:point(patch, s, t), position)
      end)
    end
  end,
}
