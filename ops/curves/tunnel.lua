local curve = require("drumlin.curve")
local dressing = require("drumlin.dressing")
local ease = require("drumlin.ease")
local mouth = require("drumlin.mouth")
local param = require("drumlin.param")
local region = require("drumlin.region")
local route = require("drumlin.route")
local tube = require("drumlin.tube")
local vec3 = require("drumlin.vec3")

---@class TunnelParams
---@field curve string
---@field kind string
---@field width? number
---@field aspect number
---@field rise? number
---@field floor number
---@field roughness number
---@field rounding number
---@field seed integer

---@param terrain Terrain
---@param tried Mouth
---@return integer
local function folds_in_collar(terrain, tried)
  local trial = terrain:snapshot()
  trial:select("patch", assert(tube.collar(trial, terrain, tried).collar))
  trial:drop_unused()
  return #quietly(ops.check_facing, trial)
end

-- Factors for a way's `lip` and `funnel`, the best looking first.
local SHAPES = { { 1, 1 }, { 1, 3 }, { 0.5, 1 }, { 0.5, 3 }, { 0.25, 2 }, { 0.25, 5 } }

--- Where a tube leaves steep ground at a slant, only trying tells which shape of mouth does not fold.
---@param terrain Terrain
---@param first Mouth
---@param last Mouth
---@param way Way
---@return Way
local function least_folded(terrain, first, last, way)
  local best, fewest = way, math.huge
  for _, shape in ipairs(SHAPES) do
    local trial, tried = terrain:snapshot(), table.clone(way)
    tried.lip, tried.funnel = shape[1] * way.lip, shape[2] * way.funnel
    refusal_of(function()
      trial:select("patch", tube.build(trial, first, last, tried))
      local folds = #quietly(ops.check_facing, trial)
      best, fewest = folds < fewest and tried or best, math.min(folds, fewest)
    end)
    if fewest == 0 then
      break
    end
  end
  return best
end

--- Mouths at the two ends of the curve.
---@param terrain Terrain
---@param p TunnelParams
---@return Mouth[]
local function mouths_of_curve(terrain, p)
  local points, mouths = curve.named(terrain, p.curve).points, {}
  if #points < 2 then
    refuse("the curve needs a second point")
  end
  local is_arch = route.is_arch(terrain, points, p)
  local places = { curve.position(terrain, points[1]), curve.position(terrain, points[#points]) }
  for pass = 0, 3 do
    local which = pass % 2 + 1
    local width, hit =
      (p.width or points[which == 1 and 1 or #points].width) * (is_arch and 1.2 * route.FEET or 1),
      terrain:nearest(places[which])
    if not hit or hit.distance > width then
      refuse("both ends of the curve must be on the ground")
    elseif pass < 2 then
      mouth.make_room(terrain, hit.position, width)
    else
      local facing = region.facing(terrain, terrain:patches_near({ hit.position }, width / 2))
      local ahead = route.heading(facing, places[3 - which] - places[which], is_arch)
      mouths[which] = mouth.at(
        terrain,
        hit.position,
        ahead,
        { width / 2, p.aspect * width / 2 },
        function(tried)
          return p.rounding > 0 and folds_in_collar(terrain, tried) or 0
        end
      )
    end
  end
  return mouths
end

--- The one with fewer sides first.
---@param terrain Terrain
---@param p TunnelParams
---@return Mouth, Mouth
local function mouths_for(terrain, p)
  local selected, mouths = terrain:selected("patch"), nil
  if #terrain:curve_names() > 0 and (#selected == 0 or #selected == terrain:count("patch")) then
    p.curve, mouths = curve.named(terrain, p.curve).name, mouths_of_curve(terrain, p)
    selected = table.move(
      mouths[1].members,
      1,
      #mouths[1].members,
      #mouths[2].members + 1,
      table.clone(mouths[2].members)
    )
  end
  local islands = region.islands(terrain, selected)
  if #islands ~= 2 then
    refuse(
      mouths and "the ends of the curve are too close together for their mouths"
        or ("select two groups of patches that do not touch, or draw a curve and select nothing; the selection makes %d"):format(
          #islands
        )
    )
  end
  mouths = mouths or { mouth.of(terrain, islands[1]), mouth.of(terrain, islands[2]) }
  local fewer = #mouths[1].sides <= #mouths[2].sides and 1 or 2
  return mouths[fewer], mouths[3 - fewer]
end

---@param terrain Terrain
---@param before Terrain
---@param patches integer[] of a cave
---@param mouths Mouth[]
local function warn_of_breaks(terrain, before, patches, mouths)
  for _, patch in ipairs(patches) do
    local middle = terrain:point(patch, 0.5, 0.5)
    local is_lip = (middle - mouths[1].center):length() < 1.2 * mouths[1].radius
      or (middle - mouths[2].center):length() < 1.2 * mouths[2].radius
    local hit = not is_lip and before:nearest(middle)
    if hit and (middle - hit.position):dot(hit.normal) > 0 then
      report(
        ("It breaks through the ground at (%.0f, %.0f): make it narrower, or lower its rise."):format(
          middle.x,
          middle.y
        )
      )
      return
    end
  end
end

---@param at Vec3
---@param x number
---@param y number
---@param z number
---@return number
local function squared_distance(at, x, y, z)
  return (at.x - x) ^ 2 + (at.y - y) ^ 2 + (at.z - z) ^ 2
end

--- Roughens the tube, which is selected. That fades out towards the mouths, where it would pucker the ground.
---@param terrain Terrain
---@param mouths Mouth[]
---@param way Way
---@param p TunnelParams
local function roughen(terrain, mouths, way, p)
  local width = 2 * way.sections[math.ceil(#way.sections / 2)].side:length()
  terrain:sculpt(function(x, y, z)
    local from_lip, least, own = math.huge, math.huge, way.sections[1]
    for _, each in ipairs(mouths) do
      for _, side in ipairs(each.sides) do
        from_lip = math.min(from_lip, squared_distance(side.position, x, y, z))
      end
    end
    for _, section in ipairs(way.sections) do
      local away = squared_distance(section.center, x, y, z)
      own, least = away < least and section or own, math.min(away, least)
    end
    -- Along the normal, the corners of a flat floor would fold. The noise is squashed, to lie in beds as rock does.
    local out = vec3(x, y, z) - own.center
    local share = 0.8 * p.roughness * ease.noise(p.seed, 3, 1.4 * width, x, y, 2 * z)
    share = share * ease.step(0.25 * width, 1.2 * width, math.sqrt(from_lip))
    return ((out - own.ahead * out:dot(own.ahead)) * share):unpack()
  end)
  if #terrain:residuals().patches > 0 then
    ops.refine(terrain, { tolerance = width / 30, smallest = math.max(width / 8, 0.1) })
    terrain:drop_ghost()
  end
end

--- Paints the tube, which is selected, and its collars, and says if they fold.
---@param terrain Terrain
---@param before Terrain
local function finish(terrain, before)
  local walls, collars = terrain:selected("patch"), {}
  for _, patch in ipairs(terrain:with_attribute("patch", tube.MARK)) do
    local is_collar = terrain:attribute("patch", patch, tube.MARK) == "collar"
    collars[#collars + 1] = is_collar and not before:contains("patch", patch) and patch or nil
  end
  quietly(dressing.like, terrain, before, #collars > 0 and collars or walls, #collars > 0 and walls or {})
  terrain:select("patch", walls)
  terrain:select("patch", collars, "add")
  local fold = quietly(ops.check_facing, terrain)[1]
  if fold then
    local at = terrain:point(fold.patch, 0.5, 0.5)
    report(
      ("It has a fold at (%.0f, %.0f): relax it there, or dig it again from a little aside."):format(
        at.x,
        at.y
      )
    )
  end
end

return {
  label = "Tunnel",
  icon = "torus",
  doc = "Digs a cave, or raises an arch, between two selected groups of patches. With nothing selected, between the ends of a curve.",

  overlay = curve.overlay,
  params = {
    param.curve("curve", { doc = "Its way and its widths. Between selected mouths, none means straight" }),
    param.choice("kind", {
      choices = { "auto", "cave", "arch" },
      doc = "Auto is a cave, unless the curve is lifted into the air",
    }),
    param.length("width", { optional = true, min = 0.1, doc = "In place of the curve's, or the mouths'" }),
    param.number("aspect", { default = 0.8, min = 0.05, max = 20, doc = "Its height over its width" }),
    param.length("rise", { optional = true, doc = "Of its middle, over the straight way" }),
    param.number("floor", {
      default = 0.9,
      min = 0,
      max = 1,
      when = { kind = { "auto", "cave" } },
      doc = "How flat a cave's floor is",
    }),
    param.number("roughness", { default = 0.5, min = 0, max = 1, doc = "At 0 it is a smooth pipe" }),
    param.number("rounding", {
      default = 0.5,
      min = 0,
      max = 1,
      doc = "How much the mouths are worn round. At 0 they keep the corners of the patches",
    }),
    param.seed("seed", { doc = "Another number gives other rock" }),
  },

  ---@param terrain Terrain
  ---@param p TunnelParams
  run = function(terrain, p)
    local count = terrain:count("patch")
    local first, last = mouths_for(terrain, p)
    local samples, step, is_arch = route.between(terrain, first, last, p)
    local way = tube.way(samples, step, p.aspect, is_arch and 0 or p.floor, p.rounding)
    local before = terrain:snapshot()
    if p.rounding > 0 then
      first, last = tube.collar(terrain, before, first), tube.collar(terrain, before, last)
    end
    way = least_folded(terrain, first, last, way)
    local patches = tube.build(terrain, first, last, way)
    if not is_arch then
      warn_of_breaks(terrain, before, patches, { first, last })
    end
    terrain:select("patch", patches)
    terrain:set_attribute("patch", patches, tube.MARK, "wall")
    terrain:set_attribute("patch", first.collar or {}, tube.MARK, "collar")
    terrain:set_attribute("patch", last.collar or {}, tube.MARK, "collar")
    if p.roughness > 0 then
      quietly(roughen, terrain, { first, last }, way, p)
    end
    finish(terrain, before)
    terrain:select("patch", {})
    report(
      ("It is %.0f m long, and adds %d patches."):format(
        step * (#samples - 1),
        terrain:count("patch") - count
      )
    )
  end,
}
