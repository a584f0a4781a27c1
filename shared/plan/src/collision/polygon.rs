//! Convex polygons, and their clipping.

use glam::DVec2;

/// A convex polygon, which may be empty.
#[derive(Clone, Debug)]
pub(crate) struct ConvexPolygon(pub Vec<DVec2>);

impl ConvexPolygon {
    /// A rectangle with these half sides, turned by the angle of the unit vector `turn`.
    pub fn rectangle(center: DVec2, half: DVec2, turn: DVec2) -> Self {
        let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
        Self(corners.map(|signs| center + turn.rotate(half * DVec2::from(signs))).into())
    }

    fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    /// What lies where `normal . point >= min` (Sutherland and Hodgman).
    pub fn clipped(&self, normal: DVec2, min: f64) -> Self {
        let kept = self.edges().flat_map(|(from, to)| {
            let (a, b) = (from.dot(normal) - min, to.dot(normal) - min);
            [(a >= 0.0).then_some(from), ((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b)))]
        });
        Self(kept.flatten().collect())
    }

    /// What lies between two values of y.
    pub fn between(&self, low: f64, high: f64) -> Self {
        self.clipped(DVec2::Y, low).clipped(DVec2::NEG_Y, -high)
    }

    /// The least and the greatest x.
    pub fn x_range(&self) -> Option<[f64; 2]> {
        self.0.iter().map(|corner| [corner.x; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The ends of the edges' pieces that lie within `radius` of the origin.
    pub fn corners_within(&self, radius: f64) -> impl Iterator<Item = DVec2> {
        let piece = move |(from, to): (DVec2, DVec2)| {
            let along = (to - from).normalize_or(DVec2::X);
            let length = from.distance(to);
            let nearest = -from.dot(along);
            let squared = radius * radius - from.perp_dot(along).powi(2);
            let half_chord = (squared >= 0.0).then(|| squared.sqrt())?;
            let (start, end) = ((nearest - half_chord).max(0.0), (nearest + half_chord).min(length));
            (start <= end).then(|| [from + along * start, from + along * end])
        };
        self.edges().filter_map(piece).flatten()
    }
}
