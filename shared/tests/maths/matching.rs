use leeway_shared::bbox::BBox;
use leeway_shared::candidate::Candidate;
use leeway_shared::labels::Object;
use leeway_shared::matching::judge;
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    objects: Vec<(usize, [f32; 4], bool)>,
    found: Vec<(usize, [f32; 4], u16, u16)>,
}

#[test]
fn verdicts_are_those_of_pycocotools() {
    let corners = |[x, y, width, height]: [f32; 4]| BBox([x, y, x + width, y + height]);
    let cases: Vec<Case> = serde_json::from_str(include_str!("matching.json")).unwrap();
    assert!(cases.iter().flat_map(|case| &case.found).any(|row| row.3 != 0));
    for Case { objects, found } in cases {
        let objects: Vec<_> =
            objects.into_iter().map(|(class, bbox, ignore)| Object { class, bbox: corners(bbox), ignore }).collect();
        let candidate = |&(class, bbox, ..): &(usize, [f32; 4], u16, u16)| Candidate {
            class,
            score: 0.5,
            bbox: corners(bbox),
            entropy: 0.0,
            signals: vec![],
            features: vec![],
        };
        let verdicts = judge(&found.iter().map(candidate).collect::<Vec<_>>(), &objects);
        for (verdict, row) in verdicts.iter().zip(&found) {
            assert_eq!((verdict.correct, verdict.ignored), (row.2, row.3), "{row:?}");
        }
    }
}
