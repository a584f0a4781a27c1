//! Points and poses whose every number is a SIMD vector: one lane a trial.
//!
//! Everything here is always inlined and uses no closures, so that it is compiled with its caller's instruction set.

use std::f32::consts::TAU;
use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use glam::Affine3A;

pub use self::width::{Float, Int, Mask};

/// One number, or one truth, a lane.
#[cfg(not(target_family = "wasm"))]
mod width {
    use fearless_simd::Simd;

    pub type Float<S> = <S as Simd>::f32s;
    pub type Int<S> = <S as Simd>::i32s;
    pub type Mask<S> = <S as Simd>::mask32s;
}

/// Two vectors at once, so that the processor has other work while it waits for a result.
#[cfg(target_family = "wasm")]
mod width {
    pub use fearless_simd::{f32x8 as Float, i32x8 as Int, mask32x8 as Mask};
}

/// The most lanes that any instruction set has.
pub const MAX_LANES: usize = 16;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Float<S> {
    Float::<S>::splat(simd, value)
}

/// The greater in each lane. Wasm's own `max` is slow on x86, where it takes many instructions to order NaNs and zeros.
#[inline(always)]
pub fn greater<S: Simd>(a: Float<S>, b: Float<S>) -> Float<S> {
    a.simd_gt(b).select(a, b)
}

/// The lesser in each lane, as [`greater`] is found.
#[inline(always)]
pub fn lesser<S: Simd>(a: Float<S>, b: Float<S>) -> Float<S> {
    a.simd_lt(b).select(a, b)
}

/// The number or zero, whichever is greater. A float with its sign bit set is a negative integer too.
#[inline(always)]
pub fn positive<S: Simd>(number: Float<S>) -> Float<S> {
    number.bitcast::<Int<S>>().max(0).bitcast()
}

/// The sine and cosine within 2e-6: minimax polynomials of the angle within its turn.
#[inline(always)]
pub fn sin_cos<S: Simd>(simd: S, angle: Float<S>) -> (Float<S>, Float<S>) {
    const TERMS: &[[f32; 2]] = &[
        [-2.054_979e-8, -2.206_826_5e-7],
        [2.705_135e-6, 2.422_846_6e-5],
        [-1.981_444_8e-4, -1.386_126_4e-3],
        [8.332_686e-3, 4.166_082e-2],
        [-1.666_661_2e-1, -4.999_959_8e-1],
        [1.0, 1.0],
    ];
    // Unrolled for wasm, the series run one after another, and V8 builds each constant anew in four instructions.
    let terms = if cfg!(target_family = "wasm") { std::hint::black_box(TERMS) } else { TERMS };
    let angle = (angle * TAU.recip()).round_ties_even().mul_add(-TAU, angle);
    let square = angle * angle;
    let (mut sine, mut cosine) = (splat(simd, terms[0][0]), splat(simd, terms[0][1]));
    for &[of_sine, of_cosine] in &terms[1..] {
        sine = sine.mul_add(square, of_sine);
        cosine = cosine.mul_add(square, of_cosine);
    }
    (sine * angle, cosine)
}

#[derive(Clone, Copy)]
pub struct Vector<S: Simd> {
    pub x: Float<S>,
    pub y: Float<S>,
    pub z: Float<S>,
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self { x: splat(simd, x), y: splat(simd, y), z: splat(simd, z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Float<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn length_squared(self) -> Float<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    /// `self * factor + sum`.
    #[inline(always)]
    pub fn mul_add(self, factor: Float<S>, sum: Self) -> Self {
        Self { x: self.x.mul_add(factor, sum.x), y: self.y.mul_add(factor, sum.y), z: self.z.mul_add(factor, sum.z) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [f32; 3] {
        [self.x.as_slice()[lane], self.y.as_slice()[lane], self.z.as_slice()[lane]]
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> Mul<Float<S>> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Float<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// A frame's axes and origin in its parent.
#[derive(Clone, Copy)]
pub struct SimdFrame<S: Simd> {
    pub x: Vector<S>,
    pub y: Vector<S>,
    pub z: Vector<S>,
    pub origin: Vector<S>,
}

impl<S: Simd> SimdFrame<S> {
    /// An upright frame with this heading.
    #[inline(always)]
    pub fn upright(simd: S, origin: Vector<S>, sin: Float<S>, cos: Float<S>) -> Self {
        let z = Vector::splat(simd, [0.0, 0.0, 1.0]);
        Self { x: Vector { x: cos, y: sin, z: z.x }, y: Vector { x: -sin, y: cos, z: z.x }, z, origin }
    }

    /// The hand's frame that holds the handle of a part with this frame. The fingers close along its y where `sideways`
    /// is 1, and along its z where it is 0. `roll` is 1 or -1, for the two ways round.
    #[inline(always)]
    pub fn grasp(&self, simd: S, sideways: Float<S>, roll: Float<S>, tool_offset: f32) -> Self {
        let y = self.y.mul_add(sideways, self.z * (-sideways + 1.0)) * roll;
        let z = -self.x;
        Self { x: y.cross(z), y, z, origin: z.mul_add(splat(simd, -tool_offset), self.origin) }
    }

    /// The `roll` of that grasp which is nearer this hand's.
    #[inline(always)]
    pub fn nearer_roll(&self, simd: S, sideways: Float<S>, hand: &Self) -> Float<S> {
        let one = splat(simd, 1.0);
        let grasp = self.grasp(simd, sideways, one, 0.0);
        one.copysign(hand.y.dot(grasp.y) + hand.x.dot(grasp.x))
    }

    /// This frame turned about its own y.
    #[inline(always)]
    pub fn tilted(&self, sin: Float<S>, cos: Float<S>) -> Self {
        Self { x: self.x.mul_add(cos, self.z * -sin), z: self.z.mul_add(cos, self.x * sin), ..*self }
    }

    /// A point of this frame, in its parent.
    #[inline(always)]
    pub fn place(&self, simd: S, [x, y, z]: [f32; 3]) -> Vector<S> {
        self.x.mul_add(splat(simd, x), self.y.mul_add(splat(simd, y), self.z.mul_add(splat(simd, z), self.origin)))
    }

    /// A point of its parent, in this frame.
    #[inline(always)]
    pub fn locate(&self, point: Vector<S>) -> Vector<S> {
        let offset = point - self.origin;
        Vector { x: offset.dot(self.x), y: offset.dot(self.y), z: offset.dot(self.z) }
    }

    /// As [`Self::place`], with no arithmetic for a zero. A robot's own offsets and turns are mostly zeros.
    #[inline(always)]
    pub fn place_sparse(&self, simd: S, [x, y, z]: [f32; 3]) -> Vector<S> {
        let mut sum = self.origin;
        for (axis, along) in [(&self.z, z), (&self.y, y), (&self.x, x)] {
            if along != 0.0 {
                sum = axis.mul_add(splat(simd, along), sum);
            }
        }
        sum
    }

    /// A frame of this frame, in its parent.
    #[inline(always)]
    pub fn then(&self, simd: S, local: &Affine3A) -> Self {
        let turn = Self { origin: Vector::splat(simd, [0.0; 3]), ..*self };
        Self {
            x: turn.place_sparse(simd, local.x_axis.into()),
            y: turn.place_sparse(simd, local.y_axis.into()),
            z: turn.place_sparse(simd, local.z_axis.into()),
            origin: self.place_sparse(simd, local.translation.into()),
        }
    }

    /// This frame turned about its own z.
    #[inline(always)]
    pub fn turned(&self, sin: Float<S>, cos: Float<S>) -> Self {
        Self { x: self.x.mul_add(cos, self.y * sin), y: self.y.mul_add(cos, self.x * -sin), ..*self }
    }
}
