--- The methods of a terrain that are written in Lua. They hide the buffers in which controls cross
--- to the host and back.

local falloff = require("drumlin.soft").falloff

---@class Terrain
local Terrain = {}

local readf64, writef64, readu32 = buffer.readf64, buffer.writef64, buffer.readu32

local POINT_BYTES = 24
local BATCH_BYTES = 4096 * POINT_BYTES

---@param terrain any
local function check_colon(terrain)
  if type(terrain) ~= "userdata" then
    error("call a terrain's methods with a colon, as in terrain:displace(...)")
  end
end

--- Says what was left out, or refuses if that was everything.
---@param terrain Terrain
---@param locked integer vertices
---@param bound integer vertices
---@param any_free boolean
local function account_for(terrain, locked, bound, any_free)
  if not any_free then
    local first = terrain:selected("vertex")[1] or refuse("nothing is selected")
    local info = terrain:vertex(first)
    local cause = info.locked and "is locked: " .. info.locked
      or ("follows edge %d, to which it is bound"):format(info.host)
    refuse(("every selected vertex is locked or bound; vertex %d %s"):format(first, cause), "vertex", first)
  end
  if locked > 0 then
    report(("%d locked %s stayed in place."):format(locked, locked == 1 and "vertex" or "vertices"))
  end
  if bound > 0 then
    report(("%d bound %s only followed."):format(bound, bound == 1 and "vertex" or "vertices"))
  end
end

--- Calls `move(x, y, z)` for every free control of the selection, and moves the control by the
--- three numbers that it returns.
---@param move fun(x: number, y: number, z: number): number, number, number
function Terrain:displace(move)
  check_colon(self)
  local controls, locked, bound = self:controls_at()
  local points = self:read(controls)
  local size = buffer.len(points)
  account_for(self, locked, bound, size > 0)
  for first = 0, size - 1, BATCH_BYTES do
    for at = first, math.min(first + BATCH_BYTES, size) - 1, POINT_BYTES do
      local dx, dy, dz = move(readf64(points, at), readf64(points, at + 8), readf64(points, at + 16))
      if type(dx) ~= "number" or type(dy) ~= "number" or type(dz) ~= "number" then
        error("the function given to displace must return three numbers")
      end
      writef64(points, at, dx)
      writef64(points, at + 8, dy)
      writef64(points, at + 16, dz)
    end
    progress(first / size)
  end
  self:write_delta(controls, points)
end

--- Takes a handle's offset or an interior's twist, and returns how much it changes.
---@alias Bend fun(x: number, y: number, z: number): number, number, number

--- Calls `move(x, y, z, vertex)` for each selected vertex, and moves the vertex by the first three
--- results. Its handles ride along; a fourth result bends them as well. A linear `Bend` keeps
--- smooth ground smooth, which `displace` does not promise.
---@param move fun(x: number, y: number, z: number, vertex: integer): number, number, number, Bend?
---@param radius? number soft selection: vertices this near to selected ones follow, less and less
function Terrain:deform(move, radius)
  check_colon(self)
  local near, measures = nil, nil
  if radius and radius > 0 then
    near, measures = self:near(self:selected("vertex"), radius)
  end
  local controls, locked, bound = self:controls_at(near, true)
  local values = self:read(controls, "offsets")
  local count, vertices, cursor = buffer.len(controls) / 4, 0, 1
  local bend ---@type Bend?
  -- Of the current vertex: its full move, its weight, and the gradient of that weight.
  local dx, dy, dz, weight, gx, gy, gz = 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0
  for index = 0, count - 1 do
    local at, control = index * POINT_BYTES, readu32(controls, index * 4)
    local x, y, z = readf64(values, at), readf64(values, at + 8), readf64(values, at + 16)
    local tilt = 0.0
    if control % 8 == 0 then
      dx, dy, dz, bend = move(x, y, z, control / 8)
      x, y, z, vertices = dx, dy, dz, vertices + 1
      if near and measures and radius then
        while near[cursor] ~= control / 8 do
          cursor = cursor + 1
        end
        weight, gx, gy, gz = falloff(measures, cursor, radius)
      end
    else
      -- Handles tilt along the falloff, or each vertex would stand on a terrace of its own.
      tilt = control % 8 < 4 and gx * x + gy * y + gz * z or 0
      if bend then
        x, y, z = bend(x, y, z)
      else
        x, y, z = 0, 0, 0
      end
    end
    if type(x) ~= "number" or type(y) ~= "number" or type(z) ~= "number" then
      error("the functions given to deform must return three numbers")
    end
    writef64(values, at, weight * x + tilt * dx)
    writef64(values, at + 8, weight * y + tilt * dy)
    writef64(values, at + 16, weight * z + tilt * dz)
    if at % BATCH_BYTES == 0 then
      progress(index / count)
    end
  end
  local moved = self:write_delta(controls, values, "offsets")
  account_for(self, locked, bound, vertices > bound or moved > 0)
end

--- Calls `move(x, y, z, nx, ny, nz)` at each tile corner of the selection, or of everything, and fits
--- the patches to where the three numbers that it returns would take the ground.
---@param move fun(x: number, y: number, z: number, nx: number, ny: number, nz: number): number?, number?, number?
---@param p? SculptParams an op can pass its own params, if it declares them with `sculpt.params`
function Terrain:sculpt(move, p)
  check_colon(self)
  if p and not getmetatable(p) then
    require("drumlin.native").check_keys(p, { "mask", "refine", "tolerance" })
  end
  require("drumlin.sculpt").displace(self, p or {}, move)
end

--- A snapshot in which nothing is hidden.
---@return Terrain
function Terrain:unhidden()
  check_colon(self)
  local copy = self:snapshot()
  copy:set_hidden(copy:hidden(), false)
  return copy
end

--- Moves a few controls, each by its own vector.
---@param changes table<Control, Vec3>
---@param meaning? Meaning
function Terrain:write(changes, meaning)
  check_colon(self)
  local order = {}
  for control in pairs(changes) do
    table.insert(order, control)
  end
  table.sort(order)
  local controls, deltas = buffer.create(#order * 4), buffer.create(#order * POINT_BYTES)
  for index, control in ipairs(order) do
    local at, change = (index - 1) * POINT_BYTES, changes[control]
    buffer.writeu32(controls, (index - 1) * 4, control)
    writef64(deltas, at, change.x)
    writef64(deltas, at + 8, change.y)
    writef64(deltas, at + 16, change.z)
  end
  self:write_delta(controls, deltas, meaning)
end

--- Calls `visit(x, y, z)` for each of some vertices, or for the selected ones.
---@param visit fun(x: number, y: number, z: number)
---@param vertices? integer[]
---@return integer count
function Terrain:each_position(visit, vertices)
  check_colon(self)
  vertices = vertices or self:selected("vertex")
  local controls = buffer.create(#vertices * 4)
  for index, vertex in ipairs(vertices) do
    buffer.writeu32(controls, (index - 1) * 4, vertex * 8)
  end
  local points = self:read(controls)
  for at = 0, buffer.len(points) - 1, POINT_BYTES do
    visit(readf64(points, at), readf64(points, at + 8), readf64(points, at + 16))
  end
  return #vertices
end

return Terrain
