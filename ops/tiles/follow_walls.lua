local walls = require("drumlin.walls")

return {
  label = "Follow walls",
  doc = "Keeps walls on their edges. It runs by itself after every edit of a terrain that has walls.",
  purpose = "follow",
  listed = false,

  ---@param terrain Terrain
  ---@param _ table
  ---@param before? Terrain
  run = function(terrain, _, before)
    before = before or terrain:snapshot()
    local edges, patches = terrain:changed_since(before)
    local vertices, names = {}, {}
    for _, edge in ipairs(edges) do
      local name = before:contains("edge", edge) and before:attribute("edge", edge, "wall")
      if name then
        names[#names + 1] = name
        table.move(before:edge(edge).vertices, 1, 2, #vertices + 1, vertices)
      end
    end
    for _, patch in ipairs(patches) do
      local name = before:contains("patch", patch) and before:attribute("patch", patch, "wall")
      names[#names + 1] = name or nil
      -- A wall whose patches were all deleted is gone, and must not block the way.
      for _, edge in
        ipairs(
          name and not terrain:find("patch", "wall", name)[1] and terrain:find("edge", "wall", name) or {}
        )
      do
        table.move(terrain:edge(edge).vertices, 1, 2, #vertices + 1, vertices)
        for _, attribute in ipairs({ "wall", "wall_height", "wall_thickness" }) do
          terrain:set_attribute("edge", edge, attribute, nil)
        end
      end
    end
    if #names > 0 then
      walls.rebuild(terrain, vertices, names)
    end
  end,
}
