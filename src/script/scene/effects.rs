//! Runs a scene's effects on its sorted items, innermost first. `drumlin.items` is the Lua half.
//!
//! An effect changes the draft only once it has returned, so one that raises has changed nothing.

use glam::{DVec2, DVec3, Vec3, Vec4};
use mlua::{Buffer, Function, Lua, Table};

use super::reader::{Effect, Reader, Use};
use crate::picture::Surfaces;
use crate::script::buffers::{buffer_of, items};
use crate::script::convert::{Fields, Named, Point, Whole, fail, record};
use crate::script::{Failure, FailureKind, Vm, globals};
use crate::sort::{Corner, Draft, Look, Outline, Pass, Polygon, Side, clipped};
use crate::terrain::Id;

crate::named_enum! {
    Quantity { Normals = "normals", Corners = "corners", Sides = "sides" }
}

/// The items that an effect gets, as indices into the draft.
#[derive(Default)]
struct Members {
    polygons: Vec<usize>,
    lines: Vec<usize>,
    labels: Vec<usize>,
}

/// What an effect returned.
#[derive(Default)]
struct Changes {
    /// By member polygon: its colour, and its contrast if that was set. A removed one has no opacity.
    colors: Vec<(Vec4, Option<f32>)>,
    /// With their places.
    polygons: Vec<(usize, Polygon)>,
    lines: Vec<crate::sort::Lines>,
    labels: Vec<crate::sort::Label>,
    opacity: f32,
    clip: Option<[DVec2; 2]>,
}

struct Runner<'a> {
    lua: &'a Lua,
    draft: &'a mut Draft,
    surfaces: &'a Surfaces,
    effects: &'a [Effect],
    /// By polygon. 0 is the first pass.
    places: Vec<usize>,
    members: Members,
    number: u32,
}

/// Returns how many failed.
pub fn run(lua: &Lua, draft: &mut Draft, surfaces: &Surfaces, effects: &[Effect]) -> mlua::Result<usize> {
    let mut failed = 0;
    let mut all: Vec<Members> = effects.iter().map(|_| Members::default()).collect();
    let owned = |looks: &mut dyn Iterator<Item = &Look>| -> Vec<(usize, usize)> {
        looks.enumerate().filter_map(|(index, look)| Some((look.effect? as usize, index))).collect()
    };
    owned(&mut draft.polygons.iter().map(|own| &own.look))
        .into_iter()
        .for_each(|(of, at)| all[of].polygons.push(at));
    owned(&mut draft.lines.iter().map(|own| &own.look))
        .into_iter()
        .for_each(|(of, at)| all[of].lines.push(at));
    owned(&mut draft.labels.iter().map(|own| &own.look))
        .into_iter()
        .for_each(|(of, at)| all[of].labels.push(at));
    let places = (1..=draft.polygons.len()).collect();
    let mut runner = Runner { lua, draft, surfaces, effects, places, members: Members::default(), number: 0 };
    while let Some(mut members) = all.pop() {
        let effect = &effects[all.len()];
        members.polygons.retain(|&index| runner.draft.polygons[index].outline.len() > 2);
        members.polygons.sort_by_key(|&index| (runner.places[index], index));
        (runner.members, runner.number) = (members, all.len() as u32);
        match runner.ask(effect).map_err(Failure::from) {
            Ok(changes) => runner.apply(effect, changes),
            Err(failure) if failure.kind == FailureKind::Stopped => return Err(failure.into()),
            Err(failure) => {
                failed += 1;
                globals::report(
                    lua,
                    format!(
                        "The effect '{}' failed, so its items are drawn unchanged: {failure}",
                        effect.name
                    ),
                )?
            }
        }
        if let Some(outer) = effect.parent.map(|parent| &mut all[parent as usize]) {
            outer.polygons.append(&mut runner.members.polygons);
            outer.lines.append(&mut runner.members.lines);
            outer.labels.append(&mut runner.members.labels);
        }
    }
    if !runner.places.is_sorted() {
        let mut placed: Vec<_> = runner.places.into_iter().zip(std::mem::take(&mut draft.polygons)).collect();
        placed.sort_by_key(|(place, _)| *place);
        draft.polygons = placed.into_iter().map(|(_, polygon)| polygon).collect();
    }
    Ok(failed)
}

/// As Lua has it: red, green and blue from 0 to 255, and opacity from 0 to 1.
const SCALE: Vec4 = Vec4::new(255.0, 255.0, 255.0, 1.0);

fn color_in(item: &Fields) -> mlua::Result<Vec4> {
    let [red, green, blue, opacity] =
        ["red", "green", "blue", "opacity"].map(|name| item.needed::<f32>(name));
    Ok(tidy(Vec4::new(red?, green?, blue?, opacity?)))
}

fn tidy(color: Vec4) -> Vec4 {
    Vec4::select(color.is_nan_mask(), Vec4::ZERO, color / SCALE).clamp(Vec4::ZERO, Vec4::ONE)
}

/// With no contrast given, what is darker was multiplied, and so is its texture. What is lighter in only
/// some channels had something added: scaling those would tint the texture.
fn recolor(polygon: &mut Polygon, color: Vec4, contrast: Option<f32>) {
    let ratio = (color.truncate() + 1e-3) / (polygon.look.color.truncate() + 1e-3);
    let factor = contrast.map_or(ratio.min(Vec3::splat(ratio.min_element().max(1.0))), Vec3::splat);
    polygon.look.color = color;
    polygon.texture = polygon.texture.filter(|_| contrast != Some(0.0));
    polygon.texture.iter_mut().for_each(|texture| texture.contrast *= factor);
}

impl Runner<'_> {
    fn polygons(&self) -> impl Iterator<Item = &Polygon> {
        self.members.polygons.iter().map(|&index| &self.draft.polygons[index])
    }

    /// The effect directly inside this one that an item is in, from 1; or 0.
    fn nested(&self, look: &Look) -> u32 {
        let outwards = std::iter::successors(look.effect, |&effect| self.effects[effect as usize].parent);
        outwards.take_while(|&effect| effect != self.number).last().map_or(0, |effect| effect + 1)
    }

    fn patch(&self, polygon: &Polygon, triangle: u32) -> f64 {
        let ground = polygon.part(&self.draft.tree).and_then(|(part, _)| part.ground);
        ground.map_or(0, |ground| self.surfaces.grounds[ground as usize].patch(triangle).number()).into()
    }

    /// `drumlin.items` has the layouts.
    fn read(&self, quantity: Quantity) -> Vec<f64> {
        let (tree, lens) = (&*self.draft.tree, &self.draft.lens);
        let corners =
            self.polygons().flat_map(|polygon| polygon.outline.iter().map(move |corner| (polygon, corner)));
        let place = |(_, corner): (_, &Corner)| {
            let DVec3 { x, y, z } = lens.world(corner.at);
            [x, y, z, corner.at.x, corner.at.y]
        };
        let side = |(polygon, corner): (&Polygon, _)| match polygon.side(corner, tree, lens) {
            Side::Cut => [1.0, 1.0, 0.0, 0.0],
            Side::Open => [2.0, 1.0, 0.0, 0.0],
            Side::Joined { triangle, flatness, is_fold, is_repeat } => {
                [3.0 + f64::from(is_fold), flatness, is_repeat.into(), self.patch(polygon, triangle)]
            }
        };
        match quantity {
            Quantity::Normals => {
                self.polygons().flat_map(|polygon| polygon.normal(tree, lens).to_array()).collect()
            }
            Quantity::Corners => corners.flat_map(place).collect(),
            Quantity::Sides => corners.flat_map(side).collect(),
        }
    }

    fn ask(&self, effect: &Effect) -> mlua::Result<Changes> {
        let (lua, vm, draft, mut first_corner) = (self.lua, Vm::of(self.lua), &*self.draft, 0);
        let row = |polygon: &Polygon| {
            let [red, green, blue, opacity] = (polygon.look.color * SCALE).as_dvec4().to_array();
            let (count, triangle) = (polygon.outline.len(), polygon.source.map(|source| source[1]));
            first_corner += count;
            let patch = triangle.map_or(0.0, |triangle| self.patch(polygon, triangle));
            let [nested, triangle] =
                [self.nested(&polygon.look), triangle.map_or(0, |index| index + 1)].map(f64::from);
            [red, green, blue, opacity, nested, (first_corner - count) as f64, count as f64, triangle, patch]
        };
        let rows = buffer_of(lua, &self.polygons().map(row).collect::<Vec<_>>())?;
        let other = |kind: &str, index: usize, look: &Look| {
            let [red, green, blue, opacity] = (look.color * SCALE).to_array();
            record!(lua, { "kind" = kind, "index" = index, "node" = &*look.key, "nested" = self.nested(look), "red" = red, "green" = green, "blue" = blue, "opacity" = opacity })
        };
        let lines =
            self.members.lines.iter().map(|&at| &draft.lines[at]).enumerate().map(|(index, lines)| {
                other("line", index, &lines.look)
                    .and_then(|item| item.set("width", lines.width).map(|()| item))
            });
        let labels =
            self.members.labels.iter().map(|&at| &draft.labels[at]).enumerate().map(|(index, label)| {
                other("label", index, &label.look)
                    .and_then(|item| item.set("text", &*label.text).map(|()| item))
            });
        let others: Vec<Table> = lines.chain(labels).collect::<mlua::Result<_>>()?;
        let run: Function = lua.unpack::<Table>(vm.library_module(lua, "items")?)?.get("run")?;
        let answer = lua.scope(|scope| {
            let read = scope.create_function(|lua, Named(quantity)| buffer_of(lua, &self.read(quantity)))?;
            let key = scope.create_function(|_, index: usize| {
                Ok(self.members.polygons.get(index).map(|&at| draft.polygons[at].look.key.to_string()))
            })?;
            let name = scope.create_function(|_, nested: usize| Ok(self.effects.get(nested - 1).map(|own| own.name.clone())))?;
            let view = record!(lua, { "eye" = Point(draft.lens.eye), "width" = draft.lens.size.x, "height" = draft.lens.size.y })?;
            let given = record!(lua, { "rows" = rows, "others" = others, "read" = read, "key" = key, "name" = name, "view" = view })?;
            Ok(vm.sandbox().call(lua, &run, (&effect.callback, given))?)
        })?;
        let (colors, rest, settings): (Buffer, Vec<Table>, Table) = lua.unpack_multi(answer)?;
        let colors = items::<[f32; 5]>(colors, self.members.polygons.len())?.into_iter();
        let settings = Fields::new(&settings, &["opacity", "clip"])?;
        let mut changes = Changes {
            colors: colors
                .map(|own| (tidy(Vec4::from_slice(&own)), Some(own[4]).filter(|&contrast| contrast >= 0.0)))
                .collect(),
            opacity: settings.within("opacity", 0.0..=1.0)?.unwrap_or(1.0) as f32,
            clip: settings
                .get::<[f64; 4]>("clip")?
                .map(|[left, top, right, bottom]| [[left, top].into(), [right, bottom].into()]),
            ..Changes::default()
        };
        rest.iter().try_for_each(|item| self.note(item, effect, &mut changes))?;
        Ok(changes)
    }

    /// Anything that an effect returned but one of its own polygons.
    fn note(&self, table: &Table, effect: &Effect, changes: &mut Changes) -> mlua::Result<()> {
        let (item, draft) = (Fields::any(table), &*self.draft);
        if item.get::<Table>("options")?.is_some() {
            return self.add_node(table, effect, changes);
        }
        let member = |all: &[usize]| match all.get(item.needed::<Whole>("index")?.0 as usize) {
            Some(&index) => Ok(index),
            None => fail("it returned an item that it was not given"),
        };
        let look = |old: &Look| Ok::<_, mlua::Error>(Look { color: color_in(&item)?, ..old.clone() });
        match item.get::<String>("kind")?.as_deref() {
            Some("line") => {
                let old = &draft.lines[member(&self.members.lines)?];
                let width = item.within("width", 0.0..=200.0)?.map_or(old.width, |width| width as f32);
                changes.lines.push(crate::sort::Lines { look: look(&old.look)?, width, ..old.clone() })
            }
            Some("label") => {
                let old = &draft.labels[member(&self.members.labels)?];
                changes.labels.push(crate::sort::Label {
                    look: look(&old.look)?,
                    text: item.needed("text")?,
                    ..old.clone()
                })
            }
            Some("copy") => {
                let index = member(&self.members.polygons)?;
                let (old, points) = (&draft.polygons[index], item.needed::<Vec<Point>>("points")?);
                let new =
                    old.with_corners(&points.iter().map(|point| point.0).collect::<Vec<_>>(), &draft.lens);
                let (color, contrast) =
                    (color_in(&item)?, item.toggle("flat")?.unwrap_or_default().then_some(0.0));
                changes.polygons.extend(new.map(|mut new| {
                    recolor(&mut new, color, contrast);
                    (self.places[index], new)
                }));
            }
            _ => return fail("it returned something that is neither an item nor a node"),
        }
        Ok(())
    }

    /// Its triangles are not sorted: they go under everything, or over it.
    fn add_node(&self, node: &Table, effect: &Effect, changes: &mut Changes) -> mlua::Result<()> {
        let mut reader = Reader::new(Use::Viewport);
        reader.read_all(std::slice::from_ref(node), &effect.look.key)?;
        let pass = Fields::any(&node.raw_get("options")?).get::<Named<Pass>>("pass")?.unwrap_or_default().0;
        let look = |own: &Look| Look { key: own.key.clone(), color: own.color, ..effect.look.clone() };
        for part in &reader.tree.parts {
            let plain = Polygon {
                look: look(&part.look),
                outline: Outline::new(),
                source: None,
                is_back: false,
                texture: None,
            };
            let triangles = (0..part.shape.triangles.len() as u32).map(|triangle| part.corners(triangle));
            let seen = triangles.filter_map(|corners| plain.with_corners(&corners, &self.draft.lens));
            changes
                .polygons
                .extend(seen.map(|polygon| (if pass == Pass::First { 0 } else { usize::MAX }, polygon)));
        }
        changes.lines.extend(
            reader.tree.lines.into_iter().map(|own| crate::sort::Lines { look: look(&own.look), ..own }),
        );
        changes.labels.extend(
            reader.tree.labels.into_iter().map(|own| crate::sort::Label { look: look(&own.look), ..own }),
        );
        Ok(())
    }

    fn apply(&mut self, effect: &Effect, mut changes: Changes) {
        let (draft, members) = (&mut *self.draft, &mut self.members);
        for (&index, (color, contrast)) in members.polygons.iter().zip(changes.colors) {
            recolor(&mut draft.polygons[index], color, contrast);
        }
        members.polygons.retain(|&index| draft.polygons[index].look.color.w > 0.0);
        members.polygons.extend(draft.polygons.len()..draft.polygons.len() + changes.polygons.len());
        for (place, polygon) in changes.polygons {
            self.places.push(place);
            draft.polygons.push(polygon);
        }
        members.lines.iter().for_each(|&old| draft.lines[old].look.color.w = 0.0);
        members.labels.iter().for_each(|&old| draft.labels[old].look.color.w = 0.0);
        if let Some([low, high]) = changes.clip {
            for &index in &members.polygons {
                draft.polygons[index].outline = clipped(&draft.polygons[index].outline, [low, high]);
            }
            for lines in &mut changes.lines {
                lines.clip = Some(lines.clip.map_or([low, high], |old| [old[0].max(low), old[1].min(high)]));
            }
            let is_inside = |at: DVec3| at.truncate().cmpge(low).all() && at.truncate().cmple(high).all();
            changes.labels.retain(|label| draft.lens.project(label.at).is_some_and(is_inside));
        }
        match effect.veil {
            Some(veil) => {
                std::sync::Arc::make_mut(&mut draft.tree).groups[veil as usize].opacity *= changes.opacity
            }
            None => {
                members
                    .polygons
                    .iter()
                    .for_each(|&index| draft.polygons[index].look.color.w *= changes.opacity);
                changes.lines.iter_mut().for_each(|lines| lines.look.color.w *= changes.opacity);
                changes.labels.iter_mut().for_each(|label| label.look.color.w *= changes.opacity);
            }
        }
        members.lines = (draft.lines.len()..).take(changes.lines.len()).collect();
        members.labels = (draft.labels.len()..).take(changes.labels.len()).collect();
        draft.lines.append(&mut changes.lines);
        draft.labels.append(&mut changes.labels);
    }
}
