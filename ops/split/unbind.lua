local selection = require("drumlin.selection")

return {
  label = "Unbind",
  icon = "unlink",
  doc = "Releases the whole bind of each selected vertex or edge. Nothing moves, and its edges become open.",
  levels = { "vertex", "edge" },
  opens_seams = true,
  ---@param terrain Terrain
  run = function(terrain)
    local level, released = terrain:level() == "edge" and "edge" or "vertex", false
    for _, id in ipairs(selection.needed(terrain, level)) do
      local host = level == "vertex" and terrain:vertex(id).host
        or level == "edge" and (terrain:edge(id).host or id)
      if host and terrain:edge(host).role == "host" then
        terrain:unbind(host)
        released = true
      end
    end
    if not released then
      refuse(("no selected %s is part of a bind"):format(level))
    end
  end,
}
