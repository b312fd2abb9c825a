local control = require("drumlin.control")
local outline = require("drumlin.outline")
local paint = require("drumlin.paint")
local param = require("drumlin.param")
local region = require("drumlin.region")
local selection = require("drumlin.selection")
local transform = require("drumlin.transform")
local vec3 = require("drumlin.vec3")

---@param terrain Terrain
---@param patches integer[]
---@param rim Side[]
local function check(terrain, patches, rim)
  if #rim == 0 then
    refuse("the selection has no rim: it meets no other patch that a wall could stand on")
  end
  for _, vertex in ipairs(terrain:convert("patch", patches, "vertex")) do
    local locked = terrain:vertex(vertex).locked
    if locked then
      refuse(("vertex %d is locked: %s"):format(vertex, locked), "vertex", vertex)
    end
  end
  local rim_edges = {}
  for _, side in ipairs(rim) do
    for _, vertex in ipairs({ side.from, side.to }) do
      rim_edges[vertex] = (rim_edges[vertex] or 0) + 1
      if rim_edges[vertex] > 2 then
        refuse(("the rim touches itself at vertex %d"):format(vertex), "vertex", vertex)
      end
    end
  end
end

return {
  label = "Extrude",
  icon = "arrow-up-from-line",
  doc = "Lifts the selected patches and walls the gap. A negative height digs a pit.",
  levels = { "patch" },
  params = {
    param.length("height", { default = 8, doc = "How far the selection moves" }),
    param.length("outline", { doc = "How far the top's rim moves out; negative tapers" }),
    param.choice("direction", {
      choices = { "z", "normal", "island" },
      doc = "Up, the way the selection faces, or the way each connected part faces",
    }),
  },
  key = "X",
  gizmo = { kind = "height", params = { "height" }, on_shift_drag = true },
  anchor = transform.along_selection,
  ---@param terrain Terrain
  ---@param p { height: number, outline: number, direction: string }
  run = function(terrain, p)
    if math.abs(p.height) < 0.001 then
      refuse("the height is under 0.001")
    end
    local patches = selection.needed(terrain, "patch")
    local rim = region.rim(terrain, patches)
    check(terrain, patches, rim)

    local top, directions = terrain:separate(patches), {}
    for _, part in ipairs(p.direction == "island" and region.islands(terrain, patches) or { patches }) do
      local direction = p.direction == "z" and vec3(0, 0, 1) or region.facing(terrain, part)
      for _, patch in ipairs(part) do
        directions[patch] = direction
      end
      for _, vertex in ipairs(terrain:convert("patch", part, "vertex")) do
        local point = control.vertex(vertex)
        if terrain:is_free(point) then
          terrain:place(point, direction * p.height, { [point] = 1 })
        end
      end
    end

    if p.outline ~= 0 then
      local top_rim = {}
      for index, side in ipairs(rim) do
        top_rim[index] = { patch = side.patch, from = top.vertices[side.from], to = top.vertices[side.to] }
      end
      outline.shift(terrain, top_rim, directions, p.outline)
    end

    local risers, order = {}, paint.order_covering(math.sqrt(p.height ^ 2 + p.outline ^ 2))
    ---@param foot integer
    ---@return integer
    local function riser(foot)
      risers[foot] = risers[foot] or terrain:add_edge(foot, top.vertices[foot])
      terrain:set("vertex", { foot, top.vertices[foot] }, { type = "corner" })
      return risers[foot]
    end
    for _, side in ipairs(rim) do
      -- The old edge is the wall's foot, and brings its bind with it.
      local edges = { side.edge, riser(side.to), top.edges[side.edge], riser(side.from) }
      local wall = terrain:add_patch(edges, terrain:patch(side.patch).zone)
      terrain:set("patch", wall, { order_s = order, order_t = side.tiles })
    end
    terrain:select("patch", patches)
  end,
}
