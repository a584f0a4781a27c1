//! A robot to draw: a smooth mesh for each link, and a few balls that cast its shadow.

use std::rc::Rc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use leeway_plan::robot::{BaseKind, Figure, Placement};
use leeway_plan::trial::WAYPOINTS;
use leeway_raster::{Draw, Mesh};

use super::shapes::Shape;
use super::shells::{DARK, METAL, WHITE, shell};

/// The spheres that are checked for collision pass the robot by about this much, or this share of a small one's radius.
const PADDING: f32 = 0.012;
const MAX_PADDING_SHARE: f32 = 0.25;
/// The links of a visitor's robot take these colours in turn, so that its joints show.
const LINK_COLORS: [Vec4; 2] = [WHITE, Vec4::new(0.72, 0.8, 0.84, 1.0)];
/// At most this many balls cast the shadow. Their middles are at least this share of their two radii apart.
const MAX_BALLS: usize = 36;
const BALL_SPACING: f32 = 0.7;
/// A column is drawn slimmer than the space that is kept free for it, on a foot that fills it.
const POLE_SHARE: f32 = 0.42;
const PLATE_SHARE: f32 = 0.85;
const FOOT_HEIGHT: f32 = 0.06;
const PLATE_HEIGHT: f32 = 0.02;

pub struct Puppet {
    pub figure: Figure,
    links: Vec<Rc<Mesh>>,
    /// Each with its link.
    balls: Vec<(usize, Vec4)>,
    /// A column's foot, and its pole with a height of 1.
    foot: Rc<Mesh>,
    pole: Rc<Mesh>,
    /// Of the base, from above.
    radius: f32,
}

/// Each link's frame in the scene.
pub type Posture = Vec<Affine3A>;

/// The posture at this share of the motion, or at the last of the `rows` if they end before it.
pub fn posture(rows: &[Placement], opened: f32) -> Option<Posture> {
    let along = opened * (WAYPOINTS - 1) as f32;
    let last = rows.len().checked_sub(1)?;
    let [from, to] = [0, 1].map(|next| &rows[(along as usize + next).min(last)]);
    let blended = |(from, to): (&[f32; 12], &[f32; 12])| {
        let [from, to] = [from, to].map(Affine3A::from_cols_array);
        let rotation = Quat::from_mat3a(&from.matrix3).lerp(Quat::from_mat3a(&to.matrix3), along.fract());
        Affine3A::from_rotation_translation(rotation, from.translation.lerp(to.translation, along.fract()).into())
    };
    Some(from.iter().zip(to).map(blended).collect())
}

impl Puppet {
    pub fn new(figure: Figure) -> Self {
        let mut links = vec![Mesh::default(); figure.rest.len()];
        match shell(&figure) {
            Some(pieces) => {
                pieces
                    .into_iter()
                    .for_each(|((link, shape, color), placed)| shape.add_to(&mut links[link], placed, color));
            }
            None => {
                for (link, spheres) in &figure.clusters {
                    let balls = Vec::from_iter(spheres.iter().map(unpadded));
                    Shape::Hull(&balls).add_to(&mut links[*link], Affine3A::IDENTITY, LINK_COLORS[link % 2]);
                }
            }
        }
        let radius = figure.outline.iter().map(|&corner| Vec2::from(corner).length()).fold(0.0, f32::max);
        let barrel = |mesh: &mut Mesh, [low, high]: [f32; 2], radius: f32, rounding: f32, color: Vec4| {
            Shape::Barrel([0.0, 0.0, low], [0.0, 0.0, high], radius, rounding).add_to(mesh, Affine3A::IDENTITY, color);
        };
        if figure.base != BaseKind::Wheeled {
            barrel(&mut links[0], [-PLATE_HEIGHT, 0.0], PLATE_SHARE * radius, PLATE_HEIGHT / 3.0, DARK);
        }
        let [mut foot, mut pole] = [Mesh::default(), Mesh::default()];
        barrel(&mut foot, [0.0, FOOT_HEIGHT], radius, FOOT_HEIGHT / 3.0, DARK);
        barrel(&mut pole, [0.0, 1.0], POLE_SHARE * radius, 0.0, METAL);
        let links = links.into_iter().map(Rc::new).collect();
        Self { balls: shadow_balls(&figure), figure, links, foot: foot.into(), pole: pole.into(), radius }
    }

    pub fn draws(&self, posture: &Posture, tint: Vec4) -> Vec<Draw> {
        let mut placed = Vec::from_iter(self.links.iter().zip(posture.iter().copied()));
        if self.figure.base == BaseKind::Column {
            let root = Vec3::from(posture[0].translation);
            let on_floor = Affine3A::from_translation(root.with_z(0.0));
            placed.push((&self.foot, on_floor));
            placed.push((
                &self.pole,
                on_floor * Affine3A::from_scale(Vec3::ONE.with_z((root.z - PLATE_HEIGHT).max(0.01))),
            ));
        }
        placed.into_iter().map(|(mesh, frame)| Draw { tint, is_lit: true, ..Draw::new(mesh.clone(), frame) }).collect()
    }

    /// In the scene.
    pub fn balls(&self, posture: &Posture) -> Vec<Vec4> {
        let placed = |&(link, ball): &(usize, Vec4)| posture[link].transform_point3(ball.truncate()).extend(ball.w);
        let mut balls = Vec::from_iter(self.balls.iter().map(placed));
        if self.figure.base == BaseKind::Column {
            let root = Vec3::from(posture[0].translation);
            let pole = POLE_SHARE * self.radius;
            let steps = (root.z / (2.0 * pole)).clamp(1.0, 10.0) as u32;
            balls.extend((1..=steps).map(|step| root.with_z(root.z * step as f32 / steps as f32).extend(pole)));
            balls.push(root.with_z(FOOT_HEIGHT).extend(self.radius));
        }
        balls
    }
}

fn unpadded(&[x, y, z, radius]: &[f32; 4]) -> Vec4 {
    Vec4::new(x, y, z, radius - PADDING.min(MAX_PADDING_SHARE * radius))
}

/// The largest spheres that don't crowd each other.
fn shadow_balls(figure: &Figure) -> Vec<(usize, Vec4)> {
    let all = figure.clusters.iter().flat_map(|(link, spheres)| spheres.iter().map(|it| (*link, unpadded(it))));
    let mut left = Vec::from_iter(all);
    let largest = || {
        let (link, ball) = left.iter().copied().max_by(|a, b| a.1.w.total_cmp(&b.1.w))?;
        let is_apart = |other: Vec4| other.truncate().distance(ball.truncate()) > BALL_SPACING * (other.w + ball.w);
        left.retain(|&(other_link, other)| other_link != link || is_apart(other));
        Some((link, ball))
    };
    std::iter::from_fn(largest).take(MAX_BALLS).collect()
}

#[cfg(test)]
mod tests {
    use leeway_plan::robot::Robot;

    use super::*;

    #[test]
    fn what_is_drawn_of_each_offered_robot_lies_within_what_is_checked() {
        let rover = Robot::from_json(include_str!("../../../../static/leeway/rover.robot.json")).unwrap();
        for figure in [Robot::panda().figure(), rover.figure()] {
            for (number, ((link, shape, color), placed)) in shell(&figure).unwrap().into_iter().enumerate() {
                let mut mesh = Mesh::default();
                shape.add_to(&mut mesh, placed, color);
                let spheres = figure.clusters.iter().filter(|it| it.0 == link).flat_map(|it| &it.1);
                let outside = |point: Vec3| {
                    spheres.clone().map(|it| point.distance(Vec3::from_slice(it)) - it[3]).fold(1.0, f32::min)
                };
                let farthest = mesh.vertices.iter().map(|vertex| outside(vertex.position)).fold(0.0, f32::max);
                // A joint's dark ring reaches into the next link, and the fingers are drawn closed.
                assert!(
                    farthest < if color == DARK { 0.025 } else { 0.008 },
                    "{:?}, piece {number}: {farthest}",
                    figure.name
                );
            }
        }
    }
}
