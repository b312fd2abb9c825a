--- Splits the patches that miss what they were fitted to, and fits again, until none does.

local children_of = require("drumlin.cuts").children_of
local region = require("drumlin.region")

local refine = {}

local MOST_ROUNDS = 24
-- The ghost holds nothing finer than its tiles, however far sculpting has stretched them.
local MOST_DOUBLINGS = 2
-- Even a tolerance that was asked for adds no more than this.
local MOST_ADDED = 1000000

---@class RefineOptions
---@field tolerance number
---@field smallest? number no patch is halved to less than this; 2 m unless given
---@field from_above? boolean heights do not count towards that size
---@field budget? number the tolerance rises, if it must, so as to add about this many patches at most
---@field measure? fun(patches: integer[]): number[] how far each misses; the residual unless given
---@field refit? fun(children: integer[]): integer[] aims anew and fits, after a split; else the ghost is kept

--- Those of some cuts that no lock stands against, found by halving the list.
---@param terrain Terrain
---@param axis "s"|"t"
---@param patches integer[]
---@return integer[]
local function allowed(terrain, axis, patches)
  if terrain:can_split({ [axis] = patches }) then
    return patches
  elseif #patches == 1 then
    return {}
  end
  local half = math.floor(#patches / 2)
  local first = allowed(terrain, axis, table.move(patches, 1, half, 1, {}))
  local second = allowed(terrain, axis, table.move(patches, half + 1, #patches, 1, {}))
  return table.move(second, 1, #second, #first + 1, first)
end

--- Makes sure that the lattice near some points is fine enough to see a feature. Patches with no paint
--- get more tiles, and others are split.
---@param terrain Terrain
---@param points Point[]
---@param radius number
---@param tile number the largest that a tile may be, in metres
---@param from_above? boolean
function refine.tiles(terrain, points, radius, tile, from_above)
  for _ = 1, MOST_ROUNDS do
    local cuts = { s = {}, t = {} }
    for _, patch in ipairs(terrain:patches_near(points, radius, from_above)) do
      local lengths, info = { terrain:lengths(patch, from_above) }, terrain:patch(patch)
      for index, axis in ipairs({ "s", "t" }) do
        local order = axis == "s" and info.order_s or info.order_t
        if lengths[index] > tile * order and terrain:can_split({ [axis] = { patch } }) then
          if order < 16 and not info.painted then
            order = math.min(2 ^ math.ceil(math.log(lengths[index] / tile) / math.log(2)), 16)
            terrain:set("patch", patch, { ["order_" .. axis] = order })
          end
          cuts[axis][#cuts[axis] + 1] = lengths[index] > tile * order and patch or nil
        end
      end
    end
    if #cuts.s + #cuts.t == 0 then
      return
    end
    terrain:split(cuts, true, true)
  end
end

--- Both ways, unless a patch is more than twice as long as it is wide.
---@param terrain Terrain
---@param patches integer[]
---@param options RefineOptions
---@param doublings table<integer, integer> by 2 x patch + axis: how often its tiles have been doubled
---@return Cuts
local function cuts_for(terrain, patches, options, doublings)
  local cuts = { {}, {} }
  for _, patch in ipairs(patches) do
    local lengths = { terrain:lengths(patch, options.from_above) }
    local least = math.max(1.9 * (options.smallest or 2), 0.45 * math.max(lengths[1], lengths[2]))
    for axis, list in ipairs(cuts) do
      local has_more_to_show = options.refit or (doublings[2 * patch + axis] or 0) < MOST_DOUBLINGS
      list[#list + 1] = lengths[axis] >= least and has_more_to_show and patch or nil
    end
  end
  return { s = allowed(terrain, "s", cuts[1]), t = allowed(terrain, "t", cuts[2]) }
end

---@param before Terrain
---@param children integer[] each parent's own id leads its children
---@param cuts Cuts
---@param doublings table<integer, integer>
local function count_doublings(before, children, cuts, doublings)
  local is_cut, counts = { region.set_of(cuts.s), region.set_of(cuts.t) }, {}
  for _, child in ipairs(children) do
    local parent = before:contains("patch", child) and before:patch(child)
    for axis = 1, 2 do
      if parent then
        local is_doubled = is_cut[axis][child] and (axis == 1 and parent.order_s or parent.order_t) == 2
        counts[axis] = is_doubled and (doublings[2 * child + axis] or 0) + 1 or doublings[2 * child + axis]
      end
      doublings[2 * child + axis] = counts[axis]
    end
  end
end

---@class Refined
---@field added integer patches
---@field asked number the tolerance at first
---@field tolerance number as raised by the budget
---@field worst number the largest miss that is left
---@field worst_patch? integer
---@field stuck integer patches that still miss by more than the tolerance

--- `patches` are those that were just fitted. Detail that waits beyond them is left to wait.
---@param terrain Terrain
---@param patches integer[]
---@param options RefineOptions
---@return Refined
function refine.run(terrain, patches, options)
  local tolerance, first_count, misses, seen = options.tolerance, terrain:count("patch"), {}, {}
  local doublings, is_ours = {}, region.set_of(patches)
  local measure = options.measure or function(some)
    return terrain:residuals(some).misses
  end
  for round = 1, MOST_ROUNDS + 1 do
    local over = {}
    for index, miss in ipairs(measure(patches)) do
      local patch = patches[index]
      if is_ours[patch] then
        seen[#seen + 1] = not misses[patch] and patch or nil
        misses[patch], over[#over + 1] = miss, miss > tolerance and patch or nil
      end
    end
    -- A split adds three patches and its seams some more, and later rounds need room too.
    local room = (options.budget or MOST_ADDED) - (terrain:count("patch") - first_count)
    local most = math.max(0, math.floor(room / (options.budget and 8 or 4)))
    if #over > most then
      table.sort(over, function(a, b)
        return misses[a] > misses[b] or misses[a] == misses[b] and a < b
      end)
      tolerance = misses[over[most + 1]]
      over = table.move(over, 1, most, 1, {})
    end
    local cuts = cuts_for(terrain, over, options, doublings)
    if #cuts.s + #cuts.t == 0 or round > MOST_ROUNDS then
      break
    end
    progress(1 - 0.3 * 0.7 ^ round, ("Refining %d patches"):format(#over))
    local before = terrain:snapshot()
    local children = terrain:split(cuts, true, not options.refit).children
    for _, child in
      ipairs(children_of(before, children, function(parent)
        return is_ours[parent]
      end))
    do
      is_ours[child] = true
    end
    if options.refit then
      patches = options.refit(children)
    else
      count_doublings(before, children, cuts, doublings)
      patches = terrain:fit_solve(children)
    end
  end
  local result = {
    added = terrain:count("patch") - first_count,
    tolerance = tolerance,
    asked = options.tolerance,
    worst = 0,
    stuck = 0,
  }
  for _, patch in ipairs(seen) do
    result.stuck = result.stuck + (misses[patch] > tolerance and 1 or 0)
    if misses[patch] > result.worst then
      result.worst, result.worst_patch = misses[patch], patch
    end
  end
  return result
end

--- Says what came of it.
---@param terrain Terrain
---@param result Refined
---@param place? Vec3 of the worst miss; else the middle of its patch
function refine.report(terrain, result, place)
  local added = result.added > 0 and ("Refining added %d patches. "):format(result.added) or ""
  if result.worst <= result.asked then
    report(("%sThe fit is within %.3g m."):format(added, result.worst))
    return
  end
  place = place or terrain:point(result.worst_patch, 0.5, 0.5)
  if result.tolerance > result.asked then
    local words = "%sTo stay light, the fit is up to %.3g m out, at (%.1f, %.1f)%s."
    report(
      words:format(
        added,
        result.worst,
        place.x,
        place.y,
        result.added < MOST_ADDED / 4 and ": give a tolerance for a closer one" or ""
      )
    )
    return
  end
  report(
    ("%s%d %s locked or as small as allowed, and still over %.3g m out: by %.3g m at (%.1f, %.1f)."):format(
      added,
      result.stuck,
      result.stuck == 1 and "patch is" or "patches are",
      result.tolerance,
      result.worst,
      place.x,
      place.y
    )
  )
end

return refine
