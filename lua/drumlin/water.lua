--- The surfaces of water, as meshes: sheets, and rivers.
local curve = require("drumlin.curve")
local followers = require("drumlin.followers")
local layers = require("drumlin.layers")
local objects = require("drumlin.objects")
local path = require("drumlin.path")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

local water = {}

-- A river is this full, so that its edges lie under its banks.
local FULL = 0.75

---@param sheet Object
---@return BakedMesh
local function of_sheet(sheet)
  local data, points = setmetatable(sheet.data, { __index = objects.DEFAULTS.water }), {}
  local along = vec3(math.cos(math.rad(data.turn)), math.sin(math.rad(data.turn)), 0)
  for index, way in ipairs({ { 1, 1 }, { -1, 1 }, { -1, -1 }, { 1, -1 } }) do
    points[index] = sheet.position
      + along * (way[1] * data.width / 2)
      + vec3(-along.y, along.x, 0) * (way[2] * data.depth / 2)
  end
  return new_mesh(sheet.name, points, { { 1, 2, 3, 4 } }, { color = data.color, opacity = data.opacity })
end

--- Level across, and never rising downstream.
---@param terrain Terrain
---@param river Curve
---@return BakedMesh
local function of_river(terrain, river)
  local samples, levels, points, faces = curve.trace(terrain, river), {}, {}, {}
  for index, sample in ipairs(samples) do
    levels[index] = (path.ground_at(terrain, sample[1], sample[2], sample[3]) or sample[3])
      + FULL * followers.params(river).depth
  end
  local step = levels[1] >= levels[#levels] and 1 or -1
  for index = step == 1 and 2 or #levels - 1, step == 1 and #levels or 1, step do
    levels[index] = math.min(levels[index], levels[index - step])
  end
  for index, sample in ipairs(samples) do
    local before, after = samples[index - 1] or sample, samples[index + 1] or sample
    local middle, left =
      vec3(sample[1], sample[2], levels[index]),
      vec3(before[2] - after[2], after[1] - before[1], 0):unit() * (sample[4] / 2)
    points[2 * index - 1], points[2 * index] = middle + left, middle - left
    faces[#faces + 1] = index > 1 and { 2 * index - 3, 2 * index - 2, 2 * index, 2 * index - 1 } or nil
  end
  return new_mesh(
    river.name,
    points,
    faces,
    { color = objects.DEFAULTS.water.color, opacity = objects.DEFAULTS.water.opacity }
  )
end

--- Each is one object, with the name of its sheet or its curve. Hidden sheets and muted rivers are left out.
---@param terrain Terrain
---@return BakedMesh[]
function water.meshes(terrain)
  local meshes = {}
  for _, sheet in ipairs(objects.of_kind(terrain, "water")) do
    meshes[#meshes + 1] = sheet.data.shown ~= false and of_sheet(sheet) or nil
  end
  local rivers = water.rivers(terrain)
  return table.move(rivers, 1, #rivers, #meshes + 1, meshes)
end

--- But for those that are muted.
---@param terrain Terrain
---@return BakedMesh[]
function water.rivers(terrain)
  local meshes = {}
  for _, followed in ipairs(followers.all(terrain)) do
    local is_river = followers.params(followed).kind == "river"
      and not assert(layers.find(terrain, followed.data.layer)).muted
    meshes[#meshes + 1] = is_river and of_river(terrain, followed) or nil
  end
  return meshes
end

---@param meshes BakedMesh[]
---@return Node
function water.node(meshes)
  local nodes = {}
  for index, mesh in ipairs(meshes) do
    nodes[index] =
      scene.model(mesh:model({}), { color = mesh.color, opacity = mesh.opacity, two_sided = true })
  end
  return scene.group(nodes)
end

return water
