--- Props: trees, rocks, torches and chests. A rule is an object of the document that names a mesh and a placement.
local chance = require("drumlin.chance")
local fittings = require("drumlin.fittings")
local objects = require("drumlin.objects")
local scatter = require("drumlin.scatter")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

local props = {}

local UP, PLACE_BYTES = vec3(0, 0, 1), 64
local USUAL = { seed = 0, floor_slope = 45, roof_slope = 135 }
-- Drawing them after each edit must cost the same in any world.
local SHOWN_PATCHES, SHOWN_TRIANGLES, SHOWN_PROPS = 4096, 300000, 4000

---@alias Placed { rule: Object, spots: Spot[] }

--- It refuses a rule whose mesh is missing.
---@param terrain Terrain
---@return Object[]
function props.rules(terrain)
  local rules = objects.of_kind(terrain, "props")
  for _, rule in ipairs(rules) do
    if not rule.mesh or rule.mesh.is_missing then
      refuse(
        ("the mesh of the props '%s' cannot be read: %s"):format(
          rule.name,
          rule.mesh and rule.mesh.file or "it has none"
        )
      )
    end
  end
  return rules
end

--- Where a rule puts its props on some patches.
---@param terrain Terrain
---@param rule Object
---@param patches integer[]
---@param o? { seed: integer, floor_slope: number, roof_slope: number }
---@param known? table it keeps what holds for the whole terrain, from one call to the next
---@return Placed
function props.place(terrain, rule, patches, o, known)
  local data, key = rule.data, chance.mix_text(chance.mix(1, (o or USUAL).seed), rule.name)
  local fitting = fittings[data.placement]
  known = known or {}
  known.floor_slope = (o or USUAL).floor_slope
  return {
    rule = rule,
    spots = fitting and fitting(terrain, data, key, patches, known)
      or scatter.spots(terrain, data, key, patches, o or USUAL),
  }
end

--- Moves those that stand on the ground along its normal, onto a mesh of it. One that misses the mesh is dropped.
---@param all Placed[]
---@param mesh BakedMesh
---@param reach number
function props.set_down(all, mesh, reach)
  -- A ray that starts right on a triangle may miss it.
  local BACK, standing = 0.002, {}
  for _, placed in ipairs(all) do
    for _, spot in ipairs(placed.spots) do
      standing[#standing + 1] = spot.normal and spot or nil
    end
  end
  if #standing == 0 then
    return
  end
  local rays, has_missed = buffer.create(96 * #standing), {}
  for index, spot in ipairs(standing) do
    for side = 0, 1 do
      local way = spot.normal * (2 * side - 1);
      (spot.position - way * BACK):write(rays, 96 * index - 96 + 48 * side)
      way:write(rays, 96 * index - 72 + 48 * side)
    end
  end
  local distances = mesh:cast(rays, reach)
  for index, spot in ipairs(standing) do
    local down, up =
      buffer.readf64(distances, 16 * index - 16) - BACK, buffer.readf64(distances, 16 * index - 8) - BACK
    has_missed[spot] = math.min(down, up) == math.huge
    spot.position = spot.position + spot.normal * (down < up and -down or up)
  end
  for _, placed in ipairs(all) do
    local kept = {}
    for _, spot in ipairs(placed.spots) do
      kept[#kept + 1] = not has_missed[spot] and spot or nil
    end
    placed.spots = kept
  end
end

--- A prop's front is its file's +Z if Y is up, and -Y if Z is.
---@param rule Object
---@param spot Spot
---@return Vec3 up
---@return number turn in radians
---@return number scale
function props.pose(rule, spot)
  local data, facing = rule.data, spot.facing
  return data.align == "normal" and spot.normal or UP,
    facing and math.atan2(facing.x, -facing.y) or 2 * math.pi * chance.draw(spot.key, 5),
    data.scale * (1 + data.scale_spread * (2 * chance.draw(spot.key, 6) - 1))
end

--- As a file takes them.
---@param placed Placed
---@return PlacedProps
function props.packed(placed)
  local rule, places = placed.rule, buffer.create(PLACE_BYTES * #placed.spots)
  for index, spot in ipairs(placed.spots) do
    local at, up, turn, scale = PLACE_BYTES * (index - 1), props.pose(rule, spot)
    local position = spot.position + up * rule.data.lift
    position:write(places, at)
    up:write(places, at + 24)
    buffer.writef64(places, at + 48, turn)
    buffer.writef64(places, at + 56, scale)
  end
  return {
    name = rule.name,
    mesh = assert(rule.mesh),
    color = rule.data.color,
    up = rule.data.up,
    places = places,
  }
end

--- The first so many as their mesh, and the rest as upright lines.
---@param placed Placed
---@param most integer
---@return Node
function props.node(placed, most)
  local rule, mesh = placed.rule, assert(placed.rule.mesh)
  local height, pen = (mesh.high - mesh.low)[rule.data.up], scene.pen()
  local nodes = { pen } ---@type Node[]
  for index, spot in ipairs(placed.spots) do
    local up, turn, scale = props.pose(rule, spot)
    local at = spot.position + up * rule.data.lift
    if index <= most then
      -- Turning back about Z, leaning about Y and turning forward again tips it straight towards `up`.
      local towards, lean = math.deg(math.atan2(up.y, up.x)), up:slope()
      local model = scene.model(
        mesh,
        { rotate = { rule.data.up == "y" and 90 or 0, 0, math.deg(turn) - towards }, scale = scale }
      )
      nodes[#nodes + 1] = scene.group({ model }, { translate = at, rotate = { 0, lean, towards } })
    else
      pen:add(at.x, at.y, at.z, (at + up * (height * scale)):unpack())
    end
  end
  return scene.group(nodes, { key = rule.name, color = rule.data.color, lit = true, two_sided = true })
end

--- A rule's props on the patches nearest to where it stands. It has none if it cannot be followed.
---@param terrain Terrain
---@param rule Object
---@param is_picture? boolean on all the ground
---@return Node?
function props.shown(terrain, rule, is_picture)
  local radius, patches, node = 4096.0, nil, nil
  repeat
    patches, radius =
      terrain:patches_near({ rule.position }, is_picture and 1e9 or radius, true), radius / 1.5
  until is_picture or #patches <= SHOWN_PATCHES or radius < 0.1
  refusal_of(function()
    local placed = rule.mesh and not rule.mesh.is_missing and props.place(terrain, rule, patches)
    if placed then
      local away = {}
      for _, spot in ipairs(placed.spots) do
        away[spot] = (spot.position - rule.position):length()
      end
      table.sort(placed.spots, function(a, b)
        return away[a] < away[b]
      end)
      node = props.node(
        placed,
        (is_picture and 8 or 1)
          * math.min(SHOWN_PROPS, math.floor(SHOWN_TRIANGLES / math.max(rule.mesh.triangles, 1)))
      )
    end
  end)
  local is_part = node and #patches + #terrain:hidden() < terrain:count("patch")
  local caption = is_part
    and scene.label(rule.name .. ", shown round here", rule.position, { on_top = true, key = rule.name })
  return caption and scene.group({ node, caption }) or node
end

return props
