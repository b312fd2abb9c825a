//! What the viewport shows that is not ground: objects, an overlay's scene, and the brush.
//!
//! What is opaque goes to the depth buffer. Glass is sorted on another thread, and until that is done the
//! last order stays on show, so no mesh can hold up a frame.

use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use egui::{Align2, Color32, Painter, Stroke, Vec2};
use glam::{DAffine3, DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::overlay::{self, Line};
use super::picking::Picker;
use crate::bounds::Bounds;
use crate::picture::{bytes, weights_of};
use crate::sort::{
    Group, GroupKind, Lens, Look, Mode, Options, Part, Pass, Piece, Shape, Sorted, TooDeep, Tree, sort,
};

const PATIENCE: Duration = Duration::from_millis(8);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: [f32; 3],
    /// See `things.vert`.
    pub normal: [f32; 4],
    pub color: [u8; 4],
}

/// Triangles, three vertices each.
#[derive(Default)]
pub struct Batch {
    pub origin: DVec3,
    pub vertices: Vec<Vertex>,
}

/// A sphere: its centre, its radius and its colour.
pub type Brush = (DVec3, f64, Color32);
type Answer = Result<(Sorted, Batch), TooDeep>;

#[derive(Default)]
pub struct Things {
    sources: [Arc<Tree>; 2],
    brush: Option<Brush>,
    /// Both sources.
    pub all: Tree,
    pub bounds: Bounds,
    pub solid: Arc<Batch>,
    /// Far to near.
    pub glass: Arc<Batch>,
    pub complaint: Option<TooDeep>,
    to_sort: Arc<Tree>,
    /// What `glass` is of, or will be once the answer has come.
    asked: Option<(Arc<Tree>, Lens)>,
    answer: Option<mpsc::Receiver<Answer>>,
    previous: Option<Sorted>,
}

impl Things {
    pub fn follow(&mut self, sources: [&Arc<Tree>; 2]) {
        let is_same =
            |(old, new): (&Arc<Tree>, &Arc<Tree>)| Arc::ptr_eq(old, new) || old.is_empty() && new.is_empty();
        if self.sources.iter().zip(sources).all(is_same) {
            return;
        }
        let old = std::mem::replace(&mut self.all, Tree::clone(sources[0]));
        self.all.append(sources[1]);
        (self.sources, self.bounds) = (sources.map(Arc::clone), self.all.bounds());
        if !solids(&old).eq(solids(&self.all)) {
            self.solid = Arc::new(solid(&self.all));
        }
        self.gather_glass();
    }

    /// Returns whether an order is still to come.
    pub fn sort(&mut self, brush: Option<Brush>, lens: Lens) -> bool {
        if std::mem::replace(&mut self.brush, brush) != brush {
            self.gather_glass();
        }
        self.receive(Duration::ZERO);
        let is_asked =
            self.asked.as_ref().is_some_and(|(tree, own)| Arc::ptr_eq(tree, &self.to_sort) && *own == lens);
        if self.to_sort.parts.is_empty() {
            (self.asked, self.answer, self.previous, self.complaint) = Default::default();
            if !self.glass.vertices.is_empty() {
                self.glass = Arc::default();
            }
        } else if self.answer.is_none() && !is_asked {
            let ((sender, answer), tree, previous) =
                (mpsc::channel(), self.to_sort.clone(), self.previous.take());
            (self.asked, self.answer) = (Some((tree.clone(), lens)), Some(answer));
            std::thread::spawn(move || drop(sender.send(glass(&tree, lens, previous))));
            self.receive(PATIENCE);
        }
        self.answer.is_some()
    }

    fn receive(&mut self, patience: Duration) {
        let Some(answer) = self.answer.as_ref().and_then(|answer| answer.recv_timeout(patience).ok()) else {
            return;
        };
        (self.answer, self.complaint) = (None, answer.as_ref().err().copied());
        let (sorted, batch) = answer.ok().unzip();
        (self.previous, self.glass) = (sorted, Arc::new(batch.unwrap_or_default()));
    }

    fn gather_glass(&mut self) {
        let parts = self.all.parts.iter().filter(|part| part.look.color.w < 1.0).cloned().collect();
        let mut tree = Tree { parts, groups: self.all.groups.clone(), ..Tree::default() };
        if let Some((center, radius, color)) = self.brush {
            let color = Vec4::from(color.to_normalized_gamma_f32()).with_w(0.14);
            let look = Look { group: Some(tree.groups.len() as u32), ..Look::new("brush", color) };
            let transform = DAffine3::from_translation(center) * DAffine3::from_scale(DVec3::splat(radius));
            tree.groups.push(Group { parent: None, kind: GroupKind::Convex, opacity: 1.0 });
            tree.parts.push(Part { transform, ..Part::new(SPHERE.clone(), look) });
        }
        self.to_sort = tree.sealed();
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> {
        self.all.lines.iter().filter(|lines| lines.pass != Pass::Last).flat_map(|lines| {
            lines.segments.iter().map(|ends| Line { points: ends.to_vec(), color: color_of(&lines.look) })
        })
    }

    /// Labels, and the lines that nothing hides.
    pub fn annotate(&self, painter: &Painter, picker: Picker) {
        for lines in self.all.lines.iter().filter(|lines| lines.pass == Pass::Last) {
            let seen = lines
                .segments
                .iter()
                .filter_map(|&[from, to]| Some([picker.camera.project(from)?, picker.camera.project(to)?]));
            seen.for_each(|ends| {
                _ = painter.line_segment(ends, Stroke::new(lines.width, color_of(&lines.look)))
            });
        }
        for (label, at) in picker.labels() {
            let (color, anchor) = (
                color_of(&label.look),
                if label.has_pin { Align2::CENTER_BOTTOM } else { Align2::CENTER_CENTER },
            );
            if label.has_pin {
                painter.circle(at, 4.5, color, Stroke::new(1.5, Color32::BLACK));
            }
            overlay::label(
                painter,
                at - Vec2::Y * if label.has_pin { 11.0 } else { 0.0 },
                anchor,
                &label.text,
                color,
            );
        }
    }
}

fn color_of(look: &Look) -> Color32 {
    let [red, green, blue, alpha] = bytes(look.color);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

fn solids(tree: &Tree) -> impl Iterator<Item = &Part> {
    tree.parts.iter().filter(|part| part.look.color.w >= 1.0)
}

fn vertex(part: &Part, offset: DVec3, normal: DVec3) -> Vertex {
    let normal = if part.is_lit { normal.as_vec3() } else { Vec3::ZERO }.extend(part.is_two_sided.into());
    Vertex { position: offset.as_vec3().into(), normal: normal.into(), color: bytes(part.look.color) }
}

fn solid(tree: &Tree) -> Batch {
    let mut batch = Batch { origin: tree.bounds().center(), vertices: Vec::new() };
    for part in solids(tree) {
        let order = if part.is_reversed() { [0, 2, 1] } else { [0, 1, 2] };
        batch.vertices.par_extend((0..part.shape.triangles.len() as u32).into_par_iter().flat_map_iter(
            |triangle| {
                let (corners, normals) = (part.corners(triangle), part.normals(triangle));
                order.map(|corner| {
                    let plain = vertex(part, corners[corner] - batch.origin, normals[corner]);
                    Vertex {
                        color: part
                            .shape
                            .colors
                            .as_ref()
                            .map_or(plain.color, |all| all[triangle as usize][corner]),
                        ..plain
                    }
                })
            },
        ));
    }
    batch
}

/// Exact if it can be.
fn glass(tree: &Arc<Tree>, lens: Lens, previous: Option<Sorted>) -> Answer {
    let fast = Options { mode: Mode::Fast, ..Options::default() };
    let sorted = match sort(tree, lens, Options::default(), previous) {
        Err(TooDeep::Cuts) => sort(tree, lens, fast, None),
        exact => exact,
    }?;
    let mut batch = Batch { origin: lens.eye, vertices: Vec::with_capacity(3 * sorted.pieces().len()) };
    for Piece { part, triangle, is_back, outline } in sorted.pieces() {
        let part = &tree.parts[part as usize];
        let normals = part.normals(triangle);
        let corner = |index: usize| {
            let point = lens.world(outline[index].at);
            let blended =
                |_| crate::picture::blend(normals, weights_of(part.corners(triangle), point).as_dvec3());
            vertex(part, point - lens.eye, part.shape.normals.as_ref().map_or(normals[0], blended))
        };
        // An outline runs clockwise.
        let fan = (2..outline.len())
            .flat_map(|last| if is_back { [0, last - 1, last] } else { [0, last, last - 1] });
        batch.vertices.extend(fan.map(corner));
    }
    Ok((sorted, batch))
}

static SPHERE: LazyLock<Arc<Shape>> = LazyLock::new(|| {
    const STEPS: u32 = 24;
    let point = |round: u32, down: u32| {
        let [turn, fall] =
            [round % (2 * STEPS), down].map(|step| std::f64::consts::PI * f64::from(step) / f64::from(STEPS));
        (glam::DVec2::from_angle(turn) * if down == STEPS { 0.0 } else { fall.sin() }).extend(fall.cos())
    };
    let cell = |cell: u32| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
            .map(|(round, down)| point(cell / STEPS + round, cell % STEPS + down));
        [[a, b, c], [a, c, d]]
    };
    Arc::new(Shape::from_soup(&(0..2 * STEPS * STEPS).flat_map(cell).collect::<Vec<_>>()))
});
