--- Effects for `scene.effect`. Each function here takes its settings, and returns one.
local items = require("drumlin.items")
local scene = require("drumlin.scene")
local vec3 = require("drumlin.vec3")

local effects = {}

---@class Light
---@field color number[] red, green and blue, with 1 for a full share
---@field toward? Vec3 the way to a directional light
---@field at? Vec3 the place of a point light

--- Multiplies each colour by the ambient light plus each light times the cosine of its angle.
---@param lights Light[]
---@param ambient? number[] 0.3 unless given
---@return Effect
function effects.shade(lights, ambient)
  ambient = ambient or { 0.3, 0.3, 0.3 }
  return function(list)
    items.each_polygon(list, function(item)
      local normal, red, green, blue = vec3(item:normal()), ambient[1], ambient[2], ambient[3]
      for _, light in ipairs(lights) do
        local share = math.max(0, normal:dot((light.toward or light.at - vec3(item:center())):unit()))
        red, green, blue =
          red + share * light.color[1], green + share * light.color[2], blue + share * light.color[3]
      end
      item.red, item.green = math.min(255, item.red * red), math.min(255, item.green * green)
      item.blue = math.min(255, item.blue * blue)
    end)
  end
end

--- Draws the sides that `choose` returns a pen for. It never sees the cuts that sorting has made.
---@param options LeafOptions[] a pen for each
---@param choose fun(item: Item, kind: string, flatness: number, across: integer?): integer? its index
---@return Effect
function effects.trace(options, choose)
  return function(list)
    local pens = {}
    for index, own in ipairs(options) do
      pens[index] = scene.pen(own)
    end
    items.each_polygon(list, function(item)
      for corner = 1, item:count() do
        local kind, flatness, is_repeat, across = item:side(corner)
        local pen = kind ~= "cut" and not is_repeat and pens[choose(item, kind, flatness, across)]
        if pen then
          local x, y, z = item:corner(corner)
          pen:add(x, y, z, item:corner(corner + 1))
        end
      end
    end)
    return table.move(pens, 1, #pens, #list + 1, list)
  end
end

--- Draws silhouettes, rims and creases.
---@param options? LeafOptions for its lines
---@param crease? number the least angle of one, in degrees; 40 unless given
---@return Effect
function effects.outline(options, crease)
  local flattest = math.cos(math.rad(crease or 40))
  return effects.trace({ options or { color = "#000000" } }, function(_, kind, flatness)
    return (kind ~= "joined" or flatness < flattest) and 1 or nil
  end)
end

--- Draws the edges of patches with one pen, and the borders of zones with another.
---@param terrain Terrain
---@param edges LeafOptions|false
---@param borders LeafOptions
---@return Effect
function effects.cage(terrain, edges, borders)
  local zones = {}
  ---@param patch integer
  ---@return integer
  local function zone_of(patch)
    zones[patch] = zones[patch] or terrain:patch(patch).zone
    return zones[patch]
  end
  return effects.trace({ borders, edges or nil }, function(item, _, _, across)
    local _, patch = item:triangle()
    return patch and patch ~= across and (across and zone_of(across) ~= zone_of(patch) and 1 or 2) or nil
  end)
end

--- Draws a line at every multiple of a height, and a bolder one at every fifth.
---@param step number
---@param thin LeafOptions
---@param bold LeafOptions
---@return Effect
function effects.contours(step, thin, bold)
  return function(list)
    local pens = { scene.pen(thin), scene.pen(bold) }
    items.each_polygon(list, function(item)
      local low, high = math.huge, -math.huge
      for corner = 1, item:count() do
        local _, _, z = item:corner(corner)
        low, high = math.min(low, z), math.max(high, z)
      end
      -- A little under the multiple, so that ground that is all but flat at a round height has one line round it.
      for number = math.ceil(low / step + 0.01), math.floor(high / step + 0.01) do
        local level, first_x, first_y = (number - 0.01) * step, nil, nil
        for corner = 1, item:count() do
          local x, y, z = item:corner(corner)
          local next_x, next_y, next_z = item:corner(corner + 1)
          if (z < level) ~= (next_z < level) then
            local share = (level - z) / (next_z - z)
            x, y = x + share * (next_x - x), y + share * (next_y - y)
            if first_x and first_y then
              pens[number % 5 == 0 and 2 or 1]:add(first_x, first_y, level, x, y, level)
            end
            first_x, first_y = x, y
          end
        end
      end
    end)
    return table.move(pens, 1, 2, #list + 1, list)
  end
end

--- From lowland to peaks.
effects.MAP_TINTS = {
  { 142, 190, 140 },
  { 196, 214, 150 },
  { 240, 228, 170 },
  { 226, 186, 136 },
  { 192, 158, 136 },
  { 255, 252, 248 },
}

--- Multiplies each colour by a tint for its height.
---@param low number
---@param high number
---@param tints? number[][] spread evenly between the two; `effects.MAP_TINTS` unless given
---@return Effect
function effects.height_tints(low, high, tints)
  tints = tints or effects.MAP_TINTS
  return function(list)
    items.each_polygon(list, function(item)
      local _, _, z = item:center()
      local place = 1 + math.clamp((z - low) / math.max(high - low, 1e-9), 0, 1) * (#tints - 1)
      local below, above, share = tints[math.floor(place)], tints[math.ceil(place)], place % 1
      item.red = item.red * (below[1] + share * (above[1] - below[1])) / 255
      item.green = item.green * (below[2] + share * (above[2] - below[2])) / 255
      item.blue = item.blue * (below[3] + share * (above[3] - below[3])) / 255
    end)
  end
end

--- Labels each polygon with its key and its triangle.
---@return Effect
function effects.keys()
  return function(list)
    local labels = {}
    items.each_polygon(list, function(item)
      labels[#labels + 1] = scene.label(
        item:key() .. ":" .. item:triangle(),
        { item:center() },
        { size = 10 }
      )
    end)
    return table.move(labels, 1, #labels, #list + 1, list)
  end
end

return effects
