//! Rasterises a frame's dots and triangles, with a depth buffer.

use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::frame::{Cloud, Draw, Frame, NEAR, Shot, Texture};
use crate::shading::{Shader, Varying};

/// A fainter fragment changes no pixel.
const MIN_ALPHA: f32 = 0.5 / 255.0;
/// A dot's least and greatest radius, in pixels.
const DOT_RADII: [f32; 2] = [0.71, 32.0];

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Both sides, over all else.
    OnTop,
    /// Both sides, where nothing is nearer.
    Decal,
    /// The outside's depth.
    Depth,
    /// The outside's colour, where it is the nearest.
    Solid,
}

/// One shot's part of the picture.
struct Canvas<'a> {
    picture: &'a mut Texture,
    left: usize,
    size: UVec2,
    /// The inverse depth of what each pixel shows.
    nearness: Vec<f32>,
}

/// Draws a frame.
pub fn render(frame: &Frame) -> Texture {
    let mut picture =
        Texture { size: frame.size, cells: vec![frame.background; frame.size.element_product() as usize] };
    let size = frame.size.with_x(frame.size.x / frame.shots.len().max(1) as u32);
    for (number, shot) in frame.shots.iter().enumerate() {
        let nearness = vec![0.0; size.element_product() as usize];
        let mut canvas = Canvas { picture: &mut picture, left: number * size.x as usize, size, nearness };
        shot.cloud.iter().for_each(|cloud| canvas.cloud(shot, cloud));
        for draw in &shot.decals {
            canvas.mesh(shot, draw, if draw.is_on_top { Pass::OnTop } else { Pass::Decal });
        }
        for pass in [Pass::Depth, Pass::Solid] {
            shot.solids.iter().for_each(|draw| canvas.mesh(shot, draw, pass));
        }
    }
    picture
}

impl Canvas<'_> {
    fn cloud(&mut self, shot: &Shot, Cloud(dots): &Cloud) {
        let projection = shot.view.projection();
        let size = self.size.as_vec2();
        for dot in dots {
            let place = projection * dot.position.extend(1.0);
            if place.w < NEAR || (place.w < shot.cutaway && dot.position.z > 0.0) {
                continue;
            }
            let nearness = place.w.recip();
            let middle = place.xy() * nearness * size;
            let radius = (dot.radius * shot.view.focal.y * size.y * nearness).clamp(DOT_RADII[0], DOT_RADII[1]);
            for y in pixels(middle.y - radius, middle.y + radius, self.size.y) {
                let half = (radius * radius - (y as f32 + 0.5 - middle.y).powi(2)).max(0.0).sqrt();
                for x in pixels(middle.x - half, middle.x + half, self.size.x) {
                    let nearest = &mut self.nearness[y * self.size.x as usize + x];
                    if nearness > *nearest {
                        *nearest = nearness;
                        self.picture.cells[y * self.picture.size.x as usize + self.left + x] = dot.color;
                    }
                }
            }
        }
    }

    fn mesh(&mut self, shot: &Shot, draw: &Draw, pass: Pass) {
        let shader = Shader::new(shot, draw);
        let vertices = Vec::from_iter(draw.mesh.vertices.iter().map(|vertex| shader.vertex(vertex)));
        for triangle in &draw.mesh.triangles {
            let corners = triangle.map(|corner| &vertices[corner as usize]);
            if corners.iter().all(|corner| corner.place.w >= NEAR) {
                self.triangle(&shader, corners, pass);
            } else if let [first, others @ ..] = &clipped(corners)[..] {
                others.windows(2).for_each(|pair| self.triangle(&shader, [first, &pair[0], &pair[1]], pass));
            }
        }
    }

    /// Scanlines between its edges, with perspective-correct barycentric weights.
    fn triangle(&mut self, shader: &Shader<'_>, corners: [&Varying; 3], pass: Pass) {
        let nearnesses = Vec3::from(corners.map(|corner| corner.place.w)).recip();
        let [a, b, c] = [0, 1, 2].map(|n| corners[n].place.xy() * nearnesses[n] * self.size.as_vec2());
        let area = (b - a).perp_dot(c - a);
        // With y down, a triangle that is anticlockwise to the eye has a negative area.
        if !area.is_normal() || (area > 0.0 && matches!(pass, Pass::Depth | Pass::Solid)) {
            return;
        }
        let gradients = [c - b, a - c, b - a].map(|side| side.perp() / area);
        let [across, down] = [0, 1].map(|axis| Vec3::from(gradients.map(|it| it[axis])) * nearnesses);
        let mut by_height = [a, b, c];
        for [upper, lower] in [[0, 1], [1, 2], [0, 1]] {
            if by_height[upper].y > by_height[lower].y {
                by_height.swap(upper, lower);
            }
        }
        let [top, middle, bottom] = by_height;
        for y in pixels(top.y, bottom.y, self.size.y) {
            let height = y as f32 + 0.5;
            let crossing = |from: Vec2, to: Vec2| from.x + (to.x - from.x) * (height - from.y) / (to.y - from.y);
            let long = crossing(top, bottom);
            let short = if height < middle.y { crossing(top, middle) } else { crossing(middle, bottom) };
            let row = Vec3::X * nearnesses.x + down * (height - a.y);
            for x in pixels(long.min(short), long.max(short), self.size.x) {
                let weights = row + across * (x as f32 + 0.5 - a.x);
                let nearness = weights.element_sum();
                let nearest = &mut self.nearness[y * self.size.x as usize + x];
                if pass == Pass::Depth {
                    *nearest = nearest.max(nearness);
                } else if pass == Pass::OnTop || nearness >= *nearest {
                    let shares = weights / nearness;
                    let color =
                        shader.fragment(*corners[0] * shares.x + *corners[1] * shares.y + *corners[2] * shares.z);
                    blend(&mut self.picture.cells[y * self.picture.size.x as usize + self.left + x], color);
                }
            }
        }
    }
}

#[inline(always)]
fn blend(pixel: &mut [u8; 4], color: Vec4) {
    if color.w > MIN_ALPHA {
        let under = Vec4::from(pixel.map(f32::from)) * (1.0 / 255.0);
        *pixel = Texture::pixel(under.lerp(color, color.w).with_w(1.0));
    }
}

/// Those of `count` pixels whose middles lie from `low` to before `high`, so that two triangles share none.
fn pixels(low: f32, high: f32, count: u32) -> std::ops::Range<usize> {
    (low - 0.5).ceil() as usize..((high - 0.5).ceil() as usize).min(count as usize)
}

/// What is left of a triangle beyond the near plane (Sutherland-Hodgman).
fn clipped(corners: [&Varying; 3]) -> Vec<Varying> {
    let mut kept = Vec::new();
    for (from, to) in (0..3).map(|n| (*corners[n], *corners[(n + 1) % 3])) {
        kept.extend(Some(from).filter(|from| from.place.w >= NEAR));
        if (from.place.w >= NEAR) != (to.place.w >= NEAR) {
            let share = (NEAR - from.place.w) / (to.place.w - from.place.w);
            kept.push(from * (1.0 - share) + to * share);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use glam::{Affine3A, vec3};

    use super::*;
    use crate::{Grid, Mesh, Veil, Vertex, View};

    const VIEW: View = View { world_from_camera: Affine3A::IDENTITY, focal: Vec2::ONE, center: Vec2::splat(0.5) };
    const BLACK: [u8; 4] = [0, 0, 0, 255];

    fn quad(corners: [Vec3; 4], color: Vec4) -> Draw {
        let vertices = corners.map(|position| Vertex { position, normal: Vec3::NEG_Z, color }).into();
        Draw::new(Rc::new(Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]] }), Affine3A::IDENTITY)
    }

    /// It faces the eye, and covers the middle half of the picture's width and height.
    fn square(depth: f32, color: Vec4) -> Draw {
        quad(
            [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, y]| vec3(x / 4.0, y / 4.0, 1.0) * depth),
            color,
        )
    }

    fn drawn(decals: Vec<Draw>, solids: Vec<Draw>, veil: Option<Veil>) -> Texture {
        let shot = Shot { view: VIEW, light: Vec3::NEG_Y, veil, cloud: None, cutaway: 0.0, decals, solids };
        render(&Frame { size: UVec2::splat(64), background: BLACK, shots: vec![shot] })
    }

    #[test]
    fn two_triangles_cover_each_pixel_of_their_square_once() {
        let picture = drawn(vec![square(2.0, Vec4::ONE.with_w(0.5))], Vec::new(), None);
        let count = |pixel: [u8; 4]| picture.cells.iter().filter(|&&it| it == pixel).count();
        assert_eq!([count([128, 128, 128, 255]), count(BLACK)], [32 * 32, 64 * 64 - 32 * 32]);
    }

    #[test]
    fn a_floor_that_runs_behind_the_eye_is_clipped_and_textured_in_perspective() {
        let corners = [[-9.0, -2.0], [9.0, -2.0], [9.0, 8.0], [-9.0, 8.0]].map(|[x, z]| vec3(x, 1.0, z));
        let ramp = Grid::from_fn(UVec2::new(256, 1), |place| Texture::pixel(Vec3::splat(place.x).extend(1.0)));
        let by_depth = glam::Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::X / 8.0, Vec4::W);
        let floor = Draw { texture: Some((Rc::new(ramp), by_depth)), ..quad(corners, Vec4::ONE) };
        let picture = drawn(vec![floor], Vec::new(), None);
        for row in 41..64 {
            let depth = 64.0 / (row as f32 + 0.5 - 32.0);
            assert!((f32::from(picture.cells[row * 64 + 20][0]) - 255.0 * depth / 8.0).abs() < 2.0, "row {row}");
        }
        assert!(picture.cells[..40 * 64].iter().all(|&pixel| pixel == BLACK));
    }

    #[test]
    fn only_the_nearest_solid_shows_and_a_nearer_surface_of_the_photo_veils_it() {
        let solids = [square(2.0, Vec4::new(1.0, 0.0, 0.0, 1.0)), square(3.0, Vec4::new(0.0, 1.0, 0.0, 1.0))];
        let veil = Veil {
            view: VIEW,
            nearness: Rc::new(Grid { size: UVec2::new(8, 1), cells: [[1.0; 4], [0.4; 4]].concat() }),
            margin: 0.05,
        };
        let picture = drawn(Vec::new(), solids.map(|solid| Draw { veiled: 0.8, ..solid }).into(), Some(veil));
        assert_eq!(
            [picture.at(Vec2::new(0.3, 0.5)), picture.at(Vec2::new(0.7, 0.5))],
            [[51, 0, 0, 255], [255, 0, 0, 255]]
        );
    }
}
