//! Finds the gripper at the end of an arm by its shape, and with it the tool's frame: z out of the hand, y along the
//! fingers' travel, and the origin between their pads.

mod fingers;
mod jaws;
mod palm;
mod pinch;

use glam::{Affine3A, Mat3, Vec3};
use leeway_shared::plan::robot::cover::{bounds, cuboid, cylinder};
use leeway_shared::plan::robot::{Fingers, Gripper};

use self::fingers::WORKING_OPENING;
use self::palm::{FINGERTIP, Palm, along, axes};
use self::pinch::{BAR_RADIUS, MAX_DEPTH, Pinch};
use super::shapes::{Shape, Shapes};
use super::tree::Tree;

/// More joints than this on one body are no hand's.
const MAX_FINGERS: usize = 12;
/// Fixed fingers are no wider and no thicker than this at their tips, in metres.
const MAX_PRONG_WIDTH: f32 = 0.06;
const MAX_PRONG_THICKNESS: f32 = 0.04;
/// They reach at least this share as far from the wrist as any of the hand does.
const MIN_PRONG_REACH: f32 = 0.8;
/// Of several ways to see a fork, a later one must open this many times as wide.
const CLEARLY_WIDER: f64 = 1.2;
/// A body with fixed fingers reaches no farther from the wrist.
const MAX_HAND_LENGTH: f32 = 0.45;
/// A flange that is nearer than this to its joint doesn't show which way it faces.
const MIN_FLANGE_OFFSET: f32 = 0.03;
/// Endings of the names that makers give the point between the fingers.
const GRASP_POINTS: [&str; 5] = ["grasptarget", "grasp_target", "grasp_frame", "grasp_link", "tcp"];

/// Fingers hold a bar if they close to this gap, in metres: the bar, and on each side a soft pad that the file may lack.
const MAX_CLOSED_GAP: f32 = 2.0 * (BAR_RADIUS + 0.01);
/// Words in the names of a hand that holds by suction.
const SUCTION: [&str; 2] = ["suction", "vacuum"];

/// How far the fingers in a file close.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Closing {
    /// To this gap, in metres.
    Measured(f32),
    /// The file fixes them, or gives their joints no range.
    Assumed,
}

impl Closing {
    /// Whether they close on a bar only if they have pads that the file lacks.
    pub fn needs_pads(self) -> bool {
        matches!(self, Self::Measured(gap) if gap >= 2.0 * BAR_RADIUS)
    }

    /// Their gap, if it is too wide to hold a bar even so.
    pub(super) fn excessive_gap(self) -> Option<f32> {
        match self {
            Self::Measured(gap) if gap > MAX_CLOSED_GAP => Some(gap),
            _ => None,
        }
    }
}

/// What an arm ends in.
#[derive(Clone)]
pub struct Hand {
    /// The link that the user's tool point is given in.
    pub tip: usize,
    pub tip_from_tool: Affine3A,
    /// `None` if the file shows no two jaws that could hold a bar.
    pub gripper: Option<Gripper>,
    pub fingers: Option<Fingers>,
    /// `None` with no gripper.
    pub closing: Option<Closing>,
    /// The first joint of each finger.
    pub finger_roots: Vec<usize>,
    /// The fingers' leading joints, each with the position that their spheres are for.
    pub working: Vec<(usize, f32)>,
}

impl Hand {
    /// The hand on the body that `tip` belongs to. `given` is the user's tool frame in `tip`.
    pub fn find(tree: &Tree, shapes: &Shapes, tip: usize, given: Option<Affine3A>) -> Self {
        let body = tree.body(tip);
        let frames = tree.frames_in(body, &tree.neutral());
        let tip_from_palm = frames[tip].inverse();
        let palm = Palm { tree, shapes, body, given: given.map(|tool| frames[tip] * tool), frames };
        let finger_roots: Vec<usize> = tree.branches(body).filter(|&root| shapes.any(tree.below(root))).collect();
        let mut hand = Self {
            tip,
            tip_from_tool: Affine3A::IDENTITY,
            gripper: None,
            fingers: None,
            closing: None,
            finger_roots,
            working: Vec::new(),
        };
        let jointed = Some(&hand.finger_roots)
            .filter(|it| (1..=MAX_FINGERS).contains(&it.len()))
            .and_then(|it| fingers::measure(&palm, it));
        let tool = if let Some(jointed) = jointed {
            hand.gripper = Some(jointed.gripper);
            let is_assumed = jointed.fingers.is_range_assumed;
            hand.closing = Some(if is_assumed { Closing::Assumed } else { Closing::Measured(jointed.closed_gap) });
            hand.fingers = Some(jointed.fingers);
            hand.working = jointed.working;
            jointed.tool
        } else if let Some((tool, gripper)) = hand.finger_roots.is_empty().then(|| fork(&palm)).flatten() {
            hand.gripper = Some(gripper);
            hand.closing = Some(Closing::Assumed);
            tool
        } else {
            flange(&palm, tip)
        };
        Self { tip_from_tool: given.unwrap_or(tip_from_palm * tool), ..hand }
    }

    /// Shapes in the tip link for a gripper that the file lacks: its fingers, and a barrel from that link to its palm.
    pub fn described_shapes(&self, gripper: Gripper) -> Vec<Shape> {
        let [opening, depth, tip, width, thickness] =
            [gripper.opening, gripper.depth, gripper.tip, gripper.finger_width, gripper.finger_thickness]
                .map(|it| it as f32);
        let at = |y: f32, z: f32| self.tip_from_tool * Affine3A::from_translation(Vec3::new(0.0, y, z));
        let finger = |side: f32| {
            let middle = at(side * (opening.min(WORKING_OPENING) + thickness / 2.0), (tip - depth) / 2.0);
            Shape::new(middle, cuboid(Vec3::new(width, thickness, tip + depth)))
        };
        let length = (-self.tip_from_tool.inverse().translation.z - depth).max(thickness);
        let barrel = cylinder((opening + thickness).max(width / 2.0), length);
        vec![finger(-1.0), finger(1.0), Shape::new(at(0.0, -depth - length / 2.0), barrel)]
    }
}

/// The link of a body that tool points are given in: a grasp point, the link that its fingers hang from, `tool0`, or
/// else the one that all its others hang from.
pub fn usual_tip(tree: &Tree, body: usize) -> usize {
    let fingers: Vec<usize> = tree.branches(body).collect();
    let is_tool = |node: &usize| fingers.is_empty() && tree[*node].link.name.ends_with("tool0");
    let is_leaf = |node: &usize| tree.below(*node).len() == 1;
    let carried: Vec<usize> =
        if fingers.is_empty() { tree.below(body).filter(is_leaf).collect() } else { fingers.clone() };
    let carries_all = |node: &usize| carried.iter().all(|it| tree.below(*node).contains(it));
    let marked = tree.rigid_with(body).find(|&node| is_grasp_point(tree, node));
    marked.or(tree.rigid_with(body).find(is_tool)).or(tree.rigid_with(body).filter(carries_all).last()).unwrap_or(body)
}

fn is_grasp_point(tree: &Tree, node: usize) -> bool {
    GRASP_POINTS.iter().any(|ending| tree[node].link.name.to_lowercase().ends_with(ending))
}

/// Fingers that the file fixes: two slender prongs at the body's far end, along the axes of one of its links.
fn fork(palm: &Palm) -> Option<(Affine3A, Gripper)> {
    if palm.tree.rigid_with(palm.body).any(|node| palm.tree[node].is_called(&SUCTION)) {
        return None;
    }
    let points = palm.points(palm.tree.rigid_with(palm.body));
    let length = points.iter().map(|point| point.length()).reduce(f32::max).filter(|&it| it < MAX_HAND_LENGTH)?;
    let mut tried: Vec<Mat3> = Vec::new();
    // A finger's own frame may be askew, so the links nearest the wrist come first.
    let reach = |node: usize| palm.frames[node].translation.length();
    let mut links: Vec<usize> = palm.tree.rigid_with(palm.body).collect();
    links.sort_by(|&a, &b| reach(a).total_cmp(&reach(b)));
    for frame in links.into_iter().map(|node| palm.frames[node]) {
        let [x, y, z] = Vec3::AXES.map(|axis| frame.transform_vector3(axis));
        let turns =
            [[z, y], [z, x], [x, y], [x, z], [y, z], [y, x]].into_iter().flat_map(|[z, y]| [axes(z, y), axes(-z, y)]);
        for turn in turns.flatten() {
            let is_same = |it: &Mat3| it.z_axis.dot(turn.z_axis) > 0.9999 && it.y_axis.dot(turn.y_axis).abs() > 0.9999;
            if !tried.iter().any(is_same) {
                tried.push(turn);
            }
        }
    }
    if let Some(given) = palm.given {
        tried = vec![given.matrix3.into()];
    }
    let measure = |axes: Mat3| {
        let end = points.iter().map(|point| point.dot(axes.z_axis)).fold(0.0, f32::max);
        let points = (end > MIN_PRONG_REACH * length).then(|| along(axes, &points))?;
        let pinch = Pinch::of_fork(&points).filter(|pinch| !pinch.are_cups(&points))?;
        let is_slender = pinch.width() < MAX_PRONG_WIDTH && pinch.thickness() < MAX_PRONG_THICKNESS;
        let [shorter, longer] = pinch.ends();
        let tool = palm.tool_point(axes, &pinch, [shorter, longer], 0.0);
        let gripper = pinch.gripper(&points, tool, longer, pinch.gap() / 2.0)?;
        let has_palm = gripper.depth < f64::from(MAX_DEPTH - BAR_RADIUS);
        let is_fork = is_slender && has_palm && pinch.gap() > 2.0 * BAR_RADIUS && longer - shorter < BAR_RADIUS;
        is_fork.then(|| (Affine3A::from_mat3_translation(axes, axes * tool), gripper))
    };
    let forks = tried.into_iter().filter_map(measure);
    forks.reduce(|best, next| if next.1.opening > CLEARLY_WIDER * best.1.opening { next } else { best })
}

/// The tool's frame where no gripper is seen: just short of the arm's end, facing away from the wrist.
fn flange(palm: &Palm, tip: usize) -> Affine3A {
    let points = palm.points(palm.tree.below(palm.body));
    let [low, high] = bounds(points.iter().copied());
    let frame = palm.frames[tip];
    let origin = Vec3::from(frame.translation);
    let wrist = &palm.tree[palm.body];
    let axis = wrist.motion.map_or(Vec3::Z, |motion| motion.axis);
    let from_forearm = -Vec3::from(wrist.origin.inverse().translation);
    let middle = if points.is_empty() { Vec3::ZERO } else { (low + high) / 2.0 };
    let shown = [origin, middle].into_iter().find(|offset| offset.length() > MIN_FLANGE_OFFSET);
    let outward = shown.unwrap_or(if from_forearm.dot(axis) < -1e-3 { -axis } else { axis });
    let z = palm.snapped(outward, tip, 1.0);
    let turn = [frame.y_axis, frame.z_axis].into_iter().find_map(|y| axes(z, y.into())).unwrap_or(Mat3::IDENTITY);
    let end = points.iter().map(|&point| (point - origin).dot(z)).fold(0.0, f32::max);
    let out = if is_grasp_point(palm.tree, tip) { 0.0 } else { (end - FINGERTIP).max(0.0) };
    Affine3A::from_mat3_translation(turn, origin + z * out)
}
