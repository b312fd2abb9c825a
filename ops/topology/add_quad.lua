local control = require("drumlin.control")
local region = require("drumlin.region")
local rims = require("drumlin.rims")
local selection = require("drumlin.selection")

local ORIGIN = { 0, 0, 0 }

--- A new edge: the image of an old one through one of its ends.
---@param terrain Terrain
---@param edge integer
---@param vertex integer
---@return integer edge, integer far_vertex
local function reflect(terrain, edge, vertex)
  local ends, center = terrain:edge(edge).vertices, control.vertex(vertex)
  local source = ends[1] == vertex and ends[2] or ends[1]
  local far = terrain:add_vertex(ORIGIN, { [center] = 2, [control.vertex(source)] = -1 })
  terrain:set("vertex", far, { type = terrain:vertex(source).type })
  local image = terrain:add_edge(vertex, far)
  for which, owner in ipairs({ vertex, source }) do
    terrain:place(
      control.handle(image, which),
      ORIGIN,
      { [center] = 2, [control.handle_at(terrain, edge, owner)] = -1 }
    )
  end
  return image, far
end

return {
  label = "Add quad",
  icon = "square-plus",
  doc = "Grows a patch from each selected open edge, carrying the ground on smoothly.",
  levels = { "edge" },
  ---@param terrain Terrain
  run = function(terrain)
    local grown, patches = {}, {}
    ---@param edge integer
    ---@param vertex integer
    ---@return integer edge, integer far_vertex
    local function side_from(edge, vertex)
      local key = control.handle_at(terrain, edge, vertex)
      grown[key] = grown[key] or { reflect(terrain, edge, vertex) }
      return grown[key][1], grown[key][2]
    end
    for _, edge in ipairs(selection.needed(terrain, "edge")) do
      local side = rims.side(terrain, edge)
      local around = region.sides(terrain, side.patch)
      local before, after = around[(side.index + 2) % 4 + 1], around[side.index % 4 + 1]
      local left, left_end = side_from(before.edge, side.from)
      local right, right_end = side_from(after.edge, side.to)
      local far = terrain:add_edge(left_end, right_end)
      for which, pair in ipairs({ { side.from, left_end }, { side.to, right_end } }) do
        local offset = {
          [control.handle_at(terrain, edge, pair[1])] = 1,
          [control.vertex(pair[1])] = -1,
          [control.vertex(pair[2])] = 1,
        }
        terrain:place(control.handle(far, which), ORIGIN, offset)
      end
      local patch = terrain:add_patch({ edge, left, far, right }, terrain:patch(side.patch).zone)
      terrain:set("patch", patch, { order_s = before.tiles, order_t = side.tiles })
      table.insert(patches, patch)
    end
    terrain:select("patch", patches)
  end,
}
