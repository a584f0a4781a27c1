//! The signals of a box's neighbours, against their definitions tried on every pair.

use leeway_shared::core::bbox::BBox;
use leeway_shared::core::probability::{logit, sigmoid};
use leeway_shared::gate::candidate::Candidate;
use leeway_shared::gate::profile::neighbours::Neighbours;
use leeway_shared::gate::profile::signals;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Another box that one overlaps.
struct Pair<'a> {
    other: &'a Candidate,
    is_earlier: bool,
    iou: f32,
    /// The share of this box that the other covers, and the reverse.
    cover: f32,
    held: f32,
}

/// `context`, `nearest_rival`, `rivals` and `crowd`, in that order.
fn by_definition(items: &[Candidate], index: usize) -> Vec<f32> {
    let this = &items[index];
    let others = items.iter().enumerate().filter(|&(place, it)| place != index && it.bbox.iou(this.bbox) > 0.0);
    let pairs = others.map(|(place, other)| Pair {
        other,
        is_earlier: place < index,
        iou: this.bbox.iou(other.bbox),
        cover: this.bbox.share_inside(other.bbox),
        held: other.bbox.share_inside(this.bbox),
    });
    let (same, foreign): (Vec<Pair>, Vec<Pair>) = pairs.partition(|pair| pair.other.class == this.class);
    let most = |pairs: &[Pair], of: &dyn Fn(&Pair) -> f32| pairs.iter().map(of).fold(0.0, f32::max);
    let sum = |of: &dyn Fn(&Pair) -> f32| same.iter().map(of).sum::<f32>();
    let on = |pair: &Pair, is_earlier: bool| f32::from(pair.is_earlier == is_earlier);
    let of_class =
        |items: &[Candidate]| Vec::from_iter(items.iter().filter(|it| it.class == this.class).map(|it| it.score));
    let scores = of_class(items);
    let mut all = vec![
        most(&same, &|it| it.iou * on(it, false)),
        most(&same, &|it| it.iou * on(it, true)),
        most(&same, &|it| it.iou * sigmoid(logit(it.other.score) - logit(this.score))),
        most(&same, &|it| it.cover * it.other.score),
        most(&same, &|it| it.held * it.other.score),
        most(&foreign, &|it| it.iou * it.other.score),
        most(&foreign, &|it| it.cover * it.other.score),
        sum(&|it| it.iou * it.other.score).ln_1p(),
    ];
    all.extend([scores.len(), of_class(&items[..index]).len(), items.len()].map(|count| (count as f32).ln_1p()));
    all.push(scores.iter().sum::<f32>() / scores.len() as f32);

    let mut earlier: Vec<&Pair> = same.iter().filter(|it| it.is_earlier).collect();
    earlier.sort_by(|a, b| b.iou.total_cmp(&a.iou));
    all.extend(earlier.first().filter(|it| it.iou > 0.1).map_or([0.0; 3], |&&Pair { other, .. }| {
        let cosine = this.features[0] * other.features[0] + this.features[1] * other.features[1];
        [logit(other.score), (other.bbox.area().max(1.0) / this.bbox.area().max(1.0)).ln(), cosine]
    }));
    all.extend([
        earlier.get(1).map_or(0.0, |second| second.iou),
        sum(&|it| it.iou * it.iou * on(it, true)).sqrt(),
        sum(&|it| it.held * on(it, true)).ln_1p(),
        most(&same, &|it| it.cover * on(it, true)),
        sum(&|it| it.iou * it.iou * on(it, false)).sqrt(),
    ]);

    for (least, is_earlier) in [0.25, 0.45, 0.65].into_iter().flat_map(|least| [(least, true), (least, false)]) {
        all.push(sum(&|it| on(it, is_earlier) * it.other.score * sigmoid(15.0 * (it.iou - least))).ln_1p());
    }
    let weight = |it: &Pair| it.iou * it.iou * it.other.score;
    let outwards = |it: &Pair, edge: usize| {
        (it.other.bbox.0[edge] - this.bbox.0[edge]) / this.bbox.edge_scales()[edge] * [-1.0, -1.0, 1.0, 1.0][edge]
    };
    let total = this.score + 1e-6 + sum(&weight);
    all.extend((0..4).map(|edge| sum(&|it| weight(it) * outwards(it, edge)) / total));
    let scatter = sum(&|it| weight(it) * (0..4).map(|edge| outwards(it, edge).powi(2)).sum::<f32>());
    all.push((scatter / total + 1e-3).ln());
    all
}

/// Boxes on a coarse lattice, so that some tie, coincide or are empty.
#[test]
fn the_packed_search_gives_the_signals_that_every_pair_gives() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (count, classes, side) in [(0, 1, 1), (1, 1, 1), (3, 1, 2), (16, 2, 4), (17, 1, 3), (100, 3, 9), (700, 2, 60)] {
        let item = |place: usize| {
            let [left, top] = [(); 2].map(|()| 10.0 * random.random_range(-2..side) as f32);
            let [width, height] = [(); 2].map(|()| 10.0 * random.random_range(0..7) as f32);
            let bbox = BBox([left, top, left + width, top + height]);
            let features = <[f32; 2]>::from(random.random_range(0.0_f32..6.0).sin_cos()).into();
            let score = 1.0 - place as f32 / count as f32;
            Candidate { features, ..Candidate::from_score(random.random_range(0..classes), score, bbox) }
        };
        let items: Vec<Candidate> = (0..count).map(item).collect();
        let all = Neighbours::of_each(&items);
        assert_eq!(all.len(), count);
        for (index, (item, near)) in items.iter().zip(&all).enumerate() {
            let (context, nearest) = (signals::context(near), signals::nearest_rival(item, &items, near));
            let found = [&context[..], &nearest, &signals::rivals(near), &signals::crowd(item, near)].concat();
            let expected = by_definition(&items, index);
            let agree = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 2e-5 * b.abs().max(1.0));
            assert!(agree && found.len() == expected.len(), "box {index} of {count}: {found:?} for {expected:?}");
        }
    }
}
