"""Imports meshes into Blender, and writes what it finds as JSON. With a picture's name, it renders them too."""

import argparse
import json
import math
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector


def facts(thing: bpy.types.Object) -> dict:
    found = {"at": list(thing.matrix_world.translation)}
    if thing.type == "MESH":
        mesh, matrix = thing.data, np.array(thing.matrix_world)
        points = np.array([vertex.co for vertex in mesh.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
        a, b, c = points[np.array([triangle.vertices for triangle in mesh.loop_triangles])].transpose(1, 0, 2)
        found |= {
            "low": points.min(axis=0).tolist(),
            "high": points.max(axis=0).tolist(),
            "facing": (np.cross(b - a, c - a).sum(axis=0) / 2).tolist(),
            "triangles": len(a),
            "uvs": len(mesh.uv_layers),
            "colors": len(mesh.color_attributes),
        }
    return found


def render(path: Path, low: Vector, high: Vector, from_above: bool) -> None:
    """From above it is lit evenly, so that it shows plain colours."""
    scene, middle, size = bpy.context.scene, (low + high) / 2, high - low
    bpy.ops.object.camera_add()
    camera = scene.camera = bpy.context.object
    way = Vector((0, 0, 1) if from_above else (0.36, -0.77, 0.53))
    camera.location, camera.rotation_euler = middle + way * size.length * 1.25, way.to_track_quat("Z", "Y").to_euler()
    camera.data.clip_end = 10 * size.length
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1) if from_above else (0.5, 0.55, 0.65, 1)
    if from_above:
        camera.data.type, camera.data.ortho_scale, camera.rotation_euler = "ORTHO", max(size.x, size.y), (0, 0, 0)
    else:
        bpy.ops.object.light_add(type="SUN", rotation=(math.radians(50), 0, math.radians(-50)))
        bpy.context.object.data.energy = 2.5
    scene.render.resolution_x, scene.render.resolution_y = (128, 128) if from_above else (1200, 750)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 12, False
    scene.view_settings.view_transform, scene.render.filepath = "Standard", str(path.absolute())
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--from-above", action="store_true")
    args = parser.parse_args()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    for file in args.files:
        {".glb": bpy.ops.import_scene.gltf, ".obj": bpy.ops.wm.obj_import, ".stl": bpy.ops.wm.stl_import}[file.suffix](filepath=str(file))
    bpy.context.view_layer.update()
    found = {thing.name: facts(thing) for thing in bpy.context.scene.objects}
    args.report.write_text(json.dumps(found))
    if args.picture:
        for thing in bpy.context.scene.objects:
            thing.hide_render = bool(thing.get("collider")) or thing.name[-5:-1] == "_LOD" and thing.name[-1] != "0"
        meshes = [own for own in found.values() if "low" in own]
        low, high = np.min([own["low"] for own in meshes], axis=0), np.max([own["high"] for own in meshes], axis=0)
        render(args.picture, Vector(low), Vector(high), args.from_above)


main()
