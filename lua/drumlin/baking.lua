--- The steps of a bake in their order, and taking one chunk through them.
local bake_looks = require("drumlin.bake_looks")
local bake_options = require("drumlin.bake_options")
local chunks = require("drumlin.chunks")
local colliders = require("drumlin.colliders")
local objects = require("drumlin.objects")
local props = require("drumlin.props")
local vertex_paint = require("drumlin.vertex_paint")
local water = require("drumlin.water")

local baking = {}

-- In metres: the most that displacement moves the ground.
local HIGHEST_BUMP = 4

---@class Step
---@field name string
---@field run fun(chunk: Chunk, bake: Bake)
---@field option? string it runs only if this is on
---@field once? boolean for the first level of detail alone
---@field after? string of your own steps: the one that it follows; otherwise it is the last

---@type Step[]
baking.STEPS = {
  {
    name = "tessellate",
    run = function(chunk, bake)
      local options = bake:triangles(chunk.level)
      bake:timed("textures", bake_looks.dress, bake, chunk, options)
      chunk.mesh = bake.terrain:tessellate(chunk.patches, options)
    end,
  },
  {
    name = "weld",
    option = "weld",
    run = function(chunk, bake)
      chunk.mesh:weld(bake.o.weld_distance)
    end,
  },
  {
    name = "merge_walls",
    option = "merge_walls",
    run = function(chunk)
      chunk.mesh:rename({ Caps = "Walls" })
    end,
  },
  {
    name = "merge_all",
    option = "merge_all",
    run = function(chunk)
      chunk.mesh:rename({ ["*"] = "Merged" })
    end,
  },
  {
    name = "dissolve",
    option = "dissolve",
    run = function(chunk, bake)
      if not bake.o.weld then
        chunk.mesh:weld(bake.o.weld_distance)
      end
      -- It has to know the colours, to keep the vertices that those need.
      if bake.painter then
        bake:timed("paint", bake.painter.paint, bake.painter, chunk)
      end
      chunk.mesh:dissolve(bake.o.dissolve_angle)
    end,
  },
  {
    name = "paint",
    option = "paint",
    run = function(chunk, bake)
      if not bake.o.dissolve then
        bake.painter:paint(chunk)
      end
    end,
  },
  {
    name = "lightmap",
    option = "lightmap",
    run = function(chunk, bake)
      local o = bake.o
      local may_overflow = chunk.mesh.triangles * (o.lightmap_padding + 2) ^ 2 > o.lightmap_size ^ 2 / 2
      if may_overflow or not chunk.is_trial then
        local coverage = chunk.mesh:unwrap({
          method = o.lightmap_method,
          size = o.lightmap_size,
          padding = o.lightmap_padding,
          angle = o.lightmap_angle,
        })
        chunk.lightmap = chunk.lightmap or coverage
      end
    end,
  },
  {
    name = "props",
    option = "props",
    once = true,
    run = function(chunk, bake)
      props.set_down(bake:props_of(chunk), chunk.mesh, 2 * bake.o.tolerance + HIGHEST_BUMP)
    end,
  },
  { name = "colliders", option = "colliders", once = true, run = colliders.make },
}

---@class Bake
---@field terrain Terrain a snapshot
---@field patches integer[]
---@field o BakeOptions
---@field out? Output none in a preview
---@field steps Step[] those that are on
---@field chunks Chunk[] all, also if `zone` asks for one
---@field look BakeLook
---@field used_sets? integer[]
---@field painter? Painter
---@field rules Object[]
---@field water BakedMesh[]
---@field markers Object[]
---@field warnings string[]
---@field seconds table<string, number> by step
---@field private nested number the seconds that inner timings have taken
---@field known table what placing props has worked out
local Bake = {}
Bake.__index = Bake

--- The built-in steps with those of the user's module among them.
---@param o BakeOptions
---@return Step[]
local function steps_of(o)
  local all, names, on = table.clone(baking.STEPS), {}, {}
  for index, step in ipairs(all) do
    names[index] = step.name
  end
  local is_loaded, own = true, {}
  if o.steps ~= "" then
    is_loaded, own = pcall(require, o.steps)
  end
  if not is_loaded then
    refuse("in 'steps': " .. tostring(own):match("[^\n]*"))
  end
  for _, step in ipairs(type(own) == "table" and (#own > 0 or not next(own)) and own or { {} }) do
    if type(step) ~= "table" or type(step.name) ~= "string" or type(step.run) ~= "function" then
      refuse(
        ("the module '%s' must return a list of steps, each with a name and a function 'run'"):format(o.steps)
      )
    elseif table.find(names, step.name) then
      refuse(("there are two steps named '%s'"):format(step.name))
    end
    local at = table.find(names, step.after or names[#names])
      or refuse(
        ("the step '%s' cannot follow '%s'; the steps are %s"):format(
          step.name,
          tostring(step.after),
          table.concat(names, ", ")
        )
      )
    -- Those that follow one step stay in their order.
    while all[at + 1] and not table.find(baking.STEPS, all[at + 1]) do
      at = at + 1
    end
    table.insert(all, at + 1, step)
    table.insert(names, at + 1, step.name)
  end
  for _, step in ipairs(all) do
    on[#on + 1] = (not step.option or o[step.option]) and step or nil
  end
  return on
end

--- Checks all that can be checked before the long work, and does what all chunks share.
---@param terrain Terrain
---@param p table<string, any> the params of `bake`
---@param out? Output
---@return Bake
function baking.start(terrain, p, out)
  local bake = setmetatable(
    { terrain = terrain:unhidden(), out = out, warnings = {}, seconds = {}, nested = 0, known = {} },
    Bake
  ) --[[@as Bake]]
  terrain = bake.terrain
  bake.patches = chunks.exported(terrain)
  local file = out and out.file or "level.glb"
  local o = bake_options.settle(terrain, p, file, function(sentence)
    bake:warn(sentence)
  end)
  bake.o, bake.rules, bake.water =
    o, o.props and props.rules(terrain) or {}, o.water and water.meshes(terrain) or {}
  o.props, bake.markers = #bake.rules > 0, o.format == "glb" and objects.of_kind(terrain, "marker") or {}
  bake.steps, bake.chunks =
    steps_of(o), chunks.of(terrain, bake.patches, o, file, #bake.water + #bake.markers > 0)
  for _, rule in ipairs(bake.rules) do
    local refusal = refusal_of(props.place, terrain, rule, { bake.patches[1] }, o, bake.known)
    if refusal then
      refuse(("in the props '%s': %s"):format(rule.name, refusal))
    end
  end
  bake.look, bake.used_sets = bake_looks.plan(bake)
  bake.painter = o.paint and bake:timed("paint", vertex_paint.painter, bake) or nil
  return bake
end

--- The chunks that were asked for.
---@return Chunk[]
function Bake:wanted()
  return self.o.zone ~= "" and { chunks.named(self.chunks, self.o.zone, self.o.chunks) } or self.chunks
end

--- It goes to the user and into the manifest, once however often it is said.
---@param sentence string
---@param chunk? Chunk it is said again when that is kept from an earlier bake
function Bake:warn(sentence, chunk)
  self.warnings[#self.warnings + 1] = not table.find(self.warnings, sentence) and sentence or nil
  if chunk then
    chunk.warnings = chunk.warnings or {}
    table.insert(chunk.warnings, sentence)
  end
end

--- Calls `work(...)`, and adds its time to a step's, less that of the timings inside it.
---@param name string
---@param work function
---@param ... any
---@return any
function Bake:timed(name, work, ...)
  local start, nested = self.out and self.out:seconds() or 0, self.nested
  local result = work(...)
  local taken = (self.out and self.out:seconds() or 0) - start
  self.seconds[name], self.nested = (self.seconds[name] or 0) + taken - (self.nested - nested), nested + taken
  return result
end

--- For the triangles of one level of detail, but for their look.
---@param level integer
---@return TessellateOptions
function Bake:triangles(level)
  local o = self.o
  return {
    tolerance = o.tolerance * 4 ^ level,
    border_tolerance = o.tolerance,
    displace = o.displace,
    crease_angle = o.crease_angle,
    floor_slope = o.floor_slope,
    roof_slope = o.roof_slope,
    spacing = self.painter and self.painter.spacing,
    tile_spacing = self.painter and self.painter.tile_spacing,
    shades = not self.out,
  }
end

--- Where the rules put them, before they are set down on its triangles.
---@param chunk Chunk
---@return Placed[]
function Bake:props_of(chunk)
  if not chunk.props then
    chunk.props = {}
    for index, rule in ipairs(self.rules) do
      chunk.props[index] = props.place(self.terrain, rule, chunk.patches, self.o, self.known)
    end
  end
  return chunk.props
end

--- Takes a chunk through the steps, for each level of detail.
---@param chunk Chunk
---@param from number how far the whole bake has come before it
---@param to number and after it
function Bake:make(chunk, from, to)
  local lods = #chunk.patches > 0 and self.o.lods or 0
  chunk.levels, chunk.parts = {}, {}
  for level = 0, lods - 1 do
    chunk.level = level
    for index, step in ipairs(self.steps) do
      progress(
        from + (to - from) * (level + (index - 1) / #self.steps) / lods,
        (chunk.key .. " " .. step.name):match("%S.*")
      )
      if level == 0 or not step.once then
        self:timed(step.name, step.run, chunk, self)
        if type(chunk.parts[#chunk.parts] or {}) ~= "table" then
          refuse(("the step '%s' must add to 'parts' as { mesh = ... }"):format(step.name))
        end
      end
    end
    chunk.levels[level + 1] = chunk.mesh
  end
  for _, mesh in ipairs(chunk.has_objects and self.water or {}) do
    table.insert(chunk.parts, { mesh = mesh, prefix = self.o.name .. "_Water_" })
  end
end

--- Tries the lightmap of the largest of some chunks, without textures or rays, so that one too small is known early.
---@param among Chunk[]
function Bake:try_lightmap(among)
  local largest = among[1]
  for _, chunk in ipairs(among) do
    largest = #chunk.patches > #largest.patches and chunk or largest
  end
  if
    self.o.lightmap
    and largest
    and #largest.patches > 0
    and (#among > 1 or self.painter or self.look.density)
  then
    local trial = table.clone(largest)
    trial.is_trial, trial.level = true, 0
    for _, step in ipairs(self.steps) do
      if table.find(baking.STEPS, step) and not step.once then
        step.run(trial, self)
      end
    end
    trial.mesh:free()
  end
end

return baking
