//! Whether two back ends give the same numbers.

use anyhow::{Result, ensure};
use image::RgbImage;
use image::imageops::{crop_imm, rotate180};
use leeway_vision::picture;
use tract_onnx::prelude::Tensor;

use super::runtime::{Network, floats};

/// The most by which an output may differ, as a share of its largest number.
const TOLERANCE: f32 = 1e-3;

/// Two different photos of one size, which DETR takes at 1066x800.
pub fn samples() -> Result<[RgbImage; 2]> {
    let photo = picture::decode(include_bytes!("../../assets/probe.jpg"))?;
    Ok([rotate180(&photo), photo])
}

/// The outputs of one picture alone, and then of two at once. `inputs` makes a picture ready. The pictures are narrow
/// bands, which DETR runs in a fifth of the time.
pub fn probe(network: &dyn Network, inputs: impl Fn(&RgbImage) -> Result<Vec<Tensor>>) -> Result<Vec<Tensor>> {
    let [first, second] = samples()?.map(|photo| inputs(&crop_imm(&photo, 0, 240, 800, 120).to_image()));
    let jobs = vec![first?, second?];
    Ok([network.run(jobs[0].clone())?, network.run_all(jobs)?.concat()].concat())
}

/// The largest difference in any output, as a share of that output's largest expected number. Fails past the tolerance.
pub fn check(found: &[Tensor], expected: &[Tensor]) -> Result<f32> {
    ensure!(
        found.iter().map(Tensor::shape).eq(expected.iter().map(Tensor::shape)),
        "its outputs' shapes are not the CPU's"
    );
    let mut worst = 0.0_f32;
    for (found, expected) in found.chunks(1).zip(expected.chunks(1)) {
        worst = worst.max(gap(&floats(found)?, &floats(expected)?));
    }
    ensure!(worst <= TOLERANCE, "its outputs differ from the CPU's by {worst:.1e}, and may by {TOLERANCE:.0e}");
    Ok(worst)
}

/// A NaN is infinitely far from every number.
fn gap(found: &[f32], expected: &[f32]) -> f32 {
    let finite = expected.iter().filter(|value| value.is_finite());
    let largest = finite.fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let differing = found.iter().zip(expected).filter(|(a, b)| a != b && !(a.is_nan() && b.is_nan()));
    let apart = differing.map(|(a, b)| (a - b).abs());
    apart.map(|apart| if apart.is_nan() { f32::INFINITY } else { apart / largest }).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use tract_onnx::prelude::tensor1;

    use super::*;

    #[test]
    fn each_output_is_held_to_its_own_scale_and_a_nan_is_near_no_number() {
        let expected = [tensor1(&[1024.0, f32::INFINITY, f32::NAN]), tensor1(&[0.5_f32, 0.0])];
        let check = |large: f32, small: &[f32]| {
            check(&[tensor1(&[large, f32::INFINITY, f32::NAN]), tensor1(small)], &expected).ok()
        };
        assert_eq!(check(1024.5, &[0.5, 0.0]), Some(0.5 / 1024.0));
        assert_eq!(check(1024.0, &[0.5, 0.001]), None);
        assert_eq!(check(f32::NAN, &[0.5, 0.0]), None);
        assert_eq!(check(1024.0, &[0.5]), None);
    }
}
