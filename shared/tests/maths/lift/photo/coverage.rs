//! How often a plain photo's intervals hold the truth.

use glam::{DVec2, dvec3};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::statistics::quantile;
use leeway_shared::scene::lift::{Ground, Lens, Photo, lift_photo};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StudentT;

use super::{BARE, Fault, Truth, sigmas};

impl Truth {
    fn random(random: &mut Xoshiro256PlusPlus) -> Self {
        let mut any = |low: f64, high: f64| random.random_range(low..high);
        let (width, bottom, top, [y, z]) = match any(0.0, 3.0) as u8 {
            0 => (any(0.3, 0.6), any(0.1, 0.16), any(0.7, 0.9), [0.4, 0.85]),
            1 => (any(0.3, 0.6), any(1.35, 1.55), any(2.0, 2.3), [-0.4, 0.15]),
            _ => {
                let bottom = any(0.12, 0.7);
                (any(0.35, 0.9), bottom, bottom + any(0.13, 0.3), [0.0, 0.5])
            }
        };
        let (bearing, away, height) = (any(-0.8, 0.8), any(1.0, 2.6), any(1.05, 1.7));
        let pitch = (height - (bottom + top) / 2.0).atan2(away) + any(-0.2, 0.2);
        Self {
            width,
            bottom,
            top,
            handle: dvec3(any(0.03, 0.05), y * width, bottom + z * (top - bottom)),
            eye: (DVec2::from_angle(bearing) * away).extend(height),
            angles: [bearing + std::f64::consts::PI + any(-0.3, 0.3), pitch, any(-0.1, 0.1)],
            focal_mm: any(17.0_f64.ln(), 42.0_f64.ln()).exp(),
        }
    }
}

/// For each of the five errors: how often it lies within the 50% and the 90% interval, and its median sigma.
fn coverage(seed: u64, count: usize, has_corners: bool, told: fn(&Truth, f64) -> Photo) -> [[f64; 5]; 3] {
    let (mut random, mut rows) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
    while rows.len() < count {
        let truth = Truth::random(&mut random);
        let (corners, mut sightings) = (truth.outline().corners_px, truth.sightings(0.0));
        if corners.iter().any(|[x, y]| !(0.0..1200.0).contains(x) || !(0.0..900.0).contains(y)) {
            continue;
        }
        let mut noise = || random.sample(StudentT::new(4.0_f32).unwrap());
        let [scale, range, yaw, focal] =
            [0.08, 0.03, 0.1, 0.17].map(|sigma| sigma * f64::from(noise()).clamp(-4.0, 4.0));
        sightings.relief = Some(truth.relief(Fault { scale, range, yaw, focal }));
        let (bar, panel) = (&mut sightings.handles[0].bbox, &mut sightings.panels[0].bbox);
        *bar = BBox::from_center(bar.center().map(|x| x + 3.0 * noise()), [8.0, 40.0]);
        *panel = BBox([0, 1, 2, 3].map(|edge| panel.0[edge] + 5.0 * noise()));
        let corners_px = has_corners.then(|| corners.map(|corner| corner.map(|x| x + 2.5 * noise())));
        let photo = Photo { corners_px, handle_px: has_corners.then(|| bar.center()), ..told(&truth, noise().into()) };
        // A photo with no answer counts as a miss.
        let part = lift_photo(&sightings, None, &photo, None).ok().and_then(|mut scene| scene.parts.pop());
        rows.push(part.map_or(([f64::MAX; 5], [1.0; 5]), |part| (truth.errors(&part), sigmas(&part))));
    }
    let within = |t: f64| {
        [0, 1, 2, 3, 4]
            .map(|n| rows.iter().filter(|(error, sigma)| error[n].abs() < t * sigma[n]).count() as f64 / count as f64)
    };
    let median = |n: usize| quantile(rows.iter().map(|row| row.1[n] as f32).collect(), 0.5).unwrap().into();
    [within(0.741), within(2.132), [0, 1, 2, 3, 4].map(median)]
}

#[test]
fn a_plain_photos_intervals_cover_what_they_say() {
    fn width(truth: &Truth, noise: f64) -> Photo {
        Photo { front_width: Some(truth.width + 0.003 * noise), ..BARE }
    }
    fn height(truth: &Truth, noise: f64) -> Photo {
        Photo { ground: Ground::CameraHeight(truth.eye.z + 0.015 * noise), ..BARE }
    }
    type Told = fn(&Truth, f64) -> Photo;
    let cases: [(&str, bool, Told); 8] = [
        ("box", false, |_, _| BARE),
        ("box, width", false, width),
        ("box, camera height", false, height),
        ("corners", true, |_, _| BARE),
        ("corners, camera height", true, height),
        ("corners, width", true, width),
        ("corners, height, EXIF", true, |truth, noise| Photo {
            lens: Lens::Equivalent((truth.focal_mm * (1.0 + 0.03 * noise)).round()),
            front_height: Some(truth.top - truth.bottom),
            ..BARE
        }),
        ("corners, width, camera height, intrinsics", true, |truth, noise| Photo {
            lens: truth.lens(),
            front_width: Some(truth.width),
            ..height(truth, noise)
        }),
    ];
    let results = cases.map(|(name, has_corners, told)| {
        let [half, most, sigma] = coverage(2, 60, has_corners, told);
        println!("{name}: 50% {half:.2?}, 90% {most:.2?}, median sigma {sigma:.3?}");
        (half, most, sigma)
    });
    // Three standard errors of 60 photos under 90%.
    for ((_, most, _), (name, ..)) in results.iter().zip(cases) {
        assert!(most.iter().all(|&share| share > 0.78), "{name}");
    }
    let mean_half = results.iter().map(|(half, ..)| half[0]).sum::<f64>() / 8.0;
    assert!((0.45..0.75).contains(&mean_half), "the intervals out of the face are neither too narrow nor too wide");
    let [from_box, from_corners] = [1, 5].map(|case| results[case].2);
    assert!(from_corners[3] < from_box[3] && results[7].2[0] < 0.5 * results[3].2[0]);
}
