//! A [`Frame`] says what a picture holds, and [`render`] draws one without a GPU. The `viewer` module draws the same
//! frames with WebGL2. This is a crate of its own so that it is compiled for speed, within a module that is compiled for size.

mod canvas;
mod frame;
mod shading;
mod shadow;

pub use self::canvas::render;
pub use self::frame::{Cloud, Dot, Draw, Frame, Grid, Mesh, NEAR, Shot, Texture, Veil, Vertex, View};
pub use self::shading::smoothstep;
pub use self::shadow::shadow;
