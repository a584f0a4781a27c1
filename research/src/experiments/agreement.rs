//! Whether one handle, lifted from two frames with known poses, agrees with itself as well as its sigmas say.
//!
//! If two errors are independent Student t's of the stated scales, their difference lies within its 90% interval
//! that often. The poses' own errors count against `sigma`, and an error that both frames share doesn't show.

use glam::{DAffine3, DVec3};
use leeway_shared::gate::profile::INTERVAL_LEVEL;
use leeway_shared::scene::{Part, Scene, Sigma};

use super::bootstrap::{Bootstrap, SortedValues};
use super::student::DifferenceInterval;
use super::table::{Cell, ResultTable};
use super::yaws::{OBLIQUE, VIEWS};
use crate::ResearchError;

/// Two handles are one if each is the other's nearest and they are closer than this: half of a narrow unit.
const SAME_HANDLE: f64 = 0.2;
/// Frames taken from nearer each other than this err alike, which would flatter `sigma`.
const MIN_BASELINE: f64 = 0.25;
/// A front this near the picture's border is cut off.
const BORDER_PX: f32 = 8.0;
const QUANTITIES: [&str; 5] = ["Out", "Right", "Up", "Yaw", "Radius"];

/// What was made of one frame alone, and where its colour camera really was.
#[derive(Clone, Debug)]
pub struct LiftedFrame {
    /// In a world of its own.
    pub scene: Scene,
    /// In the world that all frames share, which needn't have z up.
    pub world_from_color: DAffine3,
}

/// One part, in the shared world.
struct PartInWorld<'a> {
    part: &'a Part,
    sigma: Sigma,
    handle: DVec3,
    out: DVec3,
    up: DVec3,
    /// From the handle to the camera.
    to_eye: DVec3,
    /// Whether its front reaches the picture's left or right border.
    is_cut: bool,
}

/// Two looks at one handle: for each of [`QUANTITIES`], their difference and their scales.
struct HandlePair {
    frames: [usize; 2],
    quantities: [(f64, [f64; 2]); 5],
    width_difference: f64,
    is_cut: bool,
}

impl LiftedFrame {
    fn looks(&self) -> Vec<PartInWorld<'_>> {
        let Some(camera) = self.scene.camera else { return Vec::new() };
        let own_from_color = camera.pose();
        let world_from_own = self.world_from_color * own_from_color.inverse();
        let looks = self.scene.parts.iter().filter_map(|part| {
            let handle = world_from_own.transform_point3(part.handle.into());
            let [out, up] = [glam::DVec2::from_angle(part.yaw).extend(0.0), DVec3::Z]
                .map(|axis| world_from_own.transform_vector3(axis).normalize());
            Some(PartInWorld {
                part,
                sigma: part.sigma?,
                handle,
                out,
                up,
                to_eye: self.world_from_color.translation - handle,
                is_cut: part.picture.is_some_and(|it| {
                    it.panel_px.0[0] < BORDER_PX || it.panel_px.0[2] > camera.size[0] as f32 - BORDER_PX
                }),
            })
        });
        looks.collect()
    }
}

impl PartInWorld<'_> {
    fn nearest(&self, others: &[Self]) -> Option<usize> {
        let distances = others.iter().map(|other| other.handle.distance(self.handle)).enumerate();
        Some(distances.filter(|&(_, distance)| distance < SAME_HANDLE).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    fn width(&self) -> f64 {
        self.part.panel.left + self.part.panel.right
    }

    fn against(&self, other: &Self) -> [(f64, [f64; 2]); 5] {
        let up = (self.up + other.up).normalize();
        let moved = self.handle - other.handle;
        let out = (self.out + other.out).reject_from_normalized(up).normalize_or_zero();
        let [one, two] = [self, other].map(|look| look.out.reject_from_normalized(up));
        // The edge that lies farther from the handle is the one that a hinge would be on.
        let panels = [self.part.panel, other.part.panel];
        let [left, right] = [panels.map(|panel| panel.left), panels.map(|panel| panel.right)];
        let radii = if left[0] + left[1] > right[0] + right[1] { left } else { right };
        let scales = |of: fn(Sigma) -> f64| [of(self.sigma), of(other.sigma)];
        [
            (moved.dot(out), scales(|sigma| sigma.out)),
            (moved.dot(up.cross(out)), scales(|sigma| sigma.right)),
            (moved.dot(up), scales(|sigma| sigma.up)),
            (one.cross(two).dot(up).atan2(one.dot(two)), scales(|sigma| sigma.yaw)),
            (radii[0] - radii[1], scales(|sigma| sigma.radius)),
        ]
    }
}

fn pairs(frames: &[LiftedFrame], looks: &[Vec<PartInWorld<'_>>]) -> Vec<HandlePair> {
    let eye = |frame: usize| frames[frame].world_from_color.translation;
    let all = (0..frames.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let apart = all.filter(|&[first, second]| eye(first).distance(eye(second)) >= MIN_BASELINE);
    let of = |frames @ [first, second]: [usize; 2]| {
        looks[first].iter().enumerate().filter_map(move |(place, look)| {
            let other = &looks[second][look.nearest(&looks[second])?];
            (other.nearest(&looks[first]) == Some(place)).then(|| HandlePair {
                frames,
                quantities: look.against(other),
                width_difference: (look.width() - other.width()).abs(),
                is_cut: look.is_cut || other.is_cut,
            })
        })
    };
    apart.flat_map(of).collect()
}

/// The pairs' agreement, over all frames and within each half of the sequence; that of their fronts' widths; and the
/// scales by view.
pub fn agreement(frames: &[LiftedFrame], seed: u64) -> Result<[ResultTable; 3], ResearchError> {
    let looks: Vec<Vec<PartInWorld<'_>>> = frames.iter().map(LiftedFrame::looks).collect();
    let pairs = pairs(frames, &looks);
    let bootstrap = Bootstrap::new(frames.len(), seed);
    if pairs.is_empty() {
        return Err(ResearchError::NoHandleSeenTwice { frames: frames.len(), baseline_m: MIN_BASELINE });
    }
    let (half, most) = (DifferenceInterval::new(0.5), DifferenceInterval::new(INTERVAL_LEVEL));
    let middle = frames.len() / 2;
    let spans = [0..frames.len(), 0..middle, middle..frames.len()];
    let within = |span: usize| {
        let span = &spans[span];
        pairs.iter().filter(move |pair| pair.frames.iter().all(|frame| span.contains(frame)))
    };
    let row = |(quantity, name): (usize, &'static str)| {
        let values = |span: usize, of: &dyn Fn(f64, [f64; 2]) -> f64| {
            let value =
                |pair: &HandlePair| (of(pair.quantities[quantity].0.abs(), pair.quantities[quantity].1), pair.frames);
            SortedValues::of_pairs(within(span).map(value))
        };
        let inside = |span: usize, half_width: &DifferenceInterval| {
            Cell::Share(bootstrap.mean(&values(span, &|miss, scales| (miss <= half_width.of(scales)).into())))
        };
        let ratios = values(1, &|miss, scales| miss / most.of(scales));
        let cells = vec![
            Cell::Number(bootstrap.median(&values(0, &|miss, _| 1e3 * miss))),
            inside(0, &half),
            inside(0, &most),
            Cell::Number(bootstrap.estimate(|drawn| ratios.quantile(drawn, INTERVAL_LEVEL))),
            inside(2, &most),
        ];
        (name, cells)
    };
    let [all, first, second] = [0, 1, 2].map(|span| within(span).count());
    let title = format!("One handle in two frames: {all} pairs, {first} in the first half and {second} in the second");
    let columns = [
        "Median difference, mm or mrad",
        "Inside the 50% interval",
        "Inside the 90% interval",
        "First half: the factor on sigma that covers 90%",
        "Second half: inside the 90% interval",
    ];
    let table = ResultTable::new(title, columns, QUANTITIES.into_iter().enumerate().map(row));
    Ok([table, widths([0, 2].map(|span| within(span).collect()), &bootstrap), by_view(&looks, &bootstrap)])
}

/// Of the pairs in all frames, and of those in the second half.
fn widths(spans: [Vec<&HandlePair>; 2], bootstrap: &Bootstrap) -> ResultTable {
    let row = |(name, with_cut): (&'static str, bool)| {
        let cells = spans.iter().flat_map(|pairs| {
            let own = pairs.iter().filter(|pair| with_cut || !pair.is_cut);
            let differences =
                SortedValues::of_pairs(own.clone().map(|pair| (1e3 * pair.width_difference, pair.frames)));
            [Cell::Count(own.count()), Cell::Number(bootstrap.median(&differences))]
        });
        (name, cells.collect())
    };
    let columns = ["Pairs", "Median difference, mm", "Second half: pairs", "Second half: median difference, mm"];
    let rows = [("All", true), ("Not cut off by the picture's side", false)];
    ResultTable::new("One front's width in two frames", columns, rows.map(row))
}

/// Here the angle of view is known, as it isn't in labelled photos.
fn by_view(looks: &[Vec<PartInWorld<'_>>], bootstrap: &Bootstrap) -> ResultTable {
    let row = |is_oblique: bool| {
        let all = looks.iter().enumerate().flat_map(|(frame, looks)| looks.iter().map(move |look| (frame, look)));
        let own = all.filter(|(_, look)| {
            (look.to_eye.reject_from_normalized(look.up).angle_between(look.out) > OBLIQUE) == is_oblique
        });
        let median = |of: fn(&PartInWorld<'_>) -> Option<f64>| {
            let values = own.clone().filter_map(|(frame, look)| Some((of(look)?, [frame; 2])));
            Cell::Number(bootstrap.median(&SortedValues::of_pairs(values)))
        };
        let cells = vec![
            Cell::Count(own.clone().count()),
            median(|look| Some(look.part.picture?.sigma_px[0].into())),
            median(|look| Some(1e3 * look.sigma.right)),
            median(|look| Some(1e3 * look.sigma.yaw)),
        ];
        (VIEWS[usize::from(is_oblique)], cells)
    };
    let columns = ["Parts", "Across, px", "Right, mm", "Yaw, mrad"];
    ResultTable::new("Median sigma in those frames, by view", columns, [false, true].map(row))
}
