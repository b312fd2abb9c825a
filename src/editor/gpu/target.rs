//! What the scene is drawn into: a picture for what is opaque, and one for the glass over it. They share
//! their depths, so glass can be drawn again without the ground.

use macroquad::miniquad::{RenderPass, TextureFormat, TextureId, TextureParams};

use super::Gl;

pub struct Target {
    pub size: [u32; 2],
    pub passes: [RenderPass; 2],
    pub pictures: [TextureId; 2],
}

impl Target {
    pub fn new(gl: &mut Gl, size: [u32; 2]) -> Self {
        let samples = if gl.info().features.resolve_attachments { 4 } else { 1 };
        let texture = |gl: &mut Gl, format, sample_count| {
            gl.new_render_texture(TextureParams {
                width: size[0],
                height: size[1],
                format,
                sample_count,
                ..Default::default()
            })
        };
        // The usual 16 bits of depth make jagged lines where ground meets ground.
        let depth = texture(gl, TextureFormat::Depth32, samples);
        let both = [(); 2].map(|()| {
            let color = texture(gl, TextureFormat::RGBA8, samples);
            let resolved = (samples > 1).then(|| texture(gl, TextureFormat::RGBA8, 1));
            let pass =
                gl.new_render_pass_mrt(&[color], resolved.as_ref().map(std::slice::from_ref), Some(depth));
            (pass, resolved.unwrap_or(color))
        });
        Self { size, passes: both.map(|own| own.0), pictures: both.map(|own| own.1) }
    }

    /// Each pass deletes its own textures. OpenGL ignores the second deletion of the depths.
    pub fn free(self, gl: &mut Gl) {
        self.passes.into_iter().for_each(|pass| gl.delete_render_pass(pass));
    }
}
