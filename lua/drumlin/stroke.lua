--- From a brush's params to the lattice under it, and how strongly it acts at each point.

local ease = require("drumlin.ease")
local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local path = require("drumlin.path")
local refine = require("drumlin.refine")
local vec3 = require("drumlin.vec3")

local stroke = {}

local readf64 = buffer.readf64

-- A brush that refines does not make tiles smaller than this, in metres, for its own sake.
local COARSE_TILE = 3.5

---@class StrokeParams: SculptParams
---@field path Runs
---@field invert boolean
---@field radius number
---@field hardness number
---@field opacity number
---@field falloff string
---@field symmetry string

---@class StrokeOptions
---@field defaults? { radius: number?, hardness: number?, falloff: string?, refine: boolean? }
---@field inverted? string what it does while Ctrl is held
---@field resizable? boolean the last stroke keeps a gizmo for its radius
---@field only? "start"|"end" it acts round that point of the path alone
---@field from_above? fun(p: any): boolean whether heights are left out of distances

--- The params that a `stroke` gizmo sets, in its order.
stroke.GIZMO_PARAMS = { "path", "invert", "radius", "hardness" }

--- A brush's own params, between those that every brush has.
---@param own Param[]
---@param options StrokeOptions
---@return Param[]
function stroke.params(own, options)
  local defaults = options.defaults or {}
  local list = {
    param.path("path", { doc = "Where the brush goes" }),
    param.toggle("invert", { doc = options.inverted or "Do the opposite" }),
    param.length("radius", {
      default = defaults.radius or 24,
      min = 0.1,
      max = 10000,
      soft = { 1, 200 },
      gizmo = options.resizable and "radius" or nil,
      doc = "How far it reaches",
    }),
    param.number(
      "hardness",
      { default = defaults.hardness, min = 0, max = 1, doc = "Its strength at the ring" }
    ),
    param.number("opacity", { default = 1, min = 0, max = 1, doc = "Its strength in the middle" }),
    param.choice(
      "falloff",
      { default = defaults.falloff, choices = { "linear", "smooth" }, doc = "A cone, or a bell" }
    ),
  }
  table.move(own, 1, #own, #list + 1, list)
  table.insert(
    list,
    param.choice("symmetry", {
      choices = { "off", "x", "y", "xy" },
      doc = "Mirror it east to west, north to south or both, about the pivot if one is set, else the middle of the ground",
    })
  )
  return list
end

--- A stroke, or one of its mirror images.
---@class Stroke
---@field terrain Terrain
---@field lattice Lattice
---@field runs Vec3[][] of dabs, a quarter of the radius apart
---@field dabs Vec3[] all of those
---@field start Vec3 of the first run
---@field drag Vec3 from there to the end of the last run
---@field mirror Vec3 -1 on each axis that is mirrored, else 1
---@field center Vec3 that they are mirrored about
---@field sign number -1 if the brush is inverted, else 1
---@field strengths buffer an f64 for each point of the lattice
---@field private approaches buffer
local Stroke = {}
Stroke.__index = Stroke

--- The nearest place on the path to a point that the brush reaches.
---@param point integer
---@return number x, number y, number z
function Stroke:nearest(point)
  local index, share = math.modf(readf64(self.approaches, point * 16 + 8))
  local from, to = self.dabs[index + 1], self.dabs[index + 2] or self.dabs[index + 1]
  return from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share, from.z + (to.z - from.z) * share
end

--- How far a point that the brush reaches is from the path, in metres.
---@param point integer
---@return number
function Stroke:distance(point)
  return readf64(self.approaches, point * 16)
end

--- Where a point would be if this stroke were not mirrored, for patterns that should be.
---@param point integer
---@return number x, number y, number z
function Stroke:unmirrored(point)
  local x, y, z = self.lattice:position(point)
  return self.mirror.x < 0 and 2 * self.center.x - x or x, self.mirror.y < 0 and 2 * self.center.y - y or y, z
end

--- The right and the top of an image on ground that faces some way: its top is to the north, or up a
--- cliff. They are those of the stroke as it was drawn, mirrored along with it.
---@param out Vec3
---@return Vec3, Vec3
function Stroke:axes(out)
  local right = (math.abs(out.z) > 0.7 and vec3(0, self.mirror.y, 0) or vec3(0, 0, 1)):cross(out):unit()
  return right * (self.mirror.x * self.mirror.y), out:cross(right)
end

--- The way that the ground faces within a distance of a place, on average.
---@param center Vec3
---@param radius number
---@return Vec3
function Stroke:facing(center, radius)
  local sx, sy, sz = 0, 0, 0
  for point = 0, self.lattice.count - 1 do
    local x, y, z = self.lattice:position(point)
    if
      readf64(self.approaches, point * 16) < math.huge
      and (x - center.x) ^ 2 + (y - center.y) ^ 2 + (z - center.z) ^ 2 <= radius ^ 2
    then
      local nx, ny, nz = self.lattice:normal(point)
      sx, sy, sz = sx + nx, sy + ny, sz + nz
    end
  end
  return vec3(sx, sy, sz):length() > 1e-6 and vec3(sx, sy, sz):unit() or vec3(0, 0, 1)
end

---@param terrain Terrain
---@return Vec3
local function center_of(terrain)
  local low, high = terrain:extent()
  return terrain:user_pivot() or low and high and (low + high) / 2 or vec3(0, 0, 0)
end

local MIRRORS = {
  off = { vec3(1, 1, 1) },
  x = { vec3(1, 1, 1), vec3(-1, 1, 1) },
  y = { vec3(1, 1, 1), vec3(1, -1, 1) },
  xy = { vec3(1, 1, 1), vec3(-1, 1, 1), vec3(1, -1, 1), vec3(-1, -1, 1) },
}

--- Where the ground is not symmetric, a mirrored dab is dropped onto it.
---@param terrain Terrain
---@param dab Vec3
---@param mirror Vec3
---@param radius number
---@return Vec3
local function mirrored(terrain, dab, mirror, radius)
  if mirror.x + mirror.y == 2 then
    return dab
  end
  local center = center_of(terrain)
  local x, y = center.x + (dab.x - center.x) * mirror.x, center.y + (dab.y - center.y) * mirror.y
  local stays = terrain:nearest({ x, y, dab.z }, radius / 20) or not terrain:nearest(dab, radius / 20)
  return vec3(x, y, not stays and path.ground_at(terrain, x, y, dab.z) or dab.z)
end

---@param terrain Terrain
---@param p StrokeParams
---@param options StrokeOptions
---@return Stroke[]
local function strokes_of(terrain, p, options)
  local runs, strokes = {}, {}
  for _, run in ipairs(p.path) do
    local dabs = #run > 0 and path.dabs(terrain, run, p.radius / 4) or {}
    runs[#runs + 1] = #dabs > 0 and dabs or nil
  end
  if #runs == 0 then
    return strokes
  end
  local start, finish = runs[1][1], runs[#runs][#runs[#runs]]
  local drag = finish - start
  for _, mirror in ipairs(MIRRORS[p.symmetry]) do
    local own, dabs = {}, {}
    for index, run in ipairs(options.only and { { options.only == "start" and start or finish } } or runs) do
      own[index] = {}
      for step, dab in ipairs(run) do
        own[index][step] = mirrored(terrain, dab, mirror, p.radius)
        table.insert(dabs, own[index][step])
      end
    end
    local fields = {
      terrain = terrain,
      runs = own,
      dabs = dabs,
      start = mirrored(terrain, start, mirror, p.radius),
      drag = vec3(drag.x * mirror.x, drag.y * mirror.y, drag.z),
      mirror = mirror,
      center = center_of(terrain),
      sign = p.invert and -1 or 1,
    }
    table.insert(strokes, setmetatable(fields, Stroke))
  end
  return strokes
end

--- The lattice under a stroke, and the stroke followed by its mirror images.
---@param terrain Terrain
---@param p StrokeParams
---@param options StrokeOptions
---@return Lattice, Stroke[]
function stroke.spread(terrain, p, options)
  if #p.path == 0 or #p.path[1] == 0 then
    refuse("a brush needs a path")
  end
  local strokes, dabs, from_above =
    strokes_of(terrain, p, options), {}, options.from_above and options.from_above(p)
  for _, each in ipairs(strokes) do
    table.move(each.dabs, 1, #each.dabs, #dabs + 1, dabs)
  end
  if rawget(p, "refine") then
    refine.tiles(terrain, dabs, p.radius, math.max(p.radius / 2, COARSE_TILE), from_above)
  end
  -- It reaches a little further between dabs, and the ghost may stand off from its patches.
  local patches = terrain:patches_near(dabs, 1.01 * p.radius, from_above)
  local slack = math.min(terrain:residuals(patches).worst, p.radius)
  local points = lattice.of(
    terrain,
    slack > 0 and terrain:patches_near(dabs, 1.01 * p.radius + slack, from_above) or patches
  )
  local is_smooth = p.falloff == "smooth"
  local radius, hardness, opacity, reached = p.radius, p.hardness, p.opacity, false
  for _, each in ipairs(strokes) do
    local approaches, strengths =
      points.points:reach(each.runs, radius, from_above), buffer.create(points.count * 8)
    for point = 0, points.count - 1 do
      local inside = 1 - readf64(approaches, point * 16) / radius
      if inside > -1 then
        reached = true
        inside = is_smooth and ease.step(0, 1, inside) or math.max(inside, 0)
        buffer.writef64(strengths, point * 8, opacity * (hardness + (1 - hardness) * inside))
      end
    end
    mask.scale(points, p.mask, strengths)
    each.lattice, each.strengths = points, strengths
    rawset(each, "approaches", approaches)
  end
  if not reached and dabs[1] and terrain:nearest(dabs[1], radius) then
    report(
      "The brush fell between the corners of the tiles: make it larger"
        .. (rawget(p, "refine") == false and ", or turn its refining on." or ".")
    )
  end
  return points, strokes
end

--- The lines that a stroke is mirrored in, on the ground.
---@param terrain Terrain
---@param p StrokeParams
---@return Overlay
function stroke.overlay(terrain, p)
  local parts, center, low, high = {}, center_of(terrain), terrain:extent()
  for axis in (low and p.symmetry:match("[xy]+") or ""):gmatch(".") do
    local points = {}
    for step = 0, 128 do
      local along = low + (high - low) * (step / 128)
      local x, y = axis == "x" and center.x or along.x, axis == "y" and center.y or along.y
      local z = path.ground_at(terrain, x, y)
      points[#points + 1] = z and { x, y, z + 0.2 }
    end
    table.insert(parts, { points = points, extra = true })
  end
  return parts
end

return stroke
