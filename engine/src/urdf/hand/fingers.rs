//! Measures a gripper with joints, by closing its jaws in small steps.

use glam::{Affine3A, Vec3};
use leeway_shared::plan::robot::{Fingers, Gripper};

use super::jaws::Jaws;
use super::palm::{Palm, along};
use super::pinch::{BAR_RADIUS, Pinch};

/// The fingers close in this many steps.
const STEPS: usize = 64;
/// Each finger's spheres are for this distance from the tool's axis, in metres.
pub const WORKING_OPENING: f32 = 0.02;
/// Fingers that swing open count as open only until their tips have drawn back by this share of their gap, or by a
/// length within these.
const MAX_RETREAT_SHARE: f32 = 0.25;
const MAX_RETREATS: [f32; 2] = [0.02, 0.035];
/// A lone jaw opens by at least this, and is at least this long.
const MIN_JAW_TRAVEL: f32 = 0.01;
const MIN_JAW_LENGTH: f32 = 0.03;
/// The most openings that are stored.
const STORED_STEPS: usize = 8;

/// A gripper with joints.
pub struct Jointed {
    /// In the palm's frame.
    pub tool: Affine3A,
    pub gripper: Gripper,
    pub fingers: Fingers,
    /// The least gap between the pads as they close, in metres.
    pub closed_gap: f32,
    /// The leading joints, each with its position at the working opening.
    pub working: Vec<(usize, f32)>,
}

/// `roots` are the first joints of the fingers, of which there is at least one.
pub fn measure(palm: &Palm, roots: &[usize]) -> Option<Jointed> {
    let jaws = Jaws::new(palm, roots);
    let tree = palm.tree;
    let leaders = tree.leaders(jaws.joints());
    let (straight, closing) = jaws.in_line(&leaders);
    let mut half_open = straight.clone();
    for &leader in &closing {
        half_open[leader] = jaws.range(leader).iter().sum::<f32>() / 2.0;
    }
    let axes = match palm.given {
        Some(given) => given.matrix3.into(),
        None => jaws.axes(&half_open)?,
    };
    let sides = jaws.sides(axes, &half_open);
    let ends: Vec<[f32; 2]> = closing.iter().map(|&it| jaws.open_and_closed(it, axes, &sides, &straight)).collect();
    let positions_at = |step: usize| {
        let mut positions = half_open.clone();
        for (&leader, [open, closed]) in closing.iter().zip(&ends) {
            positions[leader] = open + (closed - open) * step as f32 / STEPS as f32;
        }
        positions
    };
    let fixed = along(axes, &jaws.fixed);
    let jaws_at = |step: usize| jaws.points_at(axes, &sides, &positions_at(step), &fixed);
    let pinch_at = |step: usize| Pinch::of(jaws_at(step).each_ref().map(Vec::as_slice));
    let pinches: Vec<Pinch> = (0..=STEPS).map(pinch_at).collect::<Option<_>>()?;
    let [widest, on_bar] = useful_steps(&pinches)?;
    let miss = |step: &usize| (pinches[*step].gap() / 2.0 - WORKING_OPENING).abs();
    let working = (widest..=on_bar).min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
    let [shorter, longer] = pinches[on_bar].ends();
    let approaching = if roots.len() == 1 { working } else { widest };
    let retreat = (shorter - pinches[approaching].ends()[0]).max(0.0);
    let foremost = palm.foremost(axes).max(longer).max(pinches[working].ends()[1]);
    let tool = palm.tool_point(axes, &pinches[working], [shorter, foremost], retreat);

    let moves = [0, 1].map(|side| sides.contains(&side));
    let from_axis = |step: usize, is_moving: bool| {
        let [first, second] = pinches[step].faces();
        let distances = [tool.y - first, second - tool.y].into_iter().zip(moves);
        distances.filter(|(_, moves)| *moves == is_moving).map(|(distance, _)| distance).fold(f32::MAX, f32::min)
    };
    let row = |step: usize| Vec::from_iter(leaders.iter().map(|&leader| positions_at(step)[leader]));
    let mut steps: Vec<(f32, Vec<f32>)> = Vec::new();
    let stride = (on_bar - widest).div_ceil(STORED_STEPS).max(1);
    for step in (widest..=on_bar).rev().filter(|step| (step - widest) % stride == 0 || *step == on_bar) {
        if steps.last().is_none_or(|(last, _)| from_axis(step, true) > *last) {
            steps.push((from_axis(step, true), row(step)));
        }
    }
    let opening = steps.last()?.0.min(from_axis(working, false));
    let is_sound = if roots.len() == 1 {
        let pivot = axes.transpose() * Vec3::from(palm.frames[roots[0]].translation);
        let is_long = tree[roots[0]].motion?.slides || shorter - pivot.z > MIN_JAW_LENGTH;
        is_long && pinches[widest].gap() - pinches[on_bar].gap() > MIN_JAW_TRAVEL
    } else {
        fixed.iter().all(|point| point.z < shorter)
    };
    let hand = [jaws_at(approaching).concat(), fixed.clone(), along(axes, &palm.solid_points(axes * tool))].concat();
    let gripper = pinches[working].gripper(&hand, tool, longer, opening).filter(|_| is_sound)?;
    let shut = (on_bar..=STEPS).find(|&step| pinches[step].gap() <= 0.0).unwrap_or(STEPS);
    Some(Jointed {
        tool: Affine3A::from_mat3_translation(axes, axes * tool),
        gripper,
        closed_gap: pinches[on_bar..].iter().map(Pinch::gap).fold(f32::MAX, f32::min).max(0.0),
        fingers: Fingers {
            joints: leaders.iter().map(|&leader| tree[leader].joint_name().into()).collect(),
            steps,
            closed: row(shut),
            is_range_assumed: closing.iter().any(|&leader| jaws.range(leader) != tree[leader].limits()),
        },
        working: leaders.iter().copied().zip(row(working)).collect(),
    })
}

/// The step at which the jaws are widest, and the one at which they meet a bar, or come nearest to it.
fn useful_steps(pinches: &[Pinch]) -> Option<[usize; 2]> {
    let fits_bar = |step: usize| pinches.get(step).is_some_and(|pinch| pinch.gap() >= 2.0 * BAR_RADIUS);
    let reach = |step: &usize| pinches[*step].ends()[0];
    let meetings = (0..pinches.len()).filter(|&step| fits_bar(step) && !fits_bar(step + 1));
    let on_bar = meetings.max_by(|a, b| reach(a).total_cmp(&reach(b)))?;
    let opens = |step: &usize| {
        let gap = pinches[*step].gap();
        fits_bar(*step)
            && reach(&on_bar) - reach(step) < (MAX_RETREAT_SHARE * gap).clamp(MAX_RETREATS[0], MAX_RETREATS[1])
    };
    let widest = (0..on_bar).rev().take_while(opens).max_by(|&a, &b| pinches[a].gap().total_cmp(&pinches[b].gap()));
    Some([widest.unwrap_or(on_bar), on_bar])
}
