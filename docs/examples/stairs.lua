local build = require("drumlin.build")
local chain = require("drumlin.chain")
local param = require("drumlin.param")
local vec3 = require("drumlin.vec3")

return {
  label = "Stairs",
  icon = "chart-no-axes-column-increasing",
  doc = "Lays steps along the selected chain of edges.",
  levels = { "edge" },
  params = {
    param.length("tread", { default = 4, min = 0.2, soft = { 0.5, 16 }, doc = "The depth of a step" }),
    param.length("width", { default = 10, min = 0.2, soft = { 1, 30 } }),
    param.length("lift", { default = 0.5, gizmo = "height", doc = "Above the edges" }),
  },
  run = function(terrain, p)
    local stations, rows = chain.stations(terrain, p.tread), {}
    local function add_row(station, height)
      local middle = vec3(station.position.x, station.position.y, height + p.lift)
      local half = station.right * (p.width / 2)
      table.insert(rows, { middle - half, middle + half })
    end
    local height = stations[1].position.z
    add_row(stations[1], height)
    for index = 2, #stations do
      local top = math.max(stations[index - 1].position.z, stations[index].position.z)
      if math.abs(top - height) > 0.01 then
        height = top
        add_row(stations[index - 1], height)
      end
      add_row(stations[index], height)
    end
    local patches = build.sheet(terrain, rows, "stairs")
    terrain:set("edge", terrain:convert("patch", patches, "edge"), { no_smooth = true })
    ops.fit_orders(terrain)
  end,
}
