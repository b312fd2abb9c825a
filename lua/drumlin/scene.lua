--- Scenes, for pictures and for overlays. A scene is a tree of nodes, and a shape of your own is any
--- function that returns one.
local native = require("drumlin.native")
local vec3 = require("drumlin.vec3")

local scene = {}

--- Every node takes these, and hands them down to the nodes in it.
---@class NodeOptions
---@field translate? Point
---@field rotate? Point degrees about x, then y, then z
---@field scale? number|Point it comes first; a mirror keeps fronts in front
---@field key? string otherwise its path, such as "2/1"; ties are drawn in the order of keys
---@field layer? integer of two faces in one plane, the higher goes on top
---@field color? string|Point white unless given
---@field opacity? number
---@field lit? boolean by the viewport's sun and sky, at each pixel
---@field two_sided? boolean otherwise backs are not drawn
---@field flipped? boolean its backs are its fronts
---@field sort? "general"|"convex"|"atomic" makes it a sort group
---@field on_click? fun(hit: SceneHit): string?, table? in the viewport, it may return an op to pick up
---@field on_top? boolean for lines and labels: nothing hides them
---@field pass? "first"|"last" for lines, labels and what an effect adds: under all else, or over it

--- These hold only for the node itself.
---@class LeafOptions: NodeOptions
---@field width? number of a line, in pixels; 1 unless given
---@field lift? number a line or a label counts as this many pixels nearer
---@field size? number of a label, in pixels; 14 unless given
---@field pin? boolean a label stands above a dot
---@field normals? Point[] for each point of a mesh
---@field painted? boolean if false, ground is of one colour
---@field detail? number the side of a triangle of ground or of a dense model, in pixels; 10 unless the picture is large
---@field solid? boolean an effect removes nothing and makes nothing translucent, so what it hides is dropped

---@class Node
---@field kind string
---@field options NodeOptions

local SHARED =
  "translate rotate scale key layer color opacity lit two_sided flipped sort on_click on_top pass"
local KEYS = {}
for kind, own in pairs({
  group = " solid",
  mesh = " normals",
  model = " detail",
  plinth = "",
  terrain = " painted detail",
  lines = " width lift",
  label = " size lift pin",
}) do
  KEYS[kind] = string.split(SHARED .. own, " ")
end

---@generic T: table
---@param kind string
---@param options? NodeOptions
---@param fields T
---@return T
local function node(kind, options, fields)
  if options then
    -- Now, so that a mistake is blamed on its own line.
    native.check_keys(options, KEYS[kind])
  end
  local made = fields --[[@as Node]]
  made.kind, made.options = kind, options or {}
  return made
end

---@param point any
---@return Vec3
local function as_vec3(point)
  return #point == 3 and vec3(point[1], point[2], point[3]) or vec3(point.x, point.y, point.z)
end

---@param children Node[]
---@param options? NodeOptions
---@return Node
function scene.group(children, options)
  return node("group", options, { children = children })
end

--- A group whose items pass through `callback` once they are sorted. The viewport runs no effects.
---@param name string for the message if it fails
---@param callback Effect
---@param children Node[]
---@param options? LeafOptions
---@return Node
function scene.effect(name, callback, children, options)
  return node("group", options, { children = children, name = name, callback = callback })
end

--- Two-sided and lit, unless `options` say otherwise. Only in a picture.
---@param terrain Terrain
---@param options? LeafOptions
---@return Node
function scene.terrain(terrain, options)
  options = table.clone(options or {})
  options.two_sided, options.lit = options.two_sided ~= false, options.lit ~= false
  return node("terrain", options, { terrain = terrain:snapshot() })
end

--- Walls from the rim of the terrain before it in the scene, straight down.
---@param bottom number
---@param options? NodeOptions
---@return Node
function scene.plinth(bottom, options)
  return node("plinth", options, { bottom = bottom })
end

--- What `read_mesh` gave, in its file's own axes.
---@param mesh Mesh
---@param options? LeafOptions
---@return Node
function scene.model(mesh, options)
  return node("model", options, { mesh = mesh })
end

---@param points Point[]
---@param faces integer[][] each anticlockwise seen from its front, with any number of corners
---@param options? LeafOptions
---@return Node
function scene.mesh(points, faces, options)
  return node("mesh", options, { points = points, faces = faces })
end

--- One flat face, such as a triangle or a quad, anticlockwise seen from its front.
---@param points Point[]
---@param options? LeafOptions
---@return Node
function scene.face(points, options)
  local face = {}
  for index in ipairs(points) do
    face[index] = index
  end
  return scene.mesh(points, { face }, options)
end

---@param sides integer
---@param radius number
---@param z number
---@param points Point[] they are added to these
---@return Point[]
local function ring(sides, radius, z, points)
  for side = 0, sides - 1 do
    local angle = 2 * math.pi * side / sides
    points[#points + 1] = { radius * math.cos(angle), radius * math.sin(angle), z }
  end
  return points
end

--- The faces between rings of points that follow each other, and over both ends.
---@param sides integer
---@param rings integer
---@return integer[][]
local function skin(sides, rings)
  local faces = { {}, {} }
  for side = 1, sides do
    faces[1][side], faces[2][side] = sides + 1 - side, (rings - 1) * sides + side
    for first = 0, (rings - 2) * sides, sides do
      local here, next = first + side, first + side % sides + 1
      faces[#faces + 1] = { here, next, next + sides, here + sides }
    end
  end
  return faces
end

--- A regular polygon round the origin, facing up.
---@param sides integer
---@param radius number to its corners
---@param options? LeafOptions
---@return Node
function scene.polygon(sides, radius, options)
  return scene.face(ring(sides, radius, 0, {}), options)
end

--- That polygon, raised.
---@param sides integer
---@param radius number
---@param height number
---@param options? LeafOptions
---@return Node
function scene.prism(sides, radius, height, options)
  return scene.mesh(ring(sides, radius, height, ring(sides, radius, 0, {})), skin(sides, 2), options)
end

local BOX = skin(4, 2)

--- With its centre at the origin.
---@param size Point
---@param options? LeafOptions
---@return Node
function scene.box(size, options)
  local x, y, z = (as_vec3(size) / 2):unpack()
  local points = {}
  for _, level in ipairs({ -z, z }) do
    table.move(
      { { x, y, level }, { -x, y, level }, { -x, -y, level }, { x, -y, level } },
      1,
      4,
      #points + 1,
      points
    )
  end
  return scene.mesh(points, BOX, options)
end

--- Round a path, with closed ends.
---@param path Point[]
---@param radius number
---@param sides? integer 12 unless given
---@param options? LeafOptions
---@return Node
function scene.tube(path, radius, sides, options)
  local points, across = {}, vec3(0.6, 0.8, 0.01)
  sides = sides or 12
  for index, point in ipairs(path) do
    local along = (as_vec3(path[index + 1] or point) - as_vec3(path[index - 1] or point)):unit()
    -- Each ring starts as near as it can to where the last did, so the tube does not twist.
    local up = along:cross(across):length() > 1e-6 and along:cross(across):unit()
      or along:cross(vec3(0, 0, 1)):unit()
    across = up:cross(along)
    for _, offset in ipairs(ring(sides, radius, 0, {})) do
      points[#points + 1] = as_vec3(point) + across * offset[1] + up * offset[2]
    end
  end
  return scene.mesh(points, #path > 1 and skin(sides, #path) or {}, options)
end

--- Segments that are added one by one. Those that meet are drawn as one line.
---@class Pen: Node
---@field private segments buffer
---@field private count integer
local Pen = {}
Pen.__index = Pen

---@param x number
---@param y number
---@param z number
---@param to_x number
---@param to_y number
---@param to_z number
function Pen:add(x, y, z, to_x, to_y, to_z)
  local segments, at = self.segments, self.count * 48
  if at == buffer.len(segments) then
    segments = buffer.create(2 * at)
    buffer.copy(segments, 0, self.segments)
  end
  buffer.writef64(segments, at, x)
  buffer.writef64(segments, at + 8, y)
  buffer.writef64(segments, at + 16, z)
  buffer.writef64(segments, at + 24, to_x)
  buffer.writef64(segments, at + 32, to_y)
  buffer.writef64(segments, at + 40, to_z)
  self.segments, self.count = segments, self.count + 1
end

---@param options? LeafOptions
---@return Pen
function scene.pen(options)
  return setmetatable(node("lines", options, { segments = buffer.create(96), count = 0 }), Pen)
end

--- It is cut where it passes behind a face, and shows on one that it lies on.
---@param points Point[]
---@param options? LeafOptions
---@return Node
function scene.line(points, options)
  local pen = scene.pen(options)
  for index = 2, #points do
    local from, to = as_vec3(points[index - 1]), as_vec3(points[index])
    pen:add(from.x, from.y, from.z, to:unpack())
  end
  return pen
end

--- Upright text, which shows if its place can be seen.
---@param text string
---@param at Point
---@param options? LeafOptions
---@return Node
function scene.label(text, at, options)
  return node("label", options, { text = text, at = at })
end

---@class Camera
---@field eye Point
---@field target Point
---@field up? Point Z unless given; north, when it looks straight down
---@field fov? number from top to bottom, in degrees; 50 unless given
---@field span? number metres from top to bottom, for a view with no perspective
---@field near? number what is nearer is clipped; 0.05 m unless given

---@class DrawOptions
---@field size integer[] width and height
---@field camera Camera
---@field background? (string|Point)[] the colours at its top and bottom; otherwise it is transparent
---@field sun? Point the way to it
---@field shadows? boolean
---@field exposure? number of what is lit; at 1 it is as bright as the viewport
---@field mode? "exact"|"fast"
---@field epsilon? number faces nearer to each other than this have no order; 0.001 m unless given
---@field occlusion? boolean if false, hidden polygons stay in the list
---@field smooth? boolean if false, polygons are not anti-aliased

--- `files.save` writes it as PNG or SVG, and an op whose purpose is "picture" returns it.
---@param root Node
---@param options DrawOptions
---@return Picture
function scene.draw(root, options)
  return native.draw(root, options)
end

--- For each direction, the largest dot product that a point of the scene has with it. Nothing if it is empty.
---@param root Node
---@param directions Point[]
---@return number[]?
function scene.reach(root, directions)
  return native.reach(root, directions)
end

--- Casts rays at a scene's faces, from either side.
---@param root Node with no ground in it
---@param count integer
---@param ray fun(index: integer): number, number, number, number, number, number from 0; its origin and its direction
---@return fun(index: integer): number? distance in lengths of the direction
function scene.cast(root, count, ray)
  local rays = setmetatable({ segments = buffer.create(48 * count), count = 0 }, Pen)
  for index = 0, count - 1 do
    rays:add(ray(index))
  end
  local distances = native.cast(root, rawget(rays, "segments"))
  return function(index)
    local distance = buffer.readf64(distances, 8 * index)
    return distance < math.huge and distance or nil
  end
end

return scene
