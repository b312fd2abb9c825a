---@meta
--- The primitives of a bake. `drumlin.baking` puts them in order.

---@class Terrain
local Terrain = {}

---@class TessellateOptions
---@field tolerance? number the furthest that a triangle lies from the ground; 0.05 m unless given
---@field border_tolerance? number the same along other ground; meshes that agree on it meet exactly
---@field displace? boolean
---@field spacing? number the furthest apart that points are
---@field tile_spacing? number the same, on patches that have a class
---@field crease_angle? number
---@field floor_slope? number
---@field roof_slope? number
---@field look? "unseen"|"plain"|"baked"|"splat" positions alone; a colour for each set; an atlas; weights
---@field atlas? Atlas for "baked"
---@field sets? integer[] for "splat": up to 12 that get weights
---@field files? string[] for "splat": the texture of each set of the bank
---@field scale? number for "splat": the metres after which they repeat
---@field shades? boolean for `model`

--- Its objects are Floor, Walls, Caps and Roof. What a patch gets depends only on the patches round it.
---@param patches Ids
---@param options TessellateOptions
---@return BakedMesh
function Terrain:tessellate(patches, options) end

---@class Atlas

--- The tiles of some patches as JPEG pages, which are called after `name`.
---@param patches Ids
---@param density number texels a metre
---@param name string
---@param is_blank boolean it is only laid out
---@return Atlas
function Terrain:atlas(patches, density, name, is_blank) end

--- How many that atlas would fill.
---@param patches Ids
---@param density number
---@return number
function Terrain:texels(patches, density) end

--- A PNG of 4 x 4 of a set's tiles, which repeats.
---@param set integer
---@return string
function Terrain:tiling_texture(set) end

--- The most used comes first.
---@param patches Ids
---@return integer[]
function Terrain:sets_in(patches) end

--- It changes if the triangles of these patches could.
---@param patches Ids
---@return string
function Terrain:fingerprint(patches) end

---@return string
function Terrain:bank_fingerprint() end

--- Those whose boxes come within a distance of the box round some patches.
---@param patches Ids
---@param reach number
---@return integer[]
function Terrain:patches_in_reach(patches, reach) end

--- The highest ground at `side` x `side` places, of which the first and the last lie on the corners.
---@param patches Ids
---@param low Point
---@param high Point
---@param side integer
---@return Maps
function Terrain:heights(patches, low, high, side) end

--- All but `facts` give the contents of a file, with its north row first.
---@class Maps
local Maps = {}

---@return { low: number?, high: number?, holes: integer, overhangs: integer }
function Maps:facts() end

---@param extension string png, raw and r16 span 16 bits from low to high; exr and tif hold metres
---@param is_south_first boolean
---@return string
function Maps:heights(extension, is_south_first) end

--- A PNG that is white where there is no ground.
---@return string
function Maps:holes() end

--- A PNG of the paint, with no light.
---@return string
function Maps:colors() end

--- A PNG with the share of a set in each of its four channels. Over all sets they add up to 255.
---@param sets integer[]
---@param otherwise integer the set where there is no tile
---@return string
function Maps:weights(sets, otherwise) end

--- A grey one, for one set.
---@param set integer
---@param otherwise integer
---@return string
function Maps:weight(set, otherwise) end

--- For each corner: `positions` three f64; `normals` three f32; `colors` and `second_colors` four linear f32; `uvs` and
--- `lightmap` two f32; `weights` 12 bytes; `sites` its point and patch as u32, and its s and t as f32.
--- `triangles` has four u32 for each: its corners from 0, and 0 to 3 for floor, wall, cap and roof.
---@alias MeshQuantity "positions"|"normals"|"colors"|"second_colors"|"uvs"|"lightmap"|"weights"|"sites"|"triangles"

--- Triangles on their way to a file. A corner is a point, with all that one patch has there.
---@class BakedMesh
---@field corners integer
---@field triangles integer
---@field has_colors boolean
---@field color Vec3 of its first material
---@field opacity number
local BakedMesh = {}

---@param quantity MeshQuantity
---@return buffer
function BakedMesh:read(quantity) end

---@param quantity "positions"|"colors"|"second_colors"
---@param values buffer
function BakedMesh:write(quantity, values) end

--- Those that have faces.
---@return { name: string, triangles: integer }[]
function BakedMesh:objects() end

---@return Vec3? low, Vec3? high
function BakedMesh:bounds() end

--- Objects that get one name become one. "*" stands for all others.
---@param names table<string, string>
function BakedMesh:rename(names) end

--- Inside each object. Points that other ground shares stay.
---@param distance number
function BakedMesh:weld(distance) end

--- Fills flat regions with fewer triangles, where textures, colours and normals stay as they are.
---@param angle number in degrees
function BakedMesh:dissolve(angle) end

--- Gives each object lightmap UVs. It refuses if they do not fit, and names the size that they need.
---@param options { method: "smart"|"pack"|nil, size: integer?, padding: integer?, angle: number? }
---@return table<string, number> coverage by object
function BakedMesh:unwrap(options) end

--- An f32 for each corner: the share of its rays that hit another mesh. They start `lift` off the surface.
---@param around BakedMesh
---@param options { rays: integer?, distance: number?, lift: number?, seed: integer? }
---@return buffer
function BakedMesh:occlusion(around, options) end

---@param rays buffer six f64 each: its origin and its direction
---@param reach number
---@return buffer distances an f64 each, which is infinite for a miss
function BakedMesh:cast(rays, reach) end

--- For `scene.model`. With `wire` it is the sides of its triangles, so far off the surface.
---@param options { shaded: boolean?, wire: number? }
---@return Mesh
function BakedMesh:model(options) end

--- It costs next to nothing.
---@return BakedMesh
function BakedMesh:copy() end

--- Ends it, and gives its memory back.
function BakedMesh:free() end

--- One object with flat faces. With no look it has no material, like a collider.
---@param name string
---@param points Point[]
---@param faces integer[][] each anticlockwise seen from its front
---@param look? { color: Rgb, opacity: number? }
---@return BakedMesh
function new_mesh(name, points, faces, look) end

---@alias WrittenFile { file: string, bytes: integer, crc32: string }
--- Each object of the mesh is named between the prefix and the suffix.
---@alias LevelPart { mesh: BakedMesh, prefix: string?, suffix: string?, extras: table? }

---@class PlacedProps
---@field name string
---@field mesh Mesh
---@field color Rgb for a file that brings no materials
---@field up "y"|"z" in the file
---@field places? buffer eight f64 each: where it is, its way up, its turn in radians, and its scale

---@class LevelFile
---@field parts? LevelPart[]
---@field origin? Point what a glTF's positions are relative to
---@field snap? boolean to 1/8192 m, which gives the same points from any origin within 2 km
---@field props? PlacedProps[]
---@field props_name? string of the node that holds them
---@field instanced? boolean with EXT_mesh_gpu_instancing
---@field markers? { name: string, position: Point }[]

--- The third argument of an op with `exports`. Names are paths from the output's folder, and cannot leave it.
--- Nothing is on the disk until the op has succeeded.
---@class Output
---@field file string the name that was asked for, which may hold {zone}
---@field is_conversion boolean the op was chosen by the extension
local Output = {}

---@param name string
---@param contents string
---@return WrittenFile
function Output:write(name, contents) end

--- As .glb, .obj or .stl.
---@param name string
---@param level LevelFile
---@return WrittenFile[] files with those that go beside it
function Output:write_meshes(name, level) end

--- Reads its file, and refuses if it cannot.
---@param prop PlacedProps
---@return integer checksum
function Output:check_prop(prop) end

--- The CRC-32 of a file that is there already.
---@param name string
---@return string?
function Output:checksum(name) end

--- One that is there already, if its name ends in ".manifest.json".
---@param name string
---@return Data?
function Output:manifest(name) end

--- Of this program, and of the scripts that have run.
---@return string
function Output:code_fingerprint() end

--- Of some texts.
---@param texts string[]
---@return string
function Output:fingerprint(texts) end

--- Since the op started.
---@return number
function Output:seconds() end
