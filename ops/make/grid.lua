local param = require("drumlin.param")
local vec3 = require("drumlin.vec3")

return {
  label = "Grid",
  doc = "Adds a flat grid of patches as a new zone, and selects it.",
  params = {
    param.integer("width", { default = 8, min = 1, max = 2000, doc = "Patches from west to east" }),
    param.integer("depth", { default = 8, min = 1, max = 2000, doc = "Patches from south to north" }),
    param.length("size", { default = 32, min = 0.01, doc = "Side of one patch" }),
    param.length("size_north", { optional = true, min = 0.01, doc = "From south to north, if that differs" }),
    param.vector("origin", { doc = "The south-west corner" }),
    param.text("zone", { default = "terrain", doc = "Name of the new zone" }),
  },
  ---@param terrain Terrain
  ---@param p { width: integer, depth: integer, size: number, size_north: number?, origin: Vec3, zone: string }
  run = function(terrain, p)
    local zone, patches = terrain:add_zone(p.zone), {}
    local south, south_edges = {}, {}
    for row = 0, p.depth do
      local north, north_edges, rungs = {}, {}, {}
      for i = 0, p.width do
        north[i] = terrain:add_vertex(p.origin + vec3(i * p.size, row * (p.size_north or p.size), 0))
        north_edges[i] = i > 0 and terrain:add_edge(north[i - 1], north[i]) or nil
        rungs[i] = row > 0 and terrain:add_edge(north[i], south[i]) or nil
        if i > 0 and row > 0 then
          -- From the north-west corner, so that s runs east and t south.
          table.insert(
            patches,
            terrain:add_patch({ rungs[i - 1], south_edges[i], rungs[i], north_edges[i] }, zone)
          )
        end
      end
      south, south_edges = north, north_edges
      progress(row / p.depth)
    end
    terrain:select("patch", patches)
  end,
}
