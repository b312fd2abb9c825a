local native = require("drumlin.native")
local objects = require("drumlin.objects")
local param = require("drumlin.param")

---@param metres number
---@return string
local function short(metres)
  return (math.abs(metres) < 1000 and "%.4g" or "%.0f"):format(metres)
end

return {
  label = "Add reference",
  icon = "package-plus",
  doc = "Shows a mesh from a file, to model against. The document keeps a link to the file.",
  extensions = { "stl", "obj", "glb", "gltf" },
  params = {
    param.mesh("file"),
    param.text(
      "name",
      { doc = "Otherwise the file's. A reference of this name gets the file, and keeps its place" }
    ),
    param.point("at", { optional = true, doc = "Where the file's origin goes" }),
    param.number(
      "scale",
      { optional = true, suggested = 1, min = 1e-6, max = 1e6, doc = "Metres to a unit of the file" }
    ),
    param.choice(
      "up",
      { choices = { "auto", "z", "y" }, doc = "In the file. By default z in an STL, and y in the others" }
    ),
    param.number("opacity", {
      optional = true,
      suggested = 0.6,
      min = 0,
      max = 1,
      doc = "Otherwise 0.6, or 1 where there is no ground",
    }),
  },

  ---@param terrain Terrain
  ---@param p { file: string, name: string, at: Vec3?, scale: number?, up: string, opacity: number? }
  run = function(terrain, p)
    local mesh = read_mesh(p.file)
    local stem, up = objects.traits_of(mesh)
    local object = objects.to_set(terrain, "reference", p.name, stem)
    local data = object.data
    data.opacity = p.opacity or object.mesh and data.opacity or terrain:count("patch") > 0 and 0.6 or 1
    data.up = p.up ~= "auto" and p.up or object.mesh and object.mesh.file == mesh.file and data.up or up
    object.mesh, object.position, data.scale = mesh, p.at or object.position, p.scale or data.scale
    terrain:set_object(object)
    local size = (mesh.high - mesh.low) * data.scale
    local depth, height = data.up == "y" and size.z or size.y, data.up == "y" and size.y or size.z
    local at = object.position --[[@as Vec3]]
    report(
      ("'%s' has %s, and is %s x %s m and %s m high. It stands at %s, %s, %s; Place moves it."):format(
        object.name,
        native.count(mesh.triangles, "triangle"),
        short(size.x),
        short(depth),
        short(height),
        short(at.x),
        short(at.y),
        short(at.z)
      )
    )
  end,
}
