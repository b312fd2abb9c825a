extends SceneTree
## Loads a baked scene, and writes what it holds and the height of its collider at a place, as JSON.


func _initialize() -> void:
	var words := OS.get_cmdline_user_args()
	root.add_child(load(words[0]).instantiate())
	await physics_frame
	await physics_frame
	var meshes := {}
	for node in root.find_children("*", "MeshInstance3D", true, false):
		var material: Material = node.get_active_material(0)
		meshes[node.name] = {
			"has_layers": material is ShaderMaterial and material.get_shader_parameter("layer_1") != null,
			"is_rounded": node.mesh.surface_get_format(0) & Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES != 0,
		}
	var top := Vector3(float(words[1]), 1000, -float(words[2]))
	var ray := PhysicsRayQueryParameters3D.create(top, top + 2000 * Vector3.DOWN)
	var height: float = root.world_3d.direct_space_state.intersect_ray(ray).position.y
	FileAccess.open("found.json", FileAccess.WRITE).store_string(JSON.stringify({"meshes": meshes, "height": height}))
	quit()
