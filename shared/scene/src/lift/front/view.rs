//! A run's elevation with all that was detected on it.

use glam::{Vec2, vec2};
use leeway_core::bbox::BBox;

use super::elevation::{Elevation, around, grown, outward};
use super::occlusion::Occlusion;
use super::run::{Run, Seed};
use super::straighten::straightened;
use super::traces::{Trace, Traces};
use crate::lift::alignment::ColorImage;
use crate::lift::face::Surfaces;
use crate::lift::sightings::Sighting;

/// Edges are looked for this far from a handle, and farther up to the second if its box reaches farther.
const USUAL_REACH: Vec2 = vec2(0.9, 0.9);
const MAX_REACH: Vec2 = vec2(1.4, 2.0);
const PAST_BOX: f32 = 0.2;
/// A handle that seems farther than this along its run has a ray that grazes the plane.
const MAX_RUN_LENGTH: f32 = 8.0;
/// The lines within this distance of the handles straighten the elevation.
const STRAIGHTENING_REACH: Vec2 = vec2(0.45, 0.4);
/// A handle's foot may seem to lie this far past its front's edge: seen square on, and at most.
pub(super) const MIN_OVERHANG: f32 = 0.015;
const MAX_OVERHANG: f32 = 0.04;
/// A double door's handles are within this of each other.
const MAX_PARTNER_OFFSET: Vec2 = vec2(0.14, 0.04);
/// A side is seen if this share of it shows, and of the line this far past it. One that is no plain line needs more.
const MIN_VISIBLE: f32 = 0.2;
const PAST_SIDE: f32 = 0.025;
const MIN_PLAIN_LINE: f32 = 0.12;
const MIN_VISIBLE_IF_FAINT: f32 = 0.6;

/// A detected panel in an elevation.
#[derive(Clone, Copy)]
pub(super) struct Panel {
    pub rectangle: BBox,
    pub score: f32,
    pub risk: f32,
    /// The scale of its sides' errors, in metres.
    pub scale: Vec2,
}

/// A handle in an elevation.
pub(super) struct Handle {
    pub seed: Seed,
    /// Where it meets the face.
    pub foot: Vec2,
    /// How far the foot may seem to lie past its front's edge.
    pub overhang: Vec2,
    /// The size of a pixel there.
    pub pixel_size: Vec2,
    /// What its box covers.
    pub rectangle: BBox,
    pub panel: Option<Panel>,
    /// Where its front's edges are looked for.
    pub search: BBox,
}

pub(super) struct View {
    pub elevation: Elevation,
    pub traces: Traces,
    pub handles: Vec<Handle>,
    pub panels: Vec<Panel>,
}

impl View {
    /// It lacks the handles whose rays miss the run's plane.
    pub fn new(run: &Run, panels: &[Sighting], color: ColorImage<'_>, surfaces: &dyn Surfaces) -> Self {
        let handles_in = |elevation: &Elevation| -> Vec<Handle> {
            run.seeds.iter().filter_map(|seed| Handle::new(seed, elevation)).collect()
        };
        let plane = Elevation::of(&run.wall, color.size);
        let feet = around(handles_in(&plane).iter().map(|handle| handle.foot).chain([Vec2::ZERO]));
        let plane = straightened(&plane.cropped(grown(feet, STRAIGHTENING_REACH)), color);
        let corners = |Handle { search: BBox([left, top, right, bottom]), .. }| [vec2(left, top), vec2(right, bottom)];
        let elevation = plane.cropped(around(handles_in(&plane).into_iter().flat_map(corners).chain([Vec2::ZERO])));
        let handles = handles_in(&elevation);
        let covered: Vec<BBox> = handles.iter().map(|handle| handle.rectangle).collect();
        let occlusion = Occlusion::new(run, &elevation, surfaces);
        let traces = Traces::new(&elevation, &elevation.colors(color), &occlusion, &covered);
        let panels = panels.iter().filter_map(|panel| Panel::new(panel, &elevation)).collect();
        Self { elevation, traces, handles, panels }
    }

    /// The foot of the handle that stands close beside this one, as on a double door. Only a close look parts those.
    pub fn partner(&self, handle: &Handle) -> Option<Vec2> {
        let is_beside = |other: &&Handle| {
            let apart = (other.foot - handle.foot).abs();
            let are_parted = handle.seed.grip.sighting.shape.and(other.seed.grip.sighting.shape).is_some();
            are_parted && apart.x > apart.y && apart.cmplt(MAX_PARTNER_OFFSET).all()
        };
        let feet = self.handles.iter().filter(is_beside).map(|other| other.foot);
        feet.min_by(|a, b| a.distance(handle.foot).total_cmp(&b.distance(handle.foot)))
    }

    /// What lies along a rectangle's side, or this far past it.
    pub fn side(&self, rectangle: BBox, edge: usize, past: f32) -> Trace {
        let axis = edge % 2;
        self.traces.along(
            axis,
            rectangle.0[edge] + outward(edge) * past,
            [rectangle.0[1 - axis], rectangle.0[3 - axis]],
        )
    }

    /// Whether the front may go on past this side, behind something or out of the picture.
    pub fn is_unseen(&self, rectangle: BBox, edge: usize) -> bool {
        let [on, past] = [0.0, PAST_SIDE].map(|past| self.side(rectangle, edge, past));
        let min_visible = if on.strength() < MIN_PLAIN_LINE { MIN_VISIBLE_IF_FAINT } else { MIN_VISIBLE };
        on.visible.min(past.visible) < min_visible
    }
}

impl Panel {
    fn new(sighting: &Sighting, elevation: &Elevation) -> Option<Self> {
        let rectangle = elevation.rectangle(sighting.bbox)?;
        let scale = elevation.pixel_size(rectangle.center().into()) * Vec2::from(sighting.scale_px);
        Some(Self { rectangle, score: sighting.score, risk: sighting.risk, scale })
    }
}

impl Handle {
    fn new(seed: &Seed, elevation: &Elevation) -> Option<Self> {
        let foot = elevation.place(seed.face.wall.pixel(seed.grip.place.with_x(0.0))?.as_vec2())?;
        let panel = seed.panel.and_then(|panel| Panel::new(&panel, elevation));
        let spot = around([foot]);
        let boxed = grown(panel.map_or(spot, |panel| panel.rectangle), Vec2::splat(PAST_BOX));
        let [usual, most] = [USUAL_REACH, MAX_REACH].map(|reach| grown(spot, reach).0);
        let search = BBox(std::array::from_fn(|edge| {
            boxed.0[edge].max(usual[edge].min(most[edge])).min(usual[edge].max(most[edge]))
        }));
        let rectangle = elevation.rectangle(seed.grip.sighting.bbox).unwrap_or(spot);
        // In an oblique view, the foot moves with the standoff, which is only known roughly.
        let overhang =
            (MIN_OVERHANG + 0.4 * (foot - Vec2::from(rectangle.center())).abs()).min(Vec2::splat(MAX_OVERHANG));
        let pixel_size = elevation.pixel_size(foot);
        (foot.length() < MAX_RUN_LENGTH).then(|| Self {
            seed: seed.clone(),
            foot,
            overhang,
            pixel_size,
            rectangle,
            panel,
            search,
        })
    }
}
