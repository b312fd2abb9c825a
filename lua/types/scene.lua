---@meta
--- Objects, meshes and pictures.

---@class Terrain
local Terrain = {}

--- A named thing that is not ground. `drumlin.objects` knows the kinds "reference", "water", "marker", "props" and "view".
---@class Object
---@field name string
---@field kind string
---@field position Vec3
---@field mesh? Mesh
---@field data table<string, any> numbers, booleans, text and points

--- In the order in which they were made.
---@return string[]
function Terrain:object_names() end

--- A copy.
---@param name string
---@return Object?
function Terrain:object(name) end

--- In place of any with its name.
---@param object Object
function Terrain:set_object(object) end

---@param name string
function Terrain:remove_object(name) end

--- In its file's own axes and units.
---@class Mesh
---@field file string the file's name
---@field is_missing boolean the document names a file that could not be read
---@field triangles integer
---@field points integer once they are welded
---@field convex_groups integer
---@field low Vec3
---@field high Vec3

---@class SceneHit
---@field key string
---@field point Vec3
---@field pixel? number[] in a picture, like the rest
---@field triangle? integer
---@field patch? integer on ground
---@field s? number
---@field t? number

---@class PictureItem
---@field kind "polygon"|"line"|"label"
---@field key string
---@field color Vec3
---@field opacity number
---@field pixels number[][]
---@field points Vec3[] the same in the world
---@field normal? Vec3
---@field triangle? integer
---@field width? number
---@field text? string

--- Pixels count from its top left corner.
---@class Picture
---@field width integer
---@field height integer
---@field counts { triangles: integer, polygons: integer, comparisons: integer, in_cycles: integer, dropped: integer }
local Picture = {}

--- The render list, far to near.
---@return PictureItem[]
function Picture:items() end

--- The nearest item that is opaque or clickable. It calls the `on_click` of that, or of the nearest node round it.
---@param x number
---@param y number
---@return SceneHit?
function Picture:click(x, y) end

--- Nothing if it is behind the camera.
---@param point Point
---@return number? x, number? y
function Picture:project(point) end

--- Red, green, blue and alpha from 0 to 255, as the PNG has them.
---@param x number
---@param y number
---@return integer[]
function Picture:pixel(x, y) end

---@return string
function Picture:svg() end
