local ease = require("drumlin.ease")
local param = require("drumlin.param")
local stroke = require("drumlin.stroke")
local tiling = require("drumlin.tiling")
local vec3 = require("drumlin.vec3")

local options =
  { defaults = { radius = 8, hardness = 0.5 }, inverted = "Paint white, which changes no texture" }

---@class ColorParams: StrokeParams
---@field color Vec3
---@field stencil string

--- For each point, the most that any dab leaves there through the stencil.
---@param run Stroke
---@param p ColorParams
---@return fun(point: integer): number
local function stencilled(run, p)
  local image, radius, cells = read_image(p.stencil), p.radius, {}
  ---@param x number
  ---@param y number
  ---@return number
  local function key(x, y)
    return math.floor(x / radius) * 2 ^ 26 + math.floor(y / radius)
  end
  for _, dab in ipairs(run.dabs) do
    local hit = run.terrain:nearest(dab, radius)
    local right, top = run:axes(hit and hit.normal or vec3(0, 0, 1))
    for near = 0, 8 do
      local cell = key(dab.x + (near % 3 - 1) * radius, dab.y + (math.floor(near / 3) - 1) * radius)
      cells[cell] = cells[cell] or {}
      table.insert(cells[cell], { at = dab, right = right / (2 * radius), top = top / (2 * radius) })
    end
  end
  return function(point)
    local most, x, y, z = 0, run.lattice:position(point)
    for _, dab in ipairs(cells[key(x, y)] or {}) do
      local dx, dy, dz, right, top = x - dab.at.x, y - dab.at.y, z - dab.at.z, dab.right, dab.top
      local inside = 1 - math.sqrt(dx * dx + dy * dy + dz * dz) / radius
      if inside >= 0 then
        local grey = image:grey(
          0.5 + dx * right.x + dy * right.y + dz * right.z,
          0.5 + dx * top.x + dy * top.y + dz * top.z
        )
        inside = p.falloff == "smooth" and ease.step(0, 1, inside) or inside
        most = math.max(most, grey * (p.hardness + (1 - p.hardness) * inside))
      end
    end
    return most
  end
end

return {
  label = "Paint colour",
  icon = "palette",
  doc = "Tints the ground. The colour multiplies the tiles, so white changes nothing.",
  key = "Shift+M",
  gizmo = { kind = "stroke", params = stroke.GIZMO_PARAMS, shift = "pick_paint" },
  params = stroke.params({
    param.color("color", { label = "Colour", default = "#a08c6e" }),
    param.image("stencil", { doc = "A grey image across the brush; black lets nothing through" }),
    tiling.mask_param,
  }, options),

  ---@param terrain Terrain
  ---@param p ColorParams
  run = function(terrain, p)
    -- With a stencil, each dab has a falloff of its own.
    local reach = table.clone(p)
    reach.hardness = p.stencil ~= "" and 1 or p.hardness
    local points, strokes = stroke.spread(terrain, reach, options)
    local weights, colors = buffer.create(points.count * 8), points.points:read("colors")
    for _, run in ipairs(strokes) do
      local through = p.stencil ~= "" and stencilled(run, p)
      for at = 0, points.count * 8 - 8, 8 do
        local strength = buffer.readf64(run.strengths, at)
        strength = through and strength > 0 and strength * through(at / 8) or strength
        buffer.writef64(weights, at, math.max(strength, buffer.readf64(weights, at)))
      end
    end
    bulk.blend(colors, weights, p.invert and { 255, 255, 255 } or p.color)
    terrain:write_colors(points.points, colors)
  end,
}
