--- Where the ground turns into a tube: a smooth loop inside a mouth, whose rim follows the corners of patches.

local vec3 = require("drumlin.vec3")

local lip = {}

--- A place on the ground for each corner of the rim. All is measured in patches, and not in metres, since on a
--- cliff they are sheared, and the nearest place to a corner can lie behind the next.
---@param terrain Terrain
---@param of Mouth
---@return { position: Vec3, normal: Vec3, along: Vec3 }[]
function lip.inside(terrain, of)
  local count, hits, loop = #of.sides, {}, {}
  local depth, blur = math.min(0.85, count / 28), math.min(1.2, count / 10)
  for corner = 1, count do
    local sum, total = vec3(0, 0, 0), 0
    for step = -4, 3 do
      local index, weight = (corner + step - 1) % count + 1, math.exp(-((step + 0.5) / blur) ^ 2 / 2)
      local side = of.sides[index]
      local middle = (side.position + of.sides[index % count + 1].position) / 2
      sum, total = sum + (middle + side.across * depth) * weight, total + weight
    end
    hits[corner] = assert(terrain:nearest(sum / total))
  end
  -- Its sharp ends are drawn in. No place slides along it, or moves out towards the rim.
  for pass = 0, math.floor(count / 5) * count - 1 do
    local corner = pass % count + 1
    local hit, before, after =
      hits[corner], hits[(corner - 2) % count + 1].position, hits[corner % count + 1].position
    local inward, span = hit.normal:cross(after - before):unit(), (after - before):length()
    local bulge = (before - hit.position):dot(inward) - span * math.pi / count / 2
    hits[corner] = bulge > 0 and assert(terrain:nearest(hit.position + inward * (bulge * 0.7))) or hit
  end
  for corner, hit in ipairs(hits) do
    local along = hits[corner % count + 1].position - hits[(corner - 2) % count + 1].position
    along = (along - hit.normal * along:dot(hit.normal)):unit()
    loop[corner] = { position = hit.position, normal = hit.normal, along = along }
  end
  return loop
end

return lip
