//! A handle's shape in the picture.

/// What a close look at a handle shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeenShape {
    /// Round, on one stem.
    Knob,
    /// A bar, a bow or a bail.
    Bar {
        /// From its centre to either end, across and down.
        half_px: [f32; 2],
    },
    /// It could be either.
    Unclear,
}
