local objects = require("drumlin.objects")
local param = require("drumlin.param")
local playground = require("drumlin.playground")
local tiles = require("drumlin.tiles")

local STEPS = {
  "Reading the scene",
  "Loading the schema",
  "Validating",
  "Building tiles",
  "Making patches",
  "Setting how they face",
  "Finishing the scene",
}
local UNTITLED = { name = true, title = true, description = true }

---@param number integer
local function step(number)
  progress((number - 1) / #STEPS, STEPS[number])
end

--- Scales, turns about z, y and x, and moves, in the file's axes.
---@param given? { translation: number[], rotation: number[], scale: number[] }
---@param file string
---@return fun(point: number[]): number[]
local function transformation(given, file)
  local scale = given and given.scale or { 1, 1, 1 }
  if scale[1] == 0 and scale[2] == 0 and scale[3] == 0 then
    report("The scene's scale is 0, which is read as 1.")
    scale = { 1, 1, 1 }
  elseif table.find(scale, 0) then
    refuse(file .. ": landscape_transformation.scale is 0 along an axis, which would flatten the landscape")
  end
  return function(point)
    point = { point[1] * scale[1], point[2] * scale[2], point[3] * scale[3] }
    for axis = 3, given and 1 or 4, -1 do
      local angle, a, b = math.rad(given and given.rotation[axis] or 0), axis % 3 + 1, (axis + 1) % 3 + 1
      point[a], point[b] =
        point[a] * math.cos(angle) - point[b] * math.sin(angle),
        point[a] * math.sin(angle) + point[b] * math.cos(angle)
    end
    local move = given and given.translation or { 0, 0, 0 }
    return { point[1] + move[1], point[2] + move[2], point[3] + move[3] }
  end
end

--- What a scene file says, and the landscape file that it names.
---@param data Data
---@return table scene, Data? landscape
local function read_scene(data)
  local is_toml, lacks = data.file:lower():find("%.toml$"), {}
  playground.validate(data, is_toml and "toml_scene" or "scene", function(problem)
    local is_excused = problem.place == "characteristics" and UNTITLED[problem.missing]
    lacks[#lacks + 1] = is_excused and problem.missing or nil
    return is_excused
  end)
  if #lacks > 0 then
    report(("The scene has no %s."):format(table.concat(lacks, " or ")))
  end
  local scene = data:get(is_toml and "/scene" or "")
  if not scene.landscape then
    report("The scene names no landscape, so there are no tiles.")
    return scene
  end
  local named, is_beside = data:follow(is_toml and "/scene/landscape" or "/landscape")
  if not named then
    refuse(
      ("%s: landscape: there is no file '%s' beside it or in the working folder"):format(
        data.file,
        scene.landscape
      )
    )
  elseif not is_beside then
    report(("The scene's landscape is not where it says, so %s was read."):format(named.file))
  end
  return scene, named
end

---@param terrain Terrain
---@param scene table
---@param unit number
---@param file string
local function add_camera_and_agents(terrain, scene, unit, file)
  if scene.camera then
    local view, camera = objects.to_set(terrain, "view", "", "Start"), scene.camera
    view.position = playground.z_up(camera.position) * unit
    view.data = {
      target = playground.z_up(camera.target) * unit,
      fov = camera.vertical_field_of_view,
      near = camera.near_plane * unit,
    }
    if view.position == view.data.target then
      refuse(file .. ": camera.target is where its position is, so it looks nowhere")
    end
    terrain:set_object(view)
  end
  for _, agent in ipairs(scene.agents or {}) do
    -- An agent of the older, flat scenes is in cells of a screen.
    if agent.facing then
      local marker = objects.to_set(terrain, "marker", "", ("agent %d"):format(agent.id))
      marker.position = playground.z_up(agent.location) * unit
      marker.data.facing, marker.data.definition = playground.z_up(agent.facing), agent.definition
      terrain:set_object(marker)
    end
  end
end

return {
  label = "Import tiles",
  icon = "file-input",
  doc = "Reads a landscape or a scene of Agents Playground.",
  extensions = { "json", "toml" },
  params = { param.data("file") },

  ---@param terrain Terrain
  ---@param p { file: string }
  run = function(terrain, p)
    step(1)
    local data, scene, unit = read_data(p.file), {}, 1
    ---@type Data?
    local source = data
    if data:has("/landscape") or data:has("/camera") or p.file:lower():find("%.toml$") then
      scene, source = read_scene(data)
    end
    if source then
      step(2)
      read_schema("landscape")
      step(3)
      playground.validate(source, "landscape")
      step(4)
      local cells = playground.cells(source)
      local land = playground.landscape(
        terrain,
        source,
        cells,
        transformation(scene.landscape_transformation, data.file)
      )
      land:set(terrain, { scene_unit = (scene.characteristics or {}).scene_distance_uom })
      step(5)
      local patches = tiles.add(terrain, land, cells, { only_pairs = true })
      step(6)
      terrain:set_attribute("patch", patches, "two_sided", true)
      unit = playground.unit(source)
      report(("'%s' has %d tiles."):format(land.name, #cells))
    end
    step(7)
    add_camera_and_agents(terrain, scene, unit, data.file)
    progress(1, "Done")
  end,
}
