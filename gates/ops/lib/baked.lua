-- Reads baked meshes into plain tables, for the gates of the bake.
local vec3 = require("drumlin.vec3")

local baked = {}

local function floats(values, index, count)
  local found = {}
  for slot = 1, count do
    found[slot] = buffer.readf32(values, 4 * (count * index + slot - 1))
  end
  return found
end

-- Each has three corners, a class, a normal and an area.
function baked.triangles(mesh)
  local all, read = {}, {}
  for _, name in ipairs({ "positions", "normals", "colors", "uvs", "lightmap", "sites", "triangles" }) do
    read[name] = mesh:read(name)
  end
  for index = 0, mesh.triangles - 1 do
    local triangle =
      { class = ({ "floor", "wall", "cap", "roof" })[buffer.readu32(read.triangles, 16 * index + 12) + 1] }
    for slot = 1, 3 do
      local corner = buffer.readu32(read.triangles, 16 * index + 4 * slot - 4)
      local x, y, z =
        buffer.readf64(read.positions, 24 * corner),
        buffer.readf64(read.positions, 24 * corner + 8),
        buffer.readf64(read.positions, 24 * corner + 16)
      triangle[slot] = {
        at = vec3(x, y, z),
        key = ("%.17g %.17g %.17g"):format(x + 0, y + 0, z + 0),
        normal = vec3(table.unpack(floats(read.normals, corner, 3))),
        color = floats(read.colors, corner, 4),
        uv = floats(read.uvs, corner, 2),
        lightmap = floats(read.lightmap, corner, 2),
        patch = buffer.readu32(read.sites, 16 * corner + 4),
      }
    end
    local across = (triangle[2].at - triangle[1].at):cross(triangle[3].at - triangle[1].at)
    triangle.normal, triangle.area, all[index + 1] = across:unit(), across:length() / 2, triangle
  end
  return all
end

-- The triangles of a bake in one chunk, and that chunk.
function baked.run(terrain, params)
  local _, chunks = ops.bake(terrain, params)
  return baked.triangles(chunks[1].levels[1]), chunks[1]
end

function baked.each_corner(triangles, visit)
  for _, triangle in ipairs(triangles) do
    for _, corner in ipairs(triangle) do
      visit(corner, triangle)
    end
  end
end

-- At a place, on the side that faces a way.
function baked.color(triangles, at, facing)
  for _, triangle in ipairs(triangles) do
    for _, corner in ipairs(triangle) do
      if
        (corner.at - vec3(table.unpack(at))):length() < 1e-6
        and triangle.normal:dot(vec3(table.unpack(facing or { 0, 0, 1 }))) > 0.7
      then
        return corner.color
      end
    end
  end
  error("no corner at " .. table.concat(at, ", "), 2)
end

function baked.area(triangles, class)
  local sum = 0
  for _, triangle in ipairs(triangles) do
    sum = sum + ((not class or triangle.class == class) and triangle.area or 0)
  end
  return sum
end

-- The length of the sides that no other triangle runs back along.
function baked.rim(...)
  local sides, sum = {}, 0
  for _, triangles in ipairs({ ... }) do
    for _, triangle in ipairs(triangles) do
      for index, from in ipairs(triangle) do
        local to = triangle[index % 3 + 1]
        local is_twin = sides[to.key .. from.key]
        sides[is_twin and to.key .. from.key or from.key .. to.key] = not is_twin
            and (to.at - from.at):length()
          or nil
      end
    end
  end
  for _, length in pairs(sides) do
    sum = sum + length
  end
  return sum
end

function baked.names(parts)
  local names = {}
  for _, part in ipairs(parts) do
    for _, object in ipairs(part.mesh:objects()) do
      names[#names + 1] = (part.prefix or "") .. object.name .. (part.suffix or "")
    end
  end
  return table.concat(names, " ")
end

-- How far along a ray it meets a mesh, from either side.
function baked.cast(mesh, count, ray)
  local rays, found = buffer.create(48 * count), {}
  for index = 1, count do
    local from, way = ray(index)
    from:write(rays, 48 * index - 48)
    way:write(rays, 48 * index - 24)
  end
  local distances = mesh:cast(rays, 1000)
  for index = 1, count do
    found[index] = buffer.readf64(distances, 8 * index - 8)
  end
  return found
end

function baked.hills(count)
  local terrain = require("drumlin.gate").grid(count)
  ops.noise(terrain, { amplitude = 9, scale = 60 })
  return terrain
end

return baked
