-- Cuts the terrain into zones of 5 x 5 patches, and gives each patch paint that does not repeat.
local zones = {}
local everything = terrain:all("patch")
for index, patch in ipairs(everything) do
  local center = terrain:point(patch, 0.5, 0.5)
  local column, row = math.floor(center.x / 160), math.floor(center.y / 160) + 2
  local name = ("%d_%c%c"):format(row, 65 + math.floor(column / 26), 65 + column % 26)
  zones[name] = zones[name] or (index == 1 and 1 or terrain:add_zone(name))
  terrain:set("zone", zones[name], { name = name })
  terrain:set("patch", patch, { zone = zones[name] })
  local bytes = terrain:read_paint(patch)
  for tile = 0, 255 do
    local bits = (patch * 256 + tile) * 2654435761 % 4294967291
    buffer.writeu16(bytes, tile * 8, bits % 4)
    buffer.writeu16(bytes, tile * 8 + 2, bits % 61)
    buffer.writeu8(bytes, 2048 + tile * 3, bits % 251)
  end
  terrain:write_paint(patch, bytes)
  progress(index / #everything)
end
