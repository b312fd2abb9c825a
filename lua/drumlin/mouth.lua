--- The hole that a group of patches would leave, however they and their neighbours are split.

local control = require("drumlin.control")
local region = require("drumlin.region")
local vec3 = require("drumlin.vec3")

local mouth = {}

-- The { s, t } of the middle of each side.
local MIDDLES = { { 0, 0.5 }, { 0.5, 1 }, { 1, 0.5 }, { 0.5, 0 } }

--- A side of the hole, running as a patch inside it would.
---@class MouthSide
---@field edge integer
---@field from integer
---@field to integer
---@field tiles integer
---@field zone integer
---@field position Vec3 of `from`
---@field normal Vec3 of the ground there
---@field across Vec3 from one side of the patch inside to the other
---@field inward Vec3 the way that the ground would go on from there

---@class Mouth
---@field patches table<integer, boolean>
---@field members integer[] the same, as a list
---@field hosts integer[] edges of those patches whose binds must go
---@field sides MouthSide[] in order
---@field center Vec3
---@field normal Vec3
---@field radius number to its furthest corner
---@field clearance number to its nearest side
---@field collar? integer[] the patches that lead to it from a wider mouth, which is open already

--- Where the hole's own patch is a host, the sides are the fine edges outside. A fine edge inside
--- stays bound, for the tube to take its patch's place.
---@param terrain Terrain
---@param made Mouth
---@return MouthSide[]
local function loose_sides(terrain, made)
  local sides = {}
  for _, patch in ipairs(made.members) do
    for index, side in ipairs(region.sides(terrain, patch)) do
      local others, edges = terrain:across(patch, index)
      if #others == 0 then
        refuse(("edge %d is open: a mouth needs ground all round it"):format(side.edge), "edge", side.edge)
      end
      made.hosts[#made.hosts + 1] = #others > 1 and side.edge or nil
      for slot, other in ipairs(others) do
        local own = { edge = side.edge, from = side.from, to = side.to, tiles = side.tiles }
        if #others > 1 then
          local theirs = region.sides(terrain, other)[table.find(terrain:patch(other).edges, edges[slot])]
          own = { edge = theirs.edge, from = theirs.to, to = theirs.from, tiles = theirs.tiles }
        end
        own.zone = terrain:patch(patch).zone
        own.across = (terrain:point(patch, 0.5, 0.5) - terrain:point(patch, unpack(MIDDLES[index]))) * 2
        sides[#sides + 1] = not made.patches[other] and own or nil
      end
    end
  end
  return sides
end

---@param sides MouthSide[]
---@return MouthSide[]
local function in_order(sides)
  local leaving, loop = {}, {}
  for _, side in ipairs(sides) do
    if leaving[side.from] then
      refuse(("the rim of a mouth touches itself at vertex %d"):format(side.from), "vertex", side.from)
    end
    leaving[side.from] = side
  end
  local side = sides[1] or refuse("a mouth needs ground all round it")
  while side do
    table.insert(loop, side)
    leaving[side.from] = nil
    side = leaving[side.to]
  end
  if #loop < #sides or loop[#loop].to ~= loop[1].from then
    refuse("a mouth must be one piece, with no unselected patch inside it", "edge", loop[#loop].edge)
  end
  return loop
end

---@param terrain Terrain
---@param patches integer[]
---@return Mouth
function mouth.of(terrain, patches)
  local made =
    { patches = region.set_of(patches), members = patches, hosts = {}, radius = 0, clearance = math.huge }
  made.sides, made.normal = in_order(loose_sides(terrain, made)), region.facing(terrain, patches)
  local sum, length, middles = vec3(0, 0, 0), 0, {}
  for index, side in ipairs(made.sides) do
    side.position = terrain:position(control.vertex(side.from))
    local to = terrain:position(control.vertex(side.to))
    middles[index] = (side.position + to) / 2
    sum, length = sum + middles[index] * (to - side.position):length(), length + (to - side.position):length()
    local ahead = terrain:offset(control.handle_at(terrain, side.edge, side.from)):unit()
    local behind = terrain
      :offset(control.handle_at(terrain, made.sides[(index - 2) % #made.sides + 1].edge, side.from))
      :unit()
    side.normal = vec3(terrain:normal(side.from))
    side.inward = side.normal:cross(ahead - behind):unit()
  end
  made.center = sum / length
  for index, side in ipairs(made.sides) do
    made.radius = math.max(made.radius, (side.position - made.center):length())
    made.clearance = math.min(made.clearance, (middles[index] - made.center):length())
  end
  return made
end

--- The patches round a place that a tube would come out through, going `ahead`, with a margin.
---@param terrain Terrain
---@param center Vec3
---@param ahead Vec3
---@param half number[] its half width and half height
---@param margin number
---@return integer[]
local function pierced(terrain, center, ahead, half, margin)
  local side = ahead:cross(math.abs(ahead.z) < 0.99 and vec3(0, 0, 1) or vec3(0, 1, 0)):unit()
  local up, first = side:cross(ahead), assert(terrain:nearest(center))
  return region.flood({ first.patch }, function(patch)
    local inside = {}
    for index = 1, 4 do
      for _, other in ipairs((terrain:across(patch, index))) do
        local offset = terrain:point(other, 0.5, 0.5) - center
        local is_inside = (offset:dot(side) / half[1]) ^ 2 + (offset:dot(up) / half[2]) ^ 2 < margin ^ 2
        inside[#inside + 1] = is_inside
            and offset:length() < 1.6 * margin * math.max(half[1], half[2])
            and other
          or nil
      end
    end
    return inside
  end)
end

--- Splits the ground round a place until it can have a mouth of this width.
---@param terrain Terrain
---@param center Vec3
---@param width number
function mouth.make_room(terrain, center, width)
  for _ = 1, 16 do
    local cuts = { s = {}, t = {} }
    for _, patch in ipairs(terrain:patches_near({ center }, width)) do
      local along_s, along_t = terrain:lengths(patch)
      cuts.s[#cuts.s + 1] = along_s > 0.55 * width and patch or nil
      cuts.t[#cuts.t + 1] = along_t > 0.55 * width and patch or nil
    end
    if #cuts.s + #cuts.t == 0 then
      return
    end
    terrain:split(cuts, true)
  end
end

--- The mouth that a tube makes where it meets the ground.
---@param terrain Terrain
---@param center Vec3
---@param ahead Vec3
---@param half number[] its half width and half height
---@param count_faults fun(tried: Mouth): integer of a few sizes, the first with the fewest is taken
---@return Mouth
function mouth.at(terrain, center, ahead, half, count_faults)
  local best, fewest = nil, math.huge
  for _, margin in ipairs({ 1.5, 1.6, 1.4, 1.7, 1.3, 1.85, 1.2, 1 }) do
    local patches = pierced(terrain, center, ahead, half, margin)
    -- At some sizes the rim happens to touch itself.
    local is_whole = (margin > 1.25 or not best) and not refusal_of(mouth.of, terrain, patches)
    local tried = is_whole and mouth.of(terrain, patches)
    local faults = tried and count_faults(tried) or math.huge
    best, fewest = faults < fewest and tried or best, math.min(faults, fewest)
    if fewest == 0 then
      break
    end
  end
  return best or mouth.of(terrain, pierced(terrain, center, ahead, half, 1))
end

--- Takes its patches away. Its sides are left open, to be built on before the op ends.
---@param terrain Terrain
---@param opened Mouth
function mouth.open(terrain, opened)
  if opened.collar then
    return
  end
  for _, host in ipairs(opened.hosts) do
    terrain:unbind(host)
  end
  terrain:remove(opened.members)
end

return mouth
