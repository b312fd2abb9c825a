--- Makes a brush that goes by tiles from a function that paints the tiles under it.

local native = require("drumlin.native")
local paint = require("drumlin.paint")
local param = require("drumlin.param")
local tiling = require("drumlin.tiling")

local tile_brush = {}

---@class TileBrush
---@field label? string
---@field doc? string
---@field key? string
---@field icon? string
---@field panel? fun(ui: Ui, terrain: Terrain, p: any)
---@field inverted string what it does while Ctrl is held
---@field params Param[]
---@field paint fun(terrain: Terrain, parts: Part[], p: any, start: Hit?)

--- The sides of the tiles that have none of the others beyond them, in their own patch.
---@param terrain Terrain
---@param parts Part[]
---@return Overlay
local function outline(terrain, parts)
  local lines = {}
  for _, part in ipairs(parts) do
    local painted, is_in = paint.read(terrain, part.patch), {}
    for _, tile in ipairs(assert(part.tiles)) do
      is_in[tile] = true
    end
    local width, depth = painted.order_s, painted.order_t
    for _, tile in ipairs(part.tiles) do
      local u, v = painted:place(tile)
      local corners = { { u, v }, { u, v + 1 }, { u + 1, v + 1 }, { u + 1, v } }
      local is_inner = {
        u > 0 and is_in[tile - 1],
        is_in[tile + width],
        u + 1 < width and is_in[tile + 1],
        is_in[tile - width],
      }
      for side, from in ipairs(corners) do
        local to = corners[side % 4 + 1]
        lines[#lines + 1] = not is_inner[side]
            and {
              patch = part.patch,
              from = { from[1] / width, from[2] / depth },
              to = { to[1] / width, to[2] / depth },
            }
          or nil
      end
    end
  end
  return lines
end

--- The declaration of an op.
---@param spec TileBrush
---@return table
function tile_brush.op(spec)
  native.check_keys(spec, { "label", "doc", "key", "icon", "params", "panel", "inverted", "paint" })
  local params = {
    param.path("path", { doc = "Where the brush goes" }),
    param.toggle("invert", { doc = spec.inverted }),
    param.integer("size", { min = 0, max = 32, doc = "How many tiles it reaches from the one under it" }),
  }
  table.move(spec.params, 1, #spec.params, #params + 1, params)
  table.insert(params, tiling.mask_param)
  return {
    label = spec.label,
    doc = spec.doc,
    key = spec.key,
    icon = spec.icon,
    panel = spec.panel,
    params = params,
    gizmo = { kind = "tiles", params = { "path", "invert", "size" }, shift = "pick_paint" },

    ---@param terrain Terrain
    ---@param p TileBrushParams
    ---@return Overlay
    overlay = function(terrain, p)
      return outline(terrain, (tiling.under(terrain, p)))
    end,

    ---@param terrain Terrain
    ---@param p TileBrushParams
    run = function(terrain, p)
      local parts, start = tiling.under(terrain, p)
      spec.paint(terrain, parts, p, start)
    end,
  }
end

return tile_brush
