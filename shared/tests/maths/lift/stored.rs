//! Plain-photo scenes as release 0.1.0 wrote them, and scenes with their writer's own notes.

use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::{note_sentences, word_scene};
use leeway_shared::scene::lift::{Length, corrected, outline, with_length};
use leeway_shared::scene::{FocalSource, NoteCode, Scene};

const STORED: [(&str, FocalSource); 3] = [
    (include_str!("stored/guessed.json"), FocalSource::Estimated),
    (include_str!("stored/exif.json"), FocalSource::Exif),
    (include_str!("stored/calibrated.json"), FocalSource::Given),
];

#[test]
fn an_old_scene_keeps_all_it_had_and_its_sentences_become_data() {
    for (json, focal_source) in STORED {
        let scene = Scene::from_json(json).unwrap();
        let stored: Scene = serde_json::from_str(json).unwrap();
        assert_eq!((&scene.parts, &scene.boxes, &scene.notes), (&stored.parts, &stored.boxes, &stored.notes));
        assert_eq!(scene.photo.as_ref().unwrap().focal_source, focal_source);
        assert!(scene.check().is_ok() && scene.note_codes.contains(&NoteCode::ObstaclesAssumed));
        assert_eq!(Scene::from_json(&serde_json::to_string(&scene).unwrap()).unwrap(), scene);
        assert!(scene.note_codes.iter().all(|&code| serde_json::to_value(code).unwrap() == code.name()));
    }
}

#[test]
fn an_old_scene_can_be_corrected_and_measured() {
    for (json, _) in STORED {
        let scene = Scene::from_json(json).unwrap();
        let touched = corrected(&scene, 0, &outline(&scene, 0).unwrap()).unwrap();
        let [before, after] = [&scene, &touched].map(|scene| glam::DVec3::from(scene.parts[0].handle));
        assert!(before.distance(after) < 0.002, "{before} against {after}");
        let measured = with_length(&scene, Length::FrontWidth(0, 0.45)).unwrap();
        let panel = measured.parts[0].panel;
        assert!((panel.left + panel.right - 0.45).abs() < 2e-4 && measured.check().is_ok(), "{panel:?}");
    }
}

#[test]
fn a_writers_own_notes_are_kept_as_they_are() {
    let own = Scene::from_json(r#"{"parts": [], "notes": ["Measured by tape."]}"#).unwrap();
    assert!(own.version.is_none() && own.note_codes.is_empty());
    assert_eq!(word_scene(own.clone(), Skin::Page), own);

    let added = Scene::from_json(&STORED[0].0.replace(r#""notes":["#, r#""notes":["Aisle 3.","#)).unwrap();
    assert_eq!((added.note_codes[0], note_sentences(&added, Skin::Route)[0].as_str()), (NoteCode::Custom, "Aisle 3."));
}
