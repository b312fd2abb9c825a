//! Where an op with `exports` writes. Nothing is on the disk until the op has succeeded.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::{DAffine3, DQuat, DVec3};
use mlua::{Buffer, Lua, LuaString, Table, UserData, UserDataFields, UserDataMethods, UserDataRef, Value};

use super::mesh::{Baked, linear_color};
use crate::files::{self, Batch, FileError};
use crate::formats::level::{Level, Part, Placed, Prop};
use crate::script::buffers::items;
use crate::script::convert::{Fields, Point, fail, record};
use crate::script::timing::{Primitives, primitive};
use crate::script::{Failure, Vm, data, scene, sources};

pub(in crate::script) struct Output {
    pub batch: Batch,
    /// The op was chosen by the extension.
    is_conversion: bool,
    started: Instant,
    /// By file and colour.
    props: BTreeMap<(PathBuf, [u32; 4]), Arc<Prop>>,
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(bytes))
}

impl Output {
    pub fn new(batch: Batch, is_conversion: bool) -> Self {
        Self { batch, is_conversion, started: Instant::now(), props: BTreeMap::new() }
    }
    /// Returns what a manifest says of it.
    fn add(&mut self, lua: &Lua, name: &str, bytes: &[u8]) -> mlua::Result<Table> {
        self.batch.add(name, bytes).map_err(Failure::from)?;
        record!(lua, { "file" = name, "bytes" = bytes.len(), "crc32" = checksum(bytes) })
    }

    fn prop(&mut self, fields: &Fields) -> mlua::Result<Arc<Prop>> {
        let (path, color) = (
            fields.needed::<UserDataRef<scene::Mesh>>("mesh")?.file.path.clone(),
            linear_color(&fields.needed("color")?, 1.0)?,
        );
        let key = (path, color.map(f32::to_bits));
        let read = || {
            files::open_prop(&key.0, &fields.needed::<String>("name")?, color)
                .map(Arc::new)
                .map_err(|error| Failure::from(error).into())
        };
        let prop: mlua::Result<_> = self.props.get(&key).cloned().map_or_else(read, Ok);
        Ok(self.props.entry(key).or_insert(prop?).clone())
    }

    fn level(&mut self, table: &Table) -> mlua::Result<Level> {
        let fields =
            Fields::new(table, &["origin", "snap", "parts", "props_name", "props", "instanced", "markers"])?;
        let list = |key| fields.get::<Vec<Table>>(key).map(Option::unwrap_or_default);
        let part = |table: &Table| {
            let own = Fields::new(table, &["mesh", "prefix", "suffix", "extras"])?;
            let [prefix, suffix] =
                ["prefix", "suffix"].map(|key| own.get(key).map(Option::unwrap_or_default));
            Ok(Part {
                mesh: own.needed::<UserDataRef<Baked>>("mesh")?.0.clone(),
                prefix: prefix?,
                suffix: suffix?,
                extras: data::to_json(own.get("extras")?.unwrap_or(Value::Nil), 0)?,
            })
        };
        let placed = |table: &Table| {
            let own = Fields::new(table, &["name", "mesh", "color", "up", "places"])?;
            let stand = if own.get::<String>("up")?.as_deref() == Some("z") {
                DQuat::IDENTITY
            } else {
                DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2)
            };
            let places: Buffer = own.needed("places")?;
            let places: Vec<[f64; 8]> = items(places.clone(), places.len() / 64)?;
            if !places.as_flattened().iter().all(|number| number.abs() < 1e12)
                || places.iter().any(|place| place[7] < 1e-9)
            {
                return fail("the place of a prop is not finite, or its scale is not above 0");
            }
            let place = |[x, y, z, up_x, up_y, up_z, turn, scale]: [f64; 8]| {
                let lean =
                    DQuat::from_rotation_arc(DVec3::Z, DVec3::new(up_x, up_y, up_z).normalize_or(DVec3::Z));
                DAffine3::from_scale_rotation_translation(
                    DVec3::splat(scale),
                    lean * DQuat::from_rotation_z(turn) * stand,
                    DVec3::new(x, y, z),
                )
            };
            Ok(Placed {
                name: own.needed("name")?,
                prop: self.prop(&own)?,
                places: places.into_iter().map(place).collect(),
            })
        };
        let marker = |table: &Table| {
            Ok((Fields::any(table).needed("name")?, Fields::any(table).needed::<Point>("position")?.0))
        };
        Ok(Level {
            origin: fields.get::<Point>("origin")?.map_or(DVec3::ZERO, |origin| origin.0),
            is_snapped: fields.toggle("snap")?.unwrap_or_default(),
            parts: list("parts")?.iter().map(part).collect::<mlua::Result<_>>()?,
            props_name: fields.get("props_name")?.unwrap_or("Props".to_owned()),
            props: list("props")?.iter().map(placed).collect::<mlua::Result<_>>()?,
            is_instanced: fields.toggle("instanced")?.unwrap_or_default(),
            markers: list("markers")?.iter().map(marker).collect::<mlua::Result<_>>()?,
        })
    }

    fn write_meshes(&mut self, lua: &Lua, name: &str, table: &Table) -> mlua::Result<Vec<Table>> {
        let (folder, own) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let written = self.level(table)?.write(own);
        let (bytes, beside) = written.map_err(|error| Failure::from(FileError::new(name.as_ref(), error)))?;
        let files = [(own.to_owned(), bytes)].into_iter().chain(beside);
        files.map(|(own, bytes)| self.add(lua, &format!("{folder}{own}"), &bytes)).collect()
    }
}

impl UserData for Output {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("file", |_, output| Ok(output.batch.wanted.clone()));
        fields.add_field_method_get("is_conversion", |_, output| Ok(output.is_conversion));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("seconds", |_, output, ()| Ok(output.started.elapsed().as_secs_f64()));
        methods.add_method_mut("write", |lua, output, (name, contents): (String, LuaString)| {
            primitive(|| output.add(lua, &name, &contents.as_bytes()))
        });
        methods.add_method_mut("write_meshes", |lua, output, (name, table): (String, Table)| {
            Vm::of(lua).watchdog.excuse(|| output.write_meshes(lua, &name, &table))
        });
        methods.add_method_mut("check_prop", |_, output, table: Table| {
            primitive(|| Ok(output.prop(&Fields::any(&table))?.checksum()))
        });
        methods.add_primitive("checksum", |_, output, name: String| {
            Ok(output.batch.read(&name).map(|bytes| checksum(&bytes)))
        });
        methods.add_primitive("manifest", |_, output, name: String| {
            let bytes = name.ends_with(".manifest.json").then(|| output.batch.read(&name)).flatten();
            Ok(bytes.and_then(|bytes| data::parsed(&crate::formats::text(&bytes)).ok()))
        });
        methods.add_primitive("fingerprint", |_, _, texts: Vec<LuaString>| {
            Ok(hashed(texts.iter().map(|text| text.as_bytes().to_vec())))
        });
        methods.add_primitive("code_fingerprint", |lua, _, ()| {
            let program = std::env::current_exe().ok().and_then(|program| files::stamp(&program));
            Ok(hashed(Vm::of(lua).used.borrow().iter().map(|file| (program, sources::read(file).ok()))))
        });
    }
}

fn hashed(items: impl Iterator<Item: Hash>) -> String {
    let mut hasher = DefaultHasher::new();
    items.for_each(|item| item.hash(&mut hasher));
    format!("{:016x}", hasher.finish())
}
