//! A mesh that is being baked, in the hands of a script.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};
use mlua::{AnyUserData, Buffer, Lua, Table, UserData, UserDataFields, UserDataMethods, UserDataRef};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::mesh::lightmap::{self, Method};
use crate::mesh::{Corner, Material, Mesh, linear, shown, triangulated};
use crate::script::buffers::{buffer_of, items};
use crate::script::convert::{Fields, Named, Point, Whole, fail, record};
use crate::script::timing::{Primitives, primitive};
use crate::script::{ParamValue, Vm, param, scene};
use crate::sort::{Model, Shape};
use crate::terrain::{MAX_COORDINATE, MeshFile, Refusal};

pub(in crate::script) struct Baked(pub Arc<Mesh>);

impl From<Mesh> for Baked {
    fn from(mesh: Mesh) -> Self {
        Self(Arc::new(mesh))
    }
}

crate::named_enum! {
    Quantity { Positions = "positions", Normals = "normals", Colors = "colors", SecondColors = "second_colors", Uvs = "uvs", Lightmap = "lightmap", Weights = "weights", Sites = "sites", Triangles = "triangles" }
}

crate::named_enum! {
    Unwrap { Smart = "smart", Pack = "pack" }
}

pub(super) fn linear_color(given: &ParamValue, opacity: f64) -> mlua::Result<[f32; 4]> {
    Ok((Vec3::from(param::rgb(given).or_else(fail)?.map(f32::from)) / 255.0)
        .map(linear)
        .extend(opacity as f32)
        .into())
}

pub(in crate::script) fn new_mesh(
    _: &Lua,
    (name, points, faces, look): (String, Vec<Point>, Vec<Vec<Whole>>, Option<Table>),
) -> mlua::Result<Baked> {
    let (points, mut triangles): (Vec<DVec3>, _) =
        (points.into_iter().map(|point| point.0).collect(), Vec::new());
    check_points(&points)?;
    for face in faces {
        let face = face
            .into_iter()
            .map(|corner| corner.index("a corner of a face", points.len() as u32))
            .collect::<mlua::Result<Vec<_>>>()?;
        let own = triangulated(&face.iter().map(|&corner| points[corner]).collect::<Vec<_>>());
        triangles.extend(own.into_iter().map(|three| three.map(|corner| face[corner as usize] as u32)));
    }
    let material = |look: Table| {
        let look = Fields::new(&look, &["color", "opacity"])?;
        let color = linear_color(&look.needed("color")?, look.within("opacity", 0.0..=1.0)?.unwrap_or(1.0))?;
        Ok::<_, mlua::Error>(Material { name: name.clone(), color, texture: None, is_two_sided: true })
    };
    Ok(Mesh::faceted(&name, points, &triangles, look.map(material).transpose()?).into())
}

fn check_points(points: &[DVec3]) -> mlua::Result<()> {
    if points.iter().all(|point| point.abs().cmple(DVec3::splat(2.0 * MAX_COORDINATE)).all()) {
        Ok(())
    } else {
        fail("a point of the mesh is not a finite place in the world")
    }
}

/// The same for all meshes within kilometres of each other, so that they see the same numbers.
fn origin_of(mesh: &Mesh) -> DVec3 {
    const STEP: f64 = 8192.0;
    mesh.points.first().map_or(DVec3::ZERO, |point| (*point / STEP).round() * STEP)
}

impl Baked {
    fn read(&self, lua: &Lua, quantity: Quantity) -> mlua::Result<Buffer> {
        fn each<T: bytemuck::Pod>(
            lua: &Lua,
            mesh: &Mesh,
            value: impl Fn(&Corner) -> T,
        ) -> mlua::Result<Buffer> {
            buffer_of(lua, &mesh.corners.iter().map(value).collect::<Vec<_>>())
        }
        let mesh = &*self.0;
        match quantity {
            Quantity::Positions => each(lua, mesh, |corner| mesh.points[corner.point as usize]),
            Quantity::Normals => each(lua, mesh, |corner| corner.values.normal),
            Quantity::Colors => each(lua, mesh, |corner| corner.values.colors[0]),
            Quantity::SecondColors => each(lua, mesh, |corner| corner.values.colors[1]),
            Quantity::Uvs => each(lua, mesh, |corner| corner.values.uv),
            Quantity::Lightmap => each(lua, mesh, |corner| corner.values.lightmap),
            Quantity::Weights => each(lua, mesh, |corner| corner.values.weights),
            Quantity::Sites => each(lua, mesh, |corner| {
                [corner.point, corner.patch, corner.place.x.to_bits(), corner.place.y.to_bits()]
            }),
            Quantity::Triangles => {
                let row = |(&[a, b, c], face): (&[u32; 3], &crate::mesh::Face)| [a, b, c, face.class as u32];
                buffer_of(lua, &mesh.triangles.iter().zip(&mesh.faces).map(row).collect::<Vec<_>>())
            }
        }
    }

    fn write(&mut self, quantity: Quantity, values: Buffer) -> mlua::Result<()> {
        let mesh = Arc::make_mut(&mut self.0);
        match quantity {
            Quantity::Positions => {
                let positions: Vec<DVec3> = items(values, mesh.corners.len())?;
                check_points(&positions)?;
                mesh.corners
                    .iter()
                    .zip(positions)
                    .for_each(|(corner, position)| mesh.points[corner.point as usize] = position);
            }
            Quantity::Colors | Quantity::SecondColors => {
                let (set, colors) = (
                    usize::from(quantity == Quantity::SecondColors),
                    items::<[f32; 4]>(values, mesh.corners.len())?,
                );
                let tidy = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
                mesh.corners
                    .iter_mut()
                    .zip(colors)
                    .for_each(|(corner, color)| corner.values.colors[set] = color.map(tidy));
                mesh.layers.colors = mesh.layers.colors.max(set + 1);
            }
            _ => return fail("only positions, colors and second_colors can be written"),
        }
        Ok(())
    }

    fn occlusion(&self, lua: &Lua, around: &Mesh, options: &Fields) -> mlua::Result<Buffer> {
        let (rays, reach) = (
            options.within("rays", 1.0..=4096.0)?.unwrap_or(64.0) as u32,
            options.within("distance", 1e-6..=1e9)?.unwrap_or(16.0) as f32,
        );
        let (origin, seed, vm) =
            (origin_of(&self.0), options.get::<f64>("seed")?.unwrap_or_default() as i64 as u64, Vm::of(lua));
        let lift = options.within("lift", 0.0..=1e6)?.unwrap_or(0.05) as f32;
        let (scene, (places, of_corner)) =
            rayon::join(|| around.scene(origin), || self.0.outlooks(origin, lift));
        let mut shares = Vec::new();
        for batch in places.chunks((1 << 24) / rays as usize) {
            shares.extend(if vm.watchdog.goes_on() {
                scene.occlusion(batch, rays, reach, seed)
            } else {
                vec![0.0; batch.len()]
            });
        }
        buffer_of(lua, &of_corner.into_iter().map(|place| shares[place as usize]).collect::<Vec<_>>())
    }

    fn unwrap(&mut self, lua: &Lua, options: &Fields) -> mlua::Result<Table> {
        let options = lightmap::Options {
            method: if let Some(Named(Unwrap::Pack)) = options.get("method")? {
                Method::Pack
            } else {
                Method::Smart
            },
            size: options.within("size", 1.0..=65536.0)?.unwrap_or(1024.0) as u32,
            padding: options.within("padding", 0.0..=1024.0)?.unwrap_or(4.0) as u32,
            angle: options.within("angle", 1.0..=89.0)?.unwrap_or(66.0),
        };
        let mesh = Arc::make_mut(&mut self.0);
        let shares = mesh.unwrap(options).map_err(|(object, error)| {
            let (name, size) = (&mesh.objects[object], options.size);
            Refusal::from(format!("the charts of '{name}' do not fit a lightmap of {size} texels: they need a lightmap_size of {}", error.needed))
        })?;
        lua.create_table_from(mesh.objects.iter().cloned().zip(shares).filter(|own| own.1 > 0.0))
    }

    /// For the viewport: its faces with their colours, or with a `lift`, narrow strips along their sides.
    fn model(&self, is_shaded: bool, lift: Option<f64>) -> Model {
        let mesh = &*self.0;
        let shape = match lift {
            None => {
                let color = |corner: u32| {
                    let Corner { shade, values, .. } = mesh.corners[corner as usize];
                    let shade = if is_shaded { Vec4::from(shade.map(f32::from)) / 255.0 } else { Vec4::ONE };
                    crate::picture::bytes((Vec4::from(values.colors[0]).map(shown) * shade).with_w(1.0))
                };
                let triangles: Vec<_> = mesh.triangles.iter().map(|&own| mesh.points_of(own)).collect();
                let shape = Shape::new(&mesh.points, &triangles);
                match mesh.corners.iter().any(|corner| corner.patch != 0) {
                    true => shape.with_colors(mesh.triangles.iter().map(|own| own.map(color)).collect()),
                    false => shape,
                }
            }
            Some(lift) => {
                let strips = |&triangle: &[u32; 3]| {
                    let [a, b, c] = mesh.positions_of(triangle);
                    let (up, middle) = ((b - a).cross(c - a).normalize_or_zero() * lift, (a + b + c) / 3.0);
                    [(a, b), (b, c), (c, a)].map(|(from, to)| {
                        [
                            [from, to, to.lerp(middle, 0.05)],
                            [from, to.lerp(middle, 0.05), from.lerp(middle, 0.05)],
                        ]
                        .map(|own| own.map(|at| at + up))
                    })
                };
                Shape::from_soup(
                    mesh.triangles.par_iter().map(strips).collect::<Vec<_>>().as_flattened().as_flattened(),
                )
            }
        };
        Model { bounds: shape.bounds, shapes: vec![(Arc::new(shape), false)], fingerprint: 0 }
    }
}

impl UserData for Baked {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("corners", |_, Self(mesh)| Ok(mesh.corners.len()));
        fields.add_field_method_get("triangles", |_, Self(mesh)| Ok(mesh.triangles.len()));
        let color =
            |mesh: &Mesh| Vec4::from(mesh.materials.first().map_or([1.0; 4], |material| material.color));
        fields.add_field_method_get("opacity", move |_, Self(mesh)| Ok(color(mesh).w));
        fields.add_field_method_get("color", move |_, Self(mesh)| {
            Ok(Point((color(mesh).truncate().map(shown) * 255.0).round().as_dvec3()))
        });
        fields.add_field_method_get("has_colors", |_, Self(mesh)| Ok(mesh.layers.colors > 0));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("free", |_, mesh: AnyUserData| mesh.take::<Self>().map(drop));
        methods.add_method("copy", |_, Self(mesh), ()| Ok(Self(mesh.clone())));
        methods.add_primitive("read", |lua, mesh, Named(quantity)| mesh.read(lua, quantity));
        methods.add_method_mut("write", |_, mesh, (Named(quantity), values)| {
            primitive(|| mesh.write(quantity, values))
        });
        methods.add_primitive("objects", |lua, Self(mesh), ()| {
            let mut counts = vec![0; mesh.objects.len()];
            mesh.faces.iter().for_each(|face| counts[usize::from(face.object)] += 1);
            let used = mesh.objects.iter().zip(counts).filter(|own| own.1 > 0);
            used.map(|(name, count)| record!(lua, { "name" = name.as_str(), "triangles" = count }))
                .collect::<mlua::Result<Vec<_>>>()
        });
        methods.add_primitive("bounds", |_, Self(mesh), ()| {
            let bounds =
                Some(Bounds::around(mesh.points.iter().copied())).filter(|bounds| !bounds.is_empty());
            Ok(bounds.map(|bounds| (Point(bounds.min), Point(bounds.max))).unzip())
        });
        methods.add_method_mut(
            "rename",
            |_, Self(mesh), names: std::collections::BTreeMap<String, String>| {
                Arc::make_mut(mesh)
                    .rename(|old| names.get(old).or(names.get("*")).map_or(old, String::as_str).to_owned());
                Ok(())
            },
        );
        methods.add_method_mut("weld", |_, Self(mesh), distance: f64| {
            if !(0.0..=1e6).contains(&distance) {
                return fail("a weld needs a distance from 0 up");
            }
            primitive(|| Arc::make_mut(mesh).weld(distance));
            Ok(())
        });
        methods.add_method_mut("dissolve", |lua, Self(mesh), angle: f64| {
            if !(0.0..=89.0).contains(&angle) {
                return fail("a dissolve needs an angle from 0 to 89");
            }
            Vm::of(lua).watchdog.excuse(|| Arc::make_mut(mesh).dissolve(angle));
            Ok(())
        });
        methods.add_method_mut("unwrap", |lua, mesh, options: Table| {
            Vm::of(lua)
                .watchdog
                .excuse(|| mesh.unwrap(lua, &Fields::new(&options, &["method", "size", "padding", "angle"])?))
        });
        methods.add_primitive("occlusion", |lua, mesh, (around, options): (UserDataRef<Self>, Table)| {
            mesh.occlusion(lua, &around.0, &Fields::new(&options, &["rays", "distance", "lift", "seed"])?)
        });
        methods.add_primitive("cast", |lua, Self(mesh), (rays, reach): (Buffer, f32)| {
            let (origin, count) = (origin_of(mesh), rays.len() / size_of::<[DVec3; 2]>());
            let (scene, rays) = (mesh.scene(origin), items::<[DVec3; 2]>(rays, count)?);
            let distance = |&[from, way]: &[DVec3; 2]| {
                scene
                    .cast((from - origin).as_vec3(), way.as_vec3(), reach)
                    .map_or(f64::INFINITY, |hit| hit.0.into())
            };
            buffer_of(lua, &rays.par_iter().map(distance).collect::<Vec<f64>>())
        });
        methods.add_primitive("model", |_, mesh, options: Table| {
            let options = Fields::new(&options, &["shaded", "wire"])?;
            let model =
                mesh.model(options.toggle("shaded")?.unwrap_or(true), options.within("wire", 0.0..=1e6)?);
            Ok(scene::Mesh {
                file: MeshFile { path: "baked".into(), loaded: Some(Arc::new(model)) },
                stamp: None,
            })
        });
    }
}
