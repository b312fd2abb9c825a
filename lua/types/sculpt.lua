---@meta
--- The native objects that sculpting uses.

--- `flags` has a byte for each point, `colors` red, green, blue and a zero, `slopes` (in degrees) and
--- `heights` one f64, and the others three.
---@alias Quantity "colors"|"slopes"|"heights"|"positions"|"ground"|"normals"|"ghost"|"flags"

--- `drumlin.lattice` says what these mean. Each call makes a new buffer.
---@class LatticePoints
local LatticePoints = {}

---@return integer
function LatticePoints:count() end

---@param quantity Quantity
---@return buffer
function LatticePoints:read(quantity) end

--- An f64 for each point, which is 0 where it was never set.
---@param name string
---@return buffer
function LatticePoints:attribute(name) end

--- An f64 for each point: `noise` of its position times a frequency.
---@param seed integer
---@param frequency number
---@param weights? buffer it is 0 but where this f64 is between 0 and 1
---@return buffer
function LatticePoints:noise(seed, frequency, weights) end

--- Starts working out its positions and slopes on another thread.
function LatticePoints:prepare() end

--- Ends it, and gives its memory back.
function LatticePoints:free() end

---@param diagonals? boolean
---@return buffer starts, buffer others
function LatticePoints:links(diagonals) end

--- The point at each corner of a patch's tiles, row by row, with s varying fastest.
---@param patch integer
---@return integer[]?
function LatticePoints:points_of(patch) end

--- Spreads from the ground under each step of a path, along links, so that it never gets through to
--- another sheet. Two f64 for each point: its distance from the path, or infinity if it is not
--- reached, and the nearest place on the path, in steps from 0.
---@param runs Point[][] the pen is lifted between them, and their steps are counted on
---@param radius number
---@param from_above? boolean heights do not count
---@return buffer
function LatticePoints:reach(runs, radius, from_above) end

---@class Image
---@field width integer
---@field height integer
---@field range number[] its least and greatest value
---@field white? number the value of white, unless the values are metres
---@field step number between the values that the file can hold
---@field spacing? number[] metres between columns and between rows, if the file says
---@field voids integer how many samples had no value
local Image = {}

--- From 0 for black to 1 for white.
---@param east number from 0 to 1
---@param north number from 0 to 1
---@return number
function Image:grey(east, north) end

--- `origin` is the south-west corner, at a value of 0. `cell` is the metres for a column, a row and a
--- unit of value.
---@param frame { origin: Point, cell: Point }
---@return Heightmap
function Image:placed(frame) end

---@class Heightmap
local Heightmap = {}

--- The move straight up that takes each point to the map. Outside it, the map fades into `ground`.
---@param points buffer
---@param ground? buffer as many points
---@param is_added? boolean the map's heights are over that ground instead
---@return buffer
function Heightmap:rises(points, ground, is_added) end

--- One for each block of a grid over the map, row by row from the south-west. It changes if the heights there do.
---@param columns integer
---@param rows integer
---@return integer[]
function Heightmap:checksums(columns, rows) end

--- How far each patch is from the samples under it, at worst, and where the very worst is.
---@param terrain Terrain
---@param patches Ids
---@param datum? Terrain with the same patches, whose heights are added to the map's
---@return number[] misses, Vec3? place
function Heightmap:misses(terrain, patches, datum) end

--- A lattice seen from above, with links across its tiles too. Buffers hold an f64 for each point.
---@class Plan
local Plan = {}

---@return Plan
function LatticePoints:plan() end

--- The square metres that each point stands for.
---@return buffer
function Plan:areas() end

--- Each point's way down, after all those that lead to it: a u32 for the point, a u32 for its lower
--- neighbour or, in a hollow, itself, and an f32 for the distance. Chance decides among the steeper ways.
---@param heights buffer
---@param seed integer
---@return buffer
function Plan:descents(heights, seed) end

--- Each level, lowered until it stands over no neighbour more steeply than `slope`.
---@param levels buffer
---@param slope number
---@return buffer
function Plan:undercut(levels, slope) end

--- How each level changes when some of what stands steeper than `slope` over a neighbour passes to
--- it. No volume is lost. With a slope of 0, this blurs.
---@param levels buffer
---@param weights buffer how freely each point takes part, from 0 to 1
---@param slope number
---@return buffer
function Plan:slide(levels, weights, slope) end
