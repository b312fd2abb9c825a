local control = require("drumlin.control")
local handles = require("drumlin.handles")
local param = require("drumlin.param")
local selection = require("drumlin.selection")
local soft = require("drumlin.soft")
local transform = require("drumlin.transform")
local vec3 = require("drumlin.vec3")

---@class MoveParams
---@field delta Vec3
---@field snap string
---@field grid string
---@field step? number
---@field axes? string
---@field radius number
---@field lock_handles boolean

---@param terrain Terrain
---@param p MoveParams
---@return Vec3
local function snapped(terrain, p)
  local step, axes = p.step or p.grid == "cells" and 160 or 2, p.axes or p.grid == "cells" and "xy" or "xyz"
  local from, delta = vec3(0, 0, 0), p.delta * 1
  if p.snap == "absolute" then
    from = terrain:position(
      terrain:selected_controls()[1]
        or control.vertex(terrain:last_picked() or selection.needed(terrain, "vertex")[1])
    )
  end
  for axis in axes:gmatch(".") do
    if delta[axis] ~= 0 then
      delta[axis] = math.round((from[axis] + delta[axis]) / step) * step - from[axis]
    end
  end
  return delta:length() > 0 and delta or refuse(("the move rounds to nothing on a grid of %g m"):format(step))
end

return {
  label = "Move",
  icon = "move-3d",
  doc = "Moves the selection. Handles ride along with their vertices.",
  key = "W",
  gizmo = { kind = "move", params = { "delta" } },
  overlay = soft.overlay,
  params = {
    param.vector("delta", { doc = "Metres east, north and up" }),
    param.choice("snap", {
      choices = { "off", "delta", "absolute" },
      doc = "Round the move, or land the last picked vertex on the grid",
    }),
    param.choice("grid", {
      choices = { "tiles", "cells" },
      when = { snap = { "delta", "absolute" } },
      doc = "2 m, or 160 m in x and y",
    }),
    param.length("step", {
      optional = true,
      min = 0.001,
      when = { snap = { "delta", "absolute" } },
      doc = "In place of the grid's own",
    }),
    param.choice("axes", {
      choices = { "xyz", "xy" },
      optional = true,
      when = { snap = { "delta", "absolute" } },
      doc = "In place of the grid's own",
    }),
    transform.radius_param,
    transform.lock_handles_param,
  },
  ---@param terrain Terrain
  ---@param p MoveParams
  run = function(terrain, p)
    local delta, controls = p.snap == "off" and p.delta or snapped(terrain, p), terrain:selected_controls()
    if #controls > 0 then
      handles.move(terrain, controls, function(position)
        return position + delta
      end, p.lock_handles)
      return
    end
    terrain:deform(function()
      return delta.x, delta.y, delta.z
    end, p.radius)
  end,
}
