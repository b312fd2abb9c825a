--- Reads masks such as `slope(0, 30) and not painted("village")`. `drumlin.masks` has the kinds.

local masks = require("drumlin.masks")

local mask = {}

local LONGEST = 2000

--- An expression, or a function of a point's position and normal that returns a weight or a boolean.
---@alias Mask string|fun(x: number, y: number, z: number, nx: number, ny: number, nz: number): number|boolean
--- From 0 to 1.
---@alias Weigh fun(point: integer): number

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

---@return Weigh
function Reader:call()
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
  return kind.weigh(self.points, unpack(arguments))
end

---@return Weigh
function Reader:factor()
  local constant = self:number()
  if constant then
    return function()
      return math.clamp(constant, 0, 1)
    end
  elseif self:take_operator("not", "!") then
    local inner = self:factor()
    return function(point)
      return 1 - inner(point)
    end
  elseif self:take("(%()") then
    local inner = self:sum()
    return self:take("(%))") and inner or self:fail("expected ')'")
  end
  return self:call()
end

---@return Weigh
function Reader:product()
  local first = self:factor()
  local rest = self:take_operator("and", "*") and self:product()
  return rest
      and function(point)
        local weight = first(point)
        return weight > 0 and weight * rest(point) or 0
      end
    or first
end

---@return Weigh
function Reader:sum()
  local first = self:product()
  local rest = self:take_operator("or", "|") and self:sum()
  return rest and function(point)
    return math.max(first(point), rest(point))
  end or first
end

--- The weight of each point of a lattice. With no mask, that is 1. Refuses one that it cannot read.
---@param points Lattice
---@param given? Mask
---@return Weigh
function mask.on(points, given)
  if type(given) == "function" then
    return masks.of_function(points, given)
  elseif given and #given > LONGEST then
    refuse(("a mask has at most %d characters"):format(LONGEST))
  end
  local reader =
    setmetatable({ text = given and given:find("%S") and given or "1", at = 1, points = points }, Reader)
  local weigh = reader:sum()
  return reader.text:find("%S", reader.at) and reader:fail("expected 'and' or 'or'") or weigh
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
