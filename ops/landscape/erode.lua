local erosion = require("drumlin.erosion")
local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local sculpt = require("drumlin.sculpt")

---@class ErodeParams: SculptParams
---@field kind string
---@field steps integer
---@field depth number
---@field spacing number
---@field deposit number
---@field talus number
---@field crumble number
---@field seed integer

local WATER, GRAVITY = { kind = { "both", "hydraulic" } }, { kind = { "both", "thermal" } }

return {
  label = "Erode",
  icon = "cloud-rain",
  doc = "Cuts gullies where rain runs, and lets steep ground crumble into scree. It takes the selection, or everything.",
  overlay = sculpt.mask_overlay,
  params = sculpt.params({
    param.choice(
      "kind",
      { choices = { "both", "hydraulic", "thermal" }, doc = "By water, by gravity, or both" }
    ),
    param.integer(
      "steps",
      { default = 30, min = 1, max = 2000, doc = "More give clearer streams, and more scree" }
    ),
    param.length(
      "depth",
      { default = 20, min = 0, max = 1000, when = WATER, doc = "About how deep gullies get on steep ground" }
    ),
    param.length(
      "spacing",
      { default = 90, min = 1, when = WATER, doc = "About how far apart the large ones lie" }
    ),
    param.number(
      "deposit",
      { default = 0.5, min = 0, max = 1, when = WATER, doc = "How much of the load settles on gentle ground" }
    ),
    param.angle(
      "talus",
      { default = 38, min = 0, max = 85, when = GRAVITY, doc = "Steeper ground crumbles" }
    ),
    param.number("crumble", { default = 0.15, min = 0, max = 1, when = GRAVITY, doc = "How fast it does" }),
    param.seed("seed", { doc = "Another number gives other streams" }),
  }, { refine = true, tolerance = 0.4 }),

  ---@param terrain Terrain
  ---@param p ErodeParams
  run = function(terrain, p)
    local points = lattice.of(terrain, sculpt.ground(terrain))
    local ground = erosion.ground(points, mask.on(points, p.mask))

    local rain = p.kind ~= "thermal" and erosion.rain(points, p)
    for step = 1, p.steps do
      progress(0.7 * step / p.steps, "Eroding")
      if rain then
        ground:shower(rain)
      end
      if p.kind ~= "hydraulic" then
        ground:crumble(math.tan(math.rad(p.talus)), p.crumble)
      end
    end
    ground:soften(rain and 2 or 0)
    progress(0.7, "Fitting")
    sculpt.fit(
      terrain,
      p,
      points:push(function(point)
        return 0, 0, buffer.readf64(ground.heights, point * 8) - buffer.readf64(ground.first, point * 8)
      end)
    )
  end,
}
