-- An op over a native plugin. Copy this folder into your ops folder, and build the plugin there:
--
--     cc -O2 -shared -fPIC cells.c -o cells.so -lm

local brush = require("drumlin.brush")
local ease = require("drumlin.ease")
local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local sculpt = require("drumlin.sculpt")

---@type { worley: fun(points: buffer, samples: buffer, size: number, jitter: number, seed: integer) }
local cells = require("native.cells")

--- A point is x, y, z, and its sample is nearest, second, tone: three doubles each.
local ITEM_BYTES = 24

--- From a sample to a share of the height. `inward` goes from 0 in a crack to 1 clear of it.
---@type table<string, fun(nearest: number, inward: number, tone: number): number>
local SHAPES = {
  cracks = function(_, inward)
    return inward - 1
  end,
  columns = function(_, inward, tone)
    return inward * tone
  end,
  boulders = function(nearest, inward, tone)
    return inward * (0.5 + tone / 2) * math.max(0, 1 - nearest * nearest)
  end,
}

---@class RocksParams: SculptParams
---@field direction string
---@field shape string
---@field size number
---@field height number
---@field crack number
---@field jitter number
---@field seed integer

return {
  label = "Rocks",
  doc = "Breaks the selection into cells: cracked rock, basalt columns or a boulder field.",
  params = sculpt.params({
    param.choice("shape", { choices = { "cracks", "columns", "boulders" } }),
    param.length("size", { default = 32, min = 0.01, doc = "Width of a cell" }),
    param.length("height", { default = 4, doc = "Depth of the cracks, or height of the tallest rock" }),
    param.number(
      "crack",
      { default = 0.3, min = 0.01, max = 1, doc = "Width of a crack, as a share of a cell's" }
    ),
    param.number("jitter", { default = 1, min = 0, max = 1, doc = "At 0 the cells are cubes" }),
    param.seed("seed", { doc = "Another number gives other cells" }),
    brush.direction_param,
  }, { refine = true, tolerance = 0.3 }),
  ---@param terrain Terrain
  ---@param p RocksParams
  run = function(terrain, p)
    local points = lattice.of(terrain, sculpt.ground(terrain))
    local samples, shape, weight_of =
      buffer.create(points.count * ITEM_BYTES), SHAPES[p.shape], mask.on(points, p.mask)
    cells.worley(points:read("positions"), samples, p.size, p.jitter, p.seed)
    sculpt.fit(
      terrain,
      p,
      points:push(function(point)
        local at = point * ITEM_BYTES
        local nearest, second = buffer.readf64(samples, at), buffer.readf64(samples, at + 8)
        local share =
          shape(nearest, ease.step(0, p.crack, second - nearest), buffer.readf64(samples, at + 16))
        return brush.along(points, point, p.direction, p.height * share * weight_of(point))
      end)
    )
  end,
}
