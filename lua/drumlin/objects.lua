--- A terrain's references, water, markers, props and views: finding them, and how they are drawn.
local native = require("drumlin.native")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

local objects = {}

--- What a new one of each kind has. `place` can change just these.
---@type table<string, table<string, any>>
objects.DEFAULTS = {
  reference = { turn = 0, scale = 1, color = "#d9b98c", opacity = 1, shown = true },
  water = { turn = 0, width = 100, depth = 100, color = "#3f84b4", opacity = 0.65, shown = true },
  marker = { color = "#ffd24d", shown = true },
  props = { color = "#5f8f4a", shown = true },
}

--- In the order in which they were made.
---@param terrain Terrain
---@param kind string
---@return Object[]
function objects.of_kind(terrain, kind)
  local found = {}
  for _, name in ipairs(terrain:object_names()) do
    local object = terrain:object(name) --[[@as Object]]
    found[#found + 1] = object.kind == kind and object or nil
  end
  return found
end

--- It refuses if there is none.
---@param terrain Terrain
---@param name string with none, the last that was made
---@param kind? string
---@return Object
function objects.named(terrain, name, kind)
  local names = {}
  for _, known in ipairs(terrain:object_names()) do
    names[#names + 1] = (not kind or terrain:object(known).kind == kind) and known or nil
  end
  if #names == 0 then
    refuse(("the terrain has no %s"):format(kind or "object"))
  elseif name ~= "" and not table.find(names, name) then
    refuse(("there is no %s '%s'; there are %s"):format(kind or "object", name, native.list(names)))
  end
  return terrain:object(name ~= "" and name or names[#names]) --[[@as Object]]
end

--- The object of this name to change, or a new one. With no name, a new one that is called after `stem`.
---@param terrain Terrain
---@param kind string
---@param name string
---@param stem string
---@return Object
function objects.to_set(terrain, kind, name, stem)
  local old, number = terrain:object(name), 1
  if old and old.kind ~= kind then
    refuse(("'%s' is the name of a %s; choose another"):format(name, old.kind))
  end
  while name == "" or not old and terrain:object(name) do
    name, number = number == 1 and stem or stem .. " " .. number, number + 1
  end
  return old
    or { name = name, kind = kind, position = vec3(0, 0, 0), data = table.clone(objects.DEFAULTS[kind] or {}) }
end

--- What a mesh's file suggests.
---@param mesh Mesh
---@return string name, "y"|"z" up
function objects.traits_of(mesh)
  local stem, extension = mesh.file:gsub("%c", "_"):match("^(.*)%.(.*)$")
  return stem:sub(1, (utf8.offset(stem, 41) or 0) - 1), extension:lower() == "stl" and "z" or "y"
end

--- The node of one object, where it stands. A view, or a kind that is not known, has none.
---@param object Object
---@param sizes? { text: number?, detail: number? } in pixels
---@return Node?
function objects.node(object, sizes)
  local data = setmetatable(table.clone(object.data), { __index = objects.DEFAULTS[object.kind] })
  local options =
    { key = object.name, translate = object.position, color = data.color, opacity = data.opacity }
  ---@return string, table
  local function pick_up()
    local values = { object = object.name, at = object.position }
    for name in pairs(objects.DEFAULTS[object.kind]) do
      values[name] = data[name]
    end
    return "place", values
  end
  if object.kind == "marker" then
    options.pin, options.lift, options.size, options.on_click = true, 6, sizes and sizes.text, pick_up
    return scene.label(object.name, { 0, 0, 0 }, options)
  elseif object.kind == "reference" and object.mesh then
    options.rotate, options.scale = { data.up == "y" and 90 or 0, 0, data.turn }, data.scale
    options.two_sided, options.lit, options.on_click, options.detail =
      true, true, pick_up, sizes and sizes.detail
    return scene.model(object.mesh, options)
  elseif object.kind == "landscape" and data.is_bare then
    -- It is required here, since it needs this module itself.
    return require("drumlin.landscape").of(object):ghost()
  elseif object.kind == "water" then
    -- It is not clickable, so that the ground under it is.
    options.rotate, options.scale, options.two_sided =
      { 0, 0, data.turn }, { data.width / 2, data.depth / 2, 1 }, true
    return scene.face({ { 1, 1, 0 }, { -1, 1, 0 }, { -1, -1, 0 }, { 1, -1, 0 } }, options)
  end
end

--- Those that are shown.
---@param terrain Terrain
---@param kinds? table<string, boolean> otherwise all
---@param sizes? { text: number?, detail: number? }
---@return Node
function objects.scene(terrain, kinds, sizes)
  local nodes = {}
  for _, name in ipairs(terrain:object_names()) do
    local object = terrain:object(name) --[[@as Object]]
    local is_shown = object.data.shown ~= false and (not kinds or kinds[object.kind])
    -- It is required here, since it needs this module itself.
    local node = is_shown
      and object.kind == "props"
      and require("drumlin.props").shown(terrain, object, sizes ~= nil)
    nodes[#nodes + 1] = node or is_shown and objects.node(object, sizes) or nil
  end
  return scene.group(nodes)
end

--- What the viewport draws, and whether an edit of the ground can change that.
---@param terrain Terrain
---@return Node, boolean
function objects.scenery(terrain)
  return objects.scene(terrain), #objects.of_kind(terrain, "props") > 0
end

return objects
