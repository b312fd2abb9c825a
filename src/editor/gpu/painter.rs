//! Draws fills, lines and dots over the ground, each pulled towards the eye enough to show on it.

use std::ops::Range;

use egui::Color32;
use glam::DVec3;
use macroquad::miniquad::{
    BufferId, BufferLayout, Comparison, Pipeline, PipelineParams, PrimitiveType, ShaderError, UniformType,
    UniformsSource, VertexAttribute, VertexFormat, gl as raw,
};

use super::{Gl, premultiplied, shader};

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Uniforms {
    pub to_clip: [f32; 16],
    /// From the eye, rounded to whole metres, to the chunk's origin. Whole metres add exactly, so
    /// a point on a seam lands in one place from both of its chunks.
    pub origin: [f32; 3],
    pub eye_fraction: [f32; 3],
    /// Premultiplied.
    pub color: [f32; 4],
    /// A shift in clip space, a pull towards the eye, and the size of a point.
    pub style: [f32; 4],
    /// 1 if the first number of each normal is a weight for the colour.
    pub weighted: f32,
    /// A plane, relative to the eye. What is on its negative side is not drawn.
    pub cut: [f32; 4],
    /// See `Camera::flat_depth`.
    pub flat_depth: [f32; 3],
}

const UNIFORMS: [(&str, UniformType); 8] = [
    ("to_clip", UniformType::Mat4),
    ("origin", UniformType::Float3),
    ("eye_fraction", UniformType::Float3),
    ("color", UniformType::Float4),
    ("style", UniformType::Float4),
    ("weighted", UniformType::Float1),
    ("cut", UniformType::Float4),
    ("flat_depth", UniformType::Float3),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Fill,
    Line,
    BoldLine,
    /// This many points across.
    Dot(f32),
}

/// For triangles, lines and points.
pub fn pipelines(gl: &mut Gl) -> Result<[Pipeline; 3], ShaderError> {
    let shader = shader(
        gl,
        [
            include_str!("../../../assets/shaders/marks.vert"),
            include_str!("../../../assets/shaders/marks.frag"),
        ],
        &UNIFORMS,
        &[],
    )?;
    let attributes = [(0, "position"), (1, "normal")]
        .map(|(buffer, name)| VertexAttribute::with_buffer(name, VertexFormat::Float3, buffer));
    let pipelines =
        [PrimitiveType::Triangles, PrimitiveType::Lines, PrimitiveType::Points].map(|primitive_type| {
            let params = PipelineParams {
                depth_test: Comparison::LessOrEqual,
                depth_write: true,
                color_blend: premultiplied(),
                primitive_type,
                ..Default::default()
            };
            gl.new_pipeline(&[BufferLayout::default(), BufferLayout::default()], &attributes, shader, params)
        });
    // SAFETY: the context is current. miniquad has no way to ask for this.
    unsafe { raw::glEnable(raw::GL_PROGRAM_POINT_SIZE) };
    Ok(pipelines)
}

pub struct Painter<'a> {
    pub gl: &'a mut Gl,
    pub pipelines: [Pipeline; 3],
    pub uniforms: Uniforms,
    pub eye: DVec3,
    pub size: [u32; 2],
    pub scale: f32,
    pub stroke: Stroke,
}

impl Painter<'_> {
    pub fn begin(&mut self, stroke: Stroke) {
        let (pipeline, pull, point_size) = match stroke {
            Stroke::Fill => (0, 0.0001, 0.0),
            Stroke::Line => (1, 0.003, 0.0),
            Stroke::BoldLine => (1, 0.006, 0.0),
            Stroke::Dot(points) => (2, 0.012, points * self.scale),
        };
        self.gl.apply_pipeline(&self.pipelines[pipeline]);
        (self.uniforms.style, self.stroke) = ([0.0, 0.0, pull, point_size], stroke);
    }

    /// So that what comes next wins over the marks that it lies on.
    pub fn pull_further(&mut self) {
        self.uniforms.style[2] += 0.001;
    }

    pub fn draw(
        &mut self,
        origin: DVec3,
        vertices: [BufferId; 2],
        indices: BufferId,
        range: Range<usize>,
        color: Color32,
    ) {
        if range.is_empty() {
            return;
        }
        self.gl.apply_bindings_from_slice(&vertices, indices, &[]);
        (self.uniforms.origin, self.uniforms.color) =
            ((origin - self.eye).as_vec3().into(), color.to_normalized_gamma_f32());
        // Core OpenGL has no wide lines, so a bold one is drawn four times, a pixel apart.
        let shifts: &[[f32; 2]] = if self.stroke == Stroke::BoldLine {
            &[[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
        } else {
            &[[0.0; 2]]
        };
        for shift in shifts {
            (0..2).for_each(|axis| self.uniforms.style[axis] = shift[axis] / self.size[axis] as f32);
            self.gl.apply_uniforms(UniformsSource::table(&self.uniforms));
            self.gl.draw(range.start as i32, range.len() as i32, 1);
        }
    }
}
