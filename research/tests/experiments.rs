//! The experiments' statistics, against simulations whose truth is known.

#![allow(clippy::unwrap_used)]

use glam::{DAffine3, DMat4, DVec3, dvec3};
use leeway_research::experiments::{
    Cell, HandleError, HandleStudy, HeldOutErrors, LiftedFrame, ResultTable, YawError, YawStudy, agreement,
    planning_tables, ufc_tables,
};
use leeway_research::train::HeldOutPhoto;
use leeway_shared::calibrate::corpus::Origin;
use leeway_shared::calibrate::labels::{Object, Role};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::runner::{Quietly, Runner};
use leeway_shared::gate::candidate::{Candidate, Candidates};
use leeway_shared::gate::decode::parts::{HANDLE, PANEL};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, StudentT};
use serde_json::json;

/// scipy.stats.t.ppf(0.95, 4)
const REACH: f64 = 2.131_847;

fn runner() -> impl Runner {
    Quietly
}

fn cell(tables: &[ResultTable], title: &str, row: &str, column: usize) -> f64 {
    let table = tables.iter().find(|table| table.title.starts_with(title)).unwrap();
    match table.rows.iter().find(|own| own.name.starts_with(row)).unwrap().cells[column] {
        Cell::Count(count) => count as f64,
        Cell::Number(estimate) | Cell::Share(estimate) => estimate.unwrap().estimate,
    }
}

/// A photo 1280 px long with one front, 400 by 600 px and placed at random, whose handle is found `miss` away.
fn photo(number: usize, is_door: bool, miss: [f32; 2], features: Vec<f32>) -> HeldOutPhoto {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(number as u64);
    let middle = [random.random_range(250.0..1000.0), random.random_range(320.0..640.0)];
    let truth = [middle[0] + if is_door { 170.0 } else { 0.0 }, middle[1]];
    let objects = [(PANEL, BBox::from_center(middle, [400.0, 600.0])), (HANDLE, BBox::from_center(truth, [30.0; 2]))];
    let bbox = BBox::from_center([truth[0] + miss[0], truth[1] + miss[1]], [30.0; 2]);
    let found = Candidate { class: HANDLE, score: 0.8, bbox, features, ..Candidate::default() };
    let front =
        Candidate { class: PANEL, score: 0.5, bbox: BBox::from_center(middle, [360.0, 600.0]), ..Candidate::default() };
    HeldOutPhoto {
        origin: Origin { fingerprint: format!("{number:05}"), ..Origin::default() },
        objects: objects.map(|(class, bbox)| Object { class, bbox, role: Role::Truth }).into(),
        fold: number / 2 % 5,
        found: Candidates { size: Some([1280, 960]), items: vec![found, front] },
        ensemble: Vec::new(),
    }
}

fn few_yaws() -> YawStudy {
    YawStudy::measure(20, 0, &runner()).unwrap()
}

#[test]
fn the_tables_find_the_deviation_and_the_mean_that_were_put_in() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // At 640 px a drawer's error has the deviation 1, and a mean that a feature gives. A door's has the deviation 3.
    let photos = (0..4000).map(|number| {
        let is_door = number % 2 == 1;
        let (mean, sigma) = if is_door { (0.0, 3.0) } else { (random.random_range(-4.0..4.0), 1.0) };
        let miss = [(); 2].map(|()| 2.0 * (mean + sigma * random.sample::<f32, _>(StandardNormal)));
        photo(number, is_door, miss, vec![sigma, mean])
    });
    let handles = HandleStudy::measure(&photos.collect::<Vec<_>>(), 0, &runner()).unwrap();
    let tables = ufc_tables(Some(&handles), &few_yaws(), 0);
    let of = |title: &str, row: &str, is_door: bool| cell(&tables, title, row, is_door.into());
    // A Gaussian's median NLL over two coordinates is ln(sigma) + ln(2 pi) / 2 + ln(2) / 2, and its median length
    // sigma sqrt(2 ln 2).
    let best = |sigma: f64| sigma.ln() + 1.2655;
    assert_eq!(of("Errors in", "Found", true), 2000.0);
    assert!((of("Errors in", "Median", true) - 3.0 * 1.1774).abs() < 0.15);
    assert!((of("Table IV", "With outliers", true) - best(3.0)).abs() < 0.06);
    assert!((of("Table III", "Mean and deviation", false) - best(1.0)).abs() < 0.3);
    assert!(of("Table III", "Deviation only", false) > of("Table III", "Mean and deviation", false) + 0.3);
    assert!(of("Table III", "Mean only", false) < of("Table II:", "No input", false) - 0.1);
    assert!((cell(&tables, "Handle: each", "UfC", 3) - 0.9).abs() < 0.01);
}

#[test]
fn a_handle_is_matched_at_any_distance_on_its_own_front_and_its_error_is_a_share_of_that_front() {
    let misses = [[8.0, -4.0], [-100.0, 200.0], [0.0, 310.0]];
    let photos: Vec<HeldOutPhoto> = (0..90).map(|number| photo(number, true, misses[number % 3], Vec::new())).collect();
    let handles = HandleStudy::measure(&photos, 0, &runner()).unwrap();
    let yaws = few_yaws();
    let errors = HeldOutErrors::new(Some(&handles), &yaws).handles;
    assert_eq!(errors.len(), 60);
    for (found, truth) in errors.iter().zip([[0.02, 0.01], [-0.25, -0.5]]) {
        assert!(found.is_door && (0..2).all(|axis| (found.error[axis] - truth[axis]).abs() < 1e-5), "{found:?}");
    }
    let tables = ufc_tables(Some(&handles), &yaws, 0);
    assert_eq!(cell(&tables, "Errors in", "Past 16 px", 1), 0.5);
    assert!((cell(&tables, "Fronts", "Correct", 2) - 0.9).abs() < 1e-4);
    assert!(HandleStudy::measure(&photos[..30], 0, &runner()).err().unwrap().to_string().contains("20 of the 30"));
}

#[test]
fn the_built_in_model_covers_the_yaws_of_fronts_that_it_was_not_fitted_on_and_tells_them_apart() {
    let mut errors: Vec<(f64, f64)> =
        YawStudy::measure(600, 77, &runner()).unwrap().under_the_built_in_model().collect();
    errors.sort_by(|a, b| a.1.total_cmp(&b.1));
    let halves = errors.split_at(errors.len() / 2);
    let [small, large] = [halves.0, halves.1].map(|half| {
        let inside = half.iter().filter(|(error, scale)| error.abs() <= REACH * scale).count();
        assert!((0.85..0.99).contains(&(inside as f64 / half.len() as f64)), "{inside} of {}", half.len());
        half.iter().map(|(error, _)| error.abs()).sum::<f64>()
    });
    assert!(errors.len() > 590 && large > 2.0 * small, "{small} against {large}");
}

/// A frame with a world of its own, of 30 handles whose errors are `excess` times what their sigmas say.
fn frame(number: usize, excess: [f64; 5], random: &mut Xoshiro256PlusPlus) -> LiftedFrame {
    let turn = |angle: f64| DAffine3::from_rotation_z(angle);
    let heading = random.random_range(-3.0..3.0);
    let scales = [0.004, 0.008, 0.006, 0.02, 0.01];
    let own_from_room = turn(heading) * DAffine3::from_translation(dvec3(random.random(), random.random(), 0.0));
    let parts: [_; 30] = std::array::from_fn(|y| {
        let scales = scales.map(|scale| scale * random.random_range(0.5..2.0));
        let [out, right, up, yaw, radius]: [f64; 5] =
            std::array::from_fn(|at| excess[at] * scales[at] * random.sample(StudentT::new(4.0_f64).unwrap()));
        json!({"kind": "left_hinged", "handle_axis": "vertical", "yaw": heading + yaw,
               "handle": own_from_room.transform_point3(dvec3(out, y as f64 + right, 0.8 + up)).to_array(),
               "panel": {"left": 0.4 + radius, "right": 0.05, "below": 0.5, "above": 0.1},
               "sigma": {"out": scales[0], "right": scales[1], "up": scales[2], "yaw": scales[3], "radius": scales[4]}})
    });
    let room_from_color = DAffine3::from_translation(DVec3::X * (2.0 + number as f64)) * DAffine3::from_rotation_y(2.0);
    let rows = DMat4::from(own_from_room * room_from_color).transpose().to_cols_array_2d();
    let camera = json!({"size": [640, 480], "intrinsics": [500, 500, 320, 240], "world_from_camera": rows});
    let scene = serde_json::from_value(json!({"parts": parts, "camera": camera})).unwrap();
    LiftedFrame { scene, world_from_color: DAffine3::from_rotation_x(1.0) * room_from_color }
}

#[test]
fn frames_agree_as_stated_where_sigma_is_right_and_the_factor_shows_where_it_is_not() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let excess = [1.0, 2.0, 1.0, 3.0, 1.0];
    let frames: Vec<LiftedFrame> = (0..40).map(|number| frame(number, excess, &mut random)).collect();
    let tables = agreement(&frames, 0).unwrap();
    for (row, excess) in ["Out", "Right", "Up", "Yaw", "Radius"].into_iter().zip(excess) {
        let [inside, factor] = [2, 3].map(|column| cell(&tables, "One handle", row, column));
        assert!((factor / excess - 1.0).abs() < 0.15, "{row}: {factor}");
        assert!(if excess == 1.0 { (inside - 0.9).abs() < 0.03 } else { inside < 0.75 }, "{row}: {inside}");
    }
    assert!(agreement(&[frames[0].clone(), frames[0].clone()], 0).unwrap_err().to_string().contains("apart"));
}

#[test]
fn table_v_falls_with_the_errors_that_it_draws() {
    let success = |size: f64| {
        let handle = |image: usize| HandleError {
            image,
            is_door: image > 1,
            error: [size; 2],
            sigma: [0.03; 2],
            constant: [0.03; 2],
        };
        let yaw = |place: usize| YawError { is_door: place % 2 == 1, error: 0.0, sigma: 0.01, constant: 0.01 };
        let errors = HeldOutErrors { dof: 4.0, handles: (0..4).map(handle).collect(), yaws: (0..4).map(yaw).collect() };
        let table = planning_tables(&errors, 8, 0, &Quietly).remove(1);
        let share =
            |cell: &Cell| if let Cell::Share(Some(estimate)) = cell { estimate.estimate } else { panic!("{table:?}") };
        table.rows[3].cells.iter().map(share).sum::<f64>() / 2.0
    };
    assert!(success(0.0) >= 0.75 && success(2.0) <= 0.25);
}
