--- What the ops that select share.
local param = require("drumlin.param")
local region = require("drumlin.region")

local selection = {}

selection.mode_param = param.choice("mode", {
  choices = { "replace", "add", "remove", "within" },
  doc = "What becomes of the selection that there is",
})

--- A named selection is an attribute with this before its name, so it is saved, and splits keep it.
selection.PREFIX = "selection:"
---@type Level[]
selection.LEVELS = { "vertex", "edge", "patch", "zone" }

--- Leaves out what is hidden or frozen.
---@param terrain Terrain
---@param level Level
---@param ids integer[]
---@param mode? string a value of `mode_param`
function selection.apply(terrain, level, ids, mode)
  local current = terrain:selected(level)
  ids = terrain:editable(level, ids)
  if mode == "within" then
    terrain:select(level, region.without(ids, region.without(ids, current)))
  elseif mode == "add" or mode == "remove" then
    terrain:select(level, current)
    terrain:select(level, ids, mode)
  else
    terrain:select(level, ids)
  end
end

--- The selection as elements of a level. Refuses if there is none.
---@param terrain Terrain
---@param level Level
---@param reach? Reach
---@return integer[]
function selection.needed(terrain, level, reach)
  local ids = terrain:selected(level, reach)
  return #ids > 0 and ids or refuse(("no %s is selected"):format(level))
end

--- The zone with this name or, with none given, the one zone that holds the selection.
---@param terrain Terrain
---@param name? string
---@return integer
function selection.zone(terrain, name)
  if name and name ~= "" then
    return terrain:zone_named(name) or refuse(("there is no zone named '%s'"):format(name))
  end
  local zones = terrain:selected("zone", "touching")
  if #zones == 1 then
    return zones[1]
  end
  local names = {}
  for index = 1, math.min(#zones, 4) do
    names[index] = index < 4 and terrain:zone(zones[index]).name or "..."
  end
  return refuse(
    ("select in just one zone; the selection is in %s"):format(
      #zones > 0 and table.concat(names, ", ") or "none"
    )
  )
end

--- The layer with this name or, with none given, the active one.
---@param terrain Terrain
---@param name string
---@return string
function selection.layer(terrain, name)
  for _, layer in ipairs(name == "" and terrain:layers() or {}) do
    name = layer.active and layer.name or name
  end
  return name ~= "" and name or refuse("name a layer: none is active")
end

return selection
