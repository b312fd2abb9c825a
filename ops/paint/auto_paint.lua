local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local rules = require("drumlin.rules")
local sculpt = require("drumlin.sculpt")
local tiling = require("drumlin.tiling")

local DEFAULT_RULES = [[
grass
#e8dcb0: noise(90, 0, 0.7)
dirt: slope(29, 180, 8)
rock displace 3: slope(36)
snow: altitude(75) and slope(0, 42)]]

-- Of the bays and spits along a border, in metres.
local RAGGED_SIZE = 11

return {
  label = "Auto paint",
  icon = "wand-sparkles",
  doc = "Paints the selection, or everything, by rules. Each is SET #COLOUR displace N: MASK, and later ones win.",
  params = {
    param.rules("rules", { default = DEFAULT_RULES, doc = "One to a line, or with semicolons between" }),
    param.number(
      "ragged",
      { default = 0.8, min = 0, max = 1, doc = "How far borders stray within a mask's soft edge" }
    ),
    param.toggle("big", { label = "256 tiles", default = true, doc = "Use them where they fit" }),
    param.seed("seed"),
  },
  ---@param terrain Terrain
  ---@param p { rules: string, ragged: number, big: boolean, seed: integer }
  run = function(terrain, p)
    local list, patches = rules.read(terrain, p.rules), sculpt.ground(terrain)
    local rotations, skipped = {}, 0
    for index, turn in ipairs((terrain:turns(patches))) do
      rotations[patches[index]] = turn
    end
    lattice.in_batches(terrain, patches, function(points)
      local colors, wishes, has_sets = points.points:read("colors"), buffer.create(4 * points.count), false
      for _, rule in ipairs(list) do
        rules.blame(rule.text, function()
          local weights = mask.weights(points, rule.mask)
          bulk.blend(colors, weights, rule.color or { 255, 255, 255 })
          if rule.set then
            has_sets = true
            bulk.add(weights, points.points:noise(p.seed + rule.set, 1 / RAGGED_SIZE, weights), p.ragged / 2)
            bulk.mark(wishes, weights, rule.set + 1 + 65536 * ((rule.displace or 0) + 1))
          end
        end)
      end
      terrain:write_colors(points.points, colors)
      skipped = skipped
        + (
          has_sets and terrain:lay_corners(points.points, wishes, rotations, { big = p.big, seed = p.seed })
          or 0
        )
    end)
    tiling.report_skipped(skipped)
  end,
}
