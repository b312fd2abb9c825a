local control = require("drumlin.control")
local paint = require("drumlin.paint")
local param = require("drumlin.param")
local region = require("drumlin.region")
local rims = require("drumlin.rims")
local selection = require("drumlin.selection")
local vec3 = require("drumlin.vec3")

---@param terrain Terrain
---@param a integer
---@param b integer
---@return number
local function distance(terrain, a, b)
  return (terrain:position(control.vertex(a)) - terrain:position(control.vertex(b))):length()
end

---@param terrain Terrain
---@param edges integer[]
---@return Chain, Chain
local function two_chains(terrain, edges)
  local chains = rims.chains(terrain, edges)
  if #chains ~= 2 then
    refuse(
      ("a bridge needs two separate chains of open edges, and the selection makes %d"):format(#chains),
      "edge",
      edges[1]
    )
  elseif chains[1].closed ~= chains[2].closed then
    refuse("a loop cannot be bridged to an open chain", "edge", chains[1][1].edge)
  elseif #chains[1] ~= #chains[2] then
    refuse(
      ("the chains have %d and %d edges, and must have as many"):format(#chains[1], #chains[2]),
      "edge",
      chains[1][1].edge
    )
  end
  return chains[1], chains[2]
end

---@param terrain Terrain
---@param from integer
---@param to integer
---@param rim? table<integer, boolean> if given, the rung leaves each end against its edges off this rim
---@return integer
local function add_rung(terrain, from, to, rim)
  local length = distance(terrain, from, to)
  if length < 0.01 then
    refuse(("vertices %d and %d are under 0.01 m apart: weld them instead"):format(from, to), "vertex", from)
  end
  local rung = terrain:add_edge(from, to)
  for which, vertex in ipairs({ from, to }) do
    local inward, terms, sum = {}, { [control.vertex(vertex)] = 1 }, vec3(0, 0, 0)
    for _, handle in ipairs(rim and terrain:handles(vertex) or {}) do
      if rim and not rim[handle.edge] and handle.edge ~= rung then
        inward[#inward + 1], sum = handle.control, sum + handle.offset
      end
    end
    if sum:length() > 1e-6 then
      local weight = length / 3 / sum:length()
      for _, handle in ipairs(inward) do
        terms[handle], terms[control.vertex(vertex)] = -weight, terms[control.vertex(vertex)] + weight
      end
      terrain:place(control.handle(rung, which), { 0, 0, 0 }, terms)
    else
      terrain:set("vertex", vertex, { type = "corner" })
    end
  end
  return rung
end

return {
  label = "Bridge",
  icon = "link-2",
  doc = "Joins two chains, or two loops, of open edges with a row of patches.",
  levels = { "edge" },
  key = "G",
  params = {
    param.choice("shape", {
      choices = { "straight", "smooth" },
      doc = "Straight rungs, or rungs that carry on the slope of each side",
    }),
  },
  ---@param terrain Terrain
  ---@param p { shape: string }
  run = function(terrain, p)
    local edges = selection.needed(terrain, "edge")
    local near, far = two_chains(terrain, edges)
    local count, shift = #near, near.closed and rims.best_shift(terrain, near, far) or 0
    -- The chains pair up running opposite ways, which keeps the front side in front.
    ---@param index integer
    ---@return Side
    local function partner(index)
      return far[(count - index + shift) % count + 1]
    end
    local rungs, total, chosen = {}, 0, region.set_of(edges)
    for index = 1, near.closed and count or count + 1 do
      local from = index <= count and near[index].from or near[count].to
      local to = index <= count and partner(index).to or partner(count).from
      rungs[index], total =
        add_rung(terrain, from, to, p.shape == "smooth" and chosen or nil),
        total + distance(terrain, from, to)
    end
    local zone, across, patches =
      terrain:patch(terrain:edge(edges[1]).patches[1]).zone, paint.order_covering(total / #rungs), {}
    for index, side in ipairs(near) do
      patches[index] = terrain:add_patch(
        { side.edge, rungs[index], partner(index).edge, rungs[index + 1] or rungs[1] },
        zone
      )
      terrain:set(
        "patch",
        patches[index],
        { order_s = across, order_t = math.max(side.tiles, partner(index).tiles) }
      )
    end
    terrain:select("patch", patches)
  end,
}
