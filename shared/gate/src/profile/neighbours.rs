//! What the other boxes of an image say of each one: sums and maxima over those that it overlaps.
//!
//! Boxes that lie together are packed into SIMD vectors, and a box meets only the packs whose bounds it overlaps. The
//! vectors have one length on every processor, so that the sums round alike.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use leeway_core::bbox::BBox;
use leeway_core::probability::logit;

use crate::candidate::Candidate;

const LANES: usize = 16;
/// A neighbour's vote rises from nothing to its whole score around each of these IoUs, by a sigmoid of this slope.
const VOTE_IOUS: [f32; 3] = [0.25, 0.45, 0.65];
const VOTE_SLOPE: f32 = 15.0;

/// A box among the others of its image. A pair is of those that come after it by score, and of those that come before.
#[derive(Clone, Copy, Debug, Default)]
pub struct Neighbours {
    /// How many boxes the image has.
    pub(super) boxes: usize,
    /// How many of those have its class, itself included, and the sum of their scores.
    pub(super) class_boxes: usize,
    pub(super) class_scores: f32,
    /// How many of its class come before it.
    pub(super) rank: usize,
    /// Of other classes: the greatest IoU, and share of this box, each times the other's score. All the rest are of its class.
    pub(super) foreign_iou: f32,
    pub(super) foreign_cover: f32,
    /// The greatest IoUs.
    pub(super) most_iou: [f32; 2],
    /// The place of the earlier box with the greatest, or of the first such, and the next greatest IoU of an earlier box.
    pub(super) nearest: usize,
    pub(super) second_iou: f32,
    /// The greatest IoU times the other's share of both boxes' odds.
    pub(super) leading_iou: f32,
    /// The greatest share of this box that another covers, and of another that this one does, times the other's score.
    pub(super) cover: f32,
    pub(super) held: f32,
    /// The greatest share of this box that an earlier one covers, and the sum of the earlier ones' shares that it covers.
    pub(super) earlier_cover: f32,
    pub(super) earlier_held: f32,
    /// The sum of IoU times score, and the sums of squared IoUs.
    pub(super) scored_iou: f32,
    pub(super) squared_ious: [f32; 2],
    /// The sums of the votes at each of [`VOTE_IOUS`].
    pub(super) votes: [[f32; 2]; 3],
    /// Weighted by squared IoU times score: the sum of the weights; of how far each of the others' edges lies right of or
    /// below this box's, over its size; and of the squares of those.
    pub(super) weight: f32,
    pub(super) shifts: [f32; 4],
    pub(super) scatter: f32,
}

impl Neighbours {
    /// Those of each of an image's boxes, which are by falling score.
    pub fn of_each(items: &[Candidate]) -> Vec<Self> {
        let mut all = Self::counted(items);
        let order = along_z_curve(items);
        let packs: Vec<Pack> = order.chunks(LANES).map(|places| Pack::new(items, places)).collect();
        let bounds: Vec<Edges> =
            packs.chunks(LANES).map(|packs| Edges::new(packs.iter().map(|pack| pack.bound))).collect();
        dispatch!(Level::new(), simd => {
            for (number, &place) in order.iter().enumerate() {
                let bbox = items[place].bbox;
                let this = This::new(simd, &packs[number / LANES], number % LANES, bbox);
                let mut sums = Sums::new(simd);
                for (bounds, packs) in bounds.iter().zip(packs.chunks(LANES)) {
                    let mut near = bounds.common_area(simd, bbox).simd_gt(0.0).to_bitmask();
                    while near != 0 {
                        sums.add(simd, &this, &packs[near.trailing_zeros() as usize]);
                        near &= near - 1;
                    }
                }
                sums.write(simd, &mut all[place]);
            }
        });
        all
    }

    /// With only what doesn't depend on where the boxes lie.
    fn counted(items: &[Candidate]) -> Vec<Self> {
        let mut all = vec![Self { boxes: items.len(), ..Self::default() }; items.len()];
        let mut places: Vec<usize> = (0..items.len()).collect();
        places.sort_by_cached_key(|&place| items[place].class as i32);
        for class in places.chunk_by(|&a, &b| items[a].class == items[b].class) {
            let class_scores = class.iter().map(|&place| items[place].score).sum();
            for (rank, &place) in class.iter().enumerate() {
                all[place] = Self { class_boxes: class.len(), class_scores, rank, ..all[place] };
            }
        }
        all
    }
}

/// The boxes' places, in the Morton order of their centres' ranks. Ranks spread evenly, however the boxes cluster.
fn along_z_curve(items: &[Candidate]) -> Vec<usize> {
    const BITS: usize = 8;
    let mut places: Vec<usize> = (0..items.len()).collect();
    if items.len() <= LANES * LANES {
        return places;
    }
    let mut codes = vec![0; items.len()];
    for axis in 0..2 {
        places.sort_by_cached_key(|&place| leeway_core::order::rising(items[place].bbox.center()[axis]));
        for (rank, &place) in places.iter().enumerate() {
            let cell = (rank << BITS) / items.len();
            codes[place] |= (0..BITS).map(|bit| (cell >> bit & 1) << (2 * bit + axis)).sum::<usize>();
        }
    }
    places.sort_by_cached_key(|&place| codes[place] as i32);
    places
}

/// A box in each lane. The lanes left over are empty, and so overlap nothing.
#[derive(Default)]
struct Edges([[f32; LANES]; 4]);

impl Edges {
    fn new(boxes: impl Iterator<Item = BBox>) -> Self {
        let mut edges = Self::default();
        for (lane, bbox) in boxes.enumerate() {
            edges.0.iter_mut().zip(bbox.0).for_each(|(lanes, edge)| lanes[lane] = edge);
        }
        edges
    }

    /// As [`BBox::intersection`].
    #[inline(always)]
    fn common_area<S: Simd>(&self, simd: S, BBox([left, top, right, bottom]): BBox) -> f32x16<S> {
        let width = load(simd, &self.0[2]).min(right) - load(simd, &self.0[0]).max(left);
        let height = load(simd, &self.0[3]).min(bottom) - load(simd, &self.0[1]).max(top);
        width.max(0.0) * height.max(0.0)
    }
}

/// Boxes that lie together, one in each lane.
#[derive(Default)]
struct Pack {
    /// The least box around them.
    bound: BBox,
    edges: Edges,
    area: [f32; LANES],
    score: [f32; LANES],
    odds: [f32; LANES],
    class: [f32; LANES],
    place: [f32; LANES],
}

impl Pack {
    fn new(items: &[Candidate], places: &[usize]) -> Self {
        let edges = Edges::new(places.iter().map(|&place| items[place].bbox));
        let mut pack = Self { bound: items[places[0]].bbox, edges, ..Self::default() };
        for (lane, &place) in places.iter().enumerate() {
            let Candidate { bbox, score, class, .. } = items[place];
            pack.bound = pack.bound.around(bbox);
            pack.area[lane] = bbox.area();
            pack.score[lane] = score;
            pack.odds[lane] = logit(score).exp();
            pack.class[lane] = class as f32;
            pack.place[lane] = place as f32;
        }
        pack
    }
}

/// The box whose neighbours are sought.
struct This<S: Simd> {
    bbox: BBox,
    per_scale: [f32; 4],
    area: f32x16<S>,
    odds: f32,
    class: f32,
    place: f32,
}

impl<S: Simd> This<S> {
    #[inline(always)]
    fn new(simd: S, pack: &Pack, lane: usize, bbox: BBox) -> Self {
        Self {
            bbox,
            per_scale: bbox.edge_scales().map(f32::recip),
            area: f32x16::splat(simd, pack.area[lane]),
            odds: pack.odds[lane],
            class: pack.class[lane],
            place: pack.place[lane],
        }
    }
}

/// The fields of [`Neighbours`], each lane for itself.
struct Sums<S: Simd> {
    foreign_iou: f32x16<S>,
    foreign_cover: f32x16<S>,
    /// Whether any box of its class has overlapped it.
    has_rivals: bool,
    most_iou: [f32x16<S>; 2],
    nearest: f32x16<S>,
    second_iou: f32x16<S>,
    leading_iou: f32x16<S>,
    cover: f32x16<S>,
    held: f32x16<S>,
    earlier_cover: f32x16<S>,
    earlier_held: f32x16<S>,
    scored_iou: f32x16<S>,
    squared_ious: [f32x16<S>; 2],
    votes: [[f32x16<S>; 2]; 3],
    weight: f32x16<S>,
    shifts: [f32x16<S>; 4],
    scatter: f32x16<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self {
            foreign_iou: zero,
            foreign_cover: zero,
            has_rivals: false,
            most_iou: [zero; 2],
            nearest: zero,
            second_iou: zero,
            leading_iou: zero,
            cover: zero,
            held: zero,
            earlier_cover: zero,
            earlier_held: zero,
            scored_iou: zero,
            squared_ious: [zero; 2],
            votes: [[zero; 2]; 3],
            weight: zero,
            shifts: [zero; 4],
            scatter: zero,
        }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, this: &This<S>, pack: &Pack) {
        let zero = f32x16::splat(simd, 0.0);
        let common = pack.edges.common_area(simd, this.bbox);
        let place = load(simd, &pack.place);
        let overlaps = common.simd_gt(0.0) & place.simd_ne(this.place);
        let area = load(simd, &pack.area);
        let score = load(simd, &pack.score);
        let iou = common / (this.area + area - common);
        let cover = common / this.area;
        let is_rival = overlaps & load(simd, &pack.class).simd_eq(this.class);
        let is_foreign = overlaps & !is_rival;
        self.foreign_iou = self.foreign_iou.max(is_foreign.select(iou * score, zero));
        self.foreign_cover = self.foreign_cover.max(is_foreign.select(cover * score, zero));
        if !is_rival.any_true() {
            return;
        }
        self.has_rivals = true;
        let iou = is_rival.select(iou, zero);
        let cover = is_rival.select(cover, zero);
        let held = is_rival.select(common / area, zero);
        let score = is_rival.select(score, zero);
        let odds = load(simd, &pack.odds);
        let earlier = place.simd_lt(this.place).select(f32x16::splat(simd, 1.0), zero);
        let sides = [-earlier + 1.0, earlier];

        let (earlier_iou, nearest_iou) = (iou * earlier, self.most_iou[1]);
        let wins_tie = earlier_iou.simd_eq(nearest_iou) & place.simd_lt(self.nearest);
        self.nearest = (earlier_iou.simd_gt(nearest_iou) | wins_tie).select(place, self.nearest);
        self.second_iou = self.second_iou.max(earlier_iou.min(nearest_iou));
        self.leading_iou = self.leading_iou.max(iou * odds / (odds + this.odds));
        self.cover = self.cover.max(cover * score);
        self.held = self.held.max(held * score);
        self.earlier_cover = self.earlier_cover.max(cover * earlier);
        self.earlier_held += held * earlier;
        self.scored_iou += iou * score;
        for (side, is_on_it) in sides.into_iter().enumerate() {
            self.most_iou[side] = self.most_iou[side].max(iou * is_on_it);
            self.squared_ious[side] += iou * iou * is_on_it;
        }
        let against = exp((-iou + 0.5) * VOTE_SLOPE);
        for (sums, middle) in self.votes.iter_mut().zip(VOTE_IOUS) {
            let vote = score / (against * (VOTE_SLOPE * (middle - 0.5)).exp() + 1.0);
            sums[0] += vote * sides[0];
            sums[1] += vote * sides[1];
        }
        let weight = iou * iou * score;
        self.weight += weight;
        for (edge, sum) in self.shifts.iter_mut().enumerate() {
            let shift = (load(simd, &pack.edges.0[edge]) - this.bbox.0[edge]) * this.per_scale[edge];
            *sum += weight * shift;
            self.scatter += weight * shift * shift;
        }
    }

    /// Joins the lanes.
    #[inline(always)]
    fn write(&self, simd: S, all: &mut Neighbours) {
        all.foreign_iou = self.foreign_iou.reduce_max();
        all.foreign_cover = self.foreign_cover.reduce_max();
        if !self.has_rivals {
            return;
        }
        for side in 0..2 {
            all.most_iou[side] = self.most_iou[side].reduce_max();
            all.squared_ious[side] = self.squared_ious[side].reduce_sum();
            for (votes, sums) in all.votes.iter_mut().zip(&self.votes) {
                votes[side] = sums[side].reduce_sum();
            }
        }
        let holds_most = self.most_iou[1].simd_eq(all.most_iou[1]);
        let nearest = holds_most.select(self.nearest, f32x16::splat(simd, f32::MAX)).reduce_min();
        all.nearest = nearest as usize;
        all.second_iou = self.nearest.simd_eq(nearest).select(self.second_iou, self.most_iou[1]).reduce_max();
        all.leading_iou = self.leading_iou.reduce_max();
        all.cover = self.cover.reduce_max();
        all.held = self.held.reduce_max();
        all.earlier_cover = self.earlier_cover.reduce_max();
        all.earlier_held = self.earlier_held.reduce_sum();
        all.scored_iou = self.scored_iou.reduce_sum();
        all.weight = self.weight.reduce_sum();
        all.scatter = self.scatter.reduce_sum();
        for (shift, sum) in all.shifts.iter_mut().zip(&self.shifts) {
            *shift = sum.reduce_sum();
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &[f32; LANES]) -> f32x16<S> {
    f32x16::from_slice(simd, lanes)
}

/// Within 2e-6 of itself from -8 to 8: the Taylor series of a sixteenth of the power, squared four times.
#[inline(always)]
fn exp<S: Simd>(power: f32x16<S>) -> f32x16<S> {
    let small = power * (1.0 / 16.0);
    let mut series = small * (1.0 / 5040.0);
    for term in [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0] {
        series = (series + term) * small;
    }
    let mut result = series + 1.0;
    for _ in 0..4 {
        result *= result;
    }
    result
}
