---@meta
--- The native methods of a terrain that painting and checks use. Sets, tiles and rotations count from 0.

---@class Terrain
local Terrain = {}

---@class TileSet
---@field name string
---@field small integer how many 128 tiles it has
---@field big integer how many 256 tiles

--- Some tiles of one patch, and what is to be laid on them.
---@class Part
---@field patch integer
---@field tiles? integer[] row by row, with s varying fastest; all unless given
---@field set? integer
---@field rotation? integer

---@class Choice
---@field seed? integer
---@field group? integer only variants of this group, from 1
---@field big? boolean blocks of 2 x 2 tiles that get one material get a 256 tile, if its set has any

--- What a check's `run` returns a list of.
---@class Problem
---@field patch integer one of those selected
---@field message string
---@field edge? integer to highlight in place of the patch
---@field at? Point otherwise the middle of that
---@field is_error? boolean it fails `drumlin check`
---@field fix? { op: string, params: table?, level: Level?, ids: integer[]? } on the patch unless `ids` are given

--- Refuses if there is no bank.
---@return TileSet[]
function Terrain:tile_sets() end

--- What a tile number stands for, if it is in a set.
---@param number integer
---@return integer? set, "small"|"big"|"transition"|nil role, integer? transition
function Terrain:bank_tile(number) end

--- In an op, the path must be the value of a `bank` param.
---@param path string or "builtin"
---@return string? missing a sentence about the textures that it lacks
function Terrain:set_bank(path) end

--- Whether a patch, or any, has a tile that is not empty.
---@param patch? integer
---@return boolean
function Terrain:has_tiles(patch) end

--- At the four corners of a tile, unless it is empty or the bank cannot explain it.
---@param patch integer
---@param tile integer
---@return integer[]? sets, integer[]? rotations
function Terrain:materials(patch, tile) end

--- The tiles within so many links of those that were hit, leaving out hidden patches.
---@param hits { patch: integer, s: number, t: number }[]
---@param steps integer
---@return Part[]
function Terrain:tiles_near(hits, steps) end

--- For each patch, the quarter turns that make paint run on it as on the first patch of the list that it
--- is joined to, and that patch.
---@param patches Ids
---@return integer[] turns, integer[] firsts
function Terrain:turns(patches) end

--- Groups of patches that lie together, for work that goes a part at a time.
---@param patches Ids
---@param most integer in one group
---@return integer[][]
function Terrain:clusters(patches, most) end

--- Gives all corners of some tiles a material, and rebuilds every tile round them with legal transitions.
---@param parts Part[]
---@param choice? Choice
---@return integer skipped tiles that a lock or their neighbours held back
function Terrain:lay_tiles(parts, choice) end

--- The same, with a material for each point of a lattice.
---@param points LatticePoints
---@param wishes buffer two u16 for each point: 1 + its set and 1 + its displace index, or 0 to keep them
---@param rotations table<integer, integer> by patch
---@param choice? Choice
---@return integer skipped
function Terrain:lay_corners(points, wishes, rotations, choice) end

--- Rebuilds the tiles that do not fit their neighbours, and those of broken 256 tiles.
---@param patches Ids
---@param only_blocks? boolean
---@return integer skipped
function Terrain:mend_tiles(patches, only_blocks) end

--- Writes to every patch that holds a point. Locked points stay, and a point that only the finer side of a
--- seam has takes the colour between the other side's.
---@param points LatticePoints
---@param colors buffer red, green and blue for each point, and a byte that is 0 if it is to be left alone
function Terrain:write_colors(points, colors) end

--- Changes tile orders, and keeps the picture in place.
---@param wanted integer[][] each a patch, its order along s and its order along t
---@return integer emptied tiles
function Terrain:resample(wanted) end

--- One entry for each kind on each patch. A fault on a seam counts for one of its two patches.
---@param patches Ids
---@return { kind: "transition"|"block"|"unknown"|"color", patch: integer, count: integer, at: Vec3 }[]
function Terrain:paint_faults(patches) end

--- The seams of some patches that have unequal tile counts.
---@param patches Ids
---@return { patch: integer, side: integer, tiles: number, other: integer, other_side: integer, other_tiles: number }[]
function Terrain:unlinked(patches) end

---@param patches Ids
---@return integer[]
function Terrain:open_edges(patches) end

--- Along the curves.
---@param patch integer
---@return number, number, number, number
function Terrain:side_lengths(patch) end

--- Three f64 at each corner of a grid of so many steps each way, row by row.
---@param patch integer
---@param steps integer from 1 to 16
---@return buffer
function Terrain:normals(patch, steps) end

--- Whether any patch has tiles or colours.
---@return boolean
function Terrain:has_paint() end
