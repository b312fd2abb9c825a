--- Colours for the corners of a baked mesh: occlusion, weights to blend by, a path, or distances.
local ground_measures = require("drumlin.ground_measures")
local tile_measures = require("drumlin.tile_measures")
local walk = require("drumlin.walk")

local vertex_paint = {}

local readf32, readf64, writef32 = buffer.readf32, buffer.readf64, buffer.writef32

--- What the modes ask about a point of one patch. Lengths are in metres.
---@class Measures
---@field scale number
---@field rise fun(x: number, y: number, z: number, s: number, t: number): number, number over the floor, and from that to the top
---@field to_crack fun(x: number, y: number, z: number): number
---@field to_path fun(x: number, y: number, z: number): number
---@field distance fun(s: number, t: number): number on foot
---@field soot fun(s: number, t: number): number 1 in a dead end

---@class Route
---@field graph WalkGraph
---@field path? integer[]
---@field distances? table<integer, number>
---@field furthest number

---@param distance number
---@param reach number
---@return number
local function near(distance, reach)
  return math.clamp(1 - distance / reach, 0, 1)
end

--- Each gives red, green, blue and alpha. `hit` is the share of rays that hit, if rays are cast for this patch.
---@type table<string, fun(o: BakeOptions, m: Measures, x: number, y: number, z: number, s: number, t: number, up: number, hit: number?): number, number, number, number>
local MODES = {}

function MODES.ao(o, m, x, y, z, s, t, _, hit)
  if not hit then
    local width, rise, height = 0.15 * m.scale, m.rise(x, y, z, s, t)
    hit = math.max(near(rise, width), near(height - rise, width), near(m.to_crack(x, y, z), width))
  end
  local light = 1 - 0.7 * o.paint_intensity * hit
  return light, light, light, 1
end

function MODES.blend(o, m, x, y, z, s, t, up)
  local full, rise, height = o.paint_intensity, m.rise(x, y, z, s, t)
  local wet = up > 0.9 and rise / height < 0.02 and 1 or near(rise / height, 0.05)
  return full * near(rise / height, 0.25),
    full * near(m.to_crack(x, y, z), 0.15 * m.scale),
    full * wet,
    full * m.soot(s, t)
end

function MODES.path(o, m, x, y, z)
  local share = o.paint_intensity * near(m.to_path(x, y, z), 0.75 * m.scale)
  if o.path_style == "mask" then
    return 0, share, 0, 1
  end
  return 1 - share, 1, 1 - share, 1
end

--- It refuses a marker that is missing.
---@param bake Bake
---@return Route
local function find_route(bake)
  local o, from = bake.o, walk.markers(bake.terrain, bake.o.from)
  local to = o.paint_mode == "path" and walk.markers(bake.terrain, o.to)
  local route = { graph = walk.graph(bake.terrain, from[1].position, o.floor_slope), furthest = 0 }
  local sources = route.graph:at_markers(from)
  if to then
    route.path = route.graph:path(sources, (route.graph:at_markers(to)))
    if not route.path then
      bake:warn(("There is no way from '%s' to '%s', so no path is painted."):format(o.from, o.to))
    end
  else
    route.distances = route.graph:distances(sources)
    for _, distance in pairs(route.distances) do
      route.furthest = math.max(route.furthest, distance)
    end
  end
  return route
end

---@class Painter
---@field reach number how far from a chunk the ground can change its colours
---@field spacing number of the vertices that it needs on free ground
---@field tile_spacing number
---@field private bake Bake
---@field private mode function
---@field private on_tile fun(patch: integer): Measures
---@field private on_ground fun(patches: integer[], around: BakedMesh?): fun(patch: integer): Measures
local Painter = {}
Painter.__index = Painter

--- Does the work that all chunks share.
---@param bake Bake
---@return Painter
function vertex_paint.painter(bake)
  local o, mode = bake.o, bake.o.paint_mode
  local route = (mode == "path" or mode == "distance") and find_route(bake) or nil
  return setmetatable({
    bake = bake,
    reach = route and math.huge
      or mode == "ao" and o.ao_distance
      or (ground_measures.REACH + 2) * math.max(o.paint_scale, o.tile_scale),
    spacing = mode == "path" and o.paint_scale / 2 or o.paint_scale,
    tile_spacing = o.tile_scale / 8,
    on_tile = tile_measures.new(bake.terrain, o, route),
    on_ground = ground_measures.new(bake.terrain, o, route),
    mode = MODES[mode] or function(_, m, _, _, _, s, t)
      local share = o.paint_intensity
        * m.distance(s, t)
        / (route and route.furthest > 0 and route.furthest or 1)
      return share, share, share, 1
    end,
  }, Painter)
end

--- The ground within reach of a chunk, if its colours need that.
---@private
---@param chunk Chunk
---@return BakedMesh?
function Painter:surroundings(chunk)
  local terrain, o, is_needed = self.bake.terrain, self.bake.o, false
  for _, patch in ipairs(self.reach < math.huge and not chunk.is_trial and chunk.patches or {}) do
    is_needed = is_needed
      or o.paint_mode == "ao" and o.ao_method == "rays"
      or not terrain:attribute("patch", patch, "class")
  end
  local options = self.bake:triangles(0)
  options.look, options.tile_spacing, options.shades = o.paint_mode == "ao" and "unseen" or "plain", nil, nil
  options.spacing = o.paint_mode == "blend" and self.spacing or nil
  return is_needed and terrain:tessellate(terrain:patches_in_reach(chunk.patches, self.reach), options) or nil
end

--- Occlusion and a tinted path multiply the colours that the mesh has. The others move those to the second set.
---@param chunk Chunk
function Painter:paint(chunk)
  local terrain, o, mesh, around =
    self.bake.terrain, self.bake.o, assert(chunk.mesh), self:surroundings(chunk)
  local positions, normals, sites, colors =
    mesh:read("positions"), mesh:read("normals"), mesh:read("sites"), mesh:read("colors")
  -- The triangles may stand over a point of the ground by their tolerance.
  local hits = around
      and o.paint_mode == "ao"
      and mesh:occlusion(
        around,
        { rays = o.ao_rays, distance = o.ao_distance, lift = 1.25 * o.tolerance, seed = o.seed }
      )
    or nil
  local multiplies = not o.is_paint_data
  if not multiplies and mesh.has_colors then
    mesh:write("second_colors", colors)
  end
  local on_ground, mode, patch, measures, has_rays =
    self.on_ground(chunk.patches, around), self.mode, nil, nil, false
  for corner = 0, chunk.is_trial and -1 or mesh.corners - 1 do
    local at, xyz = 16 * corner, 24 * corner
    if buffer.readu32(sites, at + 4) ~= patch then
      patch = buffer.readu32(sites, at + 4)
      if mesh.corners > 1e6 then
        progress(corner / mesh.corners, "Painting vertices")
      end
      local is_tile = terrain:attribute("patch", patch, "class")
      has_rays = hits ~= nil and (not is_tile or o.ao_method == "rays")
      measures = not has_rays and (is_tile and self.on_tile or on_ground)(patch)
    end
    local red, green, blue, alpha = mode(
      o,
      measures,
      readf64(positions, xyz),
      readf64(positions, xyz + 8),
      readf64(positions, xyz + 16),
      readf32(sites, at + 8),
      readf32(sites, at + 12),
      readf32(normals, 12 * corner + 8),
      hits and has_rays and readf32(hits, 4 * corner) or nil
    )
    writef32(colors, at, multiplies and red * readf32(colors, at) or red)
    writef32(colors, at + 4, multiplies and green * readf32(colors, at + 4) or green)
    writef32(colors, at + 8, multiplies and blue * readf32(colors, at + 8) or blue)
    writef32(colors, at + 12, alpha)
  end
  mesh:write("colors", colors)
  if around then
    around:free()
  end
end

return vertex_paint
