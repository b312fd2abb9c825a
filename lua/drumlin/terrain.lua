--- The methods of a terrain that are written in Lua. They hide the buffers in which controls cross
--- to the host and back.

---@class Terrain
local Terrain = {}

local readf64, writef64, readu32 = buffer.readf64, buffer.writef64, buffer.readu32

local POINT_BYTES = 24
local BATCH_BYTES = 4096 * POINT_BYTES

--- Says what was left out, or refuses if that was everything.
---@param left_out integer vertices
---@param any_free boolean
local function account_for(left_out, any_free)
  if not any_free then
    refuse(left_out == 0 and "nothing is selected" or "every selected vertex is locked or bound to an edge")
  elseif left_out > 0 then
    report(
      string.format("Skipped %d locked or bound %s.", left_out, left_out == 1 and "vertex" or "vertices")
    )
  end
end

--- Calls `move(x, y, z)` for every free control of the selection, and moves the control by the
--- three numbers that it returns.
---@param move fun(x: number, y: number, z: number): number, number, number
function Terrain:displace(move)
  local controls, left_out = self:controls_at()
  local points = self:read(controls)
  local size = buffer.len(points)
  account_for(left_out, size > 0)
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
function Terrain:deform(move)
  local controls, locked = self:controls_at(nil, true)
  local values = self:read(controls, "offsets")
  local count, vertices = buffer.len(controls) / 4, 0
  local bend ---@type Bend?
  for index = 0, count - 1 do
    local at, control = index * POINT_BYTES, readu32(controls, index * 4)
    local x, y, z = readf64(values, at), readf64(values, at + 8), readf64(values, at + 16)
    if control % 8 == 0 then
      x, y, z, bend = move(x, y, z, control / 8)
      vertices = vertices + 1
    elseif bend then
      x, y, z = bend(x, y, z)
    else
      x, y, z = 0, 0, 0
    end
    if type(x) ~= "number" or type(y) ~= "number" or type(z) ~= "number" then
      error("the functions given to deform must return three numbers")
    end
    writef64(values, at, x)
    writef64(values, at + 8, y)
    writef64(values, at + 16, z)
    if at % BATCH_BYTES == 0 then
      progress(index / count)
    end
  end
  local moved, bound = self:write_delta(controls, values, "offsets")
  account_for(locked + bound, vertices > bound or moved > 0)
end

--- Calls `visit(x, y, z)` for each of some vertices, or for the selected ones.
---@param visit fun(x: number, y: number, z: number)
---@param vertices? integer[]
---@return integer count
function Terrain:each_position(visit, vertices)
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
