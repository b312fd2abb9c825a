--- Builds a tube of patches from one mouth to another, ring by ring.

local control = require("drumlin.control")
local lip = require("drumlin.lip")
local mouth = require("drumlin.mouth")
local paint = require("drumlin.paint")
local vec3 = require("drumlin.vec3")

local tube = {}

local TURN = 2 * math.pi

--- An attribute of its patches: "wall", or "collar" for those that lie on the ground round its lips.
tube.MARK = "tube"

--- A cross-section: an ellipse with these half axes, square to `ahead`.
---@alias Section { center: Vec3, ahead: Vec3, side: Vec3, up: Vec3 }

---@class Way
---@field sections Section[]
---@field step number between them
---@field floor number from 0 for an ellipse to 1 for a flat bottom
---@field lip number how far the ground runs on before it turns in, over the mouth's radius
---@field funnel number how far past a mouth the first ring is, likewise

--- The sections along a line. They are level at its middle, and twist as little as can be.
---@param samples Sample[]
---@param step number between them
---@param aspect number
---@param floor number
---@param rounding number
---@return Way
function tube.way(samples, step, aspect, floor, rounding)
  local sections, middle = {}, math.ceil(#samples / 2)
  for pass = 1, #samples do
    local index = pass <= middle and middle + 1 - pass or pass
    local sample, before, after =
      samples[index], samples[index - 1] or samples[index], samples[index + 1] or samples[index]
    local ahead = vec3(after[1] - before[1], after[2] - before[2], after[3] - before[3]):unit()
    local neighbour = sections[index <= middle and index + 1 or index - 1]
    local side = neighbour and neighbour.side
      or ahead:cross(math.abs(ahead.z) < 0.99 and vec3(0, 0, 1) or vec3(0, 1, 0))
    side = (side - ahead * side:dot(ahead)):unit() * (sample[4] / 2)
    sections[index] = {
      center = vec3(sample[1], sample[2], sample[3]),
      ahead = ahead,
      side = side,
      up = side:cross(ahead) * aspect,
    }
  end
  return { sections = sections, step = step, floor = floor, lip = 0.15 + 0.4 * rounding, funnel = 0.5 }
end

--- A point of the tube's wall, and how it moves with the angle.
---@param way Way
---@param along number metres
---@param angle number
---@return Vec3 position, Vec3 round
local function wall(way, along, angle)
  local index, share = math.modf(math.clamp(along / way.step, 0, #way.sections - 1))
  local from, to = way.sections[index + 1], way.sections[index + 2] or way.sections[index + 1]
  local side, up = from.side + (to.side - from.side) * share, from.up + (to.up - from.up) * share
  local center, cos, sin = from.center + (to.center - from.center) * share, math.cos(angle), math.sin(angle)
  return center + side * cos + up * (sin - way.floor / 2 * cos * cos),
    up * (cos + way.floor * cos * sin) - side * sin
end

--- A vertex of a ring, with the edge from it to the next and the column of patches behind that.
---@class Node
---@field vertex integer
---@field edge integer
---@field tiles integer
---@field zone integer
---@field angle number
---@field onward Vec3 the direction in which the next rung leaves it
---@field lip? number the longest that its handle may be
---@field patch? integer

--- A mouth as a ring, with angles that go once round, evenly by length, and as near as that allows to
--- where its vertices lie. Also how far along the way its rim reaches, and which way round it goes.
---@param of Mouth
---@param way Way
---@param is_last boolean then it is walked backwards, to go round as the first does
---@return Node[] ring, number depth, number winding
local function rim_ring(of, way, is_last)
  local section = way.sections[is_last and #way.sections or 1]
  local ring, places, depth, count = {}, {}, 0, #of.sides
  for index = 1, count do
    local corner = of.sides[is_last and (1 - index) % count + 1 or index]
    local side, offset = of.sides[is_last and -index % count + 1 or index], corner.position - of.center
    ring[index] =
      { vertex = corner.from, edge = side.edge, tiles = side.tiles, zone = side.zone, onward = corner.inward }
    ring[index].lip = way.lip * math.min(offset:length(), 1.5 * of.clearance)
    places[index] = vec3(offset:dot(section.side:unit()), offset:dot(section.up:unit()), 0)
    depth = math.max(depth, offset:dot(section.ahead) * (is_last and -1 or 1))
  end
  local lengths, area, x, y = { 0 }, 0, 0, 0
  for index, place in ipairs(places) do
    local following = places[index % count + 1]
    lengths[index + 1], area =
      lengths[index] + (following - place):length() + 1e-3, area + place:cross(following).z
  end
  local winding = area >= 0 and 1 or -1
  for index, place in ipairs(places) do
    ring[index].angle = winding * TURN * lengths[index] / lengths[count + 1]
    local off = math.atan2(place.y, place.x) - ring[index].angle
    x, y = x + math.cos(off), y + math.sin(off)
  end
  for _, node in ipairs(ring) do
    node.angle = node.angle + math.atan2(y, x)
  end
  return ring, depth, winding
end

--- From a node's angle to the next one's.
---@param ring Node[]
---@param index integer
---@param winding number
---@return number
local function sweep(ring, index, winding)
  return winding * (winding * (ring[index % #ring + 1].angle - ring[index].angle) % TURN)
end

---@param terrain Terrain
---@param edge integer
---@param which integer
---@param vertex integer
---@param offset Vec3
local function aim(terrain, edge, which, vertex, offset)
  terrain:place(control.handle(edge, which), offset, { [control.vertex(vertex)] = 1 })
end

--- A row of patches between two rings of as many nodes. Each is recorded in the far ring.
---@param terrain Terrain
---@param near Node[]
---@param far Node[]
local function band(terrain, near, far)
  local rungs, total = {}, 0
  for index, from in ipairs(near) do
    local to = far[index]
    local length = (terrain:position(control.vertex(to.vertex)) - terrain:position(
      control.vertex(from.vertex)
    )):length()
    rungs[index], total = terrain:add_edge(from.vertex, to.vertex), total + length
    aim(terrain, rungs[index], 1, from.vertex, from.onward * math.min(length / 3, from.lip or length))
    aim(
      terrain,
      rungs[index],
      2,
      to.vertex,
      to.onward * (to.lip and math.min(length / 3, to.lip) or -length / 3)
    )
  end
  for index, from in ipairs(near) do
    -- A patch on a rim may be part of a bind there, which cannot cross zones.
    local to = far[index]
    local owner = from.lip and from or to
    to.patch = terrain:add_patch({ from.edge, rungs[index % #near + 1], to.edge, rungs[index] }, owner.zone)
    terrain:set("patch", to.patch, { order_s = paint.order_covering(total / #near), order_t = owner.tiles })
  end
end

--- Opens a mouth, and lays a collar of patches on the ground from its rim to a smooth loop. A tube that began
--- on the rim would carry the corners of the patches there along as ridges.
---@param terrain Terrain
---@param ground Terrain as it was before any mouth was opened
---@param of Mouth
---@return Mouth narrower
function tube.collar(terrain, ground, of)
  local loop, outer, inner, narrower = lip.inside(ground, of), {}, {}, table.clone(of)
  mouth.open(terrain, of)
  for index, side in ipairs(of.sides) do
    local rung, normal = loop[index].position - side.position, loop[index].normal
    local vertex = terrain:add_vertex(rung, { [control.vertex(side.from)] = 1 })
    local onward = (rung - side.normal * rung:dot(side.normal)):unit()
    outer[index] = {
      vertex = side.from,
      edge = side.edge,
      tiles = side.tiles,
      zone = side.zone,
      onward = (onward + side.inward / 2):unit(),
      lip = math.huge,
    }
    inner[index] = { vertex = vertex, onward = (rung - normal * rung:dot(normal)):unit() }
  end
  narrower.sides, narrower.radius, narrower.clearance = {}, 0, math.huge
  for index, node in ipairs(inner) do
    local following, place = index % #inner + 1, loop[index]
    local arm = (loop[following].position - place.position):length() / (3 * math.cos(TURN / 4 / #loop) ^ 2)
    local away = (place.position - of.center):length()
    node.edge = terrain:add_edge(node.vertex, inner[following].vertex)
    aim(terrain, node.edge, 1, node.vertex, place.along * arm)
    aim(terrain, node.edge, 2, inner[following].vertex, loop[following].along * -arm)
    narrower.sides[index] = {
      edge = node.edge,
      from = node.vertex,
      to = inner[following].vertex,
      tiles = outer[index].tiles,
      zone = outer[index].zone,
      position = place.position,
      normal = place.normal,
      across = of.sides[index].across,
      inward = place.normal:cross(place.along),
    }
    narrower.radius, narrower.clearance = math.max(narrower.radius, away), math.min(narrower.clearance, away)
  end
  band(terrain, outer, inner)
  narrower.collar = {}
  for index, node in ipairs(inner) do
    narrower.collar[index] = node.patch
  end
  return narrower
end

--- New vertices and edges round the wall, one for each node of the last ring.
---@param terrain Terrain
---@param way Way
---@param along number
---@param last Node[]
---@param angles number[]
---@param winding number
---@param terms number[][] two controls with their weights, so that layers carry the ring along with the mouths
---@return Node[]
local function add_ring(terrain, way, along, last, angles, winding, terms)
  local ring, carried = {}, vec3(0, 0, 0)
  for _, term in ipairs(terms) do
    carried = carried + terrain:position(term[1]) * term[2]
  end
  for index, angle in ipairs(angles) do
    ring[index] = {
      vertex = terrain:add_vertex(
        wall(way, along, angle) - carried,
        { [terms[1][1]] = terms[1][2], [terms[2][1]] = terms[2][2] }
      ),
      tiles = last[index].tiles,
      zone = last[1].zone,
      angle = angle,
      onward = (wall(way, along + way.step, angle) - wall(way, along - way.step, angle)):unit(),
    }
  end
  for index, node in ipairs(ring) do
    local following, arm = ring[index % #ring + 1], 4 / 3 * math.tan(sweep(ring, index, winding) / 4)
    node.edge = terrain:add_edge(node.vertex, following.vertex)
    aim(terrain, node.edge, 1, node.vertex, select(2, wall(way, along, node.angle)) * arm)
    aim(terrain, node.edge, 2, following.vertex, select(2, wall(way, along, following.angle)) * -arm)
  end
  return ring
end

--- Splits the widest patches behind a ring, to bring it towards a count. They bind to the row before.
---@param terrain Terrain
---@param ring Node[]
---@param count integer
---@param winding number
---@return Node[]
local function widened(terrain, ring, count, winding)
  local order, cut, wider = {}, {}, {}
  for index = 1, #ring do
    order[index] = index
  end
  table.sort(order, function(a, b)
    local gap = math.round(1e6 * winding * (sweep(ring, a, winding) - sweep(ring, b, winding)))
    return gap > 0 or gap == 0 and a < b
  end)
  for rank = 1, math.min(count - #ring, #ring) do
    cut[rank] = ring[order[rank]].patch
  end
  terrain:split({ s = {}, t = cut }, true)
  for index, node in ipairs(ring) do
    table.insert(wider, node)
    -- A halved edge keeps its id for its first half.
    local middle = terrain:edge(node.edge).vertices[2]
    if middle ~= ring[index % #ring + 1].vertex then
      node.tiles = math.max(node.tiles / 2, 2)
      local added = {
        vertex = middle,
        tiles = node.tiles,
        zone = node.zone,
        angle = node.angle + sweep(ring, index, winding) / 2,
      }
      for _, handle in ipairs(terrain:handles(middle)) do
        if terrain:edge(handle.edge).role ~= "open" then
          added.onward = -handle.offset:unit()
        elseif handle.edge ~= node.edge then
          added.edge = handle.edge
        end
      end
      table.insert(wider, added)
    end
  end
  return wider
end

--- The far ring, started at the node that needs the least twist, with its angles near the ring's own.
---@param ring Node[]
---@param far Node[]
---@return Node[]
local function aligned(ring, far)
  local best, least = far, math.huge
  for shift = 0, #ring - 1 do
    local shifted, sum, off = {}, 0, 0
    for index, node in ipairs(ring) do
      shifted[index] = table.clone(far[(index + shift - 1) % #ring + 1])
      off = off + (shifted[index].angle - node.angle - off + math.pi) % TURN - math.pi
      shifted[index].angle, sum = node.angle + off, sum + off * off
    end
    best, least = sum < least - 1e-9 and shifted or best, math.min(sum, least)
  end
  return best
end

--- Takes the patches of both mouths away. The first must not have more sides than the last.
---@param terrain Terrain
---@param first Mouth
---@param last Mouth
---@param way Way
---@return integer[] patches of the tube
function tube.build(terrain, first, last, way)
  local sections, length = way.sections, (#way.sections - 1) * way.step
  local ring, near_depth, winding = rim_ring(first, way, false)
  local far, far_depth, far_winding = rim_ring(last, way, true)
  local width = 2 * sections[math.ceil(#sections / 2)].side:length()
  local from, to = near_depth + way.funnel * first.clearance, length - far_depth - way.funnel * last.clearance
  if to - from < width / 4 or winding ~= far_winding then
    refuse(
      "the mouths are too close together, or too large, for a tube to fit between them",
      "patch",
      first.members[1]
    )
  end
  local doublings = math.ceil(math.log(#far / #ring) / math.log(2) - 1e-9)
  local rings = math.max(doublings + 2, math.ceil((to - from) / math.max(width, 4)) + 1)
  mouth.open(terrain, first)
  mouth.open(terrain, last)
  local ends, first_patch = { control.vertex(ring[1].vertex), control.vertex(far[1].vertex) }, nil
  for step = 1, rings do
    local angles, along = {}, from + (to - from) * (step - 1) / (rings - 1)
    far = step == doublings + 2 and #ring == #far and aligned(ring, far) or far
    for index, node in ipairs(ring) do
      angles[index] = node.angle
        + (
          step >= doublings + 2 and #ring == #far and (far[index].angle - node.angle) / (rings + 1 - step)
          or 0
        )
    end
    local added = add_ring(
      terrain,
      way,
      along,
      ring,
      angles,
      winding,
      { { ends[1], 1 - along / length }, { ends[2], along / length } }
    )
    band(terrain, ring, added)
    first_patch = first_patch or added[1].patch
    ring = step > 1 and #added < #far and widened(terrain, added, #far, winding) or added
  end
  if #ring ~= #far then
    refuse(
      "the rims cannot be matched across these zone borders: move a mouth off the border",
      "patch",
      first.members[1]
    )
  end
  band(terrain, ring, far)
  terrain:drop_unused()
  local patches = {}
  for patch = first_patch, far[#far].patch do
    table.insert(patches, patch)
  end
  return patches
end

return tube
