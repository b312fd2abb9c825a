--- What the ops that change tile orders share.

local paint = require("drumlin.paint")
local param = require("drumlin.param")

local orders = {}

orders.paint_param = param.choice("paint", {
  choices = { "resample", "crop" },
  doc = "Keep the picture in place, or keep what fits from the first corner",
})

---@param terrain Terrain
---@param patch integer
---@param order_s integer
---@param order_t integer
local function crop(terrain, patch, order_s, order_t)
  local old = paint.read(terrain, patch)
  terrain:write_paint(patch, nil)
  terrain:set("patch", patch, { order_s = order_s, order_t = order_t })
  local new = paint.read(terrain, patch)
  new:copy(old)
  new:write()
end

---@param terrain Terrain
---@param wanted integer[][] each a patch, its order along s and its order along t
---@param mode string a value of `paint_param`
function orders.apply(terrain, wanted, mode)
  local changed, patches = {}, {}
  for _, each in ipairs(wanted) do
    local info = terrain:patch(each[1])
    for side, edge in ipairs(info.edges) do
      local differs = each[2 + side % 2] ~= (side % 2 == 1 and info.order_t or info.order_s)
      if differs and select(2, terrain:side(each[1], side)) then
        refuse(
          ("edge %d must keep its tile count, since it is locked: %s"):format(edge, terrain:edge(edge).locked),
          "edge",
          edge
        )
      end
    end
    if each[2] ~= info.order_s or each[3] ~= info.order_t then
      changed[#changed + 1], patches[#patches + 1] = each, each[1]
    end
  end
  if mode == "crop" then
    for _, each in ipairs(changed) do
      crop(terrain, each[1], each[2], each[3])
    end
  else
    local emptied = terrain:resample(changed)
    if emptied > 0 then
      report(("%d of the tiles could not be built, and were emptied."):format(emptied))
    end
  end
  if #terrain:unlinked(patches) > 0 then
    report("Some seams now have unequal tile counts, so paint does not run across them.")
  end
end

return orders
