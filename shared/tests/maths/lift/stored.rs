//! Plain-photo scenes as release 0.1.0 wrote them, and scenes with their writer's own notes.

use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::{note_sentences, word_scene};
use leeway_shared::scene::lift::{corrected, outline};
use leeway_shared::scene::{FocalSource, NoteCode, PhotoRecord, Scene};

const STORED: [(&str, FocalSource, bool); 3] = [
    (include_str!("stored/guessed.json"), FocalSource::Guessed, true),
    (include_str!("stored/exif.json"), FocalSource::Exif, true),
    (include_str!("stored/calibrated.json"), FocalSource::Given, false),
];

fn touched(scene: &Scene) -> Scene {
    corrected(scene, 0, &outline(scene, 0).unwrap(), None).unwrap()
}

#[test]
fn an_old_scenes_sentences_become_data_that_words_them_again() {
    for (json, focal_source, from_box) in STORED {
        let scene = Scene::from_json(json).unwrap();
        assert_eq!(scene.photo, Some(PhotoRecord { focal_source, measured_part: 0, from_box }));
        let unworded = Scene { notes: Vec::new(), ..scene.clone() };
        assert_eq!(word_scene(unworded, Skin::Command), scene);
        assert_eq!(Scene::from_json(&serde_json::to_string(&scene).unwrap()).unwrap(), scene);
        assert!(!note_sentences(&scene, Skin::Page).concat().contains("--"));
        assert!(scene.note_codes.iter().all(|&code| serde_json::to_value(code).unwrap() == code.name()));
    }
}

#[test]
fn a_correction_takes_the_focal_lengths_error_from_the_record_and_not_from_the_notes() {
    for (json, focal_source, _) in STORED {
        let scene = Scene::from_json(json).unwrap();
        let bare = Scene { notes: vec!["Reworded.".into()], note_codes: Vec::new(), ..scene.clone() };
        assert_eq!(touched(&bare), touched(&scene));
        assert_eq!(touched(&scene).photo.unwrap().focal_source, focal_source);
    }
    let guessed = Scene::from_json(STORED[0].0).unwrap();
    let trusted = Scene {
        photo: guessed.photo.map(|it| PhotoRecord { focal_source: FocalSource::Given, ..it }),
        ..guessed.clone()
    };
    let [wide, narrow] = [guessed, trusted].map(|scene| touched(&scene).parts[0].sigma.unwrap().out);
    assert!(wide > narrow, "{wide} against {narrow}");
}

#[test]
fn a_writers_own_notes_are_kept_as_they_are() {
    let own = Scene::from_json(r#"{"parts": [], "notes": ["Measured by tape."]}"#).unwrap();
    assert!(own.version.is_none() && own.note_codes.is_empty());
    assert_eq!(word_scene(own.clone(), Skin::Page), own);

    let added = Scene::from_json(&STORED[0].0.replace(r#""notes":["#, r#""notes":["Aisle 3.","#)).unwrap();
    assert_eq!((added.note_codes[0], note_sentences(&added, Skin::Route)[0].as_str()), (NoteCode::Custom, "Aisle 3."));
}
