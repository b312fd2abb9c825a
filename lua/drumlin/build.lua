--- Adds new ground: a sheet of patches through some points, or a copy of another terrain.

local native = require("drumlin.native")
local path = require("drumlin.path")
local vec3 = require("drumlin.vec3")

local build = {}

---@param point Point
---@return number x, number y, number z
local function coordinates(point)
  return point.x or point[1], point.y or point[2], point.z or point[3]
end

---@param a Point
---@param b Point
---@return boolean
local function coincide(a, b)
  local x, y, z = coordinates(a)
  local bx, by, bz = coordinates(b)
  return math.abs(x - bx) + math.abs(y - by) + math.abs(z - bz) < 1e-6
end

--- Flat-sided patches between rows of points, in a new zone, and selected. With each row running from
--- left to right and the next further away, they face up.
---@param terrain Terrain
---@param rows Point[][] at least two, of one length
---@param zone string its name
---@return integer[] patches row by row
function build.sheet(terrain, rows, zone)
  if #rows < 2 or #rows[1] < 2 then
    refuse("a sheet needs at least two rows of two points")
  end
  local id, patches = terrain:add_zone(zone), {}
  local near, near_edges = {}, {}
  for row, points in ipairs(rows) do
    assert(#points == #rows[1], "the rows of a sheet must be of one length")
    local far, far_edges, rungs = {}, {}, {}
    for i, point in ipairs(points) do
      far[i] = terrain:add_vertex(point)
      if i > 1 and coincide(point, points[i - 1]) or row > 1 and coincide(point, rows[row - 1][i]) then
        refuse(
          ("point %d of row %d is where the one before it is, so a patch would have no area"):format(i, row)
        )
      end
      far_edges[i] = i > 1 and terrain:add_edge(far[i - 1], far[i]) or nil
      rungs[i] = row > 1 and terrain:add_edge(far[i], near[i]) or nil
      if i > 1 and row > 1 then
        -- From the far left corner, so that on a grid s runs east and t south.
        table.insert(patches, terrain:add_patch({ rungs[i - 1], near_edges[i], rungs[i], far_edges[i] }, id))
      end
    end
    near, near_edges = far, far_edges
    progress(row / #rows)
  end
  terrain:select("patch", patches)
  return patches
end

---@class Placing
---@field at Point where the middle of its base goes; two numbers are on the ground
---@field angle? number degrees anticlockwise, seen from above
---@field scale? number
---@field zone? string the name of a zone, which is made if there is none; otherwise each keeps its own

--- Copies all of another terrain into this one, with its paint, and selects the copy.
---@param terrain Terrain
---@param piece Terrain
---@param placing Placing
---@return integer[] patches
function build.place(terrain, piece, placing)
  native.check_keys(placing, { "at", "angle", "scale", "zone" })
  local low, high = piece:bounds()
  if not (low and high) then
    return refuse("the piece is empty")
  end
  local at_x, at_y, at_z = coordinates(assert(placing.at, "build.place needs 'at'"))
  at_z = at_z or path.ground_at(terrain, at_x, at_y) or refuse("there is no ground to put the piece on")
  if (placing.scale or 1) <= 0 then
    refuse("the scale of a piece must be above 0")
  end
  local zone = placing.zone and (terrain:zone_named(placing.zone) or terrain:add_zone(placing.zone))
  local originals, patches = piece:all("patch"), {}
  local copies = terrain:copy_from(piece, originals, zone).patches
  for index, patch in ipairs(originals) do
    patches[index] = copies[patch]
  end
  terrain:select("patch", patches)

  local scale, radians = placing.scale or 1, math.rad(placing.angle or 0)
  local cos, sin = scale * math.cos(radians), scale * math.sin(radians)
  ---@type Bend
  local function bend(x, y, z)
    return cos * x - sin * y - x, sin * x + cos * y - y, scale * z - z
  end
  local base = vec3((low.x + high.x) / 2, (low.y + high.y) / 2, low.z)
  local shift = vec3(at_x, at_y, at_z) - base
  -- Lock Borders is about the ground that was there, and would hold the copy's rim in place.
  local was_locked = terrain:lock_borders()
  terrain:lock_borders(false)
  terrain:deform(function(x, y, z)
    local dx, dy, dz = bend(x - base.x, y - base.y, z - base.z)
    return shift.x + dx, shift.y + dy, shift.z + dz, bend
  end)
  terrain:lock_borders(was_locked)
  return patches
end

return build
