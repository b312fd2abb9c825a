---@meta
--- The native methods of a terrain. `drumlin/terrain.lua` has those that are written in Lua.
--- Lists of ids come back in rising order, unless their order has a meaning.

---@alias Level "zone"|"vertex"|"edge"|"patch"
---@alias Role "open"|"shared"|"host"|"fine"
---@alias Reach "enclosed"|"touching" going up a level takes what has all its parts in a set, or any
---@alias Ids integer|integer[]
---@alias Point Vec3|number[]
---@alias Terms table<Control, number> weights of controls whose positions are added to a point
---@alias Meaning "positions"|"offsets" offsets are a handle's from its vertex, and an interior's twist

---@class Terrain
local Terrain = {}

-- What there is.

---@param level Level
---@return integer
function Terrain:count(level) end

---@param level Level
---@return integer[]
function Terrain:all(level) end

---@param level Level
---@param id integer
---@return boolean
function Terrain:contains(level, id) end

---@param id integer
---@return { name: string, frozen: boolean, patch_count: integer }
function Terrain:zone(id) end

---@param name string
---@return integer?
function Terrain:zone_named(name) end

---@class VertexInfo
---@field position Vec3
---@field edges integer[]
---@field patches integer[]
---@field type "corner"|"coplanar"|"super"
---@field host? integer the edge that it is bound to
---@field locked? string why

---@param id integer
---@return VertexInfo
function Terrain:vertex(id) end

---@class EdgeInfo
---@field vertices integer[] its ends 1 and 2
---@field patches integer[]
---@field role Role
---@field host? integer of a fine edge
---@field fine integer[] of a host, from its end 1
---@field no_smooth boolean
---@field locked? string why

---@param id integer
---@return EdgeInfo
function Terrain:edge(id) end

---@class PatchInfo
---@field vertices integer[] anticlockwise, at (s, t) = (0, 0), (0, 1), (1, 1), (1, 0)
---@field edges integer[] side k runs from corner k to the next
---@field zone integer
---@field manual boolean
---@field painted boolean
---@field order_s integer
---@field order_t integer
---@field noise_rotation integer
---@field smoothing_groups integer

---@param id integer
---@return PatchInfo
function Terrain:patch(id) end

--- What lies across a side: nothing, one patch, or the fine patches of a bind.
---@param patch integer
---@param side integer 1 to 4
---@return integer[] patches, integer[] their_edges
function Terrain:across(patch, side) end

--- A quick look across one side, for walks. There is another patch only across a shared edge.
---@param patch integer
---@param side integer 1 to 4
---@return integer edge, boolean locked, integer? other, integer? its_side
function Terrain:side(patch, side) end

-- Where it is.

---@param patch integer
---@param s number
---@param t number
---@return Vec3 position, Vec3 normal
function Terrain:point(patch, s, t) end

---@param patch integer
---@param s number
---@param t number
---@return Vec3 along_s, Vec3 along_t
function Terrain:derivatives(patch, s, t) end

--- The way that the ground faces at a vertex; zero if it has no direction there.
---@param vertex integer
---@return number x, number y, number z
function Terrain:normal(vertex) end

--- The box round some vertices, or round all. Nothing if there are none.
---@param vertices? Ids
---@return Vec3? low, Vec3? high
function Terrain:bounds(vertices) end

--- The elements whose vertices lie in the box between two corners.
---@param level Level
---@param corner Point
---@param opposite Point
---@param reach? Reach
---@return integer[]
function Terrain:in_box(level, corner, opposite, reach) end

--- The vertices within a radius of some others, those included and hidden ones left out. For each,
--- four f64: the distance to the nearest of those, and the unit vector away from it.
---@param vertices Ids
---@param radius number
---@return integer[] near, buffer measures
function Terrain:near(vertices, radius) end

---@alias Hit { patch: integer, s: number, t: number, position: Vec3, normal: Vec3, distance: number }

--- The nearest place where a ray meets the true surface, from either side. It passes hidden patches.
---@param origin Point
---@param direction Point
---@return Hit?
function Terrain:pick(origin, direction) end

--- The nearest point of the ground, as `pick` describes it. It passes hidden patches.
---@param point Point
---@param radius? number
---@return Hit?
function Terrain:nearest(point, radius) end

--- The patches whose boxes come within a radius of some points, but for hidden ones.
---@param points Point[]
---@param radius number
---@param from_above? boolean heights do not count
---@return integer[]
function Terrain:patches_near(points, radius, from_above) end

--- The box round all the controls. Unlike `bounds`, it does not visit them.
---@return Vec3? low, Vec3? high
function Terrain:extent() end

--- The longer of the two chords along each axis.
---@param patch integer
---@param from_above? boolean heights do not count
---@return number along_s, number along_t
function Terrain:lengths(patch, from_above) end

-- The selection. It is undone with the rest, but not saved.

---@return Level
function Terrain:level() end

--- The selection, as elements of any level.
---@param level? Level
---@param reach? Reach
---@return integer[]
function Terrain:selected(level, reach) end

--- Whether a patch is among `selected("patch")`.
---@param patch integer
---@return boolean
function Terrain:is_selected(patch) end

--- Also makes `level` the current one.
---@param level Level
---@param ids Ids
---@param mode? "replace"|"add"|"remove"
function Terrain:select(level, ids, mode) end

--- All that is not frozen.
---@param level? Level
function Terrain:select_all(level) end

---@param from Level
---@param ids Ids
---@param to Level
---@param reach? Reach
---@return integer[]
function Terrain:convert(from, ids, to, reach) end

--- Those of them that are neither frozen nor hidden.
---@param level Level
---@param ids Ids
---@return integer[]
function Terrain:editable(level, ids) end

--- The selected handles and interiors. While there are any, transforms act on them.
---@return Control[]
function Terrain:selected_controls() end

--- Their vertices are selected with them.
---@param controls Ids
---@param mode? "replace"|"add"|"remove"
function Terrain:select_controls(controls, mode) end

--- The selected vertex that was last picked on its own.
---@return integer?
function Terrain:last_picked() end

---@return integer[] patches
function Terrain:hidden() end

---@param patches Ids
---@param hidden boolean
function Terrain:set_hidden(patches, hidden) end

--- A vertex or an edge is hidden once all its patches are.
---@param level Level
---@param id integer
---@return boolean
function Terrain:is_hidden(level, id) end

--- Gets, or sets, the point that the pivot "user" stands for.
---@param point? Point
---@return Vec3?
function Terrain:user_pivot(point) end

--- Gets, or sets, whether every open edge is locked.
---@param locked? boolean
---@return boolean
function Terrain:lock_borders(locked) end

-- Controls. In bulk they cross as buffers: a u32 for each control, three f64 for each point.

---@param control Control
---@return Vec3
function Terrain:position(control) end

--- A handle's offset from its vertex, or an interior's twist.
---@param control Control
---@return Vec3
function Terrain:offset(control) end

---@param control Control
---@return integer vertex that it rides on
function Terrain:owner(control) end

---@class Handle
---@field control Control
---@field edge integer
---@field offset Vec3
---@field derived boolean
---@field locked boolean
---@field opposite? integer in the list: half-way round an even fan, or along the rim
---@field tiles integer along its edge, on the side that has more
---@field chord number between its edge's ends

---@param vertex integer
---@return Handle[]
function Terrain:handles(vertex) end

--- Neither derived nor locked.
---@param control Control
---@return boolean
function Terrain:is_free(control) end

--- Each of these vertices, or of the selected ones, followed by its free handles and interiors.
--- Locked vertices are left out with theirs, and bound ones without unless `with_bound`.
---@param vertices? Ids
---@param with_bound? boolean
---@return buffer controls, integer locked, integer bound
function Terrain:controls_at(vertices, with_bound) end

---@param controls buffer
---@param meaning? Meaning
---@return buffer points
function Terrain:read(controls, meaning) end

--- Moves controls, in the active layer. Those not listed follow their vertices; derived and locked
--- ones are skipped.
---@param controls buffer
---@param deltas buffer
---@param meaning? Meaning
---@return integer moved, integer skipped
function Terrain:write_delta(controls, deltas, meaning) end

-- Topology. It belongs to no layer: the base takes a point and its terms, every layer the terms.

--- With a number after the name, if that is taken.
---@param name string
---@return integer zone
function Terrain:add_zone(name) end

---@param point Point
---@param terms? Terms
---@return integer vertex
function Terrain:add_vertex(point, terms) end

--- Straight, with handles at thirds.
---@param from integer
---@param to integer
---@return integer edge
function Terrain:add_edge(from, to) end

--- Auto, with 16 x 16 blank tiles.
---@param edges integer[] sides 1 to 4, anticlockwise seen from the front
---@param zone integer
---@return integer patch
function Terrain:add_patch(edges, zone) end

---@param control Control
---@param point Point
---@param terms? Terms
function Terrain:place(control, point, terms) end

--- Gives the patches copies of all that they share with the rest. The old edges keep their binds,
--- for walls to take over.
---@param patches Ids
---@return Copies
function Terrain:separate(patches) end

---@alias Copies { vertices: table<integer, integer>, edges: table<integer, integer>, patches: table<integer, integer> } old ids to new

--- Duplicates patches of another terrain, or of a snapshot of this one. Layers are matched by name.
---@param source Terrain
---@param patches Ids
---@param zone? integer otherwise each goes to the zone with the name of its own
---@return Copies
function Terrain:copy_from(source, patches, zone) end

---@alias Cuts { s: integer[], t: integer[] } the patches to halve along each axis
---@alias Split { children: integer[], edges: integer[], added: integer, densified: integer }
---@alias Rgb Point|string from 0 to 255, or as "#c08040"
---@alias OverlayLine { patch: integer, from: number[], to: number[], extra: boolean?, color: Rgb? } between two { s, t }
---@alias OverlayPath { points: Point[], extra: boolean?, color: Rgb? }
---@alias OverlayCircle { circle: Point, radius: number, color: Rgb? } on the ground
---@alias OverlayFill { patches: Ids, color: Rgb? }
---@alias OverlayText { text: string, at: Point?, color: Rgb? } with no place, in a corner of the screen
---@alias OverlayHandle { handle: Point, params: table<string, any> } for a `point` gizmo
---@alias OverlayTint { lattice: LatticePoints, weights: buffer, color: Rgb? } an f64 for each point
---@alias Overlay (OverlayLine|OverlayPath|OverlayCircle|OverlayFill|OverlayText|OverlayHandle|OverlayTint|Node)[]

--- Makes the cuts, and those that seams need besides. The surface stays as it is.
---@param cuts Cuts
---@param densify? boolean raises an order of 2 to 4 first, where it would otherwise refuse
---@param keep_ghost? boolean the children take it over
---@return Split
function Terrain:split(cuts, densify, keep_ghost) end

--- False if a lock stands against the cuts, or against those that seams would need besides.
---@param cuts { s: integer[]?, t: integer[]? }
---@return boolean
function Terrain:can_split(cuts) end

--- What `split` would add, and a seam that needs it.
---@param cuts Cuts
---@return Cuts added, integer? edge
function Terrain:added_cuts(cuts) end

--- Each group becomes its first vertex, and open edges with the same ends are fused.
---@param groups integer[][]
---@param keep_first? boolean it keeps its place, where otherwise all go to their mean
function Terrain:merge(groups, keep_first) end

--- Each corner takes the number of the one before it. Nothing moves.
---@param patches Ids
function Terrain:turn(patches) end

--- Reverses the patches of whole islands. Given a plane, it reflects them in it too, with every layer.
---@param patches Ids
---@param center? Point
---@param normal? Point
function Terrain:flip(patches, center, normal) end

--- It must have no patch left.
---@param zone integer
function Terrain:remove_zone(zone) end

--- Unlocks all that is shared with zones that are not open.
---@return integer edges
function Terrain:release_links() end

--- Edges and vertices that nothing uses are dropped when the op ends.
---@param patches Ids
function Terrain:remove(patches) end

--- Drops them now. Until then they count as open edges, which matters to the lattice.
function Terrain:drop_unused() end

--- Does now what the host does when an op ends: drops what is unused, releases broken binds, and
--- refuses if an invariant or a lock is broken.
function Terrain:settle() end

--- Snaps a chain of 2 or 4 open edges onto an open edge with the same two ends.
---@param host integer
---@param fine integer[] in order along the chain
function Terrain:bind(host, fine) end

--- Moves nothing.
---@param host integer
function Terrain:unbind(host) end

-- What elements carry.

--- Zones: name, frozen. Vertices: type. Edges: no_smooth. Patches: zone, manual, order_s, order_t,
--- noise_rotation, smoothing_groups.
---@param level Level
---@param ids Ids
---@param fields table<string, any>
function Terrain:set(level, ids, fields) end

---@param level Level
---@param id integer
---@param name string
---@return any value a number, a boolean, text, a Vec3 or nil; true for a lattice attribute
function Terrain:attribute(level, id, name) end

---@param level Level
---@param name string
---@return integer[] ids that have a value
function Terrain:with_attribute(level, name) end

--- The elements whose attribute is some text, in order. It costs what has changed since it was last asked.
---@param level Level
---@param name string
---@param text string
---@return integer[] ids
function Terrain:find(level, name, text) end

--- What differs from a snapshot in shape or in topology. Those that are gone are listed too.
---@param before Terrain
---@return integer[] edges, integer[] patches
function Terrain:changed_since(before) end

---@param level Level
---@return string[]
function Terrain:attribute_names(level) end

--- An op's own data. It is saved and undone, and copies inherit it. Nil removes it.
---@param level Level
---@param ids Ids
---@param name string
---@param value number|boolean|string|Point|nil
function Terrain:set_attribute(level, ids, name, value) end

--- `drumlin.paint` reads and writes these bytes.
---@param patch integer
---@return buffer
function Terrain:read_paint(patch) end

---@param patch integer
---@param bytes? buffer nil is blank paint
function Terrain:write_paint(patch, bytes) end

-- Sculpting. `drumlin.lattice` and `drumlin.sculpt` wrap these.

---@param patches Ids
---@return LatticePoints
function Terrain:lattice_points(patches) end

--- Moves the ghost, but for its locked points.
---@param points LatticePoints
---@param moves buffer three f64 for each point
---@return integer[] touched the patches where it moved
function Terrain:push_ghost(points, moves) end

--- Fits the patches to the ghost by least squares, moving the corners of these and all that rides on them.
---@param touched Ids
---@param passive? Ids patches that only follow, where otherwise they would hold the ground in place
---@return integer[] fitted every patch that could change, integer unknowns
function Terrain:fit_solve(touched, passive) end

--- How far each patch misses the ghost, the worst of those, and the longest offset of the ghost.
---@param patches? Ids else all that the ghost has reached
---@return { patches: integer[], misses: number[], worst: number, wanted: number }
function Terrain:residuals(patches) end

function Terrain:drop_ghost() end

--- A named number at each point. It is saved, and follows splits and turns.
---@param points LatticePoints
---@param name string
---@param values buffer an f64 for each point
function Terrain:set_lattice_attribute(points, name, values) end

-- Curves.

---@alias CurvePoint { position: Vec3, width: number, grounded: boolean }
---@alias Curve { name: string, points: CurvePoint[], data: table<string, any> } data holds what attributes can

--- The one that was set last comes last.
---@return string[]
function Terrain:curve_names() end

--- A copy.
---@param name string
---@return Curve?
function Terrain:curve(name) end

--- In place of any with its name.
---@param curve Curve
function Terrain:set_curve(curve) end

---@param name string
function Terrain:remove_curve(name) end

-- Edit layers.

---@alias LayerInfo { name: string, weight: number, muted: boolean, active: boolean }

---@return LayerInfo[]
function Terrain:layers() end

---@param name string
function Terrain:add_layer(name) end

---@param name? string nil sends writes to the base
function Terrain:activate_layer(name) end

---@param name string
---@param fields { name?: string, weight?: number, muted?: boolean }
function Terrain:set_layer(name, fields) end

---@param name string
function Terrain:remove_layer(name) end

--- Adds weight x delta to the base, and removes the layer.
---@param name string
function Terrain:merge_layer(name) end

-- Snapshots.

--- An independent copy, which costs next to nothing.
---@return Terrain
function Terrain:snapshot() end

--- Whether the two would save to the same bytes.
---@param other Terrain
---@return boolean
function Terrain:same_as(other) end

-- NeL's grid. `drumlin.cells` has its arithmetic.

--- The id of the cell that a zone was imported as. It keeps that, whatever it is named.
---@param zone integer
---@return integer?
function Terrain:imported_cell(zone) end
