//! The stage as the page drives it, and its pictures as `leeway-raster` draws them.

use glam::{DVec3, Vec3};
use leeway_plan::robot::{BaseKind, Robot};
use leeway_plan::{PlanOptions, plan};
use leeway_raster::render;
use leeway_report::robot::staging::Performance;
use leeway_report::robot::{Advice, ShownPlan};
use leeway_scene::{Obstacle, Part};

use super::*;
use crate::messages::{Input, Phase};
use crate::test_kitchen::{FAR, LEFT, estimated, measured, picture, pixel};

/// The stage is half as large as the photo.
const SIZE: [f32; 2] = [400.0, 300.0];

fn on_stage(point: impl Into<Vec3>) -> [f32; 2] {
    (pixel(point) / 2.0).into()
}

impl Stage {
    fn with(scene: Scene) -> Self {
        let mut stage = Self::default();
        stage.open(scene, Some(picture()));
        stage.after([]);
        stage
    }

    fn after(&mut self, inputs: impl Into<Vec<Input>>) -> (Report, Option<Frame>) {
        let now_ms = self.screen.now_ms + 100.0;
        self.step(Tick {
            inputs: inputs.into(),
            now_ms,
            size: SIZE,
            density: 1.0,
            wants_stillness: true,
            is_in_sight: true,
        })
    }

    /// A tap if there is one place.
    fn touch(&mut self, places: &[[f32; 2]]) -> Panel {
        let moves = places[1..].iter().map(|&at| Input::Pointer(Phase::Move, 1, at));
        let [down, up] = [Phase::Down, Phase::Up].map(|phase| Input::Pointer(phase, 1, places[0]));
        self.after(Vec::from_iter([down].into_iter().chain(moves).chain([up])));
        self.current_panel()
    }

    /// Gives where the robot parks.
    fn plan(&mut self) -> Vec3 {
        let scene = self.scene();
        let answer = plan(&scene, PlanOptions::default()).unwrap();
        let ShownPlan { plan, part, .. } = ShownPlan::of(&answer, &scene.parts[answer.part.index]).unwrap();
        let rows = plan.joints.iter().map(|row| Robot::panda().placement(plan.strategy.base, row)).collect();
        self.show_plan(
            self.revision(),
            StagedPlan { figure: Robot::panda().figure(), performance: Performance { part, rows } },
        );
        DVec3::from(plan.strategy.base.position).as_vec3()
    }
}

#[test]
fn a_tap_picks_a_drag_turns_the_room_and_a_new_front_takes_one_drag_and_one_tap() {
    let mut stage = Stage::with(measured());
    assert_eq!(stage.touch(&[on_stage([FAR, -0.3, 0.3])]).picked, 1);
    assert!(stage.touch(&[[50.0, 50.0], [90.0, 50.0]]).is_room);

    stage.after([Input::Add, Input::Zoom(2.0, Some([0.0, 150.0]))]);
    let zoomed = |point: [f32; 3]| (Vec2::from(on_stage(point)) * 2.0 - Vec2::Y * 150.0).to_array();
    let panel = stage.touch(&[zoomed([1.75, LEFT, 0.75]), [0.0; 2], zoomed([2.2, LEFT, 0.4])]);
    assert!(!panel.is_room && panel.fronts.len() == 3 && panel.hint.contains("handle"), "{panel:?}");
    assert!(panel.about.starts_with("45 by 35 cm") && stage.overlay.grips.len() == 6, "{}", panel.about);
    stage.touch(&[zoomed([2.1, LEFT - 0.04, 0.5])]);
    let part = stage.scene().parts.remove(2);
    assert!(DVec3::from(part.handle).distance(DVec3::new(2.1, 0.96, 0.5)) < 0.005, "{part:?}");
}

#[test]
fn the_robot_and_the_odds_are_drawn_into_the_photo_until_the_scene_changes() {
    let mut stage = Stage::with(measured());
    let root = stage.plan();
    let cell = |x: f32| MapCell { position: [x.into(), -0.7, 0.5], success: 1.0 };
    stage.show_map(vec![cell(2.0), cell(FAR + 0.4)]);
    let (report, frame) = stage.after([]);
    assert!(report.opened == 1.0 && !report.is_moving && stage.after([]).1.is_none(), "at rest nothing is drawn");
    let drawn = render(&frame.unwrap());
    let at = |picture: &Texture, point: Vec3| picture.at(Vec2::from(on_stage(point)) / Vec2::from(SIZE));
    let is_photo = |[red, green, blue, _]: [u8; 4]| red == blue && green > 3 * red;
    assert!(!is_photo(at(&drawn, root + Vec3::Z * 0.1)) && is_photo(drawn.at(Vec2::new(0.98, 0.02))));
    let [red, green, blue, _] = at(&drawn, Vec3::new(2.0, -0.7, 0.0));
    assert!(red > 200 && green > 200 && blue < 60, "good odds are yellow");
    assert!(is_photo(at(&drawn, Vec3::new(FAR + 0.4, -0.7, 0.0))), "no robot stands inside a unit");

    let other = render(&stage.after([Input::Pick(Some(1))]).1.unwrap());
    assert!(is_photo(at(&other, root + Vec3::Z * 0.1)), "the plan was for another front");
}

#[test]
fn the_view_widens_for_a_robot_beside_the_photo_unless_the_visitor_has_zoomed_in() {
    let corner = |stage: &Stage| stage.viewpoint.in_photo(SIZE.into(), Vec2::from(SIZE), SIZE.into());
    let mut whole = Stage::with(measured());
    whole.plan();
    whole.after([]);
    assert_eq!(corner(&whole), Vec2::ONE);

    // The same room, in a picture that ends above the robot.
    let mut scene = measured();
    scene.camera.as_mut().unwrap().intrinsics[3] += 420.0;
    let [mut cropped, mut zoomed] = [(); 2].map(|()| Stage::with(scene.clone()));
    cropped.plan();
    let camera = cropped.subject().photo.unwrap().0;
    assert!(cropped.take_of(0).share_out_of(&camera) > OUT_OF_SIGHT);
    cropped.after([]);
    let hint = cropped.current_panel().hint;
    assert!(corner(&cropped).y > 1.2 && !hint.contains("outside"), "{} {hint}", corner(&cropped));
    let widened = corner(&cropped);
    cropped.after([Input::Zoom(3.0, None), Input::Zoom(1.0 / 3.0, None)]);
    assert!(corner(&cropped).distance(widened) < 1e-3, "zooming in and out again loses the robot");
    cropped.after([Input::Mode(Mode::Correct)]);
    assert_eq!(corner(&cropped), Vec2::ONE);

    zoomed.after([Input::Zoom(2.0, Some([0.0; 2]))]);
    zoomed.plan();
    zoomed.after([]);
    assert_eq!(corner(&zoomed), Vec2::splat(0.5));
}

#[test]
fn the_sentence_says_where_to_park_as_one_who_faces_the_front_would_and_how_far_it_opens() {
    let advice = |scene: &Scene| {
        let answer = plan(scene, PlanOptions::default()).unwrap();
        (Advice::new(&answer, &scene.parts[0], BaseKind::Column, scene.is_plain_photo()), answer)
    };
    for scene in [measured(), estimated()] {
        let (Advice { sentence, reasons, .. }, answer) = advice(&scene);
        let best = &answer.plans[0];
        let [x, y, _] = best.strategy.base.position;
        // Whoever faces the far wall looks along x, and has y to the left.
        let place = format!(
            "{:.1} m out and {:.1} m to the {}",
            f64::from(FAR) - x,
            (y - 0.3).abs(),
            if y > 0.3 { "left" } else { "right" }
        );
        let chance = if scene.photo.is_some() { best.success } else { best.opens };
        let times = format!("{} times in 100", (100.0 * chance.estimate + 1e-6).floor().min(99.0));
        assert!(sentence.contains(&place) && sentence.contains(&times), "{sentence} against {place}, {times}");
        assert!(!reasons.contains(['`', '_', '[']) && !reasons.contains("--"), "{reasons}");
    }

    let door = Part { sigma: None, ..measured().parts.remove(1) };
    let post = Obstacle { center: [f64::from(FAR) - 0.33, -0.2, 0.15], size: [0.04, 0.04, 0.3], yaw: 0.0 };
    let (Advice { headline, sentence, caveat, .. }, answer) =
        advice(&Scene { parts: vec![door], boxes: vec![post], ..Scene::default() });
    let angle = format!("to {:.0}°", 90.0 * answer.can_open.unwrap());
    assert!(
        headline.contains(&angle) && sentence.starts_with("Park") && caveat.contains("hit an obstacle"),
        "{headline} {sentence} {caveat}"
    );
}
