//! Draws a frame with WebGL2, in the same passes as `leeway-raster` does without.

use std::rc::Rc;

use glam::{Mat4, UVec2, Vec4};
use leeway_raster::{Cloud, Draw, Frame, Grid, NEAR, Shot, Texture};
use wasm_bindgen::JsCast;
use web_sys::{ImageBitmap, OffscreenCanvas, WebGl2RenderingContext as Gl, WebGlProgram, WebGlUniformLocation};

use crate::uploads::Uploads;

pub struct Gpu {
    canvas: OffscreenCanvas,
    gl: Gl,
    surface: Program,
    dots: Program,
    uploads: Uploads,
    /// What the samplers read for a draw with no texture, and a shot with no veil.
    white: Rc<Texture>,
    nothing_near: Rc<Grid<f32>>,
}

struct Program {
    program: WebGlProgram,
    uniforms: Vec<(String, WebGlUniformLocation)>,
}

impl Gpu {
    /// `None` where the browser has no WebGL2.
    pub fn new() -> Option<Self> {
        let canvas = OffscreenCanvas::new(1, 1).ok()?;
        let gl: Gl = canvas.get_context("webgl2").ok()??.unchecked_into();
        Some(Self {
            surface: Program::new(&gl, include_str!("surface.vert"), include_str!("surface.frag"))?,
            dots: Program::new(&gl, include_str!("dot.vert"), include_str!("dot.frag"))?,
            uploads: Uploads::default(),
            white: Rc::new(Grid { size: UVec2::ONE, cells: vec![[255; 4]] }),
            nothing_near: Rc::new(Grid { size: UVec2::ONE, cells: vec![0.0] }),
            canvas,
            gl,
        })
    }

    /// `None` once the context is lost.
    pub fn render(&mut self, frame: &Frame) -> Option<ImageBitmap> {
        if UVec2::new(self.canvas.width(), self.canvas.height()) != frame.size {
            self.canvas.set_width(frame.size.x);
            self.canvas.set_height(frame.size.y);
        }
        let gl = self.gl.clone();
        let [red, green, blue, alpha] = frame.background.map(|channel| f32::from(channel) / 255.0);
        gl.clear_color(red, green, blue, alpha);
        gl.depth_mask(true);
        gl.clear(Gl::COLOR_BUFFER_BIT | Gl::DEPTH_BUFFER_BIT);
        gl.enable(Gl::DEPTH_TEST);
        gl.enable(Gl::BLEND);
        gl.blend_func_separate(Gl::SRC_ALPHA, Gl::ONE_MINUS_SRC_ALPHA, Gl::ZERO, Gl::ONE);
        let [width, height] = frame.size.as_ivec2().to_array();
        let width = width / frame.shots.len().max(1) as i32;
        for (number, shot) in (0..).zip(&frame.shots) {
            gl.viewport(number * width, 0, width, height);
            shot.cloud.iter().for_each(|cloud| self.cloud(shot, cloud, height as f32));
            self.surfaces(shot);
        }
        self.uploads.sweep(&gl);
        self.canvas.transfer_to_image_bitmap().ok().filter(|_| !gl.is_context_lost())
    }

    fn cloud(&mut self, shot: &Shot, cloud: &Rc<Cloud>, height: f32) {
        let Self { gl, dots, uploads, .. } = self;
        gl.use_program(Some(&dots.program));
        dots.set_matrix(gl, "clip_from_world", clip_from_world(shot));
        gl.uniform1f(dots.uniform("focal_px"), shot.view.focal.y * height);
        gl.uniform1f(dots.uniform("cutaway"), shot.cutaway);
        gl.depth_mask(true);
        gl.depth_func(Gl::LESS);
        uploads.bind_cloud(gl, cloud);
        gl.draw_arrays(Gl::POINTS, 0, cloud.0.len() as i32);
    }

    fn surfaces(&mut self, shot: &Shot) {
        let gl = self.gl.clone();
        let program = &self.surface;
        gl.use_program(Some(&program.program));
        program.set_matrix(&gl, "clip_from_world", clip_from_world(shot));
        program.set_matrix(
            &gl,
            "veil_from_world",
            shot.veil.as_ref().map_or(Mat4::IDENTITY, |veil| veil.view.projection()),
        );
        gl.uniform3fv_with_f32_array(program.uniform("eye"), shot.view.eye().as_ref());
        gl.uniform3fv_with_f32_array(program.uniform("light"), shot.light.as_ref());
        gl.uniform1f(program.uniform("margin"), shot.veil.as_ref().map_or(1.0, |veil| veil.margin));
        gl.uniform1i(program.uniform("nearness"), 1);
        gl.active_texture(Gl::TEXTURE1);
        self.uploads.bind_numbers(&gl, shot.veil.as_ref().map_or(&self.nothing_near, |veil| &veil.nearness));
        gl.active_texture(Gl::TEXTURE0);

        gl.disable(Gl::CULL_FACE);
        gl.depth_mask(false);
        for decal in &shot.decals {
            gl.depth_func(if decal.is_on_top { Gl::ALWAYS } else { Gl::LEQUAL });
            self.mesh(shot, decal);
        }
        gl.enable(Gl::CULL_FACE);
        gl.depth_func(Gl::LEQUAL);
        for paints in [false, true] {
            gl.depth_mask(!paints);
            gl.color_mask(paints, paints, paints, paints);
            shot.solids.iter().for_each(|solid| self.mesh(shot, solid));
        }
    }

    fn mesh(&mut self, shot: &Shot, draw: &Draw) {
        let Self { gl, surface, uploads, white, .. } = self;
        let (texture, projection) =
            draw.texture.as_ref().map_or((&*white, Mat4::IDENTITY), |(it, projection)| (it, *projection));
        uploads.bind_texture(gl, texture);
        surface.set_matrix(gl, "texture_from_model", projection);
        surface.set_matrix(gl, "world_from_model", draw.world_from_model.into());
        gl.uniform4fv_with_f32_array(surface.uniform("tint"), draw.tint.as_ref());
        gl.uniform1i(surface.uniform("is_lit"), draw.is_lit.into());
        gl.uniform1f(surface.uniform("veiled"), if shot.veil.is_some() { draw.veiled } else { 0.0 });
        uploads.bind_mesh(gl, &draw.mesh);
        gl.draw_elements_with_i32(Gl::TRIANGLES, 3 * draw.mesh.triangles.len() as i32, Gl::UNSIGNED_INT, 0);
    }
}

/// With the far plane at infinity.
fn clip_from_world(shot: &Shot) -> Mat4 {
    let clip_from_picture = Mat4::from_cols(2.0 * Vec4::X, -2.0 * Vec4::Y, Vec4::ZERO, Vec4::new(-1.0, 1.0, 1.0, 1.0));
    let mut matrix = clip_from_picture * shot.view.projection();
    matrix.w_axis.z -= 2.0 * NEAR;
    matrix
}

impl Program {
    fn new(gl: &Gl, vertex: &str, fragment: &str) -> Option<Self> {
        let program = gl.create_program()?;
        for (kind, source) in [(Gl::VERTEX_SHADER, vertex), (Gl::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(&shader, source);
            gl.compile_shader(&shader);
            gl.attach_shader(&program, &shader);
        }
        gl.link_program(&program);
        let declared = [vertex, fragment].into_iter().flat_map(str::lines).filter(|line| line.starts_with("uniform "));
        let names = declared.filter_map(|line| line.trim_end().strip_suffix(';')?.rsplit(' ').next());
        let is_linked = gl.get_program_parameter(&program, Gl::LINK_STATUS).is_truthy();
        let uniforms = names.filter_map(|name| Some((name.into(), gl.get_uniform_location(&program, name)?)));
        let uniforms = is_linked.then(|| uniforms.collect())?;
        Some(Self { program, uniforms })
    }

    fn uniform(&self, name: &str) -> Option<&WebGlUniformLocation> {
        self.uniforms.iter().find(|(known, _)| known == name).map(|(_, location)| location)
    }

    fn set_matrix(&self, gl: &Gl, name: &str, matrix: Mat4) {
        gl.uniform_matrix4fv_with_f32_array(self.uniform(name), false, matrix.as_ref());
    }
}
