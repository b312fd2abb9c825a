--- What vertex paint needs to know of a point on free ground.
local lattice = require("drumlin.lattice")
local nearby = require("drumlin.nearby")
local pockets = require("drumlin.pockets")

local ground_measures = {}

local readf32, readf64, readu32, floor = buffer.readf32, buffer.readf64, buffer.readu32, math.floor

--- In scales: how far off the lowest and the highest ground may be.
ground_measures.REACH = 4

--- The lowest and the highest ground near a place. They are found at the corners of a grid, and blended in between.
---@param around BakedMesh
---@param scale number
---@return fun(x: number, y: number): number, number
local function relief(around, scale)
  local REACH, positions, lows, highs, near_lows, near_highs =
    ground_measures.REACH, around:read("positions"), {}, {}, {}, {}
  for at = 0, buffer.len(positions) - 1, 24 do
    local column, row, z =
      math.round(readf64(positions, at) / scale),
      math.round(readf64(positions, at + 8) / scale),
      readf64(positions, at + 16)
    lows[column], highs[column] = lows[column] or {}, highs[column] or {}
    lows[column][row], highs[column][row] =
      math.min(lows[column][row] or z, z), math.max(highs[column][row] or z, z)
  end
  ---@param column integer
  ---@param row integer
  ---@return number, number
  local function near(column, row)
    near_lows[column], near_highs[column] = near_lows[column] or {}, near_highs[column] or {}
    if not near_lows[column][row] then
      local low, high = math.huge, -math.huge
      for across = -REACH, REACH do
        local own_lows, own_highs, span =
          lows[column + across], highs[column + across], floor(math.sqrt(REACH ^ 2 - across ^ 2))
        for along = row - span, own_lows and row + span or -math.huge do
          low, high = math.min(low, own_lows[along] or low), math.max(high, own_highs[along] or high)
        end
      end
      near_lows[column][row], near_highs[column][row] = low, high
    end
    return near_lows[column][row], near_highs[column][row]
  end
  return function(x, y)
    local low, high, column, row = 0.0, 0.0, floor(x / scale), floor(y / scale)
    for corner = 0, 3 do
      local across, along = column + corner % 2, row + floor(corner / 2)
      local share, own_low, own_high =
        (1 - math.abs(x / scale - across)) * (1 - math.abs(y / scale - along)), near(across, along)
      low, high = low + share * own_low, high + share * own_high
    end
    return low, high
  end
end

--- The sides where one class meets another, or the surface creases.
---@param around BakedMesh
---@param reach number
---@return Nearby
local function cracks(around, reach)
  local positions, normals, sites, triangles =
    around:read("positions"), around:read("normals"), around:read("sites"), around:read("triangles")
  local found, waiting, uses = nearby.new(reach), {}, {}
  -- Only a point that has several corners can be on one.
  for at = 0, buffer.len(sites) - 1, 16 do
    uses[readu32(sites, at) + 1] = (uses[readu32(sites, at) + 1] or 0) + 1
  end
  ---@param a integer
  ---@param b integer
  ---@return boolean
  local function differ(a, b)
    return readf32(normals, 12 * a) ~= readf32(normals, 12 * b)
      or readf32(normals, 12 * a + 4) ~= readf32(normals, 12 * b + 4)
      or readf32(normals, 12 * a + 8) ~= readf32(normals, 12 * b + 8)
  end
  for at = 0, buffer.len(triangles) - 1, 16 do
    for side = 0, 2 do
      local a, b = readu32(triangles, at + 4 * side), readu32(triangles, at + 4 * ((side + 1) % 3))
      local from, to = readu32(sites, 16 * a), readu32(sites, 16 * b)
      if uses[from + 1] > 1 and uses[to + 1] > 1 then
        local class, twin = readu32(triangles, at + 12), waiting[to .. " " .. from]
        waiting[twin and to .. " " .. from or from .. " " .. to] = not twin and { class, a, b } or nil
        if twin and (twin[1] ~= class or differ(a, twin[3]) and differ(b, twin[2])) then
          found:add_segment(lattice.point_in(positions, a), lattice.point_in(positions, b))
        end
      end
    end
  end
  return found
end

--- Gives each point that cannot be stood on the distance of the nearest that can.
---@param graph WalkGraph
---@param distances table<integer, number>
---@return table<integer, number>
local function spread(graph, distances)
  local all, reached, starts, others = {}, {}, graph.points:links()
  for node = 1, graph.count do
    all[node] = distances[node] or graph.position(node) and 0 or false
    reached[#reached + 1] = all[node] and node or nil
  end
  -- The list grows as it is walked.
  for _, node in ipairs(reached) do
    for link = readu32(starts, 4 * node - 4), readu32(starts, 4 * node) - 1 do
      local other = readu32(others, 4 * link) + 1
      reached[#reached + 1], all[other] = not all[other] and other or nil, all[other] or all[node]
    end
  end
  return all
end

--- What holds for the whole terrain. It gives a function for a chunk, which gives one for a patch.
---@param terrain Terrain
---@param o BakeOptions
---@param route? Route
---@return fun(patches: integer[], around: BakedMesh?): fun(patch: integer): Measures
function ground_measures.new(terrain, o, route)
  local scale, graph, path =
    o.paint_scale, route and route.graph.points and route.graph, nearby.new(0.75 * o.paint_scale)
  local nodes = graph and route and route.path or {}
  for index, node in ipairs(nodes) do
    path:add_segment(
      assert(assert(graph).position(node)),
      assert(assert(graph).position(nodes[index + 1] or node))
    )
  end
  local distances = graph and route and route.distances and spread(graph, route.distances)
  return function(patches, around)
    local is_blend, in_pockets = around and o.paint_mode == "blend", {}
    local range, near_cracks =
      is_blend and relief(assert(around), scale), is_blend and cracks(assert(around), 0.15 * scale)
    for _, pocket in ipairs(is_blend and pockets.of_ground(terrain, patches, o.floor_slope) or {}) do
      in_pockets[pocket.patch] = in_pockets[pocket.patch] or {}
      for index in pairs(pocket.has) do
        in_pockets[pocket.patch][index] = 1
      end
    end
    return function(patch)
      local info, points, sooty =
        terrain:patch(patch), graph and distances and graph.points.points:points_of(patch), in_pockets[patch]
      return {
        scale = scale,
        rise = function(x, y, z)
          local low, high = assert(range)(x, y)
          return math.max(z - low, 0), math.max(high - low, scale)
        end,
        to_crack = function(x, y, z)
          return assert(near_cracks):distance(x, y, z)
        end,
        to_path = function(x, y, z)
          return path:distance(x, y, z)
        end,
        distance = function(s, t)
          return points
              and lattice.between(info, s, t, function(index)
                return assert(distances)[points[index] + 1] or 0
              end)
            or 0
        end,
        soot = function(s, t)
          return sooty
              and lattice.between(info, s, t, function(index)
                return sooty[index] or 0
              end)
            or 0
        end,
      }
    end
  end
end

return ground_measures
