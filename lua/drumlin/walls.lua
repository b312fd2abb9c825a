--- Walls that stand on the edges of a floor. The edge holds a wall's name, height and thickness, and the wall's
--- patches are made from that, so they follow the edge. Walls of one height are joined, and mitred where they meet.
local control = require("drumlin.control")
local tiles = require("drumlin.tiles")
local vec3 = require("drumlin.vec3")
local weave = require("drumlin.weave")

local walls = {}

-- In thicknesses: how far a mitre may reach where two walls meet at a sharp angle.
local LONGEST_MITRE = 3

--- A vertex of a wall: so far from a vertex of the floor.
---@class Post
---@field key string
---@field base integer
---@field offset Vec3
---@field vertex? integer

--- A wall as it leaves one of its vertices.
---@class Spoke
---@field edge integer
---@field name string
---@field height number
---@field thickness number
---@field way Vec3 level, and of length 1
---@field left Post[] at the bottom and at the top, like the rest
---@field right Post[]
---@field middle Post[]
---@field is_end boolean

---@param spoke Spoke
---@param following Spoke anticlockwise
---@return Vec3
local function mitre(spoke, following)
  local left = vec3(-spoke.way.y, spoke.way.x, 0) * (spoke.thickness / 2)
  local right = vec3(following.way.y, -following.way.x, 0) * (following.thickness / 2)
  local sine, most = spoke.way:cross(following.way).z, LONGEST_MITRE * spoke.thickness
  if math.abs(sine) < 1e-3 then
    return (left + right) / 2
  end
  return left + spoke.way * math.clamp((right - left):cross(following.way).z / sine, -most, most)
end

--- Along a bind, the wall stands on the fine edges.
---@param terrain Terrain
---@param edge integer
---@return boolean
local function can_carry(terrain, edge)
  local info = terrain:edge(edge)
  return #info.patches > 0 and info.role ~= "host"
end

--- The walls at a vertex, by edge, with their posts.
---@param terrain Terrain
---@param vertex integer
---@return table<integer, Spoke>
local function junction(terrain, vertex)
  local spokes, alike, heights = {}, {}, {}
  local here = (terrain:attribute("vertex", vertex, "corner") or "") .. "@" .. vertex
  ---@param key string
  ---@param offset Vec3
  ---@param height number
  ---@return Post[]
  local function posts(key, offset, height)
    return {
      { key = key .. "b", base = vertex, offset = offset },
      { key = key .. "t", base = vertex, offset = offset + vec3(0, 0, height) },
    }
  end
  for _, edge in ipairs(terrain:vertex(vertex).edges) do
    local name = terrain:attribute("edge", edge, "wall")
    if name and can_carry(terrain, edge) then
      local way, height =
        terrain:offset(control.handle_at(terrain, edge, vertex)),
        terrain:attribute("edge", edge, "wall_height")
      local spoke = { edge = edge, name = name, height = height, way = vec3(way.x, way.y, 0):unit() }
      spoke.thickness, spoke.angle =
        terrain:attribute("edge", edge, "wall_thickness"), math.atan2(way.y, way.x)
      spokes[edge] = spoke
      if spoke.thickness == 0 then
        spoke.middle = posts(here .. "/" .. edge, vec3(0, 0, 0), height)
      else
        heights[#heights + 1], alike[height] = not alike[height] and height or nil, alike[height] or {}
        table.insert(alike[height], spoke)
      end
    end
  end
  for _, height in ipairs(heights) do
    local round, middle = alike[height], posts(here .. "^" .. height, vec3(0, 0, 0), height)
    table.sort(round, function(a, b)
      return a.angle < b.angle or a.angle == b.angle and a.edge < b.edge
    end)
    for index, spoke in ipairs(round) do
      local following, aside =
        round[index % #round + 1], vec3(-spoke.way.y, spoke.way.x, 0) * (spoke.thickness / 2)
      spoke.middle, spoke.is_end = middle, #round == 1
      spoke.left = posts(here .. "<" .. spoke.edge, spoke.is_end and aside or mitre(spoke, following), height)
      following.right = spoke.is_end and posts(here .. ">" .. spoke.edge, aside * -1, height) or spoke.left
    end
  end
  return spokes
end

--- Each patch of a wall: its part's name, its class, and its posts anticlockwise from the top left.
---@param a Spoke
---@param b Spoke from its other end
---@return any[][]
local function parts(a, b)
  if a.thickness == 0 then
    return { { "sheet", "wall", a.middle[2], a.middle[1], b.middle[1], b.middle[2] } }
  end
  local all = {}
  for index, ends in ipairs({ { a, b }, { b, a } }) do
    local near, far = ends[1], ends[2]
    all[#all + 1] = { "face " .. index, "wall", near.right[2], near.right[1], far.left[1], far.left[2] }
    all[#all + 1] = { "top " .. index, "roof", near.middle[2], near.right[2], far.left[2], far.middle[2] }
    if near.is_end then
      all[#all + 1] =
        { "left cap " .. index, "cap", near.left[2], near.left[1], near.middle[1], near.middle[2] }
      all[#all + 1] =
        { "right cap " .. index, "cap", near.middle[2], near.middle[1], near.right[1], near.right[2] }
    end
  end
  return all
end

--- Gives an edge of a wall the curve of the floor's edge if it runs along that, and else makes it straight.
---@param terrain Terrain
---@param edge integer
---@param from Post
---@param to Post
---@param floor integer
local function shape(terrain, edge, from, to, floor)
  for _, ends in ipairs({ { from, to }, { to, from } }) do
    local near, far = ends[1], ends[2]
    local under = near.base == far.base and control.vertex(near.base)
      or control.handle_at(terrain, floor, near.base)
    local offset = near.offset
    if near.base == far.base then
      offset = offset + (far.offset - offset) / 3
    else
      -- A mitre slides the post along the wall, and a third of that is left at the handle.
      local way = (terrain:position(control.vertex(far.base)) - terrain:position(control.vertex(near.base))):unit()
      offset = offset + way * (way:dot(far.offset - offset) / 3)
    end
    terrain:place(control.handle_at(terrain, edge, near.vertex), offset, { [under] = 1 })
  end
end

---@param terrain Terrain
---@param edge integer
---@param ends integer[]
---@return boolean
local function is_straight(terrain, edge, ends)
  local third = (terrain:position(control.vertex(ends[2])) - terrain:position(control.vertex(ends[1]))) / 3
  return (terrain:offset(control.handle(edge, 1)) - third):length()
      + (terrain:offset(control.handle(edge, 2)) + third):length()
    < 1e-9
end

---@class WallJob
---@field terrain Terrain
---@field before Terrain
---@field spokes fun(vertex: integer): table<integer, Spoke>
---@field weavers table<integer, Weaver> by zone
---@field vertices table<string, integer>
---@field has_layers boolean
---@field has_copied? boolean some paint
---@field added integer[]
---@field floors table<string, integer[]> the edges of each wall

---@param job WallJob
---@param weaver Weaver
---@param post Post
---@return integer
local function raise(job, weaver, post)
  local terrain, terms = job.terrain, not post.vertex and { [control.vertex(post.base)] = 1 }
  if terms and not job.vertices[post.key] then
    local old = job.before:find("vertex", "post", post.key)[1]
    job.vertices[post.key] = old or weaver:vertex(post.offset, terms)
    if old then
      terrain:place(control.vertex(old), post.offset, terms)
    else
      terrain:set_attribute("vertex", job.vertices[post.key], "post", post.key)
    end
  end
  post.vertex = job.vertices[post.key]
  return post.vertex
end

--- Brings the patches of one wall into line with its edges. Those that still have the right corners are kept.
---@param job WallJob
---@param name string
---@return fun() add what has to wait until every wall has given up its old patches
local function renew(job, name)
  local terrain, old, paint, missing = job.terrain, {}, {}, {}
  for _, patch in ipairs(job.before:find("patch", "wall", name)) do
    old[table.concat(terrain:patch(patch).vertices, " ")] = patch
    paint[terrain:attribute("patch", patch, "wall_part") or ""] = patch
  end
  for _, floor in ipairs(job.floors[name] or {}) do
    local info = terrain:edge(floor)
    local under = terrain:patch(info.patches[1])
    job.weavers[under.zone] = job.weavers[under.zone] or weave.new(terrain, under.zone)
    local weaver, is_plain =
      job.weavers[under.zone], not job.has_layers and is_straight(terrain, floor, info.vertices)
    for _, part in ipairs(parts(job.spokes(info.vertices[1])[floor], job.spokes(info.vertices[2])[floor])) do
      local corners = {
        raise(job, weaver, part[3]),
        raise(job, weaver, part[4]),
        raise(job, weaver, part[5]),
        raise(job, weaver, part[6]),
      }
      local signature = next(old) and table.concat(corners, " ")
      missing[#missing + 1] =
        { part, corners, floor, weaver, is_plain, under.order_s, signature and old[signature] }
      old[signature or ""] = nil
    end
  end
  local gone = {}
  for _, patch in pairs(old) do
    gone[#gone + 1] = patch
  end
  table.sort(gone)
  if #gone > 0 then
    weave.remove(terrain, gone)
  end
  return function()
    for _, entry in ipairs(missing) do
      local part, corners, floor, weaver, is_plain, order, patch = table.unpack(entry, 1, 7)
      if patch then
        terrain:set("patch", patch, { manual = false })
      end
      local edges, is_fresh = patch and terrain:patch(patch).edges, not patch and not next(paint)
      if not patch then
        local like = paint[part[1]] or paint["face 1"] or paint.sheet
        local info = like and job.before:patch(like)
        patch, edges = weaver:quad(corners)
        terrain:set(
          "patch",
          patch,
          { order_s = info and info.order_s or order, order_t = info and info.order_t or order }
        )
        job.has_copied = job.has_copied or info and info.painted
        terrain:write_paint(patch, info and info.painted and job.before:read_paint(like) or nil)
        terrain:set_attribute("patch", patch, "wall", name)
        terrain:set_attribute("patch", patch, "wall_part", part[1])
        terrain:set_attribute("patch", patch, "class", part[2])
        if part[1] == "sheet" then
          terrain:set_attribute("patch", patch, "two_sided", true)
        end
        job.added[#job.added + 1] = patch
      end
      for side = 1, is_fresh and is_plain and 0 or 4 do
        shape(terrain, edges[side], part[side + 2], part[side % 4 + 3], floor)
      end
    end
  end
end

--- Makes the patches of the walls at some vertices of the floor, and of those with these names, what their edges say.
---@param terrain Terrain
---@param vertices integer[]
---@param names string[]
---@return integer[] patches those that are new
function walls.rebuild(terrain, vertices, names)
  local junctions, floors = {}, {}
  local job = {
    terrain = terrain,
    before = terrain:snapshot(),
    weavers = {},
    vertices = {},
    added = {},
    floors = floors,
  }
  job.has_layers = #terrain:layers() > 0
  job.spokes = function(vertex)
    junctions[vertex] = junctions[vertex] or junction(terrain, vertex)
    return junctions[vertex]
  end
  local all = table.clone(names)
  for _, vertex in ipairs(vertices) do
    for _, edge in ipairs(terrain:contains("vertex", vertex) and terrain:vertex(vertex).edges or {}) do
      all[#all + 1] = terrain:attribute("edge", edge, "wall")
    end
  end
  local waiting = {}
  for _, name in ipairs(all) do
    if not floors[name] then
      floors[name] = {}
      for _, edge in ipairs(job.before:find("edge", "wall", name)) do
        floors[name][#floors[name] + 1] = can_carry(terrain, edge) and edge or nil
      end
      waiting[#waiting + 1] = renew(job, name)
    end
  end
  for _, add in ipairs(waiting) do
    add()
  end
  terrain:set("vertex", terrain:convert("patch", job.added, "vertex", "touching"), { type = "corner" })
  terrain:set("edge", terrain:convert("patch", job.added, "edge", "touching"), { no_smooth = true })
  if terrain:has_paint() and job.has_copied then
    -- Paint that was copied from a patch that is gone may not fit the new neighbours.
    terrain:mend_tiles(job.added)
  end
  return job.added
end

--- Raises a wall on each of some edges, or changes the one that is there. With no height, it takes them away.
---@param terrain Terrain
---@param land Landscape
---@param edges integer[]
---@param height? number
---@param thickness? number with 0 it is one sheet
---@return integer[] patches those that are new
function walls.set(terrain, land, edges, height, thickness)
  -- So that a large maze holds only some of its walls in Lua at a time.
  local BATCH, added = 4096, {}
  local names, ends, is_listed = {}, {}, {}
  -- A bind is one seam, so all its edges have the wall. The list grows as it is walked.
  edges = table.clone(edges)
  for _, edge in ipairs(edges) do
    is_listed[edge] = true
  end
  for _, edge in ipairs(edges) do
    for _, fine in ipairs(terrain:edge(edge).fine or {}) do
      edges[#edges + 1], is_listed[fine] = not is_listed[fine] and fine or nil, true
    end
  end
  for index, edge in ipairs(edges) do
    names[index] = terrain:attribute("edge", edge, "wall") or land.object.data.tag .. "|" .. edge
    ends[index] = terrain:edge(edge).vertices
    local span = terrain:position(control.vertex(ends[index][1]))
      - terrain:position(control.vertex(ends[index][2]))
    if height and math.sqrt(span.x ^ 2 + span.y ^ 2) < math.max(2 * thickness, 1e-6) then
      refuse(
        ("a wall of %g m is too thick for edge %d: it may be half as thick as that is long"):format(
          thickness,
          edge
        ),
        "edge",
        edge
      )
    end
    terrain:set_attribute("edge", edge, "wall", height and names[index])
  end
  terrain:set_attribute("edge", edges, "wall_height", height)
  terrain:set_attribute("edge", edges, "wall_thickness", height and thickness)
  if height and not land.object.data.follower then
    land:set(terrain, { follower = "follow_walls" })
  end
  -- Walls that were there already may have to be mitred afresh.
  local is_own, touched = {}, {}
  for _, name in ipairs(names) do
    is_own[name] = true
  end
  for _, vertex in ipairs(terrain:convert("edge", edges, "vertex", "touching")) do
    for _, edge in ipairs(terrain:vertex(vertex).edges) do
      local name = terrain:attribute("edge", edge, "wall")
      if name and not is_own[name] then
        touched[#touched + 1], is_own[name] = name, true
      end
    end
  end
  table.move(names, 1, #names, #touched + 1, touched)
  for first = 1, #touched, BATCH do
    local new =
      walls.rebuild(terrain, {}, table.move(touched, first, math.min(first + BATCH - 1, #touched), 1, {}))
    table.move(new, 1, #new, #added + 1, added)
    progress(first / #touched, "Raising walls")
  end
  return added
end

--- The floor tile that a face of a wall looks onto.
---@param terrain Terrain
---@param middle Vec3 of the face
---@param out Vec3
---@param height number of the face
---@return Tile?
function walls.floor_before(terrain, middle, out, height)
  local hit = terrain:pick(middle + out * (0.01 * height), { 0, 0, -1 })
  local tile = hit and hit.distance < 0.75 * height and tiles.of(terrain, { hit.patch })[1]
  return tile and tile:get("class") == "floor" and tile or nil
end

--- Of the walls on some edges.
---@param terrain Terrain
---@param edges integer[]
---@return integer[]
function walls.patches(terrain, edges)
  local all, seen = {}, {}
  for _, edge in ipairs(edges) do
    local name = terrain:attribute("edge", edge, "wall")
    local own = name and not seen[name] and terrain:find("patch", "wall", name) or {}
    seen[name or ""] = true
    table.move(own, 1, #own, #all + 1, all)
  end
  return all
end

return walls
