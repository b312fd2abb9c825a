local camera = require("drumlin.camera")
local objects = require("drumlin.objects")
local param = require("drumlin.param")

return {
  label = "Save view",
  icon = "video",
  doc = "Keeps a camera in the document, to come back to and to render from.",
  params = {
    param.text("name", { doc = "A view of this name is replaced" }),
    param.camera("camera"),
  },

  ---@param terrain Terrain
  ---@param p { name: string, camera: string }
  run = function(terrain, p)
    if camera.is_built_in(p.name) then
      refuse(("'%s' is the name of a built-in camera; choose another"):format(p.name))
    end
    local chosen = camera.named(terrain, p.camera, function()
      return refuse(
        "give the camera as in 'eye=0,-90,40 target=0,0,0', or take the viewport's with the button beside it"
      )
    end)
    local view = objects.to_set(terrain, "view", p.name, "View")
    view.position, view.data =
      chosen.eye, { target = chosen.target, up = chosen.up, fov = chosen.fov, span = chosen.span }
    terrain:set_object(view)
  end,
}
