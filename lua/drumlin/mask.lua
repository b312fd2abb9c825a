--- Reads masks such as `slope(0, 30) and not painted("village")`. `drumlin.masks` has the kinds.

local masks = require("drumlin.masks")

local mask = {}

local LONGEST = 2000

--- An expression, or a function of a point's position and normal that returns a weight or a boolean.
---@alias Mask string|fun(x: number, y: number, z: number, nx: number, ny: number, nz: number): number|boolean
--- From 0 to 1.
---@alias Weigh fun(point: integer): number

local readf64 = buffer.readf64

--- A kind that is slow gives a function, which is called only where it matters.
---@param points Lattice
---@param weigh Weigh|buffer
---@param where? buffer
---@return buffer
local function filled(points, weigh, where)
  if type(weigh) ~= "function" then
    return weigh
  end
  return points:numbers(function(point)
    return (not where or readf64(where, point * 8) > 0) and weigh(point) or 0
  end)
end

---@class MaskReader
---@field text string
---@field at integer
---@field points Lattice
local Reader = {}
Reader.__index = Reader

---@param cause string
---@return any nothing it never returns
function Reader:fail(cause)
  local rest = self.text:match("^%s*(.-)%s*$", self.at)
  return refuse(
    ("in the mask, %s: %s"):format(rest == "" and "at its end" or ("at '%s'"):format(rest:sub(1, 30)), cause)
  )
end

--- Steps over a pattern, if it comes next, and returns its capture.
---@param pattern string
---@return string?
function Reader:take(pattern)
  local found, after = self.text:match("^%s*" .. pattern .. "()", self.at)
  self.at = after or self.at
  return found
end

---@param word string in any letter case
---@param sign string
---@return boolean
function Reader:take_operator(word, sign)
  local start = self.at
  if (self:take("([%a_][%w_]*)") or ""):lower() == word then
    return true
  end
  self.at = start
  return self:take("(%" .. sign .. ")") ~= nil
end

---@return number?
function Reader:number()
  local start = self.at
  local number = tonumber(self:take("([-+]?[%d.]+[eE][-+]?%d+)") or self:take("([-+]?[%d.]+)") or "")
  self.at = number and self.at or start
  return number
end

---@return (number|string)[]
function Reader:arguments()
  local arguments = {}
  if self:take("(%()") and not self:take("(%))") then
    repeat
      local value = self:number() or self:take('"([^"]*)"') or self:take("'([^']*)'")
      table.insert(arguments, value or self:fail("expected a number, or a name in quotes"))
    until not self:take("(,)")
    local _ = self:take("(%))") or self:fail("expected ')'")
  end
  return arguments
end

---@param where? buffer
---@return buffer
function Reader:call(where)
  local start = self.at
  local name = self:take("([%a_][%w_]*)") or self:fail("expected a mask, such as slope(0, 30)")
  local kind = masks.KINDS[name:lower()]
  if not kind then
    self.at = start
    self:fail("the kinds are " .. masks.NAMES)
  end
  local arguments = self:arguments()
  local fits = #arguments >= kind.needs and #arguments <= #kind.takes
  for index, value in ipairs(arguments) do
    fits = fits and kind.takes:sub(index, index) == type(value):sub(1, 1)
  end
  if not fits then
    self.at = start
    self:fail("write " .. kind.usage)
  end
  return filled(self.points, kind.weigh(self.points, unpack(arguments)), where)
end

---@param where? buffer
---@return buffer
function Reader:factor(where)
  local constant = self:number()
  if constant then
    local weights = buffer.create(self.points.count * 8)
    bulk.scale(weights, 0, math.clamp(constant, 0, 1))
    return weights
  elseif self:take_operator("not", "!") then
    local weights = self:factor(where)
    bulk.scale(weights, -1, 1)
    return weights
  elseif self:take("(%()") then
    local inner = self:sum(where)
    return self:take("(%))") and inner or self:fail("expected ')'")
  end
  return self:call(where)
end

---@param where? buffer
---@return buffer
function Reader:product(where)
  local weights = self:factor(where)
  while self:take_operator("and", "*") do
    bulk.multiply(weights, self:factor(weights))
  end
  return weights
end

---@param where? buffer
---@return buffer
function Reader:sum(where)
  local weights = self:product(where)
  while self:take_operator("or", "|") do
    bulk.max(weights, self:product(where))
  end
  return weights
end

--- An f64 from 0 to 1 for each point of a lattice. With no mask, that is 1. Refuses one that it cannot read.
---@param points Lattice
---@param given? Mask
---@param where? buffer the weights are needed only where this f64 is above 0
---@return buffer
function mask.weights(points, given, where)
  if type(given) == "function" then
    return filled(points, masks.of_function(points, given), where)
  elseif given and #given > LONGEST then
    refuse(("a mask has at most %d characters"):format(LONGEST))
  end
  local reader =
    setmetatable({ text = given and given:find("%S") and given or "1", at = 1, points = points }, Reader)
  local weights = reader:sum(where)
  return reader.text:find("%S", reader.at) and reader:fail("expected 'and' or 'or'") or weights
end

--- The same, as a function of a point.
---@param points Lattice
---@param given? Mask
---@return Weigh
function mask.on(points, given)
  local weights = mask.weights(points, given)
  return function(point)
    return readf64(weights, point * 8)
  end
end

--- Multiplies an f64 for each point by its weight.
---@param points Lattice
---@param given? Mask
---@param values buffer
function mask.scale(points, given, values)
  if given and given ~= "" then
    bulk.multiply(values, mask.weights(points, given, values))
  end
end

--- Refuses a mask that cannot be kept in the document, to be read again later.
---@param given Mask
function mask.check_keepable(given)
  local bare = type(given) == "string" and given:lower():gsub('%b""', ""):gsub("%b''", "")
  if not bare or bare:find("image") or bare:find("selection") then
    refuse(
      "the mask is kept in the document, so it cannot be the selection, a file or a function: store it with save_mask first"
    )
  end
end

--- The lattice attribute that holds a painted mask.
---@param name string
---@return string
function mask.attribute(name)
  if not name:find("%S") or name:find('"') and name:find("'") then
    refuse("a mask needs a name, and one that can be put in quotes")
  end
  return masks.PREFIX .. name
end

return mask
