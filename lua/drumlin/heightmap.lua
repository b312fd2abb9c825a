--- Fits patches to a heightmap, and refines them until they hold at its own samples.

local lattice = require("drumlin.lattice")
local refine = require("drumlin.refine")
local region = require("drumlin.region")
local tube = require("drumlin.tube")
local vec3 = require("drumlin.vec3")

local heightmap = {}

-- Patches in one lattice. A large map has tens of millions of points.
local BATCH = 1000

--- An attribute of each patch that an import made. Those of its zone that start so say how it lay.
heightmap.MARK = "heightmap"

--- The layers that imports know as theirs, whether or not they are still there, each with its zone.
---@param terrain Terrain
---@return table<string, integer>
function heightmap.claims(terrain)
  local claims = {}
  for _, zone in ipairs(terrain:with_attribute("zone", heightmap.MARK .. ":layer")) do
    claims[terrain:attribute("zone", zone, heightmap.MARK .. ":layer")] = zone
  end
  return claims
end

---@class HeightmapFit: RefineOptions
---@field is_new boolean the patches are flat, and end where the map does
---@field over_base boolean the map is the height over the base, so that what was built there stays
---@field followers? fun(): integer[] patches that must not hold the ground back
---@field layer string the active one, and the only one that is not muted

--- Raises or lowers each tunnel as the ground at its rims has moved, by the inverse of the distance to them.
---@param terrain Terrain
---@param before Terrain
local function carry_tubes(terrain, before)
  local tubes = terrain:with_attribute("patch", tube.MARK)
  local is_tube = region.set_of(tubes)
  for _, island in ipairs(region.islands(terrain, tubes)) do
    local inner, rim, most = {}, {}, 0
    for _, vertex in ipairs(terrain:convert("patch", island, "vertex")) do
      local info, is_inner = terrain:vertex(vertex), true
      for _, patch in ipairs(info.patches) do
        is_inner = is_inner and is_tube[patch] == true
      end
      if is_inner then
        inner[#inner + 1] = vertex
      elseif before:contains("vertex", vertex) then
        rim[#rim + 1] = { at = info.position, rise = info.position.z - before:vertex(vertex).position.z }
        most = math.max(most, math.abs(rim[#rim].rise))
      end
    end
    local controls = terrain:controls_at(most > 1e-6 and inner or {})
    local places = terrain:read(controls)
    for index = 0, buffer.len(controls) / 4 - 1 do
      local place, sum, total = lattice.point_in(places, index), 0, 0
      for _, known in ipairs(rim) do
        local weight = 1 / (((known.at.x - place.x) ^ 2 + (known.at.y - place.y) ^ 2) ^ 1.5 + 1e-6)
        sum, total = sum + known.rise * weight, total + weight
      end
      vec3(0, 0, sum / total):write(places, 24 * index)
    end
    terrain:write_delta(controls, places)
  end
end

--- Says how it went.
---@param terrain Terrain
---@param patches integer[]
---@param map Heightmap
---@param options HeightmapFit
---@return number tolerance as raised by the budget
function heightmap.fit(terrain, patches, map, options)
  local is_ours, known = region.set_of(patches), terrain:snapshot()

  ---@param is_needed boolean
  ---@return Terrain?
  local function base(is_needed)
    local bare = is_needed and terrain:snapshot() or nil
    if bare then
      bare:set_layer(options.layer, { muted = true })
    end
    return bare
  end

  ---@param some integer[]
  ---@param is_first? boolean
  local function aim(some, is_first)
    local bare = base(not options.is_new)
    for first = 1, #some, BATCH do
      local batch = table.move(some, first, math.min(first + BATCH - 1, #some), 1, {})
      local points = terrain:lattice_points(batch)
      terrain:push_ghost(
        points,
        map:rises(
          points:read("positions"),
          bare and bare:lattice_points(batch):read("ground"),
          options.over_base
        )
      )
      if is_first then
        progress(0.1 + 0.4 * first / #some, "Fitting")
      end
    end
  end

  ---@param some integer[]
  ---@return number[]
  local function measure(some)
    local misses = map:misses(terrain, some, base(options.over_base))
    for index, patch in ipairs(some) do
      misses[index] = is_ours[patch] and misses[index] or 0
    end
    return misses
  end

  ---@param touched integer[]
  ---@return integer[]
  local function fit(touched)
    return (terrain:fit_solve(touched, options.followers and options.followers()))
  end

  ---@param children integer[]
  ---@return integer[]
  local function refit(children)
    local parent, near = nil, {}
    -- Each parent's own id leads its children.
    for _, child in ipairs(children) do
      parent = known:contains("patch", child) and child or parent
      is_ours[child] = is_ours[parent]
    end
    known = terrain:snapshot()
    for _, patch in ipairs(region.around(terrain, children)) do
      near[#near + 1] = is_ours[patch] and patch or nil
    end
    aim(near)
    return fit(children)
  end

  local before = terrain:snapshot()
  aim(patches, true)
  local result = refine.run(terrain, fit(patches), {
    tolerance = options.tolerance,
    budget = options.budget,
    smallest = options.smallest,
    from_above = true,
    measure = measure,
    refit = refit,
  })
  refine.report(
    terrain,
    result,
    result.worst_patch and select(2, map:misses(terrain, { result.worst_patch }, base(options.over_base)))
  )
  carry_tubes(terrain, before)
  return result.tolerance
end

return heightmap
