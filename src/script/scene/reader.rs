//! From the nodes that `drumlin.scene` makes to a sort tree: transforms are applied, plain groups go, and
//! each leaf gets what it inherits.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec2, DVec3, EulerRot, Vec4};
use mlua::{Buffer, Function, Table, UserDataRef};
use rustc_hash::FxHashMap;

use super::Mesh;
use crate::mesh::triangulated;
use crate::picture::{Cells, Ground};
use crate::script::bindings::Snapshot;
use crate::script::buffers::items;
use crate::script::convert::{Fields, Named, Point, Whole, fail};
use crate::script::timing::primitive;
use crate::script::{Failure, ParamValue, param};
use crate::sort::{Group, GroupKind, Label, Lens, Lines, Look, Part, Pass, Shape, Tree};
use crate::terrain::{Id, Terrain};
use crate::text;

const MAX_DEPTH: usize = 100;
const MAX_NODES: usize = 1_000_000;
const MAX_TRIANGLES: usize = 20_000_000;
/// Far beyond any world, and far from where products of coordinates overflow.
const MAX_COORDINATE: f64 = 1e15;

#[derive(Clone, Copy)]
pub enum Use<'a> {
    Picture(&'a Lens),
    Viewport,
    /// Ground becomes `samples`.
    Measure,
}

crate::named_enum! {
    Kind { Group = "group", Mesh = "mesh", Model = "model", Terrain = "terrain", Plinth = "plinth", Lines = "lines", Label = "label" }
}

pub struct Effect {
    pub name: String,
    pub callback: Function,
    pub parent: Option<u32>,
    /// As its node has it, for what it adds.
    pub look: Look,
    /// Its own node's group, if that is atomic.
    pub veil: Option<u32>,
}

pub struct Reader<'a> {
    purpose: Use<'a>,
    pub tree: Tree,
    pub grounds: Vec<Ground>,
    pub samples: Vec<DVec3>,
    /// Each comes before those inside it.
    pub effects: Vec<Effect>,
    pub clicks: Vec<Function>,
    /// By the address of a mesh's faces, so that one which is used many times is prepared once.
    shapes: FxHashMap<[usize; 3], Arc<Shape>>,
    nodes: usize,
    triangles: usize,
}

/// What a node hands down.
#[derive(Clone)]
struct Context {
    /// All but its shape is for each part below.
    part: Part,
    pass: Pass,
    is_convex: bool,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(purpose: Use<'a>) -> Self {
        let (tree, grounds, samples, effects, clicks, shapes) = Default::default();
        Self { purpose, tree, grounds, samples, effects, clicks, shapes, nodes: 0, triangles: 0 }
    }

    /// Keys start with `key`.
    pub fn read_all(&mut self, nodes: &[Table], key: &str) -> mlua::Result<()> {
        let part = Part::new(Arc::default(), Look::new(key, Vec4::ONE));
        let context = Context { part, pass: Pass::Sorted, is_convex: false, depth: 0 };
        nodes
            .iter()
            .zip(1..)
            .try_for_each(|(node, number)| self.node(node, &context, (nodes.len() > 1).then_some(number)))
    }

    /// `number` is its place among its siblings.
    fn node(&mut self, node: &Table, outer: &Context, number: Option<usize>) -> mlua::Result<()> {
        self.nodes += 1;
        if outer.depth >= MAX_DEPTH || self.nodes > MAX_NODES {
            return fail(format!(
                "a scene is at most {MAX_DEPTH} nodes deep, and has at most {MAX_NODES} in all"
            ));
        }
        let (mut context, first_part) =
            (Context { depth: outer.depth + 1, ..outer.clone() }, self.tree.parts.len());
        context.part.look.key = match (&*outer.part.look.key, number) {
            (_, None) => outer.part.look.key.clone(),
            ("", Some(number)) => number.to_string().into(),
            (path, Some(number)) => format!("{path}/{number}").into(),
        };
        let children = self.own(node, &mut context).map_err(|error| {
            let Failure { message, .. } = Failure::from(error);
            mlua::Error::runtime(match &*context.part.look.key {
                "" => format!("in the root of the scene: {message}"),
                key => format!("in node {} of the scene: {message}", text::quoted(key)),
            })
        })?;
        (1..).zip(&children).try_for_each(|(number, child)| self.node(child, &context, Some(number)))?;
        match (context.is_convex && !outer.is_convex)
            .then(|| primitive(|| self.tree.dent_from(first_part)))
            .flatten()
        {
            Some((key, triangle)) => fail(format!(
                "node {} of the scene is declared convex, but is dented: a point lies in front of triangle {} of {}",
                text::quoted(&context.part.look.key),
                triangle + 1,
                text::quoted(key)
            )),
            None => Ok(()),
        }
    }

    /// Returns its children.
    fn own(&mut self, node: &Table, context: &mut Context) -> mlua::Result<Vec<Table>> {
        let fields = Fields::any(node);
        let (Some(Named(kind)), Some(options)) = (fields.get("kind")?, fields.get::<Table>("options")?)
        else {
            return fail("it is not a node: the functions of drumlin.scene make those");
        };
        let options = Fields::any(&options);
        self.inherit(&fields, &options, context)?;
        let (transform, look) = (context.part.transform, || context.part.look.clone());
        let placed = |point: DVec3| sound(transform.transform_point3(point));
        match kind {
            Kind::Group => return fields.needed("children"),
            Kind::Mesh => {
                let shape = self.shape(&fields, &options)?;
                self.add(Part { shape, ..context.part.clone() })?
            }
            Kind::Model => self.model(&*fields.needed::<UserDataRef<Mesh>>("mesh")?, &options, context)?,
            Kind::Terrain => self.terrain(&fields.needed::<Snapshot>("terrain")?.0, &options, context)?,
            Kind::Plinth => self.plinth(fields.needed("bottom")?, context)?,
            Kind::Lines => {
                let (all, count) =
                    (fields.needed::<Buffer>("segments")?, fields.needed::<Whole>("count")?.0 as usize);
                let room = all.len() / size_of::<[DVec3; 2]>();
                let segments = items::<[DVec3; 2]>(all, room)?.into_iter().take(count);
                self.tree.lines.push(Lines {
                    segments: segments
                        .map(|[from, to]| Ok([placed(from)?, placed(to)?]))
                        .collect::<mlua::Result<_>>()?,
                    look: look(),
                    width: options.within("width", 0.0..=200.0)?.unwrap_or(1.0) as f32,
                    lift: options.within("lift", 0.0..=1e4)?.unwrap_or_default(),
                    pass: context.pass,
                    clip: None,
                })
            }
            Kind::Label => self.tree.labels.push(Label {
                text: fields.needed::<mlua::LuaString>("text")?.to_string_lossy(),
                at: placed(fields.needed::<Point>("at")?.0)?,
                look: look(),
                size: options.within("size", 1.0..=500.0)?.unwrap_or(14.0) as f32,
                lift: options.within("lift", 0.0..=1e4)?.unwrap_or_default(),
                pass: context.pass,
                has_pin: options.toggle("pin")?.unwrap_or_default(),
            }),
        }
        Ok(Vec::new())
    }

    fn inherit(&mut self, fields: &Fields, options: &Fields, context: &mut Context) -> mlua::Result<()> {
        let part = &mut context.part;
        options.get::<String>("key")?.into_iter().for_each(|key| part.look.key = key.into());
        part.transform *= transform(options)?;
        if let Some(color) = options.get::<ParamValue>("color")? {
            let channels = param::rgb(&color).or_else(fail)?.map(|channel| f32::from(channel) / 255.0);
            part.look.color = glam::Vec3::from(channels).extend(part.look.color.w);
        }
        part.layer = options.within("layer", -1e6..=1e6)?.map_or(part.layer, |layer| layer as i32);
        part.is_lit = options.toggle("lit")?.unwrap_or(part.is_lit);
        part.is_two_sided = options.toggle("two_sided")?.unwrap_or(part.is_two_sided);
        part.is_flipped ^= options.toggle("flipped")?.unwrap_or_default();
        context.pass = options.get::<Named<Pass>>("pass")?.map_or(context.pass, |pass| pass.0);
        if options.toggle("on_top")? == Some(true) {
            context.pass = Pass::Last;
        }
        if let Some(callback) = options.get("on_click")? {
            part.look.click = Some(self.clicks.len() as u32);
            self.clicks.push(callback);
        }
        let (opacity, mut veil) = (options.within("opacity", 0.0..=1.0)?.unwrap_or(1.0) as f32, None);
        match options.get::<Named<GroupKind>>("sort")?.map(|kind| kind.0) {
            Some(GroupKind::Atomic) if context.is_convex => {
                return fail("a convex group cannot hold an atomic one");
            }
            Some(kind) if !context.is_convex => {
                part.look.group = Some(self.group(part.look.group, kind));
                context.is_convex = kind == GroupKind::Convex;
                // The viewport has no layers to draw a group into.
                veil = part
                    .look
                    .group
                    .filter(|_| kind == GroupKind::Atomic && !matches!(self.purpose, Use::Viewport));
            }
            _ => {}
        }
        *veil.map_or(&mut part.look.color.w, |veil| &mut self.tree.groups[veil as usize].opacity) *= opacity;
        if let Some(callback) = fields.get("callback")? {
            part.may_fade |= options.toggle("solid")? != Some(true);
            let parent = part.look.effect.replace(self.effects.len() as u32);
            self.effects.push(Effect {
                name: fields.needed("name")?,
                callback,
                parent,
                look: part.look.clone(),
                veil,
            });
        }
        Ok(())
    }

    fn group(&mut self, parent: Option<u32>, kind: GroupKind) -> u32 {
        self.tree.groups.push(Group { parent, kind, opacity: 1.0 });
        self.tree.groups.len() as u32 - 1
    }

    fn add(&mut self, part: Part) -> mlua::Result<()> {
        self.triangles += part.shape.triangles.len();
        if self.triangles > MAX_TRIANGLES {
            return fail(format!("a scene has at most {} million triangles", MAX_TRIANGLES / 1_000_000));
        }
        if !part.shape.triangles.is_empty() {
            part.shape
                .bounds
                .corners()
                .into_iter()
                .try_for_each(|at| sound(part.transform.transform_point3(at)).map(drop))?;
            self.tree.parts.push(part);
        }
        Ok(())
    }

    fn shape(&mut self, fields: &Fields, options: &Fields) -> mlua::Result<Arc<Shape>> {
        let lists = [fields.get::<Table>("points")?, fields.get("faces")?, options.get("normals")?];
        let address = lists.map(|list| list.map_or(0, |list| list.to_pointer() as usize));
        if let Some(known) = self.shapes.get(&address) {
            return Ok(known.clone());
        }
        let points = fields.needed::<Vec<Point>>("points")?.into_iter().map(|point| sound(point.0));
        let (points, mut triangles) = (points.collect::<mlua::Result<Vec<_>>>()?, Vec::new());
        for face in fields.needed::<Vec<Vec<Whole>>>("faces")? {
            let face = face.into_iter().map(|corner| corner.index("a corner of a face", points.len() as u32));
            let face = face.collect::<mlua::Result<Vec<usize>>>()?;
            let own = triangulated(&face.iter().map(|&corner| points[corner]).collect::<Vec<_>>());
            triangles.extend(own.into_iter().map(|three| three.map(|corner| face[corner as usize] as u32)));
        }
        let normals = options.get::<Vec<Point>>("normals")?;
        if normals.as_ref().is_some_and(|normals| normals.len() != points.len()) {
            return fail(format!(
                "'normals' needs one for each of its {}",
                text::count(points.len(), "point")
            ));
        }
        let at_corners = |given: Vec<Point>| {
            triangles
                .iter()
                .map(|own| own.map(|at| given[at as usize].0.as_vec3().normalize_or_zero()))
                .collect()
        };
        let shape =
            Arc::new(primitive(|| Shape::new(&points, &triangles)).with_normals(normals.map(at_corners)));
        Ok(self.shapes.entry(address).or_insert(shape).clone())
    }

    fn model(&mut self, mesh: &Mesh, options: &Fields, context: &Context) -> mlua::Result<()> {
        let shapes = mesh.file.loaded.iter().flat_map(|model| &model.shapes);
        for (number, (shape, is_convex)) in (1..).zip(shapes) {
            let mut part = Part { shape: shape.clone(), ..context.part.clone() };
            if number > 1 {
                part.look.key = format!("{}/{number}", part.look.key).into();
            }
            let thinned = match self.purpose {
                Use::Picture(lens) if !context.is_convex => {
                    let cells = Cells::new(lens, &part.transform, 0.7 * detail(lens, options)?);
                    primitive(|| cells.thin(shape))
                }
                _ => None,
            };
            if let Some(thinned) = thinned {
                part.shape = Arc::new(thinned);
            } else if *is_convex && !context.is_convex {
                part.look.group = Some(self.group(part.look.group, GroupKind::Convex));
            }
            self.add(part)?;
        }
        Ok(())
    }

    fn plinth(&mut self, bottom: f64, context: &Context) -> mlua::Result<()> {
        let bottom = sound(DVec3::Z * bottom)?.z;
        match (self.purpose, self.grounds.last()) {
            (Use::Measure, _) => {
                let under = self
                    .samples
                    .iter()
                    .map(|sample| sample.with_z(bottom + context.part.transform.translation.z));
                self.samples.extend(under.collect::<Vec<_>>());
                Ok(())
            }
            (_, Some(ground)) => self
                .add(Part { shape: Arc::new(primitive(|| ground.plinth(bottom))), ..context.part.clone() }),
            (_, None) => fail("a plinth comes after the terrain that it is of"),
        }
    }

    fn terrain(&mut self, terrain: &Terrain, options: &Fields, context: &Context) -> mlua::Result<()> {
        let transform = context.part.transform;
        match self.purpose {
            Use::Viewport => return fail("ground can be drawn only in a picture"),
            Use::Measure => {
                let steps = (40_000 / terrain.patches.len().max(1)).isqrt().clamp(1, 8);
                for patch in terrain.patches.ids().filter(|patch| !terrain.is_hidden(patch.element())) {
                    let places = (0..=steps).flat_map(|s| {
                        (0..=steps).map(move |t| DVec2::new(s as f64, t as f64) / steps as f64)
                    });
                    let net = terrain.shape().net(patch);
                    self.samples.extend(places.map(|at| transform.transform_point3(net.point(at.x, at.y))));
                }
            }
            Use::Picture(lens) => {
                let cell = detail(lens, options)?;
                let is_painted = options.toggle("painted")?.unwrap_or(true);
                let ground = primitive(|| Ground::new(terrain, lens, &transform, cell, is_painted));
                let number = Some(self.grounds.len() as u32);
                self.add(Part { shape: ground.shape.clone(), ground: number, ..context.part.clone() })?;
                self.grounds.push(ground);
            }
        }
        Ok(())
    }
}

/// In pixels. A large picture gets no more triangles than one of 1600 x 1600.
fn detail(lens: &Lens, options: &Fields) -> mlua::Result<f64> {
    Ok(options.within("detail", 1.0..=1e4)?.unwrap_or((lens.size.element_product().sqrt() / 160.0).max(10.0)))
}

fn sound(point: DVec3) -> mlua::Result<DVec3> {
    match point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
        true => Ok(point),
        false => fail(format!(
            "{},{},{} is not a finite point within 1e15",
            point.x as f32, point.y as f32, point.z as f32
        )),
    }
}

/// It scales, turns about x, y and z in that order, and then moves.
fn transform(options: &Fields) -> mlua::Result<DAffine3> {
    let vector = |key: &str| options.get::<Point>(key)?.map_or(Ok(DVec3::ZERO), |point| sound(point.0));
    let scale = match options.get::<ParamValue>("scale")? {
        None => DVec3::ONE,
        Some(ParamValue::Number(factor)) => DVec3::splat(factor),
        Some(_) => vector("scale")?,
    };
    if !scale.element_product().is_normal() {
        return fail("'scale' must be finite, and not 0 along any axis");
    }
    let DVec3 { x, y, z } = vector("rotate")?.map(f64::to_radians);
    let turn = DMat3::from_euler(EulerRot::ZYX, z, y, x);
    Ok(DAffine3::from_mat3_translation(turn * DMat3::from_diagonal(scale), vector("translate")?))
}
