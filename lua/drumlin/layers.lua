--- For ops that keep their work on a layer of its own.

local layers = {}

local WAS_HIDDEN = "layers:was hidden"

---@param terrain Terrain
---@param name string
---@return LayerInfo?
function layers.find(terrain, name)
  for _, layer in ipairs(terrain:layers()) do
    if layer.name == name then
      return layer
    end
  end
end

--- `wanted`, with a number after it if a layer has that name.
---@param terrain Terrain
---@param wanted string
---@param reserved table<string, any> other names to avoid
---@return string
function layers.free_name(terrain, wanted, reserved)
  local name, number = wanted, 1
  while layers.find(terrain, name) or reserved[name] do
    name, number = wanted .. " " .. number + 1, number + 1
  end
  return name
end

---@class LayerUse
---@field fresh? boolean what it holds is dropped first
---@field alone? boolean all other layers are muted meanwhile

--- Runs `work` with a layer active at full weight, making the layer if need be. Afterwards every
--- layer has its settings back, and the one that was active is so again.
---@param terrain Terrain
---@param name string
---@param use LayerUse
---@param work fun()
function layers.within(terrain, name, use, work)
  local before, active = terrain:layers(), nil
  if (layers.find(terrain, name) or {}).active then
    refuse(
      ("layer '%s' is active, and this would replace what was done on it: rename it, or activate another"):format(
        name
      )
    )
  end
  if use.fresh and layers.find(terrain, name) then
    terrain:remove_layer(name)
  end
  if not layers.find(terrain, name) then
    terrain:add_layer(name)
  end
  for _, layer in ipairs(use.alone and before or {}) do
    terrain:set_layer(layer.name, { muted = true })
  end
  terrain:set_layer(name, { weight = 1, muted = false })
  terrain:activate_layer(name)
  terrain:drop_ghost()
  -- The work replaces all that was there, so hiding must not keep it out. An attribute follows splits.
  local hidden = terrain:hidden()
  terrain:set_attribute("patch", hidden, WAS_HIDDEN, true)
  terrain:set_hidden(hidden, false)
  work()
  hidden = terrain:with_attribute("patch", WAS_HIDDEN)
  terrain:set_hidden(hidden, true)
  terrain:set_attribute("patch", hidden, WAS_HIDDEN, nil)
  terrain:drop_ghost()
  for _, layer in ipairs(before) do
    terrain:set_layer(layer.name, { weight = layer.weight, muted = layer.muted })
    active = layer.active and layer.name or active
  end
  terrain:activate_layer(active)
end

return layers
