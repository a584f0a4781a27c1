//! Arithmetic on one number for each hidden unit. Nothing is fused and the vectors have one length, so every processor
//! rounds alike.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// How many hidden units there are.
pub const HIDDEN: usize = 64;
const LANES: usize = 16;

/// One number for each hidden unit.
pub type Row = [f32; HIDDEN];

/// A [`Row`] in registers.
#[derive(Clone, Copy)]
pub struct Units<S: Simd>([f32x16<S>; HIDDEN / LANES]);

impl<S: Simd> Units<S> {
    #[inline(always)]
    pub fn load(simd: S, row: &Row) -> Self {
        let mut units = [f32x16::splat(simd, 0.0); HIDDEN / LANES];
        for (units, lanes) in units.iter_mut().zip(row.as_chunks::<LANES>().0) {
            *units = f32x16::from_slice(simd, lanes);
        }
        Self(units)
    }

    #[inline(always)]
    pub fn store(self, row: &mut Row) {
        for (units, lanes) in self.0.into_iter().zip(row.as_chunks_mut::<LANES>().0) {
            units.store_slice(lanes);
        }
    }

    /// Plus each row times its factor.
    #[inline(always)]
    pub fn plus(mut self, simd: S, factors: impl IntoIterator<Item = f32>, rows: &[Row]) -> Self {
        for (factor, row) in factors.into_iter().zip(rows) {
            for (sum, term) in self.0.iter_mut().zip(Self::load(simd, row).0) {
                *sum += term * factor;
            }
        }
        self
    }

    /// Zero in the units where `gate` is not positive.
    #[inline(always)]
    pub fn where_positive(mut self, simd: S, gate: Self) -> Self {
        for (units, gate) in self.0.iter_mut().zip(gate.0) {
            *units = gate.simd_gt(0.0).select(*units, f32x16::splat(simd, 0.0));
        }
        self
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        let ([a, b, c, d], other) = (self.0, other.0);
        ((a * other[0] + c * other[2]) + (b * other[1] + d * other[3])).reduce_sum()
    }
}
