--- Reads the rules of `auto_paint`, such as `rock #e0d8d0 displace 3: slope(35)`.

local tiling = require("drumlin.tiling")

local rules = {}

local MOST = 64

---@class Rule
---@field text string
---@field set? integer
---@field color? { x: number, y: number, z: number }
---@field displace? integer
---@field mask string

--- The parts between line ends and semicolons that are not in quotes, without `--` comments.
---@param text string
---@return string[]
local function lines_of(text)
  local lines = {}
  for line in text:gmatch("[^\r\n]+") do
    local start, at = 1, 1
    while start <= #line do
      at = line:match("^[^;\"'-]*()", at)
      local quoted = line:match('^"[^"]*"()', at) or line:match("^'[^']*'()", at)
      local is_comment = line:sub(at, at + 1) == "--"
      if is_comment or at > #line or line:sub(at, at) == ";" then
        lines[#lines + 1] = line:sub(start, at - 1):match("%S.*%S") or line:sub(start, at - 1):match("%S")
        start = is_comment and math.huge or at + 1
      end
      at = quoted or at + 1
    end
  end
  return lines
end

---@param terrain Terrain
---@param text string
---@return Rule
local function read_rule(terrain, text)
  local head, where = text:match("^([^:]*):?(.*)$")
  local rule = { text = text, mask = where }
  head = (" " .. head .. " "):gsub("#(%S*)", function(digits)
    local number = #digits == 6 and digits:find("^%x+$") and tonumber(digits, 16)
      or refuse(("'#%s' is no colour; write six digits, as in #c08040"):format(digits))
    rule.color = { x = bit32.rshift(number, 16), y = bit32.extract(number, 8, 8), z = number % 256 }
    return ""
  end)
  head = head:gsub("%s[Dd]isplace%s+(%S+)", function(digits)
    local index = digits:find("^%d+$") and tonumber(digits)
    rule.displace = index and index <= 15 and index or refuse("a displace index is 0 to 15")
    return ""
  end)
  local name = head:match("^%s*(.-)%s*$")
  if name:find("^[^(]*%d%s*,%s*%d+%s*,") then
    refuse("in a rule, a colour is six digits, as in #c08040")
  end
  if name:find("(", 1, true) and where == "" then
    refuse("a colon goes between the paint and its mask, as in 'rock: slope(35)'")
  elseif name ~= "" then
    rule.set = tiling.set(terrain, name:match('^"(.*)"$') or name)
  elseif not rule.color then
    refuse("a rule starts with a tile set, a colour or both")
  elseif rule.displace then
    refuse("displacement goes with a tile set")
  end
  return rule
end

--- Calls `action()`, and if it refuses, names the rule.
---@param text string
---@param action function
function rules.blame(text, action)
  local cause = refusal_of(action)
  if cause then
    refuse(("in the rule '%s': %s"):format(text:sub(1, 60), cause))
  end
end

---@param terrain Terrain
---@param text string
---@return Rule[]
function rules.read(terrain, text)
  local lines, list = lines_of(text), {}
  if #lines == 0 or #lines > MOST then
    refuse(("give 1 to %d rules, such as 'grass; rock: slope(35)'"):format(MOST))
  end
  for index, line in ipairs(lines) do
    rules.blame(line, function()
      list[index] = read_rule(terrain, line)
    end)
  end
  return list
end

return rules
