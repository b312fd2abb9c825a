--- The plane that lies nearest to some vertices, in the least-squares sense.
local transform = require("drumlin.transform")
local vec3 = require("drumlin.vec3")

local plane = {}

--- Turns a symmetric 3 x 3 matrix diagonal by Jacobi rotations.
---@param matrix number[][] left with the eigenvalues on its diagonal
---@return number[][] eigenvectors one to a row
local function diagonalize(matrix)
  local vectors = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
  for step = 0, 23 do
    local p, q = step % 3 + 1, (step + 1) % 3 + 1
    local angle = 0.5 * math.atan2(2 * matrix[p][q], matrix[p][p] - matrix[q][q])
    local cos, sin = math.cos(angle), math.sin(angle)
    for _, row in ipairs(matrix) do
      row[p], row[q] = cos * row[p] + sin * row[q], cos * row[q] - sin * row[p]
    end
    for _, rows in ipairs({ matrix, vectors }) do
      for k = 1, 3 do
        rows[p][k], rows[q][k] = cos * rows[p][k] + sin * rows[q][k], cos * rows[q][k] - sin * rows[p][k]
      end
    end
  end
  return vectors
end

--- Through the selected vertices. Refuses if they do not span a plane.
---@param terrain Terrain
---@return Vec3 center, Vec3 normal
function plane.fit(terrain)
  local center = transform.vertex_center(terrain)
  local xx, xy, xz, yy, yz, zz = 0, 0, 0, 0, 0, 0
  terrain:each_position(function(x, y, z)
    x, y, z = x - center.x, y - center.y, z - center.z
    xx, xy, xz, yy, yz, zz = xx + x * x, xy + x * y, xz + x * z, yy + y * y, yz + y * z, zz + z * z
  end)
  local covariance = { { xx, xy, xz }, { xy, yy, yz }, { xz, yz, zz } }
  local vectors = diagonalize(covariance)
  local order = { 1, 2, 3 }
  table.sort(order, function(a, b)
    return covariance[a][a] < covariance[b][b]
  end)
  if covariance[order[2]][order[2]] <= 1e-12 * (xx + yy + zz) then
    refuse("a plane needs three vertices that are not in a line")
  end
  return center, vec3(table.unpack(vectors[order[1]]))
end

return plane
