--- Cameras for `scene.draw`: one that frames a scene, and the one that a `camera` param names.
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

local camera = {}

--- Where each stands: its compass bearing from the scene, and its angle above level.
local SIDES = { top = { 180, 90 }, north = { 0, 0 }, east = { 90, 0 }, south = { 180, 0 }, west = { 270, 0 } }
local MARGIN = 1.08

--- A unit vector.
---@param bearing number degrees clockwise from north
---@param elevation number degrees above level
---@return Vec3
function camera.direction(bearing, elevation)
  local turn, rise = math.rad(bearing), math.rad(elevation)
  return vec3(math.sin(turn) * math.cos(rise), math.cos(turn) * math.cos(rise), math.sin(rise))
end

--- As near as it can be with all of a scene in the picture.
---@param root Node
---@param size number[] of the picture
---@param from number[] a bearing and an elevation
---@param fov? number with none, it has no perspective
---@return Camera
function camera.framing(root, size, from, fov)
  local back, up = camera.direction(from[1], from[2]), camera.direction(from[1], from[2] + 90)
  local right, aspect = up:cross(back), size[1] / size[2]
  -- How far each side of the view leans out in a metre. The scene has to be inside all four.
  local rise = math.tan(math.rad(fov or 0) / 2) / MARGIN
  local sides =
    { right + back * rise * aspect, back * rise * aspect - right, up + back * rise, back * rise - up }
  local reach = scene.reach(root, { sides[1], sides[2], sides[3], sides[4], back, -back })
    or refuse("there is nothing to draw")
  local width, height, depth = reach[1] + reach[2], reach[3] + reach[4], reach[5] + reach[6]
  local middle = right * (reach[1] - reach[2]) / 2 + up * (reach[3] - reach[4]) / 2
  local span = math.max(height, width / aspect)
  local distance = fov and span / (2 * rise) or reach[5] + math.max(depth, span)
  -- A lone point has no size to go by.
  distance = distance - reach[5] > 1e-9 and distance or reach[5] + math.max(depth, 1)
  local eye, gap = middle + back * distance, distance - reach[5]
  return {
    eye = eye,
    target = eye - back * (gap + depth / 2),
    up = up,
    fov = fov,
    span = not fov and (span > 1e-9 and span * MARGIN or 1) or nil,
    near = math.min(0.05, gap / 2),
  }
end

--- Reads text such as "eye=0,-90,40 target=0,0,0 fov=40". Nothing if it has no "=".
---@param text string
---@return Camera?
function camera.parse(text)
  if not text:find("=") then
    return nil
  end
  local read = {}
  for word in text:gsub("%s*([=,])%s*", "%1"):gmatch("[^%s;]+") do
    local name, value = word:match("^(%a+)=(.*)$")
    local wanted, numbers =
      ({ eye = 3, target = 3, up = 3, fov = 1, span = 1 })[name], string.split(value or "", ",")
    if #numbers ~= wanted then
      refuse(
        ("'%s' is not part of a camera: that has eye=X,Y,Z, target=X,Y,Z, and maybe up=X,Y,Z, fov=DEGREES or span=METRES"):format(
          word
        )
      )
    end
    local x, y, z = tonumber(numbers[1]), tonumber(numbers[2] or 0), tonumber(numbers[3] or 0)
    read[name] = x and y and z and (wanted == 3 and vec3(x, y, z) or x)
      or refuse(("'%s' of the camera is not made of numbers"):format(word))
  end
  if not (read.eye and read.target) or read.eye == read.target then
    refuse("a camera needs an eye and a target, and they must differ")
  elseif
    not (read.fov == nil or read.fov >= 0.01 and read.fov <= 179) or not (read.span == nil or read.span > 0)
  then
    refuse("a camera's fov is from 0.01 to 179 degrees, and its span above 0")
  end
  return read
end

---@param name string
---@return boolean
function camera.is_built_in(name)
  return name == "auto" or SIDES[name:lower()] ~= nil
end

--- The value of a `camera` param. Only "auto" and the sides frame the scene.
---@param terrain Terrain for its saved views
---@param text string
---@param frame fun(from: number[]?): Camera gets a side's bearing and elevation, or nothing for "auto"
---@return Camera
function camera.named(terrain, text, frame)
  local view = terrain:object(text)
  if view and view.kind == "view" then
    local saved = table.clone(view.data)
    saved.eye = view.position
    return saved
  elseif text == "" or camera.is_built_in(text) then
    return frame(SIDES[text:lower()])
  end
  local known = { "auto", "top", "north", "east", "south", "west" }
  for _, name in ipairs(terrain:object_names()) do
    known[#known + 1] = terrain:object(name).kind == "view" and name or nil
  end
  return camera.parse(text)
    or refuse(("there is no camera '%s'; there are %s"):format(text, table.concat(known, ", ")))
end

return camera
