use leeway_shared::calibrate::labels::{ANY_CLASS, Object, Role};
use leeway_shared::calibrate::matching::{judge, judge_as_the_paper};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::candidate::Candidate;
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    objects: Vec<(usize, [f32; 4], bool)>,
    found: Vec<(usize, [f32; 4], u16, u16)>,
}

fn role(is_crowd: bool) -> Role {
    if is_crowd { Role::Crowd } else { Role::Truth }
}

#[test]
fn verdicts_are_those_of_pycocotools() {
    let corners = |[x, y, width, height]: [f32; 4]| BBox([x, y, x + width, y + height]);
    let cases: Vec<Case> = serde_json::from_str(include_str!("matching.json")).unwrap();
    assert!(cases.iter().flat_map(|case| &case.found).any(|row| row.3 != 0));
    for Case { objects, found } in cases {
        let objects: Vec<_> = objects
            .into_iter()
            .map(|(class, bbox, ignore)| Object { class, bbox: corners(bbox), role: role(ignore) })
            .collect();
        let candidate = |&(class, bbox, ..): &(usize, [f32; 4], u16, u16)| Candidate {
            class,
            score: 0.5,
            bbox: corners(bbox),
            ..Default::default()
        };
        let verdicts = judge(&found.iter().map(candidate).collect::<Vec<_>>(), &objects);
        for (verdict, row) in verdicts.iter().zip(&found) {
            assert_eq!((verdict.correct, verdict.ignored), (row.2, row.3), "{row:?}");
        }
    }
}

#[test]
fn the_paper_judges_only_each_objects_best_box_and_dont_care_covers_every_class() {
    let at = |x: f32, height: f32| BBox([x, 0.0, x + 10.0, height]);
    let objects = [(0, 0.0, false), (0, 20.0, false), (0, 80.0, false), (ANY_CLASS, 40.0, true)];
    let objects = objects.map(|(class, x, ignore)| Object { class, bbox: at(x, 10.0), role: role(ignore) });
    // Loose; its better duplicate; the wrong class; on the region to ignore; on background.
    let found = [(0, at(0.0, 5.2)), (0, at(0.0, 6.2)), (1, at(20.0, 10.0)), (1, at(40.0, 4.0)), (0, at(60.0, 10.0))];
    let found = found.map(|(class, bbox)| Candidate { class, bbox, ..Default::default() });
    let [coco, paper] = [judge(&found, &objects), judge_as_the_paper(&found, &objects)];
    assert_eq!(
        coco.iter().map(|own| own.is_correct(0)).collect::<Vec<_>>(),
        [Some(true), Some(false), Some(false), None, Some(false)]
    );
    assert_eq!(
        paper.iter().map(|own| own.is_correct(0)).collect::<Vec<_>>(),
        [None, Some(true), Some(false), None, None]
    );
    assert_eq!(paper[1].correct, 0b111);
}

#[test]
fn a_difficult_object_excuses_only_a_box_that_matches_it() {
    let found = [BBox([0.0, 0.0, 100.0, 60.0]), BBox([10.0, 10.0, 30.0, 30.0])];
    let found = found.map(|bbox| Candidate { bbox, ..Default::default() });
    let at = |role, level| {
        let objects = [Object { class: 0, bbox: BBox([0.0, 0.0, 100.0, 100.0]), role }];
        judge(&found, &objects).iter().map(|own| own.is_correct(level)).collect::<Vec<_>>()
    };
    assert_eq!(at(Role::Crowd, 0), [None, None]);
    assert_eq!(at(Role::Difficult, 0), [None, Some(false)]);
    assert_eq!(at(Role::Difficult, 5), [Some(false), Some(false)]);
}
