--- What an op's `panel(ui, terrain, p)` draws with. It runs again whenever the terrain or a value changes.

local panel = {}

local MOST_WIDGETS = 500

---@class Ui
---@field private widgets table[]
---@field private actions table[]
---@field private count integer
---@field private pressed? string
---@field private is_pressed boolean
---@field private in_row boolean
---@field private p table
local Ui = {}
Ui.__index = Ui

---@private
---@param widget table
function Ui:add(widget)
  if type(self) ~= "table" or not self.widgets then
    error("call a panel's methods with a colon, as in ui:label(...)")
  end
  self.count = self.count + 1
  assert(self.count <= MOST_WIDGETS, "a panel holds at most 500 widgets")
  table.insert(self.widgets, widget)
end

---@private
---@param action table
function Ui:act(action)
  assert(
    self.is_pressed,
    "a panel acts only when a button is pressed: put this inside 'if ui:button(...) then'"
  )
  table.insert(self.actions, action)
end

---@param text string|number
function Ui:label(text)
  Ui.add(self, { kind = "label", text = tostring(text) })
end

---@param text string
function Ui:heading(text)
  Ui.add(self, { kind = "heading", text = tostring(text) })
end

---@param text string
function Ui:warning(text)
  Ui.add(self, { kind = "warning", text = tostring(text) })
end

function Ui:separator()
  Ui.add(self, { kind = "separator" })
end

--- A bar that is filled from 0 to 1.
---@param fraction number
---@param text? string
function Ui:bar(fraction, text)
  Ui.add(self, { kind = "bar", fraction = fraction, text = text })
end

--- The usual widgets of the params with these names, or of all.
---@param ... string
function Ui:params(...)
  Ui.add(self, { kind = "params", names = { ... } })
  for _, name in ipairs({ ... }) do
    -- Reading a param that is not declared is an error.
    local _ = self.p[name]
  end
end

--- True when it has just been pressed. Buttons are told apart by their text.
---@param text string
---@param doc? string its tooltip
---@param selected? boolean it is drawn as the chosen one of several
---@return boolean
function Ui:button(text, doc, selected)
  Ui.add(self, { kind = "button", text = tostring(text), doc = doc, selected = selected })
  local is_pressed = not self.is_pressed and self.pressed == tostring(text)
  self.is_pressed = self.is_pressed or is_pressed
  return is_pressed
end

--- Puts what `draw` adds side by side.
---@param draw fun()
function Ui:row(draw)
  local row = { kind = "row", widgets = {} }
  Ui.add(self, row)
  assert(not self.in_row, "a row cannot hold another")
  local outer = self.widgets
  self.widgets, self.in_row = row.widgets, true
  draw()
  self.widgets, self.in_row = outer, false
end

--- After a press: changes the op's params, as their widgets would.
---@param values table<string, any>
function Ui:set(values)
  self:act({ set = values })
end

--- After a press: runs the op itself.
function Ui:apply()
  self:act({})
end

--- After a press: runs any op, as a step of the history.
---@param op string
---@param params? table
function Ui:run(op, params)
  self:act({ run = op, params = params })
end

--- After a press: replaces the selection.
---@param level Level
---@param ids Ids
function Ui:select(level, ids)
  self:act({ level = level, ids = ids })
end

--- Runs a panel, as the editor does. A gate can look at what it would show and do.
---@param draw fun(ui: Ui, terrain: Terrain, p: any)
---@param pressed? string the text of a button
---@param terrain Terrain
---@param p table
---@return table[] widgets, table[] actions
function panel.build(draw, pressed, terrain, p)
  local widgets, actions = {}, {}
  local ui = { widgets = widgets, actions = actions, count = 0, pressed = pressed, p = p }
  draw(setmetatable(ui, Ui), terrain, p)
  return widgets, actions
end

return panel
