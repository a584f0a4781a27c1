//! Checks postures a pack of lanes at a time, at one of several margins.
//!
//! The postures of a motion are dealt to the lanes like the teeth of a rake, as in VAMP (Thomason, Kingston and Kavraki,
//! 2024): the first pack already spans the whole motion, so a blocked one is usually found out at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::envelope::{UncertainBox, levers, moving_links, padded, with_open_fingers};
use crate::collision::arm::{Arm, Boxes, GroupFilter};
use crate::collision::world::{Solid, World};
use crate::robot::kinematics::{Links, Positions, forward};
use crate::robot::simd::{Float, Mask, SimdFrame, Vector, lesser, splat};
use crate::robot::{Joints, MAX_AXES, MAX_JOINTS, Robot};
use crate::seq_ik::Cause;
use crate::trial::Start;

/// The margins that are kept from obstacles and the part, in metres, from the one that is wanted down to none.
pub const MARGINS: [f32; 4] = [0.04, 0.025, 0.01, 0.0];
/// The share of the part's error that is allowed for along with each.
const ERROR_SHARES: [f32; 4] = [1.0, 1.0, 0.5, 0.0];
/// The margin that is wanted around each link, against the others.
const SELF_MARGIN: f32 = 0.005;

/// How much margin is given up. Each field counts steps down from the widest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leniency {
    /// A place in [`MARGINS`].
    pub around: usize,
    /// From the robot itself: 0 keeps a margin, 1 keeps none, and 2 checks nothing.
    pub itself: usize,
}

impl Leniency {
    /// No margin at all.
    pub const MOST: Self = Self { around: MARGINS.len() - 1, itself: 1 };
    /// Every margin, for a robot that isn't checked against itself.
    pub const AROUND_ONLY: Self = Self { around: 0, itself: 2 };

    pub fn max(self, other: Self) -> Self {
        Self { around: self.around.max(other.around), itself: self.itself.max(other.itself) }
    }

    /// One step more, for a check that is finer than the one before.
    pub fn relaxed(self) -> Self {
        Self { around: (self.around + 1).min(Self::MOST.around), itself: self.itself.max(1) }
    }
}

/// The arm's moving links and the part's boxes, at one margin.
#[derive(Clone, Debug)]
struct Envelope {
    arm: Robot,
    part: Vec<Solid>,
}

/// An arm and a part that stands still, at every margin.
#[derive(Clone, Debug)]
pub struct Space {
    /// By [`Leniency::around`].
    envelopes: [Envelope; MARGINS.len()],
    /// By [`Leniency::itself`].
    bodies: [Robot; 2],
    /// See [`levers`].
    pub levers: Joints,
}

/// Some postures, in order.
#[derive(Clone, Copy)]
pub enum Postures<'a> {
    List(&'a [Joints]),
    /// The ends of this many equal steps along a straight line, with the line's beginning.
    Line {
        from: &'a Joints,
        to: &'a Joints,
        steps: usize,
    },
}

impl Postures<'_> {
    fn count(self) -> usize {
        match self {
            Self::List(list) => list.len(),
            Self::Line { steps, .. } => steps + 1,
        }
    }

    /// Gives lane `n` the posture `first + n * stride`, or the last.
    #[inline(always)]
    fn deal<S: Simd>(self, simd: S, first: usize, stride: usize, joints: &mut [Float<S>]) {
        match self {
            Self::List(list) => {
                for lane in 0..Float::<S>::LEN {
                    for (lanes, position) in joints.iter_mut().zip(list[(first + lane * stride).min(list.len() - 1)]) {
                        lanes.as_mut_slice()[lane] = position;
                    }
                }
            }
            Self::Line { from, to, steps } => {
                let step = Float::<S>::from_fn(simd, |lane| lane as f32).mul_add(stride as f32, first as f32);
                let along = lesser::<S>(step / steps.max(1) as f32, splat(simd, 1.0));
                for ((lanes, &from), &to) in joints.iter_mut().zip(from).zip(to) {
                    *lanes = along.mul_add(to - from, from);
                }
            }
        }
    }
}

/// Postures to check.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub world: &'a World,
    pub base: &'a Start,
    pub postures: Postures<'a>,
    /// What every posture may give up.
    pub leniency: Leniency,
    /// What one may that fails with that.
    pub excuse: &'a dyn Fn(&Joints) -> Leniency,
}

impl Space {
    /// With the fingers at this opening.
    pub fn new(robot: &Robot, part: &[UncertainBox], finger_opening: f64) -> Self {
        let arm = moving_links(with_open_fingers(robot, finger_opening));
        let envelopes = std::array::from_fn(|step| Envelope {
            arm: padded(&arm, MARGINS[step]),
            part: part.iter().map(|it| it.grown(ERROR_SHARES[step])).collect(),
        });
        let bodies = [padded(robot, SELF_MARGIN), robot.clone()];
        Self { envelopes, bodies, levers: levers(&arm) }
    }

    /// No part of the arm travels farther than this on the straight line between two postures, in metres.
    pub fn travel(&self, from: &Joints, to: &Joints) -> f32 {
        (0..MAX_JOINTS).map(|joint| self.levers[joint] * (to[joint] - from[joint]).abs()).sum()
    }

    /// What any of these touches with this leniency, and no excuse.
    pub fn contact_of(&self, world: &World, base: &Start, postures: Postures, leniency: Leniency) -> Option<Cause> {
        self.contact(Query { world, base, postures, leniency, excuse: &|_| leniency })
    }

    /// The least that a posture needs, from `leniency` on, or what it touches even with the most.
    pub fn leniency(
        &self,
        world: &World,
        base: &Start,
        posture: &Joints,
        mut leniency: Leniency,
    ) -> Result<Leniency, Cause> {
        while let Some(cause) = self.contact_of(world, base, Postures::List(&[*posture]), leniency) {
            match cause {
                Cause::Itself if leniency.itself < Leniency::MOST.itself => leniency.itself += 1,
                Cause::Part | Cause::Obstacle if leniency.around < Leniency::MOST.around => leniency.around += 1,
                _ => return Err(cause),
            }
        }
        Ok(leniency)
    }

    /// What some posture touches, if any does.
    pub fn contact(&self, query: Query) -> Option<Cause> {
        dispatch!(Level::new(), simd => self.rake(simd, query))
    }

    #[inline(always)]
    fn rake<S: Simd>(&self, simd: S, query: Query) -> Option<Cause> {
        let Start { top, heading, .. } = *query.base;
        let base = SimdFrame::upright(simd, Vector::splat(simd, top), splat(simd, heading.y), splat(simd, heading.x));
        let mut links = [base; MAX_AXES + 1];
        let mut joints = [splat(simd, 0.0); MAX_JOINTS];
        let arm = &self.envelopes[0].arm;
        let mut middles = vec![base.origin; arm.limbs.len() + arm.groups.len()];
        let packs = query.postures.count().div_ceil(Float::<S>::LEN);
        for pack in 0..packs {
            query.postures.deal(simd, pack, packs, &mut joints[..arm.joints.len()]);
            forward(simd, arm, &joints, &mut links);
            let cause = self.pack_contact(simd, query, &joints, &links, &mut middles);
            if cause.is_some() {
                return cause;
            }
        }
        None
    }

    /// Lanes that fail at one margin are tried at the next, as long as all of them are excused.
    #[inline(always)]
    fn pack_contact<S: Simd>(
        &self,
        simd: S,
        query: Query,
        joints: &Positions<S>,
        links: &Links<S>,
        middles: &mut [Vector<S>],
    ) -> Option<Cause> {
        let mut asked = Mask::<S>::splat(simd, true);
        for step in query.leniency.around..self.envelopes.len() {
            let Envelope { arm, part } = &self.envelopes[step];
            let arm = Arm::new(simd, arm, links, middles);
            let mut on_part = Mask::<S>::splat(simd, false);
            for solid in part {
                on_part |= arm.touches_part(&boxes(simd, solid), asked);
            }
            asked = on_part | arm.touches_world(query.world, GroupFilter::Moving, asked & !on_part);
            if !asked.any_true() {
                break;
            }
            if !are_excused::<S>(query, joints, asked.to_bitmask(), &|excuse| excuse.around > step) {
                return Some(if on_part.any_true() { Cause::Part } else { Cause::Obstacle });
            }
        }
        asked = Mask::<S>::splat(simd, true);
        for step in query.leniency.itself..self.bodies.len() {
            asked = Arm::new(simd, &self.bodies[step], links, middles).touches_itself(joints, asked);
            if !asked.any_true() {
                break;
            }
            if !are_excused::<S>(query, joints, asked.to_bitmask(), &|excuse| excuse.itself > step) {
                return Some(Cause::Itself);
            }
        }
        None
    }
}

/// Whether the posture of each of these lanes has an excuse that is `enough`.
fn are_excused<S: Simd>(query: Query, joints: &Positions<S>, lanes: u64, enough: &dyn Fn(Leniency) -> bool) -> bool {
    let mut failed = (0..Float::<S>::LEN).filter(|lane| lanes >> lane & 1 == 1);
    failed.all(|lane| enough((query.excuse)(&std::array::from_fn(|joint| joints[joint].as_slice()[lane]))))
}

#[inline(always)]
fn boxes<S: Simd>(simd: S, solid: &Solid) -> Boxes<S> {
    Boxes {
        center: Vector::splat(simd, solid.center),
        half: Vector::splat(simd, solid.half),
        sin: splat(simd, solid.sin),
        cos: splat(simd, solid.cos),
        tilt: (solid.tilt.y != 0.0).then_some([splat(simd, solid.tilt.y), splat(simd, solid.tilt.x)]),
    }
}
