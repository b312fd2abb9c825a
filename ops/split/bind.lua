local control = require("drumlin.control")
local param = require("drumlin.param")
local rims = require("drumlin.rims")
local selection = require("drumlin.selection")

-- Far enough to say what is wrong with a chain that is too long.
local LONGEST = 8

---@param terrain Terrain
---@param vertex integer
---@return Side[]
local function open_sides(terrain, vertex)
  local sides = {}
  for index, edge in ipairs(rims.at(terrain, vertex)) do
    sides[index] = rims.side(terrain, edge, true)
  end
  return sides
end

--- Follows open edges from a vertex, as they run or against that, for as long as there is one way.
---@param terrain Terrain
---@param vertex integer
---@param near "from"|"to"
---@param far "from"|"to"
---@return Side[]
local function follow(terrain, vertex, near, far)
  local sides = {}
  repeat
    local ways = {}
    for _, side in ipairs(open_sides(terrain, vertex)) do
      ways[#ways + 1] = side[near] == vertex and side or nil
    end
    sides[#sides + 1], vertex = #ways == 1 and ways[1] or nil, #ways == 1 and ways[1][far] or 0
  until #ways ~= 1 or #sides == LONGEST
  return sides
end

---@param terrain Terrain
---@param vertex integer
---@param wanted? integer
---@return integer host, integer[] fine
local function choose(terrain, vertex, wanted)
  local info = terrain:vertex(vertex)
  if info.host then
    refuse(("vertex %d is bound already"):format(vertex), "vertex", vertex)
  end
  local behind, ahead = follow(terrain, vertex, "to", "from"), follow(terrain, vertex, "from", "to")
  local best, nearest, cause = nil, math.huge, "is not on a chain of open edges that another open edge spans"
  for back = 1, #behind do
    local hosts = open_sides(terrain, behind[back].from)
    for forth = 1, #ahead do
      local fine = {}
      for index = 1, back + forth do
        fine[index] = index <= back and behind[back + 1 - index].edge or ahead[index - back].edge
      end
      for _, host in ipairs(hosts) do
        local edge = host.edge
        if host.from == ahead[forth].to and not table.find(fine, edge) and edge == (wanted or edge) then
          local distance = (terrain:position(control.handle(edge, 1)) + terrain:position(
            control.handle(edge, 2)
          ) - info.position * 2):length()
          if #fine ~= 2 and #fine ~= 4 then
            cause = ("is on a chain of %d edges, and a bind takes 2 or 4"):format(#fine)
          elseif back ~= forth then
            cause = "is not the middle one of its chain"
          elseif distance < nearest then
            best, nearest = { host = edge, fine = fine }, distance
          end
        end
      end
    end
  end
  local found = best or refuse(("vertex %d %s"):format(vertex, cause), "vertex", vertex)
  return found.host, found.fine
end

return {
  label = "Bind",
  icon = "link",
  doc = "Snaps a chain of 2 or 4 open edges onto the open edge that spans it. Select its middle vertex.",
  levels = { "vertex" },
  params = {
    param.integer("host", { optional = true, min = 1, doc = "Otherwise the nearest open edge that fits" }),
  },
  ---@param terrain Terrain
  ---@param p { host: integer? }
  run = function(terrain, p)
    for _, vertex in ipairs(selection.needed(terrain, "vertex")) do
      local host, fine = choose(terrain, vertex, p.host)
      local tiles = rims.side(terrain, host).tiles
      for _, edge in ipairs(fine) do
        if rims.side(terrain, edge).tiles * #fine ~= tiles then
          report(("Tiles will not link across edge %d: its two sides have different counts."):format(host))
        end
      end
      terrain:bind(host, fine)
    end
  end,
}
