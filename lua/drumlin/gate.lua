--- Fixtures and assertions for gates. `drumlin gate` itself checks the rules that every op must
--- keep, so a gate states only what is special about its op.
local control = require("drumlin.control")
local paint = require("drumlin.paint")
local path = require("drumlin.path")
local vec3 = require("drumlin.vec3")

local gate = {}

---@param value any
---@return string
local function show(value)
  if type(value) ~= "table" or getmetatable(value) then
    return tostring(value)
  end
  local parts = {}
  for index, item in ipairs(value) do
    parts[index] = show(item)
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

---@param actual any
---@param expected any
---@param tolerance number
---@return boolean
local function matches(actual, expected, tolerance)
  if type(actual) == "number" and type(expected) == "number" then
    return math.abs(actual - expected) <= tolerance
  elseif type(actual) ~= "table" or type(expected) ~= "table" then
    return actual == expected
  end
  actual = actual.x and #expected == 3 and { actual.x, actual.y, actual.z } or actual
  for _, either in ipairs({ actual, expected }) do
    for key in pairs(either) do
      if not matches(actual[key], expected[key], tolerance) then
        return false
      end
    end
  end
  return true
end

--- Numbers, points and lists of them, within a tolerance. A point may be expected as { x, y, z }.
---@param actual any
---@param expected any
---@param tolerance? number 1e-6 unless given
function gate.near(actual, expected, tolerance)
  if not matches(actual, expected, tolerance or 1e-6) then
    error(("expected %s, but got %s"):format(show(expected), show(actual)))
  end
end

--- That a number lies from `low` to `high`.
---@param actual number
---@param low number
---@param high number
function gate.between(actual, low, high)
  if not (low <= actual and actual <= high) then
    error(("expected %g to %g, but got %g"):format(low, high, actual))
  end
end

--- Of the highest ground at a place.
---@param terrain Terrain
---@param x number
---@param y number
---@return number
function gate.height(terrain, x, y)
  return path.ground_at(terrain, x, y) or error(("there is no ground at %g, %g"):format(x, y))
end

--- The name of the tile set at the tile corner nearest to a place.
---@param terrain Terrain
---@param x number
---@param y number
---@return string?
function gate.set_at(terrain, x, y)
  local hit = assert(terrain:nearest({ x, y, gate.height(terrain, x, y) }))
  local set = require("drumlin.tiling").set_at(terrain, hit.patch, hit.s, hit.t)
  return set and terrain:tile_sets()[set + 1].name
end

--- Any values, tables by their contents.
---@param actual any
---@param expected any
function gate.equal(actual, expected)
  gate.near(actual, expected, 0)
end

--- That `action(...)` refuses, with a message that holds `words`.
---@param words string
---@param action function
---@param ... any
function gate.refuses(words, action, ...)
  local message = refusal_of(action, ...)
  if not message or not message:find(words, 1, true) then
    error(("expected a refusal saying '%s', but got %s"):format(words, message or "none"))
  end
end

--- That `action(...)` throws an error whose text holds `words`.
---@param words string
---@param action function
---@param ... any
function gate.fails(words, action, ...)
  local succeeded, thrown = pcall(action, ...)
  if succeeded or not tostring(thrown):find(words, 1, true) then
    error(
      ("expected an error saying '%s', but got %s"):format(words, succeeded and "none" or tostring(thrown))
    )
  end
end

---@param terrain Terrain
---@return integer[] counts of patches, vertices and edges
function gate.counts(terrain)
  return { terrain:count("patch"), terrain:count("vertex"), terrain:count("edge") }
end

---@param terrain Terrain
---@param role Role
---@return integer[]
function gate.edges(terrain, role)
  local found = {}
  for _, edge in ipairs(terrain:all("edge")) do
    if terrain:edge(edge).role == role then
      table.insert(found, edge)
    end
  end
  return found
end

--- The 16 controls of every patch, so shared ones more than once.
---@param terrain Terrain
---@return Control[]
function gate.controls(terrain)
  local controls = {}
  for _, patch in ipairs(terrain:all("patch")) do
    local info = terrain:patch(patch)
    for side, edge in ipairs(info.edges) do
      local four = {
        control.vertex(info.vertices[side]),
        control.handle(edge, 1),
        control.handle(edge, 2),
        control.interior(patch, side),
      }
      table.move(four, 1, 4, #controls + 1, controls)
    end
  end
  return controls
end

--- Calls `visit(patch, s, t, position)` at 25 points of each patch.
---@param terrain Terrain
---@param visit fun(patch: integer, s: number, t: number, position: Vec3)
---@param patches? integer[] all unless given
function gate.each_point(terrain, visit, patches)
  for _, patch in ipairs(patches or terrain:all("patch")) do
    for sample = 0, 24 do
      local s, t = math.floor(sample / 5) / 4, sample % 5 / 4
      visit(patch, s, t, (terrain:point(patch, s, t)))
    end
  end
end

--- That every point of some patches of `terrain` lies on the ground of `other`.
---@param terrain Terrain
---@param other Terrain
---@param patches? integer[] all unless given
function gate.lies_on(terrain, other, patches)
  gate.each_point(terrain, function(patch, s, t, position)
    local _, normal = terrain:point(patch, s, t)
    local hit = other:pick(position + normal * 0.01, -normal)
    gate.near(hit and hit.position, position, 1e-5)
  end, patches)
end

--- The angle in degrees across each seam, at seven places, by edge.
---@param terrain Terrain
---@return table<integer, number[]>
function gate.seam_angles(terrain)
  local angles = {}
  for _, patch in ipairs(terrain:all("patch")) do
    for side, edge in ipairs(terrain:patch(patch).edges) do
      local others = terrain:across(patch, side)
      if #others == 1 and not angles[edge] then
        local other = new_terrain()
        other:copy_from(terrain, others)
        angles[edge] = {}
        for step = 0, 6 do
          local u = step / 6
          local place = ({ { 0, u }, { u, 1 }, { 1, 1 - u }, { 1 - u, 0 } })[side]
          local position, normal = terrain:point(patch, place[1], place[2])
          angles[edge][step + 1] =
            math.deg(math.acos(math.min(normal:dot(assert(other:nearest(position)).normal), 1)))
        end
      end
    end
  end
  return angles
end

--- The edge whose ends are the vertices nearest to two places.
---@param terrain Terrain
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@return integer
function gate.edge_at(terrain, x1, y1, x2, y2)
  local ends = { gate.vertex_at(terrain, x1, y1), gate.vertex_at(terrain, x2, y2) }
  return (assert(terrain:convert("vertex", ends, "edge")[1], "no edge joins those vertices"))
end

--- The vertex nearest to a place, seen from above.
---@param terrain Terrain
---@param x number
---@param y number
---@return integer
function gate.vertex_at(terrain, x, y)
  local nearest, least = 0, math.huge
  for _, vertex in ipairs(terrain:all("vertex")) do
    local position = terrain:vertex(vertex).position
    local distance = (position.x - x) ^ 2 + (position.y - y) ^ 2
    if distance < least then
      nearest, least = vertex, distance
    end
  end
  return nearest
end

--- The topmost patch at a place.
---@param terrain Terrain
---@param x number
---@param y number
---@return integer
function gate.patch_at(terrain, x, y)
  return assert(terrain:pick({ x, y, 1e4 }, { 0, 0, -1 }), "there is no ground there").patch
end

--- `count` x `count` flat patches of 32 m from the origin, all selected.
---@param count integer
---@return Terrain
function gate.grid(count)
  local terrain = new_terrain()
  ops.grid(terrain, { width = count, depth = count })
  return terrain
end

--- Shakes every free control by up to 2 m, after making every other patch manual, and paints each
--- patch differently. Flat ground hides mistakes in arithmetic.
---@param terrain Terrain
---@return Terrain
function gate.sculpt(terrain)
  for _, patch in ipairs(terrain:all("patch")) do
    terrain:set("patch", patch, { manual = patch % 2 == 1 })
    local painted = paint.read(terrain, patch)
    for v = 0, painted.order_t - 1 do
      for u = 0, painted.order_s - 1 do
        painted:set_tile(u, v, 1, (patch * 256 + v * 16 + u) % 65535, (u + v) % 4)
        painted:set_color(u, v, patch % 256, u * 16, v * 16)
      end
    end
    painted:write()
  end
  local level, selected = terrain:level(), terrain:selected()
  terrain:select_all(level)
  terrain:displace(function(x, y, z)
    return 2 * noise(1, x, y, z), 2 * noise(2, x, y, z), 2 * noise(3, x, y, z)
  end)
  terrain:select(level, selected)
  return terrain
end

--- A sculpted `gate.grid`.
---@param count integer
---@return Terrain
function gate.sculpted(count)
  return gate.sculpt(gate.grid(count))
end

--- A flat patch of 32 m at the origin, with 2 or 4 small ones bound along its east side. The large
--- one is patch 1, and the small ones follow from the south.
---@param parts integer
---@return Terrain terrain, integer host
function gate.bound(parts)
  local terrain = gate.grid(1)
  local corners, host = terrain:patch(1).vertices, terrain:patch(1).edges[3]
  local west, east = corners[3], terrain:add_vertex(vec3(48, 0, 0))
  local south, fine = terrain:add_edge(west, east), {}
  for part = 1, parts do
    local y = 32 * part / parts
    local next_west, next_east =
      part == parts and corners[4] or terrain:add_vertex(vec3(32, y, 0)), terrain:add_vertex(vec3(48, y, 0))
    local north = terrain:add_edge(next_west, next_east)
    fine[part] = terrain:add_edge(next_west, west)
    local patch = terrain:add_patch({ fine[part], south, terrain:add_edge(east, next_east), north }, 1)
    terrain:set("patch", patch, { order_s = 8, order_t = 16 / parts })
    west, east, south = next_west, next_east, north
  end
  terrain:bind(host, fine)
  terrain:select_all("patch")
  return terrain, host
end

return gate
