//! Draws the ground, its cage and its marks into a picture.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use egui::Color32;
use macroquad::miniquad::{
    BufferId, BufferSource, BufferType, BufferUsage, PassAction, Pipeline, RenderPass, ShaderError,
    TextureId, gl as raw,
};

use super::ground::{self, Ground, Skin};
use super::marks::{MARK_COUNT, Mark, has_own_cage, marks};
use super::painter::{self, Painter, Stroke, Uniforms};
use super::target::Target;
use super::{Buffer, Gl, things};
use crate::bounds::Bounds;
use crate::editor::camera::Camera;
use crate::editor::overlay::{self, Line};
use crate::editor::shading::Shading;
use crate::editor::theme;
use crate::editor::viewport::Viewport;
use crate::script::{Rgb, Tint};
use crate::surface::LEAF_SIZE;
use crate::terrain::{Id, NumberSet, Terrain};
use crate::tess::{Chunk, Grid};

const GL_CLIP_DISTANCE0: u32 = 0x3000;

/// All that the picture depends on but its triangles, its paint and its tints.
#[derive(PartialEq)]
struct Looks {
    camera: Camera,
    hides_cage: bool,
    is_isolating: bool,
    tints_zones: bool,
    /// The depths are scaled to it.
    world: Bounds,
    lines: Vec<Line>,
    fills: Vec<(NumberSet, Rgb)>,
}

/// In the order of drawing.
fn mark_styles() -> [(Mark, Stroke, Color32); MARK_COUNT] {
    [
        (Mark::FrozenGround, Stroke::Fill, theme::SKY.gamma_multiply(0.6)),
        (Mark::HiddenGround, Stroke::Fill, theme::SKY.gamma_multiply(0.6)),
        (Mark::SelectedGround, Stroke::Fill, theme::ACCENT.gamma_multiply(0.22)),
        (Mark::Cage, Stroke::Line, Color32::BLACK.gamma_multiply(0.17)),
        (Mark::ZoneBorder, Stroke::Line, Color32::from_rgb(225, 240, 255).gamma_multiply(0.55)),
        (Mark::OpenEdge, Stroke::Line, Color32::from_rgb(90, 220, 235)),
        (Mark::SelectedEdge, Stroke::BoldLine, theme::ACCENT),
        (Mark::FreeVertex, Stroke::Dot(4.0), Color32::from_rgb(18, 22, 30)),
        (Mark::FixedVertex, Stroke::Dot(4.0), Color32::from_rgb(150, 175, 215)),
        (Mark::SelectedVertex, Stroke::Dot(7.0), theme::ACCENT),
    ]
}

#[derive(Default)]
struct Uploaded {
    /// Positions and normals, once they are current.
    vertices: Option<[BufferId; 2]>,
    buffers: [Buffer; 2],
    skin: Skin,
    has_own_cage: bool,
    marks: Buffer,
    mark_ranges: Option<[Range<usize>; MARK_COUNT]>,
}

pub struct Scene {
    ground: Ground,
    shading: Shading,
    /// For triangles, lines and points.
    pipelines: [Pipeline; 3],
    /// The triangles and the cage of a full chunk at each level.
    patterns: HashMap<Grid, [BufferId; 2]>,
    chunks: Vec<Uploaded>,
    target: Option<Target>,
    /// What the picture shows.
    shown: Option<(Looks, Terrain)>,
    /// The points and indices of the overlay.
    lines: [Buffer; 2],
    /// With their positions, weights and indices.
    tints: Vec<(Arc<Tint>, [Buffer; 3])>,
    things: Pipeline,
    solid: things::Uploaded,
    glass: things::Uploaded,
}

impl Scene {
    pub fn new(gl: &mut Gl) -> Result<Self, ShaderError> {
        Ok(Self {
            ground: Ground::new(gl)?,
            shading: Shading::default(),
            pipelines: painter::pipelines(gl)?,
            patterns: HashMap::new(),
            chunks: Vec::new(),
            target: None,
            shown: None,
            lines: Default::default(),
            tints: Vec::new(),
            things: things::pipeline(gl)?,
            solid: Default::default(),
            glass: Default::default(),
        })
    }

    /// Returns the pictures of the ground and of the glass, which are only drawn again if they would differ.
    pub fn draw(&mut self, gl: &mut Gl, viewport: &mut Viewport, scale: f32) -> [TextureId; 2] {
        let size = <[f32; 2]>::from(viewport.camera.rect.size() * scale)
            .map(|pixels| pixels.round().max(1.0) as u32);
        let ((passes, pictures), camera) = (self.target(gl, size), viewport.camera);
        let uniforms = Uniforms {
            to_clip: camera.clip_matrix(viewport.world()).as_mat4().to_cols_array(),
            eye_fraction: (camera.eye - camera.eye.round()).as_vec3().into(),
            cut: camera.cut.map_or([0.0, 0.0, 0.0, 1.0], |cut| {
                (-cut.normal).extend(-cut.beyond(camera.eye)).as_vec4().into()
            }),
            flat_depth: camera.flat_depth().as_vec3().into(),
            ..Uniforms::default()
        };
        if camera.cut.is_some() {
            // SAFETY: the context is current. miniquad has no way to ask for this.
            unsafe { raw::glEnable(GL_CLIP_DISTANCE0) };
        }
        let (pipelines, eye) = (self.pipelines, camera.eye.round());
        let mut painter = Painter { gl, pipelines, uniforms, eye, size, scale, stroke: Stroke::Fill };
        let is_redrawn = self.draw_opaque(&mut painter, viewport, passes[0]);
        if (self.glass.follow(gl, &viewport.things.glass) || is_redrawn)
            && !viewport.things.glass.vertices.is_empty()
        {
            gl.begin_pass(
                Some(passes[1]),
                PassAction::Clear { color: Some((0.0, 0.0, 0.0, 0.0)), depth: None, stencil: None },
            );
            writes_depth(false);
            self.glass.draw(gl, &self.things, &uniforms, camera.eye);
            writes_depth(true);
            gl.end_render_pass();
        }
        // SAFETY: as above.
        unsafe { raw::glDisable(GL_CLIP_DISTANCE0) };
        pictures
    }

    /// With all that lies on the ground, which no glass that can be seen is behind. Returns whether it had to.
    fn draw_opaque(&mut self, painter: &mut Painter, viewport: &mut Viewport, pass: RenderPass) -> bool {
        let gl = &mut *painter.gl;
        let redone = std::mem::take(&mut viewport.redone);
        let (camera, chunks, index) =
            (&viewport.camera, viewport.tessellation.chunks(), viewport.tessellation.index());
        let terrain = index.terrain();
        let looks = Looks {
            camera: *camera,
            hides_cage: viewport.hides_cage,
            is_isolating: viewport.is_isolating,
            tints_zones: viewport.tints_zones,
            world: viewport.world(),
            lines: viewport.lines.clone(),
            fills: viewport.fills.clone(),
        };
        let same_looks = self.shown.as_ref().is_some_and(|(old, _)| *old == looks);
        let old = self.shown.replace((looks, terrain.clone()));
        let same_marks = old
            .as_ref()
            .is_some_and(|(_, old)| old.workspace == terrain.workspace && old.zones == terrain.zones);
        let (repainted, old_shading) =
            (std::mem::take(&mut viewport.repainted), std::mem::replace(&mut self.shading, viewport.shading));
        if !(self.upload_tints(gl, &viewport.tints)
            | self.ground.follow_bank(gl, terrain)
            | self.solid.follow(gl, &viewport.things.solid))
            && same_marks
            && old_shading == self.shading
            && repainted.is_empty()
            && redone.is_empty()
            && same_looks
        {
            return false;
        }
        self.chunks.resize_with(chunks.len(), Uploaded::default);
        for &number in redone.iter().chain(&repainted) {
            self.chunks[number].skin.is_current = false;
        }
        if (old_shading == Shading::Light) != (self.shading == Shading::Light) {
            self.chunks.iter_mut().for_each(|uploaded| uploaded.skin.is_current = false);
        }
        for &number in &redone {
            (self.chunks[number].vertices, self.chunks[number].mark_ranges) = (None, None);
            if chunks[number].patches.is_empty() {
                let Uploaded { buffers, marks, skin, .. } = &mut self.chunks[number];
                skin.free(gl);
                buffers.iter_mut().chain([marks]).for_each(|buffer| buffer.free(gl));
            }
        }
        if !same_marks {
            self.chunks.iter_mut().for_each(|uploaded| uploaded.mark_ranges = None);
        }

        // Nearest first, so that hidden ground is not shaded.
        let is_in_view = camera.frustum(camera.rect);
        let mut visible: Vec<usize> = (0..chunks.len())
            .filter(|&number| {
                !viewport.hides_ground
                    && !chunks[number].patches.is_empty()
                    && is_in_view(chunks[number].bounds)
            })
            .collect();
        visible.sort_by_cached_key(|&number| chunks[number].bounds.distance(camera.eye).to_bits());
        visible.iter().for_each(|&number| self.upload(gl, number, &chunks[number], terrain));

        gl.begin_pass(Some(pass), PassAction::clear_color(0.0, 0.0, 0.0, 0.0));
        self.solid.draw(gl, &self.things, &painter.uniforms, camera.eye);
        self.paint(painter, viewport, &visible);
        self.paint_tints(painter);
        writes_depth(true);
        self.paint_lines(painter, &viewport.lines);
        painter.gl.end_render_pass();
        true
    }

    fn paint(&self, painter: &mut Painter, viewport: &Viewport, visible: &[usize]) {
        let (camera, hidden) = (&viewport.camera, viewport.tessellation.index().terrain().workspace.hidden());
        let chunks = || {
            visible.iter().filter_map(|&number| {
                let (chunk, uploaded) = (&viewport.tessellation.chunks()[number], &self.chunks[number]);
                let patch_points = chunk.patch_size() / camera.metres_per_point(chunk.bounds.center()).abs();
                // Lines and dots fade out before they would crowd the ground out of sight.
                Some((
                    chunk,
                    uploaded,
                    uploaded.vertices?,
                    ((patch_points - 8.0) / 24.0).clamp(0.0, 1.0) as f32,
                ))
            })
        };
        painter.gl.apply_pipeline(&self.ground.pipeline);
        for (chunk, uploaded, vertices, _) in chunks() {
            let uniforms = ground::Uniforms {
                to_clip: painter.uniforms.to_clip,
                origin: (chunk.origin - painter.eye).as_vec3().into(),
                eye_fraction: painter.uniforms.eye_fraction,
                segments: chunk.grid.segments as i32,
                shading: self.ground.shading_code(self.shading),
                cut: painter.uniforms.cut,
            };
            for range in triangles_of(chunk, |patch| !viewport.is_isolating || !hidden.contains(patch)) {
                self.ground.draw(
                    painter.gl,
                    &uniforms,
                    &uploaded.skin,
                    vertices,
                    self.patterns[&chunk.grid][0],
                    range,
                );
            }
        }
        // What is pulled off the ground to show on it would otherwise stand out of shallow water.
        writes_depth(false);
        painter.begin(Stroke::Fill);
        for (chunk, _, vertices, _) in chunks().filter(|_| viewport.tints_zones) {
            let zone_of =
                |patch: u32| viewport.tessellation.index().terrain().patches[Id::at(patch as usize)].zone();
            for zone in crate::terrain::sorted(chunk.patches.iter().map(|patch| zone_of(patch.number()))) {
                // By the golden angle, so that zones which were made one after another differ most.
                let color = Color32::from(egui::ecolor::Hsva::new(
                    (0.5 + zone.number() as f32 * 0.382) % 1.0,
                    0.85,
                    0.8,
                    1.0,
                ));
                for range in triangles_of(chunk, |patch| zone_of(patch) == zone && !hidden.contains(patch)) {
                    painter.draw(
                        chunk.origin,
                        vertices,
                        self.patterns[&chunk.grid][0],
                        range,
                        color.gamma_multiply(0.3),
                    );
                }
            }
        }
        for (patches, color) in &viewport.fills {
            painter.begin(Stroke::Fill);
            for (chunk, _, vertices, _) in chunks() {
                for range in triangles_of(chunk, |patch| patches.contains(patch) && !hidden.contains(patch)) {
                    painter.draw(
                        chunk.origin,
                        vertices,
                        self.patterns[&chunk.grid][0],
                        range,
                        overlay::rgb(*color).gamma_multiply(0.45),
                    );
                }
            }
        }
        for (mark, stroke, color) in mark_styles() {
            let is_selection = matches!(
                mark,
                Mark::FrozenGround
                    | Mark::HiddenGround
                    | Mark::SelectedGround
                    | Mark::SelectedEdge
                    | Mark::SelectedVertex
            );
            painter.begin(stroke);
            for (chunk, uploaded, vertices, clarity) in
                chunks().filter(|_| is_selection || !viewport.hides_cage)
            {
                let own = uploaded
                    .marks
                    .0
                    .zip(uploaded.mark_ranges.as_ref().map(|ranges| ranges[mark as usize].clone()));

                let (indices, color) = match mark {
                    Mark::HiddenGround if viewport.is_isolating => continue,
                    Mark::Cage if clarity < 0.05 => continue,
                    Mark::FreeVertex | Mark::FixedVertex if clarity < 0.4 => continue,
                    Mark::FreeVertex | Mark::FixedVertex => (own, color.gamma_multiply(clarity * 0.8)),
                    Mark::Cage if !uploaded.has_own_cage => (
                        Some((
                            self.patterns[&chunk.grid][1],
                            0..chunk.patches.len() * chunk.grid.segments * 8,
                        )),
                        color.gamma_multiply(clarity),
                    ),
                    Mark::Cage => (own, color.gamma_multiply(clarity)),
                    _ => (own, color),
                };
                indices
                    .into_iter()
                    .for_each(|(indices, range)| painter.draw(chunk.origin, vertices, indices, range, color));
            }
        }
    }

    /// Returns whether they changed.
    fn upload_tints(&mut self, gl: &mut Gl, tints: &[Arc<Tint>]) -> bool {
        if self.tints.iter().map(|(tint, _)| Arc::as_ptr(tint)).eq(tints.iter().map(Arc::as_ptr)) {
            return false;
        }
        self.tints.drain(..).flat_map(|(_, buffers)| buffers).for_each(|mut buffer| buffer.free(gl));
        for tint in tints {
            let mut buffers: [Buffer; 3] = Default::default();
            buffers[0].fill(gl, BufferType::VertexBuffer, &tint.positions);
            buffers[1].fill(
                gl,
                BufferType::VertexBuffer,
                &tint.weights.iter().map(|&weight| [weight; 3]).collect::<Vec<_>>(),
            );
            buffers[2].fill(gl, BufferType::IndexBuffer, &tint.indices);
            self.tints.push((tint.clone(), buffers));
        }
        true
    }

    fn paint_tints(&self, painter: &mut Painter) {
        painter.begin(Stroke::Fill);
        painter.uniforms.weighted = 1.0;
        for (tint, buffers) in &self.tints {
            if let [Buffer(Some(positions)), Buffer(Some(weights)), Buffer(Some(indices))] = *buffers {
                let color = overlay::rgb(tint.color).gamma_multiply(0.6);
                painter.pull_further();
                painter.pull_further();
                painter.draw(tint.origin, [positions, weights], indices, 0..tint.indices.len(), color);
            }
        }
        painter.uniforms.weighted = 0.0;
    }

    fn paint_lines(&mut self, painter: &mut Painter, lines: &[Line]) {
        let ends = lines.iter().flat_map(|line| line.points.windows(2).flatten());
        let ends: Vec<[f32; 3]> = ends.map(|&point| (point - painter.eye).as_vec3().into()).collect();
        let [points, indices] = &mut self.lines;
        let points = points.fill(painter.gl, BufferType::VertexBuffer, &ends);
        let indices =
            indices.fill(painter.gl, BufferType::IndexBuffer, &(0..ends.len() as u32).collect::<Vec<_>>());
        painter.begin(Stroke::BoldLine);
        let mut end = 0;
        for alike in lines.chunk_by(|a, b| a.color == b.color) {
            let start = end;
            end += alike.iter().map(|line| 2 * (line.points.len() - 1)).sum::<usize>();
            painter.pull_further();
            painter.draw(painter.eye, [points; 2], indices, start..end, alike[0].color);
        }
    }

    fn upload(&mut self, gl: &mut Gl, number: usize, chunk: &Chunk, terrain: &Terrain) {
        let (uploaded, grid) = (&mut self.chunks[number], chunk.grid);
        uploaded.vertices.get_or_insert_with(|| {
            let [positions, normals] = &mut uploaded.buffers;
            [
                positions.fill(gl, BufferType::VertexBuffer, chunk.positions()),
                normals.fill(gl, BufferType::VertexBuffer, chunk.normals()),
            ]
        });
        self.ground.upload(gl, &mut uploaded.skin, terrain, chunk, self.shading);
        uploaded.mark_ranges.get_or_insert_with(|| {
            let (indices, ranges) = marks(terrain, chunk);
            uploaded.has_own_cage = has_own_cage(terrain, chunk);
            if !indices.is_empty() {
                uploaded.marks.fill(gl, BufferType::IndexBuffer, &indices);
            }
            ranges
        });
        self.patterns.entry(grid).or_insert_with(|| {
            let triangles: Vec<u32> =
                (0..LEAF_SIZE).flat_map(|slot| grid.triangles(slot)).flatten().collect();
            let cage =
                (0..LEAF_SIZE * 4).flat_map(|side| grid.side_lines(side / 4, side % 4)).flatten().collect();
            [triangles, cage].map(|indices| {
                gl.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices))
            })
        });
    }

    fn target(&mut self, gl: &mut Gl, size: [u32; 2]) -> ([RenderPass; 2], [TextureId; 2]) {
        if let Some(old) = self.target.take_if(|target| target.size != size) {
            old.free(gl);
            self.shown = None;
        }
        let target = self.target.get_or_insert_with(|| Target::new(gl, size));
        (target.passes, target.pictures)
    }
}

/// The stretches of a chunk's pattern that hold the patches with these numbers.
fn triangles_of(chunk: &Chunk, is_wanted: impl Fn(u32) -> bool) -> Vec<Range<usize>> {
    let (each, mut end) = (chunk.grid.segments.pow(2) * 6, 0);
    let alike = chunk.patches.chunk_by(|a, b| is_wanted(a.number()) == is_wanted(b.number()));
    let range = |patches: &[crate::terrain::PatchId]| {
        end += patches.len() * each;
        is_wanted(patches[0].number()).then(|| end - patches.len() * each..end)
    };
    alike.filter_map(range).collect()
}

/// miniquad can only turn this off together with the depth test.
fn writes_depth(is_on: bool) {
    // SAFETY: the context is current.
    unsafe { raw::glDepthMask(is_on.into()) };
}
