local curve = require("drumlin.curve")
local followers = require("drumlin.followers")
local param = require("drumlin.param")
local path = require("drumlin.path")
local vec3 = require("drumlin.vec3")

---@class CurvePointParams
---@field at? Vec3
---@field remove boolean
---@field new boolean
---@field curve string
---@field index? integer
---@field width number
---@field lift number

---@param terrain Terrain
---@return Curve
local function new_curve(terrain)
  local number = 1
  while terrain:curve("Curve " .. number) do
    number = number + 1
  end
  return { name = "Curve " .. number, points = {}, data = {} }
end

--- Between two points if the place is on the line there, else at the end.
---@param terrain Terrain
---@param edited Curve
---@param at Vec3
---@return integer
local function index_for(terrain, edited, at)
  local points = edited.points
  local nearest = #points > 1 and curve.finder(curve.trace(terrain, edited), 0)
  local leg = nearest and nearest(at.x, at.y)
  for index = 2, leg and #points or 0 do
    local passed = nearest and nearest(points[index].position.x, points[index].position.y)
    if passed and leg and passed.index + passed.share > leg.index + leg.share + 1e-6 then
      return index
    end
  end
  return #points + 1
end

---@param terrain Terrain
---@param edited Curve
---@param p CurvePointParams
local function place(terrain, edited, p)
  local old = edited.points[p.index or 0]
  local at = p.at or old and old.position or refuse("say where the point goes")
  local point = { position = at, width = p.width, grounded = p.lift == 0 }
  if not point.grounded then
    point.position = vec3(at.x, at.y, (p.at and at.z or path.ground_at(terrain, at.x, at.y) or 0) + p.lift)
  end
  if old then
    edited.points[p.index] = point
  else
    table.insert(edited.points, index_for(terrain, edited, at), point)
  end
end

return {
  label = "Curve",
  icon = "pen-tool",
  doc = "Click to add a point, on the line to insert one. Drag a point to move it. Ctrl removes it. Shift starts another curve.",
  key = "U",
  gizmo = { kind = "point", params = { "at", "remove", "new", "curve", "index" } },
  overlay = curve.overlay,
  params = {
    param.vector("at", { optional = true, doc = "Where on the ground" }),
    param.toggle("remove", { doc = "Take the point out" }),
    param.toggle("new", { doc = "Start another curve" }),
    param.curve("curve", { doc = "Otherwise the last one" }),
    param.integer("index", { optional = true, min = 1, doc = "The point to change; otherwise one is added" }),
    param.length("width", { default = 8, min = 0.1, max = 1000, doc = "At this point" }),
    param.length("lift", { doc = "Above the ground, or below. At 0 the point stays on it" }),
  },

  ---@param terrain Terrain
  ---@param p CurvePointParams
  run = function(terrain, p)
    local is_new = not p.index and (p.new or #terrain:curve_names() == 0)
    local edited = is_new and new_curve(terrain) or curve.named(terrain, p.curve)
    if p.index and not edited.points[p.index] then
      refuse(("curve '%s' has no point %d"):format(edited.name, p.index))
    elseif not p.remove then
      place(terrain, edited, p)
    elseif #edited.points > 1 or not p.index then
      table.remove(edited.points, p.index or refuse("point at the point to remove"))
    else
      ops.delete_curve(terrain, { curve = edited.name })
      return
    end
    followers.store(terrain, edited)
  end,
}
