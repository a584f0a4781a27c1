//! Collision checks of the arm, one trial to a SIMD lane, by a hierarchy of bounding spheres.
//! A link's bound is tested before its groups', and theirs before their spheres.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::collision::cloud::{Cloud, POINT_RADIUS};
use crate::collision::cuboid::Cuboid;
use crate::collision::distance_field::SLACK;
use crate::collision::world::{COLUMN_GAP, Solid, World};
use crate::robot::Robot;
use crate::robot::kinematics::{Links, Positions};
use crate::robot::simd::{Float, Mask, SimdFrame, Vector, positive, splat};
use crate::robot::spheres::{GroupPair, Limb, SphereGroup};

/// Lanes whose spheres lie this close share one search of the cloud.
const SHARED_SEARCH: f32 = 0.04;

/// The groups to test.
#[derive(Clone, Copy)]
pub enum GroupFilter {
    All,
    /// All but the base's.
    Moving,
    /// Those that don't stand or rest on the mount.
    Free,
}

impl GroupFilter {
    #[inline(always)]
    fn skips(self, limb: &Limb) -> bool {
        limb.link == 0 && !matches!(self, Self::All)
    }

    #[inline(always)]
    fn takes(self, group: &SphereGroup) -> bool {
        match self {
            Self::All => true,
            Self::Moving => group.link > 0,
            Self::Free => group.is_free(),
        }
    }
}

/// Something that a sphere can touch.
trait Collider<S: Simd> {
    fn distance_squared(&self, point: Vector<S>) -> Float<S>;

    /// Lanes in which a plane lies between it and this box of a link. It need not find all of them.
    fn is_apart(&self, simd: S, cuboid: &Cuboid, link: &SimdFrame<S>) -> Mask<S>;
}

/// A box for each lane.
#[derive(Clone, Copy)]
pub struct Boxes<S: Simd> {
    pub center: Vector<S>,
    pub half: Vector<S>,
    pub sin: Float<S>,
    pub cos: Float<S>,
    /// The sine and cosine of a tilt about each box's own y. `None` spares upright boxes that arithmetic.
    pub tilt: Option<[Float<S>; 2]>,
}

impl<S: Simd> Boxes<S> {
    /// An obstacle, which is upright, in every lane.
    #[inline(always)]
    fn splat(simd: S, solid: &Solid) -> Self {
        let (center, half) = (Vector::splat(simd, solid.center), Vector::splat(simd, solid.half));
        Self { center, half, sin: splat(simd, solid.sin), cos: splat(simd, solid.cos), tilt: None }
    }

    /// The least upright box around each.
    #[inline(always)]
    fn upright(&self) -> Self {
        let Some([sin, cos]) = self.tilt else { return *self };
        let (Vector { x, y, z }, sin, cos) = (self.half, sin.abs(), cos.abs());
        Self { half: Vector { x: x.mul_add(cos, z * sin), y, z: x.mul_add(sin, z * cos) }, tilt: None, ..*self }
    }

    /// How far outside the box the point is, along each of the box's axes.
    #[inline(always)]
    fn outside(&self, point: Vector<S>) -> Vector<S> {
        let offset = point - self.center;
        let x = offset.x.mul_add(self.cos, offset.y * self.sin);
        let y = offset.y.mul_sub(self.cos, offset.x * self.sin);
        let (x, z) = match self.tilt {
            Some([sin, cos]) => (x.mul_sub(cos, offset.z * sin), x.mul_add(sin, offset.z * cos)),
            None => (x, offset.z),
        };
        let beyond = Vector::<S> { x: x.abs(), y: y.abs(), z: z.abs() } - self.half;
        Vector { x: positive::<S>(beyond.x), y: positive::<S>(beyond.y), z: positive::<S>(beyond.z) }
    }
}

impl<S: Simd> Collider<S> for Boxes<S> {
    #[inline(always)]
    fn distance_squared(&self, point: Vector<S>) -> Float<S> {
        self.outside(point).length_squared()
    }

    /// By the plane of its face.
    #[inline(always)]
    fn is_apart(&self, simd: S, cuboid: &Cuboid, link: &SimdFrame<S>) -> Mask<S> {
        let normal = match self.tilt {
            Some([sin, cos]) => Vector { x: self.cos * cos, y: self.sin * cos, z: -sin },
            None => Vector { x: self.cos, y: self.sin, z: splat(simd, 0.0) },
        };
        let offset = link.place(simd, cuboid.center) - self.center;
        offset.dot(normal).abs().simd_gt(self.half.x + cuboid.reach(link, normal))
    }
}

struct FloorPlane;

impl<S: Simd> Collider<S> for FloorPlane {
    #[inline(always)]
    fn distance_squared(&self, point: Vector<S>) -> Float<S> {
        let height = positive::<S>(point.z);
        height * height
    }

    #[inline(always)]
    fn is_apart(&self, _: S, cuboid: &Cuboid, link: &SimdFrame<S>) -> Mask<S> {
        cuboid.bottom(link).simd_gt(0.0)
    }
}

/// The column, by the middle of its top and its radius.
struct ColumnShape<S: Simd>(Vector<S>, f32);

impl<S: Simd> Collider<S> for ColumnShape<S> {
    #[inline(always)]
    fn distance_squared(&self, point: Vector<S>) -> Float<S> {
        let offset = point - self.0;
        let beside = positive::<S>(offset.x.mul_add(offset.x, offset.y * offset.y).sqrt() - self.1);
        let above = positive::<S>(offset.z);
        beside.mul_add(beside, above * above)
    }

    #[inline(always)]
    fn is_apart(&self, _: S, cuboid: &Cuboid, link: &SimdFrame<S>) -> Mask<S> {
        cuboid.bottom(link).simd_gt(self.0.z)
    }
}

/// The arm's spheres where its joints have put them.
pub struct Arm<'a, S: Simd> {
    simd: S,
    robot: &'a Robot,
    links: &'a Links<S>,
    /// The middles of the limbs' bounds, and of the groups'.
    limbs: &'a [Vector<S>],
    bounds: &'a [Vector<S>],
    /// Empty, or [`Cuboid::all`].
    cuboids: &'a [Cuboid],
}

impl<'a, S: Simd> Arm<'a, S> {
    /// `middles` is room for one of each limb and each group.
    #[inline(always)]
    pub fn new(simd: S, robot: &'a Robot, links: &'a Links<S>, middles: &'a mut [Vector<S>]) -> Self {
        let (limbs, bounds) = middles.split_at_mut(robot.limbs.len());
        for (middle, limb) in limbs.iter_mut().zip(&robot.limbs) {
            let link = links[limb.link];
            *middle = link.place(simd, limb.bound.center);
            for (bound, group) in bounds[limb.groups.clone()].iter_mut().zip(&robot.groups[limb.groups.clone()]) {
                *bound = link.place(simd, group.bound.center);
            }
        }
        Self { simd, robot, links, limbs, bounds, cuboids: &[] }
    }

    /// With the robot's [`Cuboid::all`], which spare many checks and change no answer.
    #[inline(always)]
    pub fn with_cuboids(self, cuboids: &'a [Cuboid]) -> Self {
        Self { cuboids, ..self }
    }

    /// Whether some lane of `asked` may touch `shape`, by the cuboid at this place.
    #[inline(always)]
    fn may_touch(&self, shape: &impl Collider<S>, cuboid: usize, link: usize, asked: Mask<S>) -> bool {
        asked.any_true()
            && match self.cuboids.get(cuboid) {
                Some(cuboid) => (asked & !shape.is_apart(self.simd, cuboid, &self.links[link])).any_true(),
                None => true,
            }
    }

    /// The lanes of `asked` in which one of those groups touches `shape`.
    #[inline(always)]
    fn touches(&self, shape: &impl Collider<S>, which: GroupFilter, asked: Mask<S>) -> Mask<S> {
        let mut clear = asked;
        for (number, (limb, &middle)) in self.robot.limbs.iter().zip(self.limbs).enumerate() {
            if which.skips(limb) {
                continue;
            }
            let close = clear & shape.distance_squared(middle).simd_lt(limb.bound.radius.powi(2));
            if !self.may_touch(shape, number, limb.link, close) {
                continue;
            }
            for number in limb.groups.clone() {
                let group = &self.robot.groups[number];
                let close = clear & shape.distance_squared(self.bounds[number]).simd_lt(group.bound.radius.powi(2));
                if which.takes(group) && self.may_touch(shape, self.limbs.len() + number, group.link, close) {
                    for sphere in &group.spheres {
                        let center = self.links[group.link].place(self.simd, sphere.center);
                        clear &= shape.distance_squared(center).simd_ge(sphere.radius.powi(2));
                    }
                }
            }
        }
        asked & !clear
    }

    #[inline(always)]
    pub fn touches_world(&self, world: &World, which: GroupFilter, asked: Mask<S>) -> Mask<S> {
        let mut hit = self.touches(&FloorPlane, GroupFilter::Free, asked);
        for solid in &world.solids {
            hit |= self.touches(&Boxes::splat(self.simd, solid), which, asked & !hit);
        }
        if !world.cloud.is_empty() {
            hit |= self.touches_cloud(&world.cloud, which, asked & !hit);
        }
        hit
    }

    /// The lanes in which the arm or its column touches the moving part.
    #[inline(always)]
    pub fn touches_part(&self, part: &Boxes<S>, asked: Mask<S>) -> Mask<S> {
        let mut hit = Mask::<S>::splat(self.simd, false);
        if let Some(column) = self.robot.column() {
            let top = self.links[0].origin;
            let around = part.upright();
            let Vector { x, y, .. } = around.outside(top);
            let beside = x.mul_add(x, y * y).simd_lt((column.radius + COLUMN_GAP).powi(2));
            hit = asked & beside & (around.center.z - around.half.z).simd_lt(top.z + COLUMN_GAP);
        }
        hit | self.touches(part, GroupFilter::All, asked & !hit)
    }

    /// The lanes in which the arm touches itself or its column.
    #[inline(always)]
    pub fn touches_itself(&self, joints: &Positions<S>, asked: Mask<S>) -> Mask<S> {
        let mut clear = asked;
        if let Some(column) = self.robot.column() {
            clear &= !self.touches(&ColumnShape(self.links[0].origin, column.radius), GroupFilter::Free, asked);
        }
        for (near, &middle) in self.robot.limbs.iter().zip(self.limbs) {
            for (far, pairs) in &near.meets {
                let far_middle = self.limbs[*far];
                let far_radius = self.robot.limbs[*far].bound.radius;
                if !(clear & overlap(middle, far_middle, near.bound.radius + far_radius)).any_true() {
                    continue;
                }
                // The pairs of one near group follow each other, so its bound is tested once against the far limb's.
                let mut group = usize::MAX;
                let mut is_close = false;
                for pair in pairs {
                    if pair.near != group {
                        group = pair.near;
                        let radii = self.robot.groups[group].bound.radius + far_radius;
                        is_close = (clear & overlap(self.bounds[group], far_middle, radii)).any_true();
                    }
                    if is_close {
                        clear &= !self.pair_touches(pair, joints, clear);
                    }
                }
            }
        }
        asked & !clear
    }

    #[inline(always)]
    fn pair_touches(&self, pair: &GroupPair, joints: &Positions<S>, mut asked: Mask<S>) -> Mask<S> {
        let mut hit = Mask::<S>::splat(self.simd, false);
        if let Some((joint, position)) = pair.only_below {
            asked &= joints[joint].simd_lt(position);
            if !asked.any_true() {
                return hit;
            }
        }
        let near = &self.robot.groups[pair.near];
        let far = &self.robot.groups[pair.far];
        let far_bound = self.bounds[pair.far];
        asked &= overlap(self.bounds[pair.near], far_bound, near.bound.radius + far.bound.radius - pair.slack);
        if !asked.any_true() {
            return hit;
        }
        // In the near link's frame its spheres need no placing, and most of them are far from the other group.
        let far_in_near = self.links[near.link].locate(far_bound);
        for sphere in &near.spheres {
            let local = Vector::splat(self.simd, sphere.center);
            if (asked & overlap(local, far_in_near, sphere.radius + far.bound.radius - pair.slack)).any_true() {
                let center = self.links[near.link].place(self.simd, sphere.center);
                hit |= asked & self.group_touches_ball(far, center, sphere.radius - pair.slack);
            }
        }
        hit
    }

    #[inline(always)]
    fn group_touches_ball(&self, group: &SphereGroup, center: Vector<S>, radius: f32) -> Mask<S> {
        let local = self.links[group.link].locate(center);
        let mut hit = Mask::<S>::splat(self.simd, false);
        for sphere in &group.spheres {
            hit |= overlap(local, Vector::splat(self.simd, sphere.center), sphere.radius + radius);
        }
        hit
    }

    /// The field clears most groups, and most spheres of the rest. Only what it leaves in doubt meets the points.
    #[inline(always)]
    fn touches_cloud(&self, cloud: &Cloud, which: GroupFilter, asked: Mask<S>) -> Mask<S> {
        let mut clear = asked.to_bitmask();
        let mut near = Vec::new();
        for (group, &bound) in self.robot.groups.iter().zip(self.bounds) {
            if !which.takes(group) {
                continue;
            }
            let close = cloud.field.may_hold(self.simd, bound, group.bound.radius + POINT_RADIUS);
            for sphere in &group.spheres {
                if close & clear == 0 {
                    break;
                }
                let center = self.links[group.link].place(self.simd, sphere.center);
                let reach = sphere.radius + POINT_RADIUS;
                let mut waiting = close & clear & cloud.field.may_hold(self.simd, center, reach);
                while waiting != 0 {
                    let leader = waiting.trailing_zeros() as usize;
                    let middle = center.lane(leader);
                    let with_leader = overlap(center, Vector::splat(self.simd, middle), SHARED_SEARCH);
                    let mut lanes = waiting & (with_leader.to_bitmask() | 1 << leader);
                    waiting &= !lanes;
                    let mut low = Vec3::MAX;
                    let mut high = Vec3::MIN;
                    let mut rest = lanes;
                    while rest != 0 {
                        let place = Vec3::from(center.lane(rest.trailing_zeros() as usize));
                        (low, high, rest) = (low.min(place), high.max(place), rest & (rest - 1));
                    }
                    cloud.near(low - (reach + SLACK), high + (reach + SLACK), &mut near);
                    for &row in &near {
                        for &point in row {
                            let point = Vector::splat(self.simd, point);
                            if lanes & overlap(center, point, reach + SLACK).to_bitmask() != 0 {
                                clear &= !self.group_touches_ball(group, point, POINT_RADIUS).to_bitmask();
                                lanes &= clear;
                            }
                        }
                    }
                    waiting &= clear;
                }
            }
        }
        asked & !Mask::<S>::from_bitmask(self.simd, clear)
    }
}

#[inline(always)]
fn overlap<S: Simd>(a: Vector<S>, b: Vector<S>, radii: f32) -> Mask<S> {
    (a - b).length_squared().simd_lt(radii * radii.abs())
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use rand_distr::UnitSphere;

    use super::*;
    use crate::robot::kinematics::forward;
    use crate::robot::{Joints, MAX_AXES};

    /// The lanes that touch the points: by the index, and by trying every point with every sphere.
    fn touching<S: Simd>(simd: S, postures: &[Joints], points: &[[f32; 3]], widest: f32) -> [u64; 2] {
        let robot = Robot::panda();
        let zero = Vector::splat(simd, [0.0; 3]);
        let joints = std::array::from_fn(|joint| Float::<S>::from_fn(simd, |lane| postures[lane][joint]));
        let mut links = [SimdFrame::upright(simd, zero, zero.x, splat(simd, 1.0)); MAX_AXES + 1];
        forward(simd, robot, &joints, &mut links);
        let mut bounds = vec![zero; robot.limbs.len() + robot.groups.len()];
        let arm = Arm::new(simd, robot, &links, &mut bounds);
        let indexed = arm.touches_cloud(&Cloud::new(points, widest), GroupFilter::All, Mask::<S>::splat(simd, true));
        let pairs = robot.groups.iter().flat_map(|group| points.iter().map(move |&point| (group, point)));
        let hits = pairs.map(|(group, point)| arm.group_touches_ball(group, Vector::splat(simd, point), POINT_RADIUS));
        [indexed.to_bitmask(), hits.fold(0, |lanes, hit| lanes | hit.to_bitmask())]
    }

    /// Whether one posture touches the part, the floor and itself: with the cuboids, and without.
    fn with_and_without_cuboids<S: Simd>(simd: S, random: &mut Xoshiro256PlusPlus) -> [[bool; 3]; 2] {
        let robot = Robot::panda();
        let joints = robot.any_posture(random).map(|position| splat(simd, position));
        let [heading, tilt] = [(); 2].map(|()| <[f32; 2]>::from(random.random_range(-3.0_f32..3.0).sin_cos()));
        let [[sin, cos], tilt] = [heading, tilt].map(|angle| angle.map(|it| splat(simd, it)));
        let top = Vector::splat(simd, [0.0, 0.0, 0.1]);
        let mut links = [SimdFrame::upright(simd, top, top.x, splat(simd, 1.0)); MAX_AXES + 1];
        let hand = forward(simd, robot, &joints, &mut links);
        let center = hand.origin + Vector::splat(simd, [(); 3].map(|()| random.random_range(-0.3..0.3)));
        let half = Vector::splat(simd, [0.01, 0.2, 0.3]);
        let part = Boxes { center, half, sin, cos, tilt: random.random_bool(0.5).then_some(tilt) };
        let mut middles = vec![top; robot.limbs.len() + robot.groups.len()];
        let all = Mask::<S>::splat(simd, true);
        [Cuboid::all(robot), Vec::new()].map(|cuboids| {
            let arm = Arm::new(simd, robot, &links, &mut middles).with_cuboids(&cuboids);
            let floor = arm.touches(&FloorPlane, GroupFilter::Free, all);
            [arm.touches(&part, GroupFilter::All, all), floor, arm.touches_itself(&joints, all)].map(|it| it.any_true())
        })
    }

    #[test]
    fn the_cuboids_change_no_answer() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut hits = [0; 3];
        for _ in 0..5000 {
            let [with, without] = dispatch!(Level::baseline(), simd => with_and_without_cuboids(simd, &mut random));
            assert_eq!(with, without);
            hits.iter_mut().zip(with).for_each(|(hits, is_hit)| *hits += u32::from(is_hit));
        }
        assert!(hits.iter().all(|hits| (50..4500).contains(hits)), "{hits:?}");
    }

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 600, ..Default::default() })]

            /// The points lie just inside or outside the first lane's spheres. A far one makes the field's cells larger.
            #[test]
            fn the_index_finds_just_the_lanes_that_brute_force_finds(
                seed: u64,
                count in 1_usize..40,
                spread in prop::sample::select(vec![0.0_f32, 0.01, 0.1, 2.0]),
                gap in prop::sample::select(vec![1e-7_f32, 1e-3, 0.03]),
                widest in 0.02_f32..0.2,
                far in prop::option::weighted(0.1, prop::array::uniform3(-4.0_f32..4.0)),
            ) {
    let robot = Robot::panda();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
                let mut postures = [robot.any_posture(&mut random); 16];
                for position in postures[1..].as_flattened_mut() {
                    *position += spread * random.random_range(-1.0..1.0);
                }
                let links = robot.posture(&postures[0]).base_from_link;
                let spheres = robot.groups.iter().flat_map(|group| group.spheres.iter().map(|it| (group.link, it)));
                let balls: Vec<(Vec3, f32)> = spheres
                    .map(|(link, it)| (links[link].transform_point3(it.center.into()), it.radius + POINT_RADIUS))
                    .collect();
                let grazing = std::iter::repeat_with(|| {
                    let (center, reach) = balls[random.random_range(0..balls.len())];
                    center
                        + Vec3::from(random.sample::<[f32; 3], _>(UnitSphere))
                            * (reach + gap * random.random_range(-0.1..1.0))
                });
                let is_shallow = |point: &Vec3| balls.iter().all(|(center, reach)| center.distance(*point) > reach - gap);
                let points: Vec<[f32; 3]> = grazing.filter(is_shallow).take(count).map(Vec3::into).chain(far).collect();
                for level in [Level::baseline(), Level::new()] {
                    let [indexed, all] = dispatch!(level, simd => touching(simd, &postures, &points, widest));
                    prop_assert_eq!(indexed, all);
                }
            }
        }
}
