local paint = require("drumlin.paint")
local param = require("drumlin.param")
local tiling = require("drumlin.tiling")

return {
  label = "Pick paint",
  icon = "pipette",
  doc = "Loads the paint tools with the set, colour and displace index under the pointer.",
  purpose = "report",
  gizmo = { kind = "tiles", params = { "path" } },
  params = { param.path("path", { doc = "It reads the ground at the end of this" }) },

  ---@param terrain Terrain
  ---@param p { path: Runs }
  ---@return { set: integer?, rotation: integer?, color: integer[], displace: integer }
  run = function(terrain, p)
    local run = p.path[#p.path] or {}
    local hit = tiling.hits(terrain, { { run[#run] } }, 0)[1] or refuse("there is no ground there")
    local painted = paint.read(terrain, hit.patch)
    local u, v = painted:under(hit.s, hit.t)
    local near_u, near_v = math.round(hit.s * painted.order_s), math.round(hit.t * painted.order_t)
    local picked = { color = { painted:color(near_u, near_v) }, displace = painted:displace(u, v) }
    local sets, rotations = terrain:materials(hit.patch, v * painted.order_s + u)
    local said = painted:tile(u, v, 1) and ("Tile %d, in no known set"):format((painted:tile(u, v, 1)))
      or "No tile"
    if sets and rotations then
      local corner = near_u == u and (near_v == v and 1 or 2) or (near_v == v and 4 or 3)
      picked.set, picked.rotation = sets[corner], rotations[corner]
      local name = terrain:tile_sets()[picked.set + 1].name
      said = ("Set '%s' at rotation %d"):format(name, picked.rotation)
      for _, op in ipairs({ "paint_tiles", "fill_tiles" }) do
        preset(op, { set = tiling.set(terrain, name) == picked.set and name or picked.set })
      end
    end
    for _, kind in ipairs({ "paint_", "fill_" }) do
      preset(kind .. "color", { color = picked.color })
      preset(kind .. "displace", { index = picked.displace })
    end
    report(
      ("%s, colour #%02x%02x%02x, displace %d."):format(
        said,
        picked.color[1],
        picked.color[2],
        picked.color[3],
        picked.displace
      )
    )
    return picked
  end,
}
