local param = require("drumlin.param")
local selection = require("drumlin.selection")

return {
  label = "Detach",
  icon = "ungroup",
  doc = "Parts the selection from the rest, or copies it: as an island, into a new zone, or into a file.",
  levels = { "patch" },
  opens_seams = true,
  params = {
    param.choice("to", { choices = { "island", "zone", "file" } }),
    param.toggle("copy", { doc = "Leave the source as it is" }),
    param.text(
      "name",
      { optional = true, when = { to = "zone" }, doc = "Otherwise the source zone's, with a number" }
    ),
    param.file("path", { when = { to = "file" }, doc = "A file that does not exist yet" }),
  },
  ---@param terrain Terrain
  ---@param p { to: string, copy: boolean, name: string?, path: string }
  run = function(terrain, p)
    local patches = selection.needed(terrain, "patch")
    if p.to == "file" then
      local document = new_terrain()
      document:copy_from(terrain, patches)
      write_file(document, p.path ~= "" and p.path or refuse("give the file a path"))
      terrain:remove(p.copy and {} or patches)
      return
    end
    local zone = p.to == "zone"
        and terrain:add_zone(p.name or terrain:zone(terrain:patch(patches[1]).zone).name)
      or nil
    if p.copy then
      local copies = terrain:copy_from(terrain:snapshot(), patches, zone).patches
      for index, patch in ipairs(patches) do
        patches[index] = copies[patch]
      end
    elseif not next(terrain:separate(patches).vertices) and not zone then
      refuse("the selection is a whole island already", "patch", patches[1])
    else
      terrain:set("patch", patches, { zone = zone })
    end
    terrain:select("patch", patches)
  end,
}
