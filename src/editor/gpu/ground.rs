//! Draws the ground itself, with its paint.

use std::ops::Range;
use std::sync::Arc;

use macroquad::miniquad::{
    BufferId, BufferLayout, Comparison, FilterMode, MipmapFilterMode, Pipeline, PipelineParams, ShaderError,
    TextureAccess, TextureId, TextureParams, TextureSource, UniformType, UniformsSource, VertexAttribute,
    VertexFormat,
};

use super::atlas::Atlas;
use super::{Gl, LIGHT, shader};
use crate::bank::Bank;
use crate::editor::shading::Shading;
use crate::formats::nel;
use crate::terrain::Terrain;
use crate::tess::{Chunk, SKIN_WIDTH, skin};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Uniforms {
    pub to_clip: [f32; 16],
    /// From the eye, rounded to whole metres, to the chunk's origin.
    pub origin: [f32; 3],
    pub eye_fraction: [f32; 3],
    pub segments: i32,
    pub shading: i32,
    /// As in the uniforms of marks.
    pub cut: [f32; 4],
}

const UNIFORMS: [(&str, UniformType); 6] = [
    ("to_clip", UniformType::Mat4),
    ("origin", UniformType::Float3),
    ("eye_fraction", UniformType::Float3),
    ("segments", UniformType::Int1),
    ("shading", UniformType::Int1),
    ("cut", UniformType::Float4),
];

/// One chunk's paint.
#[derive(Default)]
pub struct Skin {
    texture: Option<TextureId>,
    pub is_current: bool,
}

impl Skin {
    pub fn free(&mut self, gl: &mut Gl) {
        self.texture.take().into_iter().for_each(|texture| gl.delete_texture(texture));
    }
}

pub struct Ground {
    pub pipeline: Pipeline,
    bank: Option<Arc<Bank>>,
    /// The atlas and its table.
    textures: [TextureId; 2],
    light: nel::Light,
    texels: Vec<[u8; 4]>,
}

fn texture(gl: &mut Gl, width: u32, bytes: &[u8], has_mipmaps: bool) -> TextureId {
    let filter = if has_mipmaps { FilterMode::Linear } else { FilterMode::Nearest };
    let params = TextureParams {
        width,
        height: bytes.len() as u32 / 4 / width,
        min_filter: filter,
        mag_filter: filter,
        allocate_mipmaps: has_mipmaps,
        ..Default::default()
    };
    let texture = gl.new_texture(TextureAccess::Static, TextureSource::Bytes(bytes), params);
    if has_mipmaps {
        gl.texture_generate_mipmaps(texture);
        gl.texture_set_min_filter(texture, filter, MipmapFilterMode::Linear);
    }
    texture
}

fn upload_bank(gl: &mut Gl, bank: &Bank) -> [TextureId; 2] {
    let Atlas { picture, table } = Atlas::new(bank);
    [texture(gl, picture.width(), &picture, true), texture(gl, 256, table.as_flattened(), false)]
}

impl Ground {
    pub fn new(gl: &mut Gl) -> Result<Self, ShaderError> {
        let vertex = include_str!("../../../assets/shaders/ground.vert");
        let fragment = &[LIGHT, include_str!("../../../assets/shaders/ground.frag")].concat();
        let shader = shader(gl, [vertex, fragment], &UNIFORMS, &["skin", "atlas", "table"])?;
        let attributes = [(0, "position"), (1, "normal")]
            .map(|(buffer, name)| VertexAttribute::with_buffer(name, VertexFormat::Float3, buffer));
        let params =
            PipelineParams { depth_test: Comparison::LessOrEqual, depth_write: true, ..Default::default() };
        Ok(Self {
            pipeline: gl.new_pipeline(
                &[BufferLayout::default(), BufferLayout::default()],
                &attributes,
                shader,
                params,
            ),
            bank: None,
            textures: upload_bank(gl, &Bank::default()),
            light: nel::Light::default(),
            texels: Vec::new(),
        })
    }

    /// Returns whether the bank is another than before.
    pub fn follow_bank(&mut self, gl: &mut Gl, terrain: &Terrain) -> bool {
        let bank = terrain.bank.loaded();
        let is_new = bank.map(Arc::as_ptr) != self.bank.as_ref().map(Arc::as_ptr);
        if let Some(bank) = bank.filter(|_| is_new) {
            std::mem::replace(&mut self.textures, upload_bank(gl, bank))
                .into_iter()
                .for_each(|old| gl.delete_texture(old));
        }
        self.bank = bank.cloned();
        is_new
    }

    /// With no bank, tiles are left out and colours are still shown.
    pub fn shading_code(&self, shading: Shading) -> i32 {
        shading as i32 + if self.bank.is_none() { 8 } else { 0 }
    }

    pub fn upload(
        &mut self,
        gl: &mut Gl,
        uploaded: &mut Skin,
        terrain: &Terrain,
        chunk: &Chunk,
        shading: Shading,
    ) {
        if std::mem::replace(&mut uploaded.is_current, true) {
            return;
        }
        let mut lumels = |patch| self.light.lumels(terrain, patch);
        skin(
            terrain,
            chunk,
            if shading == Shading::Light { Some(&mut lumels) } else { None },
            &mut self.texels,
        );
        match uploaded
            .texture
            .filter(|&old| gl.texture_size(old).1 as usize * SKIN_WIDTH == self.texels.len())
        {
            Some(old) => gl.texture_update(old, self.texels.as_flattened()),
            None => {
                uploaded.free(gl);
                uploaded.texture = Some(texture(gl, SKIN_WIDTH as u32, self.texels.as_flattened(), false));
            }
        }
    }

    pub fn draw(
        &self,
        gl: &mut Gl,
        uniforms: &Uniforms,
        skin: &Skin,
        vertices: [BufferId; 2],
        indices: BufferId,
        range: Range<usize>,
    ) {
        let Some(skin) = skin.texture else { return };
        gl.apply_bindings_from_slice(&vertices, indices, &[skin, self.textures[0], self.textures[1]]);
        gl.apply_uniforms(UniformsSource::table(uniforms));
        gl.draw(range.start as i32, range.len() as i32, 1);
    }
}
