//! Draws triangles that are not ground, in the order in which they are given.

use std::sync::Arc;

use glam::DVec3;
use macroquad::miniquad::{
    BufferLayout, BufferType, Comparison, Pipeline, PipelineParams, ShaderError, UniformType, UniformsSource,
    VertexAttribute, VertexFormat,
};

use super::{Buffer, Gl, LIGHT, painter, premultiplied, shader};
use crate::editor::things::Batch;

#[repr(C)]
struct Uniforms {
    to_clip: [f32; 16],
    /// From the eye to the batch's origin.
    origin: [f32; 3],
    cut: [f32; 4],
}

pub fn pipeline(gl: &mut Gl) -> Result<Pipeline, ShaderError> {
    let fragment = [LIGHT, include_str!("../../../assets/shaders/things.frag")].concat();
    let uniforms =
        [("to_clip", UniformType::Mat4), ("origin", UniformType::Float3), ("cut", UniformType::Float4)];
    let shader =
        shader(gl, [include_str!("../../../assets/shaders/things.vert"), &fragment], &uniforms, &[])?;
    let attributes = [
        ("position", VertexFormat::Float3),
        ("normal", VertexFormat::Float4),
        ("color", VertexFormat::Byte4),
    ]
    .map(|(name, format)| VertexAttribute::new(name, format));
    let params = PipelineParams {
        depth_test: Comparison::LessOrEqual,
        depth_write: true,
        color_blend: premultiplied(),
        ..Default::default()
    };
    Ok(gl.new_pipeline(&[BufferLayout::default()], &attributes, shader, params))
}

/// A batch on the graphics card.
#[derive(Default)]
pub struct Uploaded {
    batch: Arc<Batch>,
    buffers: [Buffer; 2],
}

impl Uploaded {
    /// Returns whether it is another than before.
    pub fn follow(&mut self, gl: &mut Gl, batch: &Arc<Batch>) -> bool {
        let is_new = !Arc::ptr_eq(&self.batch, batch);
        if is_new {
            self.buffers[0].fill(gl, BufferType::VertexBuffer, &batch.vertices);
            self.buffers[1].fill(
                gl,
                BufferType::IndexBuffer,
                &(0..batch.vertices.len() as u32).collect::<Vec<_>>(),
            );
            self.batch = batch.clone();
        }
        is_new
    }

    pub fn draw(&self, gl: &mut Gl, pipeline: &Pipeline, view: &painter::Uniforms, eye: DVec3) {
        let [Buffer(Some(vertices)), Buffer(Some(indices))] = self.buffers else { return };
        let origin = (self.batch.origin - eye).as_vec3().into();
        gl.apply_pipeline(pipeline);
        gl.apply_bindings_from_slice(&[vertices], indices, &[]);
        gl.apply_uniforms(UniformsSource::table(&Uniforms { to_clip: view.to_clip, origin, cut: view.cut }));
        gl.draw(0, self.batch.vertices.len() as i32, 1);
    }
}
