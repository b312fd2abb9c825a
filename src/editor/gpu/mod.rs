//! All use of OpenGL. The scene is drawn into a picture, and only when it changes; the interface
//! is drawn round that picture every frame.

mod atlas;
mod ground;
mod interface;
mod marks;
mod painter;
mod scene;
mod target;
mod things;

use egui::{ClippedPrimitive, TexturesDelta, Vec2};
use macroquad::miniquad::{
    self, BlendFactor, BlendState, BlendValue, BufferId, BufferSource, BufferType, BufferUsage, Equation,
    RenderingBackend, ShaderError, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout, UniformDesc,
    UniformType,
};

use self::interface::Interface;
use self::scene::Scene;
use super::viewport::Viewport;

const LIGHT: &str = include_str!("../../../assets/shaders/light.glsl");

type Gl = dyn RenderingBackend;

pub struct Gpu {
    gl: Box<Gl>,
    scene: Scene,
    interface: Interface,
}

impl Gpu {
    pub fn new() -> Result<Self, ShaderError> {
        let mut gl = miniquad::window::new_rendering_backend();
        Ok(Self { scene: Scene::new(&mut *gl)?, interface: Interface::new(&mut *gl)?, gl })
    }

    pub fn prepare(
        &mut self,
        viewport: &mut Viewport,
        shapes: Vec<ClippedPrimitive>,
        textures: &mut TexturesDelta,
        scale: f32,
    ) {
        let pictures = self.scene.draw(&mut *self.gl, viewport, scale);
        self.interface.prepare(&mut *self.gl, shapes, textures, pictures, scale);
    }

    /// Shows what was last prepared. `size` is in pixels.
    pub fn present(&mut self, size: Vec2) {
        self.interface.draw(&mut *self.gl, size);
        self.gl.commit_frame();
    }
}

fn shader(
    gl: &mut Gl,
    [vertex, fragment]: [&str; 2],
    uniforms: &[(&str, UniformType)],
    images: &[&str],
) -> Result<ShaderId, ShaderError> {
    let uniforms = UniformBlockLayout {
        uniforms: uniforms.iter().map(|&(name, kind)| UniformDesc::new(name, kind)).collect(),
    };
    gl.new_shader(
        ShaderSource::Glsl { vertex, fragment },
        ShaderMeta { uniforms, images: images.iter().map(|&name| name.to_owned()).collect() },
    )
}

fn premultiplied() -> Option<BlendState> {
    Some(BlendState::new(
        Equation::Add,
        BlendFactor::One,
        BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
    ))
}

/// A buffer that is made again when it is the wrong size, since miniquad's cannot grow.
#[derive(Default)]
struct Buffer(Option<BufferId>);

impl Buffer {
    fn fill<T>(&mut self, gl: &mut Gl, kind: BufferType, items: &[T]) -> BufferId {
        let bytes = size_of_val(items).max(size_of::<T>());
        if self.0.is_some_and(|id| !(bytes..=4 * bytes).contains(&gl.buffer_size(id))) {
            self.free(gl);
        }
        let id = *self.0.get_or_insert_with(|| {
            gl.new_buffer(kind, BufferUsage::Dynamic, BufferSource::empty::<T>(items.len().max(1)))
        });
        gl.buffer_update(id, BufferSource::slice(items));
        id
    }

    fn free(&mut self, gl: &mut Gl) {
        self.0.take().into_iter().for_each(|id| gl.delete_buffer(id));
    }
}
