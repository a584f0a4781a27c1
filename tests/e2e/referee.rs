//! Plans judged by an independent program that uses Pinocchio and the Panda's real meshes.

use leeway_shared::plan::synthetic::kitchen;
use leeway_shared::scene::{HandleAxis, Kind};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::support::{Ran, Scratch, items, leeway, number, numbers, python, reference};

pub struct Referee(String);

impl Referee {
    pub fn find() -> Option<Self> {
        reference("tools/referee.py").filter(|_| python().is_some()).map(Self)
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(python().unwrap().arg(&self.0).args(arguments))
    }

    #[track_caller]
    pub fn passes(&self, scene: &str, plan: &str, part: usize) {
        let ran = self.run(&["check", scene, plan, "--part", &part.to_string()]);
        assert_eq!(ran.code, 0, "{scene}: {}{}", ran.out, ran.err);
    }
}

#[test]
fn it_passes_every_plan_and_ranks_alike() {
    let Some(referee) = Referee::find() else { return };
    let (scratch, mut planned) = (Scratch::new(), 0);
    assert_eq!(referee.run(&["scenes", &scratch.path(""), "--count", "18", "--seed", "7"]).code, 0);
    for kitchen in 0..18 {
        let [seen, truth] = ["seen", "truth"].map(|which| scratch.path(&format!("{kitchen:03}.{which}.json")));
        let ran = leeway(&["plan", &seen, "--method", "uap", "--lambda", "1", "--strategies"]);
        if items(&ran.json()["plans"]).is_empty() {
            continue;
        }
        planned += 1;
        let plan = scratch.write("plan.json", &ran.out);
        referee.passes(&seen, &plan, 0);
        let robust = scratch.write("robust.json", leeway(&["plan", &seen]).out);
        referee.passes(&seen, &robust, 0);
        let closer = leeway(&["plan", &truth, "--from", &robust]);
        if closer.json()["verdict"] != "infeasible" {
            referee.passes(&truth, &scratch.write("closer.json", &closer.out), 0);
        }
        if kitchen < 3 {
            let theirs = numbers(&referee.run(&["rank", &seen, &plan]).json()["success"]);
            let gaps = items(&ran.json()["strategies"])
                .iter()
                .zip(theirs)
                .map(|(ours, theirs)| (number(&ours["success"]) - theirs).abs())
                .sum::<f64>();
            assert!(gaps / 100.0 <= 0.2, "kitchen {kitchen}: shares differ by {}", gaps / 100.0);
        }
    }
    assert!(planned >= 14, "{planned} of 18");
}

#[test]
fn it_passes_plans_for_ovens_and_flaps() {
    let Some(referee) = Referee::find() else { return };
    let scratch = Scratch::new();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    for kind in [Kind::BottomHinged, Kind::TopHinged] {
        for handle_axis in [HandleAxis::Horizontal, HandleAxis::Vertical].repeat(2) {
            let mut scene = kitchen(kind, &mut random);
            scene.boxes.truncate(4);
            scene.parts[0].handle_axis = handle_axis;
            let scene = scratch.write("scene.json", serde_json::to_string(&scene).unwrap());
            referee.passes(&scene, &scratch.write("plan.json", leeway(&["plan", &scene]).out), 0);
        }
    }
}
