local WORDS = {
  transition = { "a broken transition", "%d broken transitions" },
  block = { "a broken 256 tile", "%d broken 256 tiles" },
  unknown = { "a tile that the bank lacks", "%d tiles that the bank lacks" },
  color = { "a colour that differs across a seam", "%d colours that differ across its seams" },
}

return {
  label = "Check seams",
  icon = "puzzle",
  doc = "Lists broken transitions and 256 tiles, unknown tiles, and colours or tile counts that differ across a seam.",
  purpose = "check",
  levels = { "patch", "zone" },
  ---@param terrain Terrain
  ---@return Problem[]
  run = function(terrain)
    local patches, problems = terrain:selected("patch"), {}
    for _, fault in ipairs(terrain:paint_faults(patches)) do
      table.insert(problems, {
        patch = fault.patch,
        at = fault.at,
        message = ("patch %d has %s"):format(
          fault.patch,
          WORDS[fault.kind][math.min(fault.count, 2)]:format(fault.count)
        ),
        fix = fault.kind ~= "unknown" and { op = "mend_paint" } or nil,
      })
    end
    for _, seam in ipairs(terrain:unlinked(patches)) do
      if
        seam.tiles > seam.other_tiles
        and terrain:has_tiles(seam.patch)
        and terrain:has_tiles(seam.other)
      then
        local edge = terrain:side(seam.patch, seam.side)
        table.insert(problems, {
          patch = seam.patch,
          edge = edge,
          message = ("edge %d has %g tiles on one side and %g on the other, so paint cannot run across it"):format(
            edge,
            seam.tiles,
            seam.other_tiles
          ),
        })
      end
    end
    return problems
  end,
}
