--- The kinds of mask. Each gives every point of a lattice a weight from 0 to 1.

local curve = require("drumlin.curve")
local ease = require("drumlin.ease")
local tube = require("drumlin.tube")

local masks = {}

--- A painted mask is a lattice attribute with this before its name.
masks.PREFIX = "mask:"

---@class MaskKind
---@field usage string
---@field takes string a letter for each argument: n for a number, s for a string
---@field needs integer how many must be given
---@field weigh fun(points: Lattice, ...): Weigh|buffer

local readf64, writef64 = buffer.readf64, buffer.writef64

--- Turns values into weights: 1 from `low` to `high`, fading to 0 over `soft` beyond them.
---@param values buffer
---@param low number
---@param high? number
---@param soft number
---@return buffer
local function band(values, low, high, soft)
  high = high or math.huge
  if low > high or soft < 0 then
    refuse(
      ("in the mask, a range runs upwards and its softness is at least 0, but %g, %g, %g was given"):format(
        low,
        high,
        soft
      )
    )
  end
  bulk.band(values, low, high, soft)
  return values
end

---@param points Lattice
---@param weigh function of a position and a normal
---@return Weigh
function masks.of_function(points, weigh)
  return function(point)
    local x, y, z = points:position(point)
    local weight = weigh(x, y, z, points:normal(point))
    if type(weight) == "number" and weight == weight then
      return math.clamp(weight, 0, 1)
    end
    assert(type(weight) == "boolean", "a mask's function must return a number or a boolean")
    return weight and 1 or 0
  end
end

--- The mean bend towards a point's neighbours: 1 / r on a ball of radius r.
---@param points Lattice
---@param point integer
---@return number
local function curvature(points, point)
  local x, y, z = points:ground(point)
  local nx, ny, nz = points:normal(point)
  local sum, others = 0, points:neighbours(point)
  for _, other in ipairs(others) do
    local ox, oy, oz = points:ground(other)
    local squared = (x - ox) ^ 2 + (y - oy) ^ 2 + (z - oz) ^ 2
    sum = sum + (squared > 1e-12 and 2 * ((x - ox) * nx + (y - oy) * ny + (z - oz) * nz) / squared or 0)
  end
  return sum / #others
end

masks.NAMES = "selection, tunnel, slope, height, altitude, curvature, noise, curve, image, painted and lua"

---@type table<string, MaskKind>
masks.KINDS = {}

---@param usage string
---@param takes string
---@param needs integer
---@param weigh fun(points: Lattice, ...): Weigh|buffer
local function kind(usage, takes, needs, weigh)
  masks.KINDS[usage:match("%a+")] = { usage = usage, takes = takes, needs = needs, weigh = weigh }
end

---@param points Lattice
---@param is_in fun(patch: integer): boolean
---@return buffer
local function on_patches(points, is_in)
  local weights = buffer.create(points.count * 8)
  for _, patch in ipairs(points.patches) do
    for _, point in ipairs(is_in(patch) and points.points:points_of(patch) or {}) do
      buffer.writef64(weights, point * 8, 1)
    end
  end
  return weights
end

kind("selection", "", 0, function(points)
  return on_patches(points, function(patch)
    return points.terrain:is_selected(patch)
  end)
end)

kind("tunnel", "", 0, function(points)
  return on_patches(points, function(patch)
    return points.terrain:attribute("patch", patch, tube.MARK) == "wall"
  end)
end)

kind("slope(FROM, TO, SOFT), in degrees from level", "nnn", 1, function(points, low, high, soft)
  return band(points.points:read("slopes"), low, high, soft or 5)
end)

kind("height(FROM, TO, SOFT), in metres", "nnn", 1, function(points, low, high, soft)
  return band(points.points:read("heights"), low, high, soft or 4)
end)

-- Lower hills count as this high, in metres, so that a rule for peaks finds none on a plain.
local LEAST_SPAN = 160

kind(
  "altitude(FROM, TO, SOFT), in percent of the way from the lowest ground to the highest",
  "nnn",
  1,
  function(points, low, high, soft)
    local bottom, top = points.terrain:extent()
    local floor, step =
      bottom and bottom.z or 0, math.max(top and bottom and top.z - bottom.z or 0, LEAST_SPAN) / 100
    local heights = points.points:read("heights")
    bulk.scale(heights, 1 / step, -floor / step)
    return band(heights, low, high, soft or 10)
  end
)

kind(
  "curvature(FROM, TO, SOFT), above 0 on ridges and below in hollows",
  "nnn",
  1,
  function(points, low, high, soft)
    local bends = points:numbers(function(point)
      return curvature(points, point)
    end)
    return band(bends, low, high, soft or 0.005)
  end
)

kind("noise(SIZE, SEED, SOFT)", "nnn", 1, function(points, size, seed, soft)
  local scale = size > 0 and size or refuse("in the mask, the size of noise must be above 0")
  local values, edge = points.points:noise(seed or 0, 1 / scale), 1.5 * (soft or 0.15)
  bulk.add(values, points.points:noise((seed or 0) + 1, 2 / scale), 0.5)
  return band(values, edge, nil, 2 * edge)
end)

kind('curve("NAME", SOFT)', "sn", 1, function(points, name, soft)
  soft = math.max(soft or 8, 0)
  if name ~= "" and not points.terrain:curve(name) then
    refuse(("in the mask, there is no curve named '%s'"):format(name))
  end
  local nearest = curve.finder(curve.trace(points.terrain, curve.named(points.terrain, name)), soft)
  return function(point)
    local x, y = points:position(point)
    local leg = nearest(x, y)
    return leg and ease.step(-soft, 0, -leg.beyond) or 0
  end
end)

kind('image("FILE", WEST, SOUTH, EAST, NORTH)', "snnnn", 1, function(points, file, west, south, east, north)
  local image, low, high = read_image(file), points.terrain:extent()
  if not west and low and high then
    west, south, east, north = low.x, low.y, high.x, high.y
  elseif not north or east <= west or north <= south then
    refuse("in the mask, an image takes four bounds, or none: west, south, east and north")
  end
  return function(point)
    local x, y = points:position(point)
    local u, v = (x - west) / (east - west), (y - south) / (north - south)
    return math.max(math.abs(u - 0.5), math.abs(v - 0.5)) <= 0.500001 and math.clamp(image:grey(u, v), 0, 1)
      or 0
  end
end)

kind('painted("NAME")', "s", 1, function(points, name)
  if not table.find(points.terrain:attribute_names("patch"), masks.PREFIX .. name) then
    refuse(("nothing is painted in a mask named '%s'"):format(name))
  end
  local weights = points.points:attribute(masks.PREFIX .. name)
  for at = 0, buffer.len(weights) - 8, 8 do
    writef64(weights, at, math.clamp(readf64(weights, at), 0, 1))
  end
  return weights
end)

kind('lua("MODULE")', "s", 1, function(points, name)
  local weigh = require(name)
  return masks.of_function(
    points,
    type(weigh) == "function" and weigh or refuse(("module '%s' returns no function"):format(name))
  )
end)

return masks
