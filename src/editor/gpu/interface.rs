//! Draws egui's triangles.

use std::collections::HashMap;
use std::ops::Range;

use egui::epaint::{ImageData, Primitive};
use egui::{ClippedPrimitive, Rect, TexturesDelta, Vec2};
use macroquad::miniquad::{
    BufferLayout, BufferType, PassAction, Pipeline, PipelineParams, ShaderError, TextureId, UniformType,
    UniformsSource, VertexAttribute, VertexFormat,
};

use super::{Buffer, Gl, premultiplied, shader};
use crate::editor::viewport::SCENE_TEXTURES;

pub struct Interface {
    pipeline: Pipeline,
    vertices: Buffer,
    indices: Buffer,
    textures: HashMap<egui::TextureId, TextureId>,
    /// Each with its clip rectangle in pixels, and its range of indices.
    draws: Vec<(Rect, egui::TextureId, Range<usize>)>,
    scale: f32,
}

impl Interface {
    pub fn new(gl: &mut Gl) -> Result<Self, ShaderError> {
        let sources = [
            include_str!("../../../assets/shaders/interface.vert"),
            include_str!("../../../assets/shaders/interface.frag"),
        ];
        let shader = shader(gl, sources, &[("screen_size", UniformType::Float2)], &["picture"])?;
        let attributes = [
            ("position", VertexFormat::Float2),
            ("uv", VertexFormat::Float2),
            ("color", VertexFormat::Byte4),
        ];
        let attributes = attributes.map(|(name, format)| VertexAttribute::new(name, format));
        let params = PipelineParams { color_blend: premultiplied(), ..PipelineParams::default() };
        let pipeline = gl.new_pipeline(&[BufferLayout::default()], &attributes, shader, params);
        Ok(Self {
            pipeline,
            vertices: Buffer::default(),
            indices: Buffer::default(),
            textures: HashMap::new(),
            draws: Vec::new(),
            scale: 1.0,
        })
    }

    pub fn prepare(
        &mut self,
        gl: &mut Gl,
        shapes: Vec<ClippedPrimitive>,
        textures: &mut TexturesDelta,
        scene: [TextureId; 2],
        scale: f32,
    ) {
        for (id, delta) in
            textures.set.drain().flat_map(|(id, deltas)| deltas.into_iter().map(move |delta| (id, delta)))
        {
            let ImageData::Color(image) = &delta.image;
            let ([width, height], bytes) = (image.resolution(), image.as_raw());
            match (delta.pos, self.textures.get(&id)) {
                (Some([x, y]), Some(&texture)) => {
                    gl.texture_update_part(texture, x as i32, y as i32, width as i32, height as i32, bytes)
                }
                _ => {
                    let old = self
                        .textures
                        .insert(id, gl.new_texture_from_rgba8(width as u16, height as u16, bytes));
                    old.into_iter().for_each(|old| gl.delete_texture(old));
                }
            }
        }
        textures
            .free
            .drain()
            .filter_map(|id| self.textures.remove(&id))
            .for_each(|texture| gl.delete_texture(texture));
        self.textures.extend(SCENE_TEXTURES.into_iter().zip(scene));

        let (mut vertices, mut indices) = (Vec::new(), Vec::<u32>::new());
        (self.draws, self.scale) = (Vec::new(), scale);
        for ClippedPrimitive { clip_rect, primitive } in shapes {
            let Primitive::Mesh(mesh) = primitive else { continue };
            self.draws.push((
                clip_rect * scale,
                mesh.texture_id,
                indices.len()..indices.len() + mesh.indices.len(),
            ));
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(mesh.vertices.iter().map(|vertex| Vertex {
                position: vertex.pos.into(),
                uv: vertex.uv.into(),
                color: vertex.color.to_array(),
            }));
        }
        self.vertices.fill(gl, BufferType::VertexBuffer, &vertices);
        self.indices.fill(gl, BufferType::IndexBuffer, &indices);
    }

    pub fn draw(&self, gl: &mut Gl, size: Vec2) {
        gl.begin_default_pass(PassAction::clear_color(0.12, 0.13, 0.16, 1.0));
        gl.apply_pipeline(&self.pipeline);
        gl.apply_uniforms(UniformsSource::table(&[size.x / self.scale, size.y / self.scale]));
        for (clip, texture, range) in &self.draws {
            let (Some(vertices), Some(indices), Some(&texture)) =
                (self.vertices.0, self.indices.0, self.textures.get(texture))
            else {
                continue;
            };
            let clip = clip.intersect(Rect::from_min_size(egui::Pos2::ZERO, size));
            let [left, top, right, bottom] =
                [clip.left(), clip.top(), clip.right(), clip.bottom()].map(|edge| edge.round() as i32);
            gl.apply_scissor_rect(left, size.y as i32 - bottom, (right - left).max(0), (bottom - top).max(0));
            gl.apply_bindings_from_slice(&[vertices], indices, &[texture]);
            gl.draw(range.start as i32, range.len() as i32, 1);
        }
        gl.end_render_pass();
    }
}

#[repr(C)]
struct Vertex {
    position: [f32; 2],
    uv: [f32; 2],
    color: [u8; 4],
}
