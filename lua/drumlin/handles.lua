--- Moves single handles and interiors, and re-aims their siblings as the vertex's type demands.
local control = require("drumlin.control")

local handles = {}

local TINY = 1e-6

--- The longest cross product of two of these offsets' directions, if they span a plane.
---@param offsets Vec3[]
---@return Vec3? normal
local function plane_of(offsets)
  local best, longest = nil, TINY
  for i = 1, #offsets do
    for j = i + 1, #offsets do
      local cross = offsets[i]:unit():cross(offsets[j]:unit())
      if cross:length() > longest then
        best, longest = cross:unit(), cross:length()
      end
    end
  end
  return best
end

--- Into a plane, keeping its length. Nil if it stands square to the plane.
---@param offset Vec3
---@param normal Vec3
---@return Vec3?
function handles.projected(offset, normal)
  local flat = offset:unit() - normal * offset:unit():dot(normal)
  return flat:length() >= TINY and flat:unit() * offset:length() or nil
end

--- By the shortest rotation that takes one unit vector to another: two reflections.
---@param offset Vec3
---@param from Vec3
---@param to Vec3
---@return Vec3
local function rotated(offset, from, to)
  local halfway = (from + to):unit()
  local once = offset - from * (2 * offset:dot(from))
  return once - halfway * (2 * once:dot(halfway))
end

--- Puts the other handles of a smooth vertex into one plane with the moved ones.
---@param all Handle[]
---@param offsets table<Handle, Vec3> the new ones, which this adds to
local function keep_coplanar(all, offsets)
  local old, locked, fixed, lead = {}, {}, {}, nil
  for _, handle in ipairs(all) do
    table.insert(old, handle.offset)
    if handle.locked or offsets[handle] then
      table.insert(fixed, offsets[handle] or handle.offset)
      table.insert(locked, handle.locked and handle.offset or handle.offset * 0)
    end
    lead = lead or offsets[handle] and offsets[handle]:length() > 0 and handle or nil
  end
  if not lead then
    return
  end
  local aim, was = offsets[lead]:unit(), plane_of(old)
  local normal = plane_of(locked) or plane_of(fixed) or was and handles.projected(was, aim)
  local flat, rotates = {}, false
  for _, handle in ipairs(all) do
    local offset = offsets[handle] or handle.offset
    if not handle.locked and offset:length() > 0 then
      flat[handle] = normal and handles.projected(offset, normal)
      rotates = rotates or not flat[handle]
    end
  end
  for _, handle in ipairs(all) do
    if not rotates then
      offsets[handle] = flat[handle] or offsets[handle]
    elseif not handle.locked and not offsets[handle] then
      offsets[handle] = rotated(handle.offset, lead.offset:unit(), aim)
    end
  end
end

--- The new offsets at one vertex.
---@param terrain Terrain
---@param vertex integer
---@param chosen table<Control, boolean>
---@param transform fun(position: Vec3): Vec3
---@param together boolean
---@return table<Handle, Vec3>
local function aim_at(terrain, vertex, chosen, transform, together)
  local info, listed, all, offsets = terrain:vertex(vertex), terrain:handles(vertex), {}, {}
  local kind = info.host and "corner" or info.type
  for _, handle in ipairs(listed) do
    if not handle.derived then
      table.insert(all, handle)
      if not handle.locked and (chosen[handle.control] or together and kind == "corner") then
        offsets[handle] = transform(info.position + handle.offset) - info.position
      end
    end
  end
  for _, handle in ipairs(kind == "super" and all or {}) do
    local other = listed[handle.opposite]
    if
      chosen[handle.control]
      and offsets[handle]
      and other
      and not (other.derived or other.locked or chosen[other.control])
    then
      -- Equal slopes per tile, which is what keeps the ground smooth beside a split.
      offsets[other] = offsets[handle] * (-other.tiles / handle.tiles)
    end
  end
  if kind ~= "corner" then
    keep_coplanar(all, offsets)
  end
  return offsets
end

--- Takes each of these handles and interiors to `transform(position)`.
---@param terrain Terrain
---@param controls Control[]
---@param transform fun(position: Vec3): Vec3
---@param together boolean at a corner vertex, one handle takes all the others along
function handles.move(terrain, controls, transform, together)
  local chosen, vertices, interiors, skipped = {}, {}, {}, 0
  for _, point in ipairs(controls) do
    if not terrain:is_free(point) then
      skipped = skipped + 1
    elseif control.split(point) == "interior" then
      interiors[point] = transform(terrain:position(point))
    else
      chosen[point], vertices[terrain:owner(point)] = true, true
    end
  end
  if skipped == #controls then
    refuse("every selected handle is locked", "vertex", terrain:owner(controls[1]))
  elseif skipped > 0 then
    report(("Skipped %d locked handles."):format(skipped))
  end
  local changes = {}
  for vertex in pairs(vertices) do
    for handle, offset in pairs(aim_at(terrain, vertex, chosen, transform, together)) do
      changes[handle.control] = (offset - handle.offset):length() >= TINY and offset - handle.offset or nil
    end
  end
  terrain:write(changes, "offsets")
  for point, target in pairs(interiors) do
    interiors[point] = target - terrain:position(point)
  end
  terrain:write(interiors)
end

return handles
