//! What a robot stands on, by the shapes and joints at its bottom.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec2, Vec3};
use leeway_shared::plan::robot::cover::bounds;
use leeway_shared::plan::robot::{Column, Drive, Footprint, Mount, Wheels};
use urdf_rs::{Geometry, JointType};

use super::error::BaseDoubt;
use super::meshes::Meshes;
use super::shapes::{Shape, Shapes, corners, points, visuals};
use super::tree::Tree;

/// A wheel's radius is within these, in metres.
const RADII: std::ops::Range<f32> = 0.015..0.6;
/// A round shape fills at least this share of its circle's diameter, both upright and level.
const ROUND: f32 = 0.88;
/// The sine of the angle within which two directions count as the same.
const ALIGNED: f32 = 0.1;
/// Wheels on one floor or on one axle differ by less than this, in metres.
const SAME_PLACE: f32 = 0.03;
/// A base has wheels that are at least this far apart.
const MIN_TRACK: f32 = 0.08;
/// At most so many joints, for suspension and steering, lie between the chassis and a wheel's own.
const MAX_JOINTS_ABOVE_WHEEL: usize = 2;
/// Wheels with less than this share of the largest one's radius only carry the base.
const DRIVEN_SHARE: f32 = 0.8;
/// What hangs this far under the root link is a stand, in metres.
const MIN_STAND: f32 = 0.15;
/// An arm's own foot is no longer, wider or higher than this.
const MAX_FOOT: f32 = 0.45;
/// A base that goes everywhere has slides with at least this range, and turns or steers by at least this.
const MIN_SLIDE_RANGE: f32 = 2.0;
const MIN_TURN_RANGE: f32 = PI - ALIGNED;
/// A caster's hub trails its swivel by more than this.
const MIN_TRAIL: f32 = 0.005;
/// Words for what a robot drives on.
const RUNNING_GEAR: [&str; 8] = ["wheel", "wheels", "track", "tracks", "tread", "crawler", "caster", "castor"];
/// Words for wheels that roll sideways too, in the names of their links, their meshes or the simulator's plugins.
const SIDEWAYS: [&str; 4] = ["mecanum", "omni", "planar_move", "holonomic"];

/// What the file shows of a robot's base.
pub struct Base {
    /// Whether each node's joint belongs to the base, and so to no arm: wheels, their steering and virtual joints.
    pub owns: Vec<bool>,
    /// The links that stay put on the base.
    chassis: Vec<usize>,
    wheels: Vec<Wheel>,
    virtual_joints: Vec<usize>,
    /// Whether virtual joints move it over the floor.
    is_planar: bool,
    /// Whether names say that its wheels roll sideways.
    rolls_sideways: bool,
}

struct Wheel {
    node: usize,
    center: Vec3,
    /// Level.
    axle: Vec2,
    radius: f32,
    /// Whether the file gives it a joint.
    turns: bool,
    /// The joint that turns it about the vertical.
    swivel: Option<usize>,
    /// In the root's frame.
    shapes: Vec<Shape>,
}

impl Wheel {
    fn bottom(&self) -> f32 {
        self.center.z - self.radius
    }
}

impl Base {
    /// `plugins` are the files of the simulator's plugins.
    pub fn find(tree: &Tree, shapes: &Shapes, meshes: &Meshes, plugins: &[String]) -> Self {
        let frames = tree.frames(&tree.neutral());
        let virtual_joints = virtual_joints(tree, shapes, &frames);
        let mut owns: Vec<bool> = tree.all().map(|node| virtual_joints.contains(&node)).collect();
        let chassis: Vec<usize> = tree.all().filter(|&node| tree.joints_to(node).iter().all(|&it| owns[it])).collect();
        let lowest = |without: &[Wheel]| {
            let others = chassis.iter().copied().filter(|&node| without.iter().all(|wheel| wheel.node != node));
            corners(&shapes.placed(others, &frames)).map(|corner| corner.z).fold(f32::MAX, f32::min)
        };
        let bottom = lowest(&[]);
        let jointed = tree.all().filter_map(|node| jointed_wheel(tree, shapes, &frames, &owns, node, bottom));
        let mut wheels = on_floor(jointed.collect(), bottom + SAME_PLACE);
        // A file may give joints to its casters alone, or to none.
        if wheels.iter().all(|wheel| wheel.swivel.is_some()) {
            let discs = chassis.iter().filter_map(|&node| fixed_wheel(tree, shapes, meshes, &frames, node));
            let discs: Vec<Wheel> = discs.collect();
            let underside = lowest(&discs);
            wheels.extend(on_floor(discs, underside + 1e-3));
        }
        for wheel in wheels.iter().filter(|wheel| wheel.turns) {
            tree.joints_to(wheel.node).into_iter().chain(tree.below(wheel.node)).for_each(|node| owns[node] = true);
        }
        let mentions = |text: &str| SIDEWAYS.iter().any(|word| text.to_lowercase().contains(word));
        let is_sideways = |wheel: &Wheel| {
            let link = tree[wheel.node].link;
            let mut drawn =
                link.visual.iter().map(|it| &it.geometry).chain(link.collision.iter().map(|it| &it.geometry));
            let has_rollers = wheel.turns && tree.branches(wheel.node).count() > 2;
            has_rollers
                || mentions(&link.name)
                || drawn.any(|it| matches!(it, Geometry::Mesh { filename, .. } if mentions(filename)))
        };
        let rolls_sideways = wheels.iter().all(is_sideways) || plugins.iter().any(|plugin| mentions(plugin));
        let is_floating = |&node: &usize| tree[node].joint.is_some_and(|it| it.joint_type == JointType::Floating);
        let is_planar = !virtual_joints.iter().all(is_floating);
        Self { owns, chassis, wheels, virtual_joints, is_planar, rolls_sideways }
    }

    pub fn has_wheels(&self) -> bool {
        !self.wheels.is_empty()
    }

    /// `drive` overrides what the file shows.
    pub fn mount(&self, tree: &Tree, shapes: &Shapes, drive: Option<Drive>) -> Result<Mount, BaseDoubt> {
        let frames = tree.frames(&tree.neutral());
        let mut body = shapes.placed(self.chassis.iter().copied(), &frames);
        let underside = corners(&body).map(|corner| corner.z).fold(0.0, f32::min);
        // By ROS's convention (REP 120), a link called `base_footprint` is on the floor under a robot that moves.
        let footprint = self.chassis.iter().find(|&&node| tree[node].link.name.to_lowercase().contains("footprint"));
        let driven = self.driven();
        let shown = match (driven.is_empty(), self.is_planar) {
            (false, _) => Some(self.drive(tree, &driven)),
            (true, true) => Some(Drive::Omnidirectional),
            (true, false) => footprint.map(|_| Drive::Differential),
        };
        if drive.is_none() {
            self.check_moves_freely(tree, &frames)?;
        }
        let Some(drive) = drive.or(shown) else {
            if underside >= -MIN_STAND {
                self.check_is_foot(tree, &body, &frames)?;
            }
            let stand = Column { heights: [millimetres(-underside); 2], ..Column::USUAL };
            return Ok(Mount::Column(if underside < -MIN_STAND { stand } else { Column::USUAL }));
        };
        let marked = footprint.map(|&node| frames[node].translation.z);
        let floor = self.wheels.iter().map(Wheel::bottom).reduce(f32::min).or(marked).unwrap_or(underside);
        // With no chassis, a lift's own column is what stands on the floor.
        if body.is_empty() {
            body = shapes.placed(tree.all(), &frames);
        }
        body.extend(self.wheels.iter().flat_map(|wheel| wheel.shapes.clone()));
        let center = driven.iter().map(|wheel| wheel.center.truncate()).sum::<Vec2>() / driven.len().max(1) as f32;
        let rolling = driven.first().filter(|_| drive == Drive::Differential).map_or(Vec2::X, |it| it.axle.perp());
        let forward = if rolling.dot(Vec2::new(1.0, 0.1)) < 0.0 { -rolling } else { rolling };
        let low = points(&body).into_iter().filter(|point| point.z < floor + Footprint::HEIGHT);
        Ok(Mount::Wheeled(Wheels {
            drive,
            height: millimetres(-floor),
            center: center.to_array().map(|along| millimetres(along) as f32),
            forward: millimetres(forward.to_angle()) as f32,
            footprint: Footprint::around(low.map(Vec3::truncate).chain([center]).map(|point| (point, 0.0))),
        }))
    }

    /// Its virtual joints, or else its wheels, can take it everywhere.
    fn check_moves_freely(&self, tree: &Tree, frames: &[Affine3A]) -> Result<(), BaseDoubt> {
        let swivels = self.wheels.iter().filter_map(|wheel| wheel.swivel);
        let joints = if self.is_planar { self.virtual_joints.clone() } else { swivels.collect() };
        for joint in joints {
            let Some(motion) = tree[joint].motion else { continue };
            let range = motion.limits[1] - motion.limits[0];
            if range > 0.0 && range < if motion.slides { MIN_SLIDE_RANGE } else { MIN_TURN_RANGE } {
                return Err(BaseDoubt::Limited { joint: tree[joint].joint_name().into(), limits: motion.limits });
            }
        }
        let trails = |wheel: &Wheel| {
            let from_swivel = wheel.swivel.map(|joint| wheel.center - Vec3::from(frames[joint].translation));
            from_swivel.is_some_and(|offset| offset.truncate().perp_dot(wheel.axle).abs() > MIN_TRAIL)
        };
        let is_pushed = !self.is_planar && self.has_wheels() && self.wheels.iter().all(trails);
        if is_pushed { Err(BaseDoubt::OnlyCasters) } else { Ok(()) }
    }

    /// The chassis, whose shapes are `body`, is only an arm's foot, which a column can carry.
    fn check_is_foot(&self, tree: &Tree, body: &[Shape], frames: &[Affine3A]) -> Result<(), BaseDoubt> {
        if let Some(&node) = self.chassis.iter().find(|&&node| tree[node].has_word(&RUNNING_GEAR)) {
            return Err(BaseDoubt::RunningGear { link: tree[node].link.name.clone() });
        }
        if body.is_empty() {
            return Ok(());
        }
        let [low, high] = bounds(corners(body));
        let size = (high - low).max_element();
        if size > MAX_FOOT {
            return Err(BaseDoubt::Bulky { size });
        }
        let hangs = |joint: usize| {
            frames[tree[joint].parent].z_axis.z < ALIGNED - 1.0 && frames[joint].translation.z < (low.z + high.z) / 2.0
        };
        let first_joints: Vec<usize> = tree.branches(0).collect();
        if !first_joints.is_empty() && first_joints.into_iter().all(hangs) { Err(BaseDoubt::Hanging) } else { Ok(()) }
    }

    /// The largest of the wheels that don't swivel, or else all.
    fn driven(&self) -> Vec<&Wheel> {
        let straight = || self.wheels.iter().filter(|wheel| wheel.swivel.is_none());
        let largest = straight().map(|wheel| wheel.radius).fold(0.0, f32::max);
        let driven: Vec<&Wheel> = straight().filter(|wheel| wheel.radius >= DRIVEN_SHARE * largest).collect();
        if driven.len() > 1 { driven } else { self.wheels.iter().collect() }
    }

    /// Parallel axles are a skid-steered base unless names say otherwise, since any base can follow what that one can.
    fn drive(&self, tree: &Tree, driven: &[&Wheel]) -> Drive {
        let first = driven[0];
        let are_parallel = driven.iter().all(|wheel| wheel.axle.perp_dot(first.axle).abs() < ALIGNED);
        let share_axle =
            driven.iter().all(|it| (it.center - first.center).truncate().perp_dot(first.axle).abs() < SAME_PLACE);
        // A file may fix its casters' joints. Twin wheels on forks of their own still show what they are.
        let is_twin =
            |wheel: &&Wheel| driven.iter().filter(|it| tree[it.node].parent == tree[wheel.node].parent).count() == 2;
        let are_casters = driven.len() >= 6 && driven.iter().all(|wheel| !wheel.turns && is_twin(wheel));
        let steer = are_casters || driven.iter().all(|wheel| wheel.swivel.is_some());
        if steer || !are_parallel || !share_axle && (self.rolls_sideways || self.is_planar) {
            Drive::Omnidirectional
        } else {
            Drive::Differential
        }
    }
}

/// Rounded to thousandths, with no negative zero.
fn millimetres(length: f32) -> f64 {
    (f64::from(length) * 1e3).round() / 1e3 + 0.0
}

/// The joints by which a file moves the whole robot, with nothing solid before them: a planar or floating joint, or
/// two level slides and a turn about the vertical.
fn virtual_joints(tree: &Tree, shapes: &Shapes, frames: &[Affine3A]) -> Vec<usize> {
    let carries_all = |node: &usize| !shapes.any(tree.all().filter(|other| !tree.below(*node).contains(other)));
    let is_joint = |node: &usize| tree[*node].motion.is_some() || tree[*node].has_several_axes();
    let first: Vec<usize> = tree.all().filter(is_joint).take_while(carries_all).take(3).collect();
    let kinds = first.iter().filter_map(|&node| Some((tree[node].motion?, frames[node])));
    let rises: Vec<(bool, f32)> =
        kinds.map(|(it, frame)| (it.slides, frame.transform_vector3(it.axis).z.abs())).collect();
    let slides = rises.iter().filter(|&&(slides, rise)| slides && rise < ALIGNED).count();
    let turns = rises.iter().filter(|&&(slides, rise)| !slides && rise > 1.0 - ALIGNED).count();
    match first.first() {
        Some(&node) if tree[node].has_several_axes() => vec![node],
        _ if slides == 2 && turns == 1 => first,
        _ => Vec::new(),
    }
}

/// A body that turns for ever about a level axis through its middle. One with no shape must be called a wheel, and
/// reaches down to the root link's origin or to the chassis' `underside`.
fn jointed_wheel(
    tree: &Tree,
    shapes: &Shapes,
    frames: &[Affine3A],
    is_virtual: &[bool],
    node: usize,
    underside: f32,
) -> Option<Wheel> {
    let motion = tree[node].motion.filter(|it| !it.slides && it.limits[1] - it.limits[0] >= TAU - ALIGNED)?;
    let axis = frames[node].transform_vector3(motion.axis);
    let above: Vec<usize> = tree.joints_to(tree[node].parent).into_iter().filter(|&it| !is_virtual[it]).collect();
    if axis.z.abs() > ALIGNED || above.len() > MAX_JOINTS_ABOVE_WHEEL {
        return None;
    }
    let is_upright = |&joint: &usize| {
        tree[joint]
            .motion
            .is_some_and(|it| !it.slides && frames[joint].transform_vector3(it.axis).z.abs() > 1.0 - ALIGNED)
    };
    let shapes = shapes.placed(tree.below(node), frames);
    let axle = axis.truncate().normalize();
    let hub = Vec3::from(frames[node].translation);
    let radius = if shapes.is_empty() && tree[node].is_called(&["wheel"]) {
        (hub.z - underside.min(0.0)).max(RADII.start)
    } else {
        let outline = Outline::of(&shapes, axle)?;
        Some(outline.radius).filter(|radius| (outline.middle - hub).cross(axis).length() < (1.0 - ROUND) * radius)?
    };
    Some(Wheel {
        node,
        center: hub,
        axle,
        radius,
        turns: true,
        swivel: above.iter().copied().rfind(is_upright),
        shapes,
    })
}

/// A link of the chassis that is an upright disc, by its visual shape if it has no other.
fn fixed_wheel(tree: &Tree, shapes: &Shapes, meshes: &Meshes, frames: &[Affine3A], node: usize) -> Option<Wheel> {
    let own = if shapes.any([node]) { shapes.of(node).to_vec() } else { visuals(tree[node].link, meshes).ok()? };
    let shapes: Vec<Shape> = own.iter().map(|shape| shape.moved(frames[node])).collect();
    let axes = Vec3::AXES.map(|axis| frames[node].transform_vector3(axis));
    axes.into_iter().filter(|axis| axis.z.abs() < ALIGNED).find_map(|axis| {
        let axle = axis.truncate().normalize();
        let Outline { middle, radius, is_round } = Outline::of(&shapes, axle)?;
        let is_thin = corners(&shapes).all(|corner| (corner - middle).dot(axis).abs() < ROUND * radius);
        let center = middle
            + (Vec3::from(frames[node].translation) - middle).project_onto_normalized(axis).clamp_length_max(radius);
        (is_round && is_thin).then(|| Wheel {
            node,
            center,
            axle,
            radius,
            turns: false,
            swivel: None,
            shapes: shapes.clone(),
        })
    })
}

/// Shapes as they look along an axle.
struct Outline {
    middle: Vec3,
    radius: f32,
    /// A file may put a box around a wheel.
    is_round: bool,
}

impl Outline {
    /// `None` unless they are as long as they are high, and of a wheel's size.
    fn of(shapes: &[Shape], axle: Vec2) -> Option<Self> {
        let root_from_wheel = Affine3A::from_rotation_z(axle.to_angle());
        let wheel_from_root = root_from_wheel.inverse();
        let outline: Vec<Vec3> = corners(shapes).map(|corner| wheel_from_root.transform_point3(corner)).collect();
        let [low, high] = bounds(outline.iter().copied());
        let middle = (low + high) / 2.0;
        let farthest = outline.iter().map(|&corner| (corner - middle).with_x(0.0).length()).reduce(f32::max)?;
        let half = (high - low) / 2.0;
        let is_even = half.y.min(half.z) > ROUND * half.y.max(half.z) && RADII.contains(&half.z);
        let is_round = half.z > ROUND * farthest;
        is_even.then(|| Self { middle: root_from_wheel.transform_point3(middle), radius: half.z, is_round })
    }
}

/// The lowest of these, if they reach under `ceiling` and are enough to roll on.
fn on_floor(mut wheels: Vec<Wheel>, ceiling: f32) -> Vec<Wheel> {
    let floor = wheels.iter().map(Wheel::bottom).fold(f32::MAX, f32::min);
    wheels.retain(|wheel| wheel.bottom() < floor + SAME_PLACE && floor < ceiling);
    let is_wide = wheels.iter().any(|wheel| wheel.center.distance(wheels[0].center) > MIN_TRACK);
    if is_wide { wheels } else { Vec::new() }
}
