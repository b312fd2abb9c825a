-- Cuts the terrain into zones of 5 x 5 patches, and gives each patch paint that does not repeat.
ops.cut_zones(terrain)
local everything = terrain:all("patch")
for index, patch in ipairs(everything) do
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
