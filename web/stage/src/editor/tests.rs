//! Corrections, against a kitchen whose true shape is known.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat4, DVec2, DVec3, Vec2, Vec3, vec2};
use leeway_core::pose::Pose;
use leeway_scene::Sigma;
use leeway_scene::lift::outline;

use super::*;
use crate::messages::Measure;
use crate::test_kitchen::{FAR, KNOB, LEFT, estimated, measured, picture, pixel};

fn opened(scene: Scene) -> Editor {
    let mut editor = Editor::default();
    editor.open(scene, Some(picture().into()));
    editor
}

impl Editor {
    fn part(&self) -> Part {
        self.now.part().unwrap().clone()
    }

    fn corner(&self, corner: usize) -> Vec2 {
        outline(&self.now.scene, self.now.picked).unwrap().corners_px[corner].into()
    }

    fn width(&self, part: usize) -> f64 {
        self.now.scene.parts[part].panel.left + self.now.scene.parts[part].panel.right
    }
}

#[track_caller]
fn assert_on_left_wall(part: &Part) {
    let turn = DVec2::from_angle(part.yaw + FRAC_PI_2).to_angle();
    assert!((part.handle[1] + part.standoff - f64::from(LEFT)).abs() < 0.01 && turn.abs() < 0.02, "{part:?}");
}

#[test]
fn one_drag_along_either_diagonal_draws_a_front_on_its_own_wall() {
    let corners = [[1.75, 0.75], [2.2, 0.75], [2.2, 0.2], [1.75, 0.2]].map(|[x, z]| pixel([x, LEFT, z]));
    for (scene, first) in
        [measured(), estimated()].into_iter().flat_map(|scene| (0..4).map(move |n| (scene.clone(), n)))
    {
        let mut editor = opened(scene);
        editor.stroke(None, corners[first], corners[(first + 2) % 4]).unwrap();
        let part = editor.part();
        assert_on_left_wall(&part);
        assert!(editor.now.picked == 2 && (0..4).all(|n| editor.corner(n).distance(corners[n]) < 1.0), "{part:?}");
        assert!(pixel(DVec3::from(part.handle).as_vec3()).distance(pixel(KNOB)) < 4.0, "the photo suggests the handle");
        assert!(part.is_handle_guessed() && part.kind_source == KindSource::Ambiguous && part.sigma.unwrap().up > 0.1);

        editor.stroke(Some(Grip::Handle), Vec2::ZERO, Vec2::X).unwrap();
        assert!(!editor.part().is_handle_guessed() && editor.part().sigma.unwrap().up < 0.8 * part.sigma.unwrap().up);
    }
}

#[test]
fn a_front_is_refitted_at_every_move_and_never_keeps_a_plane_that_it_has_left() {
    let mut editor = opened(measured());
    let before = editor.to_save();
    let from = pixel([FAR, 0.3, 0.7]);
    editor.grab(Some(Grip::Front), from);
    editor.drag_to(from + vec2(0.0, 60.0));
    assert!(editor.part().handle[2] < 0.5 && (editor.part().yaw.abs() - PI).abs() < 0.01);
    editor.drag_to(pixel([1.8, LEFT, 0.5]));
    assert_on_left_wall(&editor.part());
    assert_eq!(editor.to_save(), before, "a drag counts once it ends");
    editor.drag_to(pixel([1.4, 0.0, 0.0]));
    assert!(editor.release().unwrap_err().0.contains("no upright surface"));
    assert_on_left_wall(&editor.part());
    editor.undo();
    assert!(editor.to_save() == before && !editor.is_corrected() && !editor.can_undo());

    assert!(editor.stroke(None, pixel([1.5, 0.2, 0.0]), pixel([1.3, -0.1, 0.0])).is_err() && !editor.can_undo());
}

#[test]
fn a_dragged_corner_stays_where_it_is_put() {
    for scene in [measured(), estimated()] {
        let mut editor = opened(scene);
        editor.pick(Some(1)).unwrap();
        for step in 0..20_u8 {
            let corner = usize::from(step) % 4;
            let to = editor.corner(corner) + Vec2::from_angle(2.4 * f32::from(step)) * (3.0 + f32::from(step));
            editor.stroke(Some(Grip::Corner(corner)), editor.corner(corner), to).unwrap();
            assert!(editor.corner(corner).distance(to) < 7.0, "step {step}: {} against {to}", editor.corner(corner));
        }
    }
}

#[test]
fn a_corner_narrows_no_error_alone_and_two_narrow_their_own_edge() {
    let sigmas = |editor: &Editor| editor.part().sigma.map(|it| [it.out, it.right, it.up, it.yaw, it.radius]).unwrap();
    for scene in [measured(), estimated()] {
        let mut editor = opened(scene);
        editor.pick(Some(1)).unwrap();
        editor.set_kind(Some(Kind::LeftHinged));
        // In a photo this restates the errors that the whole scene shares.
        editor.stroke(Some(Grip::Handle), Vec2::ZERO, Vec2::ZERO).unwrap();
        let before = sigmas(&editor);
        (0..3).for_each(|_| editor.nudge(Grip::Corner(1), Vec2::X).unwrap());
        assert!(sigmas(&editor).iter().zip(before).all(|(now, before)| *now > 0.98 * before), "{:?}", sigmas(&editor));
        editor.nudge(Grip::Corner(2), Vec2::X).unwrap();
        assert!(sigmas(&editor)[4] > 0.98 * before[4], "the hinge is on the other side");
        [0, 3].into_iter().for_each(|corner| editor.nudge(Grip::Corner(corner), Vec2::X).unwrap());
        assert!(sigmas(&editor)[4] < 0.9 * before[4], "{:?} against {before:?}", sigmas(&editor));
        assert_eq!(editor.history.len(), 6, "a run of one grip's steps is undone as one");
    }
}

#[test]
fn each_length_belongs_to_its_own_thing_and_all_count() {
    let mut editor = opened(estimated());
    editor.set_length(0, Measure::FrontWidth, "55 cm").unwrap();
    editor.pick(Some(1)).unwrap();
    assert_eq!(editor.now.length(Measure::FrontWidth), None);
    let other = editor.width(1);
    editor.stroke(Some(Grip::Corner(2)), Vec2::ZERO, vec2(0.0, -10.0)).unwrap();
    assert!((editor.width(1) / other - 1.0).abs() < 0.05 && (editor.width(0) - 0.55).abs() < 1e-3);

    editor.set_length(1, Measure::CameraHeight, "1,4").unwrap();
    editor.pick(Some(0)).unwrap();
    assert_eq!(Measure::ALL.map(|it| editor.now.length(it)), [Some(0.55), None, None, Some(1.4)]);
    assert!((editor.width(0) - 0.55).abs() < 1e-3 && editor.now.scene.camera.unwrap().pose().translation.z == 1.4);

    let (kept, revision) = (editor.to_save(), editor.revision());
    for (typed, cause) in
        [("55", "in metres"), ("wide", "as a length"), ("inf", "as a length"), ("2.9", "as large as it looks")]
    {
        let Refusal(why) = editor.set_length(0, Measure::FrontWidth, typed).unwrap_err();
        assert!(why.contains(cause) && editor.to_save() == kept && editor.revision() == revision, "{typed}: {why}");
    }
    editor.set_length(0, Measure::CameraHeight, " ").unwrap();
    editor.remove().unwrap();
    let record = editor.now.scene.photo.clone().unwrap();
    assert!(!record.has_length() && editor.now.scene.parts.len() == 1 && (editor.width(0) - 0.4).abs() < 0.02);
}

#[test]
fn a_kind_stays_with_its_front_and_the_saved_scene_says_which_is_picked() {
    let mut editor = opened(measured());
    editor.pick(Some(1)).unwrap();
    editor.set_kind(Some(Kind::BottomHinged));
    editor.nudge(Grip::Corner(0), Vec2::Y).unwrap();
    editor.pick(Some(0)).unwrap();
    editor.remove().unwrap();
    assert_eq!((editor.part().kind, editor.part().kind_source), (Kind::BottomHinged, KindSource::Given));
    editor.set_kind(None);
    assert_eq!((editor.part().kind, editor.part().kind_source), (Kind::LeftHinged, KindSource::Inferred));

    let mut editor = opened(measured());
    editor.pick(Some(1)).unwrap();
    let saved = Scene::from_json(&serde_json::to_string(&editor.to_save()).unwrap()).unwrap();
    assert_eq!(leeway_plan::plan(&saved, Default::default()).unwrap().part.index, 1);
    assert_eq!(opened(saved).now.picked, 1);
}

/// The same room, in a frame that a camera with no pose would have from elsewhere.
fn from_elsewhere(mut scene: Scene) -> Scene {
    let pose = Pose { position: [-0.4, 0.7, 0.0], yaw: 0.5 };
    scene.points.iter_mut().for_each(|it| *it = pose.affine().as_affine3a().transform_point3(Vec3::from(*it)).into());
    for part in &mut scene.parts {
        *part = Part { handle: pose.then(part.closed()).position, yaw: part.yaw + pose.yaw, ..part.clone() };
    }
    let camera = scene.camera.as_mut().unwrap();
    camera.world_from_camera = DMat4::from(pose.affine() * camera.pose()).transpose().to_cols_array_2d();
    scene
}

#[test]
fn a_second_look_is_fused_in_one_frame_and_else_joined_by_the_front_that_is_tapped() {
    let sigma = |editor: &Editor| editor.part().sigma.unwrap();
    let first = measured().parts[0].sigma.unwrap();
    let mut again = measured();
    again.parts[0].handle[1] += 0.002;
    let mut editor = opened(measured());
    editor.add_look(again.clone(), None).unwrap();
    assert!(editor.now.unjoined.is_none() && editor.now.photo.is_some() && sigma(&editor).right < 0.95 * first.right);
    editor.undo();
    assert!(editor.add_look(estimated(), None).unwrap_err().0.contains("adds nothing"));

    editor.set_kind(Some(Kind::TopHinged));
    let mut nearer = again;
    nearer.parts[0].handle[2] += 0.001;
    nearer.points.retain(|point| point[1] < LEFT);
    editor.add_look(from_elsewhere(nearer.clone()), None).unwrap();
    assert!(editor.now.unjoined.is_some());
    editor.pick(Some(0)).unwrap();
    let Sigma { right, yaw, up, .. } = sigma(&editor);
    assert!(
        [right, yaw] == [first.right, first.yaw] && up < first.up,
        "the front that ties the frames can't place itself"
    );
    let (part, expected) = (editor.part(), from_elsewhere(nearer.clone()).parts.remove(0));
    assert!(part.kind == Kind::TopHinged && DVec3::from(part.handle).distance(expected.handle.into()) < 2e-3);
    assert!(editor.now.scene.points.len() > nearer.points.len() + 2000, "the left wall is carried over");

    editor.undo();
    nearer.parts[0].handle[2] -= 0.4;
    editor.add_look(from_elsewhere(nearer), None).unwrap();
    assert!(editor.pick(Some(0)).unwrap_err().0.contains("isn't the front") && editor.now.unjoined.is_some());
    editor.add_look(from_elsewhere(measured()), None).unwrap();
    editor.drop_look();
    assert!(editor.now.before_look.is_none() && editor.now.unjoined.is_none() && editor.part().kind == Kind::TopHinged);
}
