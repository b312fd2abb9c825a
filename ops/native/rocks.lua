-- An op over a native plugin. Copy this folder into your ops folder, and build the plugin there:
--
--     cc -O2 -shared -fPIC cells.c -o cells.so -lm

local param = require("drumlin.param")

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

---@class RocksParams
---@field shape string
---@field size number
---@field height number
---@field crack number
---@field jitter number
---@field seed integer

--- How each point is to move.
---@param points buffer
---@param p RocksParams
---@return buffer moves
local function moves_of(points, p)
  local bytes, shape = buffer.len(points), SHAPES[p.shape]
  local samples, moves = buffer.create(bytes), buffer.create(bytes)
  cells.worley(points, samples, p.size, p.jitter, p.seed)
  for at = 0, bytes - 1, ITEM_BYTES do
    local nearest, second = buffer.readf64(samples, at), buffer.readf64(samples, at + 8)
    local along = math.min(1, (second - nearest) / p.crack)
    local inward = along * along * (3 - 2 * along)
    buffer.writef64(moves, at + 16, p.height * shape(nearest, inward, buffer.readf64(samples, at + 16)))
  end
  return moves
end

return {
  label = "Rocks",
  doc = "Breaks the selection into cells: cracked rock, basalt columns or a boulder field.",
  params = {
    param.choice("shape", { choices = { "cracks", "columns", "boulders" } }),
    param.length("size", { default = 96, min = 0.01, doc = "Width of a cell" }),
    param.length("height", { default = 12, doc = "Depth of the cracks, or height of the tallest rock" }),
    param.number(
      "crack",
      { default = 0.3, min = 0.01, max = 1, doc = "Width of a crack, as a share of a cell's" }
    ),
    param.number("jitter", { default = 1, min = 0, max = 1, doc = "At 0 the cells are cubes" }),
    param.seed("seed", { doc = "Another number gives other cells" }),
  },
  ---@param terrain Terrain
  ---@param p RocksParams
  run = function(terrain, p)
    local controls = terrain:controls_at()
    if buffer.len(controls) == 0 then
      refuse("nothing that can move is selected")
    end
    terrain:write_delta(controls, moves_of(terrain:read(controls), p))
  end,
}
