--- Every split only chooses a set of cuts. This is the rest: their params, preview and report.
local interiors = require("drumlin.interiors")
local native = require("drumlin.native")
local param = require("drumlin.param")

local cuts = {}

local MOST_PREVIEWED = 2000

---@class CutParams
---@field interiors string
---@field densify boolean
---@field repair boolean

--- An op's own params, followed by those of every split.
---@param ... Param
---@return Param[]
function cuts.params(...)
  local list = { ... }
  table.insert(
    list,
    param.choice(
      "interiors",
      { choices = { "exact", "auto" }, doc = "Keep the surface exactly, or keep auto patches auto" }
    )
  )
  table.insert(
    list,
    param.toggle("densify", { doc = "Where there are only 2 tiles to halve, make them 4 first" })
  )
  table.insert(
    list,
    param.toggle("repair", { default = true, doc = "Add the cuts that binds and zone borders need" })
  )
  return list
end

--- The cuts that halve these edges. With `propagate` each walks on across shared edges, until it
--- meets itself, an open edge or a bind, or would run into something hidden or locked.
---@param terrain Terrain
---@param edges integer[]
---@param propagate boolean
---@return Cuts
function cuts.through(terrain, edges, propagate)
  local asked, seen, waiting = { s = {}, t = {} }, {}, {}
  ---@param patch integer
  ---@param side integer
  local function halve(patch, side)
    local key = patch * 2 + side % 2
    if not seen[key] then
      seen[key] = true
      table.insert(side % 2 == 1 and asked.t or asked.s, patch)
      table.insert(waiting, { patch, (side + 1) % 4 + 1 })
    end
  end
  for _, edge in ipairs(edges) do
    for _, patch in ipairs(terrain:edge(edge).patches) do
      halve(patch, assert(table.find(terrain:patch(patch).edges, edge)))
    end
  end
  -- The list grows as it is walked.
  for _, exit in ipairs(propagate and waiting or {}) do
    local _, _, patch, side = terrain:side(exit[1], exit[2])
    if
      patch
      and side
      and not terrain:is_hidden("patch", patch)
      and not select(2, terrain:side(patch, (side + 1) % 4 + 1))
    then
      halve(patch, side)
    end
  end
  return asked
end

--- The children of those parents that pass a test. Each parent's own id leads its children.
---@param before Terrain
---@param children integer[]
---@param test fun(parent: integer): boolean?
---@return integer[]
function cuts.children_of(before, children, test)
  local found, passed = {}, nil
  for _, child in ipairs(children) do
    if before:contains("patch", child) then
      passed = test(child)
    end
    found[#found + 1] = passed and child or nil
  end
  return found
end

---@param terrain Terrain
---@param asked Cuts
---@param p CutParams
---@return Split
function cuts.make(terrain, asked, p)
  if not p.repair then
    local _, seam = terrain:added_cuts(asked)
    if seam then
      refuse(
        ("the seam on edge %d needs more cuts to stay legal, and repair is off"):format(seam),
        "edge",
        seam
      )
    end
  end
  local before = terrain:snapshot()
  local split = terrain:split(asked, p.densify)
  if p.interiors == "auto" then
    interiors.make_auto(
      terrain,
      cuts.children_of(before, split.children, function(parent)
        return not before:patch(parent).manual
      end)
    )
  end
  if split.added > 0 then
    report(("Added %s to keep seams legal."):format(native.count(split.added, "cut")))
  end
  if split.densified > 0 then
    report(("Raised 2 tiles to 4 on %d of the patches."):format(split.densified))
  end
  return split
end

--- For an op's `overlay`: the cuts on the ground, with those that repair would add set apart.
---@param terrain Terrain
---@param asked Cuts
---@return OverlayLine[]
function cuts.lines(terrain, asked)
  local lines = {}
  if #asked.s + #asked.t > MOST_PREVIEWED then
    return lines
  end
  for index, set in ipairs({ asked, (terrain:added_cuts(asked)) }) do
    for _, patch in ipairs(set.s) do
      table.insert(lines, { patch = patch, from = { 0.5, 0 }, to = { 0.5, 1 }, extra = index == 2 })
    end
    for _, patch in ipairs(set.t) do
      table.insert(lines, { patch = patch, from = { 0, 0.5 }, to = { 1, 0.5 }, extra = index == 2 })
    end
  end
  return lines
end

return cuts
