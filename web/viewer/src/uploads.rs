//! Copies of a frame's meshes and textures on the GPU. Each lasts as long as the stage keeps its original.

use std::any::Any;
use std::rc::{Rc, Weak};

use glam::UVec2;
use leeway_raster::{Cloud, Grid, Mesh, Texture};
use web_sys::{WebGl2RenderingContext as Gl, WebGlBuffer, WebGlTexture, WebGlVertexArrayObject};

/// How many numbers each attribute of a vertex has, by its location in the shaders: position, normal and colour. A dot
/// has its radius as the normal's x.
const ATTRIBUTES: [i32; 3] = [3, 3, 4];
type Vertex = [f32; 10];

enum Upload {
    Vertices(Option<WebGlVertexArrayObject>, [Option<WebGlBuffer>; 2]),
    Texture(Option<WebGlTexture>),
}

#[derive(Default)]
pub struct Uploads(Vec<(Weak<dyn Any>, Upload)>);

impl Uploads {
    pub fn bind_mesh(&mut self, gl: &Gl, mesh: &Rc<Mesh>) {
        self.bind(gl, mesh.clone(), &|| {
            let numbers = mesh.vertices.iter().map(|it| vertex(it.position.into(), it.normal.into(), it.color.into()));
            vertices(gl, &Vec::from_iter(numbers), &mesh.triangles)
        });
    }

    pub fn bind_cloud(&mut self, gl: &Gl, cloud: &Rc<Cloud>) {
        self.bind(gl, cloud.clone(), &|| {
            let color = |color: [u8; 4]| color.map(|channel| f32::from(channel) / 255.0);
            let numbers =
                cloud.0.iter().map(|dot| vertex(dot.position.into(), [dot.radius, 0.0, 0.0], color(dot.color)));
            vertices(gl, &Vec::from_iter(numbers), &[])
        });
    }

    /// To the active unit.
    pub fn bind_texture(&mut self, gl: &Gl, colors: &Rc<Texture>) {
        self.bind(gl, colors.clone(), &|| {
            let bytes = js_sys::Uint8Array::from(colors.cells.as_flattened());
            texture(gl, colors.size, [Gl::RGBA8, Gl::RGBA, Gl::UNSIGNED_BYTE], &bytes)
        });
    }

    /// To the active unit, as half floats, which every WebGL2 interpolates.
    pub fn bind_numbers(&mut self, gl: &Gl, numbers: &Rc<Grid<f32>>) {
        self.bind(gl, numbers.clone(), &|| {
            texture(gl, numbers.size, [Gl::R16F, Gl::RED, Gl::FLOAT], &js_sys::Float32Array::from(&numbers.cells[..]))
        });
    }

    /// Frees those whose originals are gone.
    pub fn sweep(&mut self, gl: &Gl) {
        for (_, upload) in self.0.extract_if(.., |(original, _)| original.strong_count() == 0) {
            match upload {
                Upload::Vertices(array, buffers) => {
                    gl.delete_vertex_array(array.as_ref());
                    buffers.iter().for_each(|buffer| gl.delete_buffer(buffer.as_ref()));
                }
                Upload::Texture(texture) => gl.delete_texture(texture.as_ref()),
            }
        }
    }

    /// `upload` leaves what it makes bound.
    fn bind(&mut self, gl: &Gl, original: Rc<dyn Any>, upload: &dyn Fn() -> Upload) {
        let original = Rc::downgrade(&original);
        match self.0.iter().find(|(known, _)| known.ptr_eq(&original)) {
            Some((_, Upload::Vertices(array, _))) => gl.bind_vertex_array(array.as_ref()),
            Some((_, Upload::Texture(texture))) => gl.bind_texture(Gl::TEXTURE_2D, texture.as_ref()),
            None => self.0.push((original, upload())),
        }
    }
}

fn vertex([x, y, z]: [f32; 3], [i, j, k]: [f32; 3], [red, green, blue, alpha]: [f32; 4]) -> Vertex {
    [x, y, z, i, j, k, red, green, blue, alpha]
}

fn vertices(gl: &Gl, vertices: &[Vertex], triangles: &[[u32; 3]]) -> Upload {
    let array = gl.create_vertex_array();
    gl.bind_vertex_array(array.as_ref());
    let contents = [
        (Gl::ARRAY_BUFFER, bytemuck::cast_slice(vertices)),
        (Gl::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(triangles)),
    ];
    let buffers = contents.map(|(target, bytes)| {
        let buffer = gl.create_buffer();
        gl.bind_buffer(target, buffer.as_ref());
        gl.buffer_data_with_u8_array(target, bytes, Gl::STATIC_DRAW);
        buffer
    });
    let mut offset = 0;
    for (location, count) in (0..).zip(ATTRIBUTES) {
        gl.enable_vertex_attrib_array(location);
        gl.vertex_attrib_pointer_with_i32(location, count, Gl::FLOAT, false, size_of::<Vertex>() as i32, offset);
        offset += count * size_of::<f32>() as i32;
    }
    Upload::Vertices(array, buffers)
}

fn texture(gl: &Gl, size: UVec2, [stored, format, kind]: [u32; 3], texels: &js_sys::Object) -> Upload {
    let texture = gl.create_texture();
    gl.bind_texture(Gl::TEXTURE_2D, texture.as_ref());
    let [width, height] = size.as_ivec2().to_array();
    // It throws only for an array of another type than `kind`.
    drop(gl.tex_image_2d_with_i32_and_i32_and_i32_and_format_and_type_and_opt_array_buffer_view(
        Gl::TEXTURE_2D,
        0,
        stored as i32,
        width,
        height,
        0,
        format,
        kind,
        Some(texels),
    ));
    gl.tex_parameteri(Gl::TEXTURE_2D, Gl::TEXTURE_MIN_FILTER, Gl::LINEAR as i32);
    for wrap in [Gl::TEXTURE_WRAP_S, Gl::TEXTURE_WRAP_T] {
        gl.tex_parameteri(Gl::TEXTURE_2D, wrap, Gl::CLAMP_TO_EDGE as i32);
    }
    Upload::Texture(texture)
}
