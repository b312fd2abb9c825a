local camera = require("drumlin.camera")
local effects = require("drumlin.effects")
local objects = require("drumlin.objects")
local param = require("drumlin.param")
local scene = require("drumlin.scene")
local water = require("drumlin.water")

--- `sun` is a bearing from the camera's and an elevation. Ground with no `color` shows its paint.
local STYLES = {
  natural = { sky = { "#6f98c4", "#eef1f0" }, plinth = "#6f5f52", exposure = 1.45, sun = { 80, 36 } },
  clay = {
    sky = { "#667283", "#2b3038" },
    plinth = "#8a8075",
    color = "#cdbba4",
    exposure = 1.2,
    sun = { 70, 34 },
  },
  map = { sky = { "#f6f2e8", "#f6f2e8" }, plinth = "#b8a890", color = "#ffffff", exposure = 1.9 },
}
local MOST_CONTOURS = 2000

--- 1, 2 or 5 times a power of ten, for about 30 lines.
---@param range number
---@return number
local function round_step(range)
  local wanted = math.max(range, 1e-6) / 30
  local power = 10 ^ math.floor(math.log10(wanted))
  return power * (wanted > 3.2 * power and 5 or wanted > 1.4 * power and 2 or 1)
end

--- On the ground nearest the middle of each zone.
---@param terrain Terrain
---@param size number
---@return Node
local function zone_names(terrain, size)
  local labels = {}
  for _, zone in ipairs(terrain:all("zone")) do
    local low, high = terrain:bounds(terrain:convert("zone", zone, "vertex"))
    local middle = low and high and (low + high) / 2
    local hit = middle
      and high
      and (terrain:pick({ middle.x, middle.y, high.z + 1e3 }, { 0, 0, -1 }) or terrain:nearest(middle))
    labels[#labels + 1] = hit
        and scene.label(terrain:zone(zone).name, hit.position, { size = size, lift = 4 * size })
      or nil
  end
  return scene.group(labels, { key = "zones" })
end

---@param terrain Terrain
---@param p table<string, any>
---@param style string
---@param pen number the width of a plain line
---@return Node
local function ground(terrain, p, style, pen)
  local color = STYLES[style].color
  local node =
    scene.terrain(terrain, { key = "ground", painted = not color, color = color, detail = p.detail })
  ---@param name string
  ---@param effect Effect
  local function wrap(name, effect)
    node = scene.effect(name, effect, { node }, { solid = true })
  end
  local heights = (style == "map" or p.contours) and scene.reach(node, { { 0, 0, -1 }, { 0, 0, 1 } })
  if heights and style == "map" then
    wrap("height tints", effects.height_tints(-heights[1], heights[2]))
  end
  if heights and p.contours ~= false then
    local range = heights[1] + heights[2]
    if p.contour_step and range / p.contour_step > MOST_CONTOURS then
      refuse(
        ("that step would draw over %d contours on ground that is %.4g m high"):format(MOST_CONTOURS, range)
      )
    end
    local ink = style == "map" and "#6e4622" or "#1e160c"
    local thin, bold =
      { color = ink, opacity = 0.45, width = 0.7 * pen }, { color = ink, opacity = 0.7, width = 1.4 * pen }
    wrap("contours", effects.contours(p.contour_step or round_step(range), thin, bold))
  end
  if p.cage or p.zone_names then
    local edges = p.cage and { color = "#000000", opacity = 0.35, width = 0.8 * pen }
    wrap("cage", effects.cage(terrain, edges, { color = "#8a1f30", opacity = 0.8, width = 1.6 * pen }))
  end
  return node
end

--- By default only under what is far wider than it is high, as land is. Tiles can lie above each other.
---@param terrain Terrain
---@param wanted boolean?
---@param color string
---@return Node
local function plinth(terrain, wanted, color)
  local low, high = terrain:bounds()
  local width = low and high and math.max(high.x - low.x, high.y - low.y)
  local is_land = low
    and high
    and width
    and width > 2.5 * (high.z - low.z)
    and not table.find(terrain:attribute_names("patch"), "tile")
  if not width or not (wanted or wanted == nil and is_land) then
    return scene.group({})
  end
  local lowest = scene.reach(scene.terrain(terrain), { { 0, 0, -1 } }) or { 0 }
  return scene.plinth(
    -lowest[1] - 0.025 * width,
    { key = "plinth", color = color, lit = true, two_sided = true }
  )
end

return {
  label = "Render",
  icon = "image",
  doc = "Draws a picture, for PNG or SVG.",
  purpose = "picture",
  params = {
    param.pair("size", { default = { 1600, 1000 }, min = 1, max = 16384, doc = "In pixels" }),
    param.camera("camera", { default = "auto" }),
    param.pair("from", {
      default = { 155, 32 },
      when = { camera = "auto" },
      doc = "The auto camera's compass bearing from the scene, and its angle above level",
    }),
    param.toggle("orthographic", { when = { camera = "auto" }, doc = "The auto camera has no perspective" }),
    param.choice("style", {
      choices = { "auto", "natural", "clay", "map" },
      doc = "Auto is natural if there is paint, and else clay",
    }),
    param.pair(
      "sun",
      { optional = true, suggested = { 235, 36 }, doc = "Its compass bearing, and its angle above level" }
    ),
    param.toggle("shadows", { optional = true, doc = "Otherwise on, but for a map" }),
    param.toggle("plinth", { optional = true, doc = "Walls down from the rim; otherwise only under land" }),
    param.toggle("cage", { doc = "The edges of patches" }),
    param.toggle("contours", { optional = true, suggested = true, doc = "Otherwise only on a map" }),
    param.length("contour_step", { optional = true, suggested = 10, label = "Interval", min = 1e-6 }),
    param.toggle("outlines", { doc = "Silhouettes and creases" }),
    param.toggle("zone_names", { doc = "With the borders of zones" }),
    param.toggle("markers"),
    param.color("background", { optional = true, suggested = "#ffffff", label = "Backdrop" }),
    param.toggle("transparent", { doc = "No background" }),
    param.text("effect", { doc = "A module in an ops folder's lib folder that returns an effect" }),
    param.number(
      "detail",
      { optional = true, suggested = 10, min = 1, max = 1000, doc = "The side of a triangle, in pixels" }
    ),
    param.choice("sort", { choices = { "exact", "fast" } }),
  },

  ---@param terrain Terrain
  ---@param p table<string, any>
  ---@return Picture
  run = function(terrain, p)
    if p.size[1] % 1 ~= 0 or p.size[2] % 1 ~= 0 then
      refuse("the size is in whole pixels")
    end
    p.contours = p.contours == nil and p.contour_step and true or p.contours
    local style = p.style ~= "auto" and p.style or terrain:has_paint() and "natural" or "clay"
    local look = STYLES[style]
    local pen = math.max(1, math.sqrt(p.size[1] * p.size[2]) / 1200)
    local solid = scene.group({
      ground(terrain, p, style, pen),
      plinth(terrain, p.plinth, look.plinth),
      objects.scene(terrain, { reference = true, props = true }, { detail = p.detail }),
    })
    local markers = objects.scene(terrain, { marker = p.markers }, { text = 16 * pen })
    local framed = scene.group({ solid, markers })
    local chosen = camera.named(terrain, p.camera, function(side)
      return camera.framing(framed, p.size, side or p.from, not (side or p.orthographic) and 30 or nil)
    end)
    if p.outlines then
      solid = scene.effect(
        "outline",
        effects.outline({ color = "#15120f", width = 1.3 * pen, lift = 3 }),
        { solid },
        { solid = true }
      )
    end
    local root = scene.group({
      solid,
      objects.scene(terrain, { water = true }),
      water.node(water.rivers(terrain)),
      markers,
      p.zone_names and zone_names(terrain, 16 * pen) or nil,
    })
    if p.effect ~= "" then
      local is_loaded, own = pcall(require, (p.effect:gsub("%.luau?$", "")))
      if not is_loaded and tostring(own):find("there is no module '" .. p.effect, 1, true) then
        refuse(
          ("there is no effect '%s': it is a file in the lib folder of a folder of ops, which --ops adds"):format(
            p.effect
          )
        )
      elseif not is_loaded then
        error(own, 0)
      end
      root = scene.effect(
        p.effect,
        type(own) == "function" and own or refuse(("the module '%s' must return a function"):format(p.effect)),
        { root }
      )
    end
    -- From above, there is no sky to see.
    local sky = (chosen.eye - chosen.target):unit().z > 0.95 and { look.sky[2], look.sky[2] } or look.sky
    local sun = p.sun or look.sun and { p.from[1] + look.sun[1], look.sun[2] } or { 315, 48 }
    return scene.draw(root, {
      size = p.size,
      camera = chosen,
      mode = p.sort,
      -- A small model needs a finer one.
      epsilon = math.min(0.001, (chosen.near or 1) / 50),
      sun = camera.direction(sun[1], sun[2]),
      exposure = look.exposure,
      shadows = p.shadows or p.shadows == nil and style ~= "map",
      background = not p.transparent and (p.background and { p.background, p.background } or sky) or nil,
    })
  end,
}
