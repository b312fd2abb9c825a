-- Selects a square of patches, and brings it into the state that an op needs.
local state, far = args[1], 256 + 32 * tonumber(args[2])

local function select_block(level)
  terrain:select(level, terrain:in_box(level, { 250, 250, -1e4 }, { far + 6, far + 6, 1e4 }))
end

local function keep(level, test)
  local kept = {}
  for _, id in ipairs(terrain:selected(level)) do
    kept[#kept + 1] = test(terrain[level](terrain, id)) and id or nil
  end
  terrain:select(level, kept)
end

select_block("patch")
if state == "bound" or state == "unbound" then
  ops.subdivide(terrain)
  keep("vertex", function(vertex)
    return vertex.host
  end)
  if state == "unbound" then
    -- Every other one, so that the holes do not touch.
    local spaced = {}
    for _, vertex in ipairs(terrain:selected()) do
      local position = terrain:vertex(vertex).position
      spaced[#spaced + 1] = position.y < 260 and math.floor(position.x / 32) % 2 == 0 and vertex or nil
    end
    terrain:select("vertex", spaced)
    ops.unbind(terrain)
  end
elseif state == "detached" then
  ops.detach(terrain)
  select_block("vertex")
elseif state == "lifted" then
  ops.detach(terrain)
  ops.move(terrain, { delta = { 0, 0, 20 } })
  select_block("edge")
  keep("edge", function(edge)
    return edge.role == "open"
  end)
end
