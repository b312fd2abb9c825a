--- Work that follows a curve, such as a road. It lies on a layer of its own, and is done again when the
--- curve changes. Each is laid on the ground as the earlier ones left it, so those that came later and
--- lie near are done again too.

local curve = require("drumlin.curve")
local layers = require("drumlin.layers")
local mask = require("drumlin.mask")
local region = require("drumlin.region")
local vec3 = require("drumlin.vec3")

local followers = {}

local PARAM = "param:"

--- The curves that are followed, earliest first. Once a layer has been merged, renamed or deleted, its
--- work is the user's.
---@param terrain Terrain
---@return Curve[]
function followers.all(terrain)
  local found, has_layer = {}, {}
  for _, layer in ipairs(terrain:layers()) do
    has_layer[layer.name] = true
  end
  for _, name in ipairs(terrain:curve_names()) do
    local followed = assert(terrain:curve(name))
    found[#found + 1] = has_layer[followed.data.layer or ""] and followed.data.rank and followed or nil
  end
  table.sort(found, function(a, b)
    return a.data.rank < b.data.rank or a.data.rank == b.data.rank and a.name < b.name
  end)
  return found
end

---@param followed Curve
---@return table<string, any>
function followers.params(followed)
  local params = { curve = followed.name }
  for key, value in pairs(followed.data) do
    if key:sub(1, #PARAM) == PARAM then
      params[key:sub(#PARAM + 1)] = value
    end
  end
  return params
end

---@param followed Curve
---@param reach number beyond its edges
---@return Vec3 low, Vec3 high
local function box_of(followed, reach)
  local low, high = vec3(math.huge, math.huge, 0), vec3(-math.huge, -math.huge, 0)
  for index, point in ipairs(followed.points) do
    -- The line swings out by less than a third of the way between its points.
    local swing = (point.position - (followed.points[index - 1] or point).position):length()
    swing = math.max(swing, (point.position - (followed.points[index + 1] or point).position):length())
    local margin = reach + point.width / 2 + swing / 3
    low = vec3(math.min(low.x, point.position.x - margin), math.min(low.y, point.position.y - margin), 0)
    high = vec3(math.max(high.x, point.position.x + margin), math.max(high.y, point.position.y + margin), 0)
  end
  return low, high
end

--- The followers after a rank that lie in these boxes, or near one another.
---@param terrain Terrain
---@param rank number
---@param boxes { low: Vec3, high: Vec3 }[]
---@return Curve[]
local function later_near(terrain, rank, boxes)
  local found = {}
  for _, other in ipairs(followers.all(terrain)) do
    local low, high = other.data.low, other.data.high
    for _, box in ipairs(other.data.rank > rank and boxes or {}) do
      if low.x <= box.high.x and box.low.x <= high.x and low.y <= box.high.y and box.low.y <= high.y then
        found[#found + 1], boxes[#boxes + 1] = other, other.data
        break
      end
    end
  end
  return found
end

--- Those that a change to some patches bears on, in order.
---@param terrain Terrain
---@param patches integer[]
---@return Curve[]
function followers.over(terrain, patches)
  local found, is_changed = {}, region.set_of(region.around(terrain, patches))
  terrain = terrain:unhidden()
  for _, followed in ipairs(followers.all(terrain)) do
    local line, widest = {}, 0
    for index, sample in ipairs((curve.trace(terrain, followed))) do
      line[index], widest = { sample[1], sample[2], sample[3] }, math.max(widest, sample[4])
    end
    local near = terrain:patches_near(line, widest / 2 + (followed.data.reach or 1e9), true)
    local is_touched = false
    for _, patch in ipairs(near) do
      is_touched = is_touched or is_changed[patch] == true
    end
    if is_touched then
      found[#found + 1] = followed
      -- What is laid again changes the ground for those that come later.
      for _, patch in ipairs(near) do
        is_changed[patch] = true
      end
    end
  end
  return found
end

--- Takes their work away, calls `between`, and does their work again in order.
---@param terrain Terrain
---@param redone Curve[]
---@param between fun()
function followers.redo(terrain, redone, between)
  local names = terrain:curve_names()
  for _, followed in ipairs(redone) do
    layers.within(terrain, followed.data.layer, { fresh = true }, function() end)
    followed.data.is_waiting = true
    terrain:set_curve(followed)
  end
  between()
  for _, followed in ipairs(redone) do
    quietly(ops[followed.data.op], terrain, followers.params(followed))
  end
  -- The curve that the user touched last must stay the last.
  for _, name in ipairs(#redone > 0 and names or {}) do
    terrain:set_curve(assert(terrain:curve(name)))
  end
end

--- Does an op's work along a curve, in place of what was there, and remembers how.
---@param terrain Terrain
---@param followed Curve
---@param how { op: string, params: table<string, any>, reach: number } the op has a param named `curve`
---@param work fun()
function followers.follow(terrain, followed, how, work)
  local old, all = followed.data, followers.all(terrain)
  local is_known = old.layer and layers.find(terrain, old.layer)
  local data = { op = how.op, rank = is_known and old.rank or #all > 0 and all[#all].data.rank + 1 or 1 }
  local claims = followers.claims(terrain)
  claims[old.layer or ""] = nil
  data.layer = is_known and old.layer or layers.free_name(terrain, followed.name, claims)
  data.reach, data.low, data.high = how.reach, box_of(followed, how.reach)
  for key, value in pairs(how.params) do
    if key == "mask" then
      mask.check_keepable(value)
    end
    data[PARAM .. key] = value
  end
  followed.data, data[PARAM .. "curve"] = data, nil
  terrain:set_curve(followed)
  followers.redo(
    terrain,
    is_known and not old.is_waiting and later_near(terrain, data.rank, { old, data }) or {},
    function()
      layers.within(terrain, data.layer, { fresh = true }, work)
    end
  )
end

--- The layers that curves know as theirs, whether or not they are still there, each with its curve.
---@param terrain Terrain
---@return table<string, string>
function followers.claims(terrain)
  local claims = {}
  for _, name in ipairs(terrain:curve_names()) do
    claims[assert(terrain:curve(name)).data.layer or ""] = name
  end
  return claims
end

--- Takes the work along a curve away, if there is any.
---@param terrain Terrain
---@param followed Curve
function followers.drop(terrain, followed)
  local data = followed.data
  if data.layer and layers.find(terrain, data.layer) then
    followers.redo(terrain, later_near(terrain, data.rank, { data }), function()
      terrain:remove_layer(data.layer)
    end)
  end
end

--- Puts a curve in the document, and redoes what follows it.
---@param terrain Terrain
---@param changed Curve
function followers.store(terrain, changed)
  terrain:set_curve(changed)
  if #changed.points < 2 then
    followers.drop(terrain, changed)
  elseif changed.data.layer and layers.find(terrain, changed.data.layer) then
    ops[changed.data.op](terrain, followers.params(changed))
  end
end

return followers
