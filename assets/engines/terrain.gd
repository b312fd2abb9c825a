@tool
extends Node3D
## Puts a material on all the ground below this node, which is each mesh that has Drumlin's weights.

@export var ground: Material:
	set(value):
		ground = value
		dress()


func _ready() -> void:
	dress()


## Call it again after adding chunks.
func dress() -> void:
	for node in find_children("*", "MeshInstance3D", true, false):
		if node.mesh is ArrayMesh and node.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_CUSTOM0:
			node.material_override = ground
