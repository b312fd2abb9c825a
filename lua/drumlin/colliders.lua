--- What things bump into: a second, coarser pass over the ground, named as each engine wants it.
local chance = require("drumlin.chance")
local lattice = require("drumlin.lattice")
local vec3 = require("drumlin.vec3")

local colliders = {}

local MOST_HULLS, HULL_DEPTH, PROBES = 256, 0.5, 12
-- Beyond this many triangles, there is no hope of so few hulls.
local MOST_TO_JOIN = 16 * MOST_HULLS
local EXTRAS = { collider = true }

---@alias Piece { normal: Vec3, class: integer, [integer]: integer } its points, anticlockwise

--- The two as one, if they share the side that starts at `at` of the first and that is flat and convex.
---@param first Piece
---@param at integer
---@param second Piece
---@param points table<integer, Vec3>
---@return Piece?
local function joined(first, at, second, points)
  local both, start = { normal = first.normal, class = first.class }, table.find(second, first[at])
  for step = 1, #first do
    both[step] = first[(at + step - 1) % #first + 1]
  end
  for step = 1, #second - 2 do
    both[#both + 1] = second[(start + step - 1) % #second + 1]
  end
  for index, point in ipairs(both) do
    local here, after = points[point], points[both[index % #both + 1]]
    local inward, outward = (after - here):unit(), (points[both[(index + 1) % #both + 1]] - after):unit()
    local turn = inward:cross(outward):dot(first.normal)
    if
      turn < -1e-9
      or math.abs((here - points[both[1]]):dot(first.normal)) > 1e-6
      or table.find(both, point) ~= index
    then
      return nil
    end
  end
  return first.normal:dot(second.normal) > 0 and first.class == second.class and both or nil
end

--- Its triangles, joined into flat convex polygons.
---@param mesh BakedMesh
---@return Piece[] pieces, table<integer, Vec3> points
local function convex_pieces(mesh)
  local positions, sites, triangles = mesh:read("positions"), mesh:read("sites"), mesh:read("triangles")
  local points, pieces, owners, kept = {}, {}, {}, {}
  ---@param piece Piece
  local function add(piece)
    pieces[#pieces + 1] = piece
    for index, point in ipairs(piece) do
      owners[point * 2 ^ 26 + piece[index % #piece + 1]] = #pieces
    end
  end
  for at = 0, buffer.len(triangles) - 1, 16 do
    local piece = { class = buffer.readu32(triangles, at + 12) }
    for index = 1, 3 do
      local corner = buffer.readu32(triangles, at + 4 * index - 4)
      piece[index] = buffer.readu32(sites, 16 * corner)
      points[piece[index]] = lattice.point_in(positions, corner)
    end
    piece.normal = (points[piece[2]] - points[piece[1]]):cross(points[piece[3]] - points[piece[1]]):unit()
    if piece.normal:length() > 0 then
      add(piece)
    end
  end
  local is_gone = {}
  -- The list grows as it is walked.
  for number, piece in ipairs(pieces) do
    for index = 1, is_gone[number] and 0 or #piece do
      local other = owners[piece[index % #piece + 1] * 2 ^ 26 + piece[index]]
      local both = other
        and other ~= number
        and not is_gone[other]
        and joined(piece, index, pieces[other], points)
      if both then
        is_gone[number], is_gone[other] = true, true
        add(both)
        break
      end
    end
  end
  for number, piece in ipairs(pieces) do
    kept[#kept + 1] = not is_gone[number] and piece or nil
  end
  return kept, points
end

--- A prism behind each piece, which stops at the far face of a thin wall. Nothing if there would be too many.
---@param mesh BakedMesh
---@param drawn BakedMesh
---@param name string
---@return LevelPart[]?
local function hulls(mesh, drawn, name)
  local pieces, points = convex_pieces(mesh)
  if #pieces > MOST_HULLS then
    return nil
  end
  local rays, parts, objects, counts = buffer.create(48 * PROBES * #pieces), {}, {}, {}
  for index, piece in ipairs(pieces) do
    -- Several, since one may run along the inside of a wall that joins this one.
    for probe = 1, PROBES do
      local sum, total, at = vec3(0, 0, 0), 0.0, 48 * (PROBES * (index - 1) + probe - 1)
      for corner, point in ipairs(piece) do
        local weight = chance.draw(probe, corner) ^ 2
        sum, total = sum + points[point] * weight, total + weight
      end
      local from, way = sum / total - piece.normal * 0.002, -piece.normal
      from:write(rays, at)
      way:write(rays, at + 24)
    end
  end
  for index, object in ipairs(drawn:objects()) do
    objects[index] = object.name
  end
  local depths = mesh:cast(rays, HULL_DEPTH)
  for index, piece in ipairs(pieces) do
    local depth = HULL_DEPTH
    for probe = 1, PROBES do
      depth = math.min(depth, buffer.readf64(depths, 8 * (PROBES * (index - 1) + probe - 1)) + 0.002)
    end
    local back, corners, faces = piece.normal * -depth, {}, { {}, {} }
    local count = #piece
    for corner, point in ipairs(piece) do
      local following = corner % count + 1
      corners[corner], corners[count + corner] = points[point], points[point] + back
      faces[1][corner], faces[2][corner] = corner, 2 * count + 1 - corner
      faces[corner + 2] = { following, corner, count + corner, count + following }
    end
    local owner = objects[table.find(objects, ({ "Floor", "Walls", "Walls", "Roof" })[piece.class + 1]) or 1]
    counts[owner] = (counts[owner] or -1) + 1
    parts[index] = {
      mesh = new_mesh(("%02d"):format(counts[owner]), corners, faces),
      prefix = name:gsub("\0", owner),
      extras = EXTRAS,
    }
  end
  return parts
end

--- Sets the chunk's `colliders`, and whether they go in a file of their own.
---@param chunk Chunk
---@param bake Bake
function colliders.make(chunk, bake)
  local o = bake.o
  local mesh = bake.terrain:tessellate(chunk.patches, {
    tolerance = o.collider_tolerance,
    displace = o.displace,
    floor_slope = o.floor_slope,
    roof_slope = o.roof_slope,
    look = "unseen",
  })
  local is_optimized = o.optimize_colliders or o.target == "unreal"
  mesh:rename({ Floor = "Floor_", Walls = "Walls_", Caps = "Walls_", Roof = "Roof_" })
  if is_optimized then
    mesh:weld(o.weld_distance)
    mesh:dissolve(o.dissolve_angle)
  end
  if o.merge_colliders then
    mesh:rename({ ["*"] = "" })
  end
  if is_optimized and o.merge_colliders then
    mesh:dissolve(o.dissolve_angle)
  end
  local hull_name = ("UCX_%s_\0%s_"):format(chunk.name, o.lods > 1 and "_LOD0" or "")
  chunk.colliders = o.target == "unreal"
      and mesh.triangles <= MOST_TO_JOIN
      and hulls(mesh, assert(chunk.mesh), hull_name)
    or nil
  chunk.has_collider_file = not chunk.colliders
    and (o.target == "unity" or o.target == "unreal" or o.format == "stl")
  if o.target == "unreal" and chunk.has_collider_file then
    bake:warn(
      ('Ground that needs over %d convex hulls has its collider in a file of its own. In Unreal, give that "Use Complex Collision As Simple".'):format(
        MOST_HULLS
      ),
      chunk
    )
  end
  local suffix = o.target == "godot" and "Collider-colonly" or "Collider"
  chunk.colliders = chunk.colliders
    or { { mesh = mesh, prefix = chunk.name .. "_", suffix = suffix, extras = EXTRAS } }
end

return colliders
