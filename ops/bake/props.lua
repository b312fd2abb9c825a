local mask = require("drumlin.mask")
local objects = require("drumlin.objects")
local param = require("drumlin.param")
local props = require("drumlin.props")
local sculpt = require("drumlin.sculpt")

local SCATTER, FITTED = { placement = "scatter" }, { placement = { "wall", "dead_end", "marker" } }
-- Those that the rule keeps as they are given.
local KEPT =
  "placement density spacing mask class material min_slope max_slope min_height max_height align marker chance lift scale scale_spread color"

return {
  label = "Props",
  icon = "trees",
  doc = "Adds a rule that places a mesh many times, on all the ground that its mask allows. Its props follow the ground, and go into a bake.",
  overlay = sculpt.mask_overlay,
  params = {
    param.mesh("file", { doc = "Only a glTF keeps its materials. The document links to the file" }),
    param.text("name", {
      doc = "A rule of this name is replaced, but for its mesh and its place. Otherwise it is a new one, named after the file",
    }),
    param.choice("placement", { choices = { "scatter", "wall", "dead_end", "marker" } }),
    param.number("density", {
      default = 0.01,
      min = 0,
      max = 1000,
      soft = { 0, 0.1 },
      when = SCATTER,
      doc = "Props to a square metre",
    }),
    param.length(
      "spacing",
      { min = 0, max = 200, soft = { 0, 20 }, when = SCATTER, doc = "No two are nearer than this" }
    ),
    param.mask("mask", { when = SCATTER, doc = 'The chance of each, such as painted("forest")' }),
    param.choice("class", { choices = { "floor", "wall", "roof", "any" }, when = SCATTER }),
    param.tile_set("material", { optional = true, when = SCATTER, doc = "Only on this paint" }),
    param.angle("min_slope", { optional = true, min = 0, max = 180, when = SCATTER }),
    param.angle("max_slope", { optional = true, suggested = 30, min = 0, max = 180, when = SCATTER }),
    param.length("min_height", { optional = true, when = SCATTER }),
    param.length("max_height", { optional = true, suggested = 100, when = SCATTER }),
    param.choice("align", { choices = { "upright", "normal" }, when = SCATTER }),
    param.object("marker", {
      when = { placement = "marker" },
      doc = "And those with its name and a number. Otherwise the entrances and exits",
    }),
    param.number("chance", {
      optional = true,
      suggested = 0.5,
      min = 0,
      max = 1,
      when = FITTED,
      doc = "Otherwise 0.2 on walls, 0.5 in dead ends and 1 at markers",
    }),
    param.length("lift", {
      min = -1000,
      max = 1000,
      soft = { -2, 2 },
      doc = "Of the file's origin, over its place. Below 0 it sinks in",
    }),
    param.number(
      "scale",
      { default = 1, min = 1e-6, max = 1e6, soft = { 0.1, 10 }, doc = "Metres to a unit of the file" }
    ),
    param.number(
      "scale_spread",
      { min = 0, max = 0.99, doc = "Each is larger or smaller by up to this share" }
    ),
    param.choice(
      "up",
      { choices = { "auto", "z", "y" }, doc = "In the file. By default z in an STL, and y in the others" }
    ),
    param.color(
      "color",
      { default = objects.DEFAULTS.props.color, doc = "In the viewport, and for a file with no materials" }
    ),
  },

  ---@param terrain Terrain
  ---@param p table<string, any>
  run = function(terrain, p)
    local old = terrain:object(p.name)
    local mesh = p.file ~= "" and read_mesh(p.file) or old and old.mesh or refuse("choose the file of a mesh")
    local stem, up = objects.traits_of(mesh)
    local rule = objects.to_set(terrain, "props", p.name, stem)
    mask.check_keepable(p.mask)
    if
      (p.min_slope or 0) > (p.max_slope or 180)
      or (p.min_height or -math.huge) > (p.max_height or math.huge)
    then
      refuse("no ground can pass: a least slope or height is above the greatest")
    end
    for _, name in ipairs(string.split(KEPT, " ")) do
      rule.data[name] = p[name]
    end
    rule.data.up, rule.mesh = p.up ~= "auto" and p.up or up, mesh
    local selected = terrain:selected("vertex")
    local low, high = terrain:bounds(#selected > 0 and selected or nil)
    if not (low and high) then
      refuse("there is no ground to put props on")
    end
    rule.position = old and old.position or (assert(low) + assert(high)) / 2
    -- Now, so that a mask or a marker that is wrong is refused.
    props.place(terrain, rule, { assert(terrain:nearest(rule.position)).patch })
    terrain:set_object(rule)
  end,
}
