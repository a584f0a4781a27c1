//! Ranking plans: beside Pinocchio, in a browser, against a depth cloud and on two threads.

use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::synthetic::{Sensor, kitchen, partial_view};
use leeway_shared::plan::{Answer, Method, PlanOptions, Planner, RankedStrategy, Timing};
use leeway_shared::scene::{Kind, Scene};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, Server, items, number, numbers, own, python};
use crate::table::{Goal, Paired, compare, median, timed};
use crate::webdriver::Browser;

/// With a drawer, and as many with a door.
const KITCHENS: usize = 6;
const ROUNDS: usize = 21;
const STRATEGIES: usize = 100;
/// A Kinect's frame, thinned as `leeway scene` thins it.
pub const FRAME: Sensor = Sensor { size: [640, 480], focal: 525.0, voxel: 0.02 };

/// One kitchen as boxes, and as a camera sees it. `uap` ranks the same strategies in each.
struct Kitchen {
    boxes: Scene,
    cloud: Scene,
    /// With a point for every pixel that met a box.
    unthinned: Scene,
}

/// With one thread, and with two.
struct Pools([ThreadPool; 2]);

fn options(method: Method) -> PlanOptions {
    PlanOptions { method: Some(method), lambda: Some(1.0), strategies: true, ..PlanOptions::default() }
}

impl Pools {
    fn plan(&self, threads: usize, scene: &Scene, method: Method) -> Answer {
        self.0[threads - 1]
            .install(|| leeway_engine::planning::plan(Robot::panda(), scene, options(method), None))
            .unwrap()
    }

    fn ranking_seconds(&self, threads: usize, scene: &Scene) -> f64 {
        self.plan(threads, scene, Method::Uap).timing.rank_ms / 1e3
    }

    /// Screen, ranking and odds.
    fn robust_seconds(&self, scene: &Scene) -> f64 {
        let Timing { screen_ms, rank_ms, score_ms } = self.plan(1, scene, Method::Robust).timing;
        (screen_ms + rank_ms + score_ms) / 1e3
    }

    /// The strategies that `uap` ranks, each with 1 if it is good for the estimate and 0 if not.
    fn screened(&self, scene: &Scene) -> Vec<RankedStrategy> {
        self.plan(1, scene, Method::Mpao).strategies.unwrap()
    }

    /// `None` unless the same strategies are good in each of its scenes, and at least `least_good` are.
    fn kitchen(&self, kind: Kind, seed: u64, least_good: usize) -> Option<Kitchen> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let boxes = kitchen(kind, &mut random);
        let bases = |scene: &Scene| self.screened(scene).iter().map(|it| (it.strategy.base, it.success)).collect();
        let wanted: Vec<_> = bases(&boxes);
        if wanted.iter().filter(|(_, success)| *success == 1.0).count() < least_good {
            return None;
        }
        // All floor counts as seen, as it does among boxes. Otherwise `uap` would take other strategies.
        let view = |sensor| {
            let seen = Scene { floor: boxes.floor.clone(), ..partial_view(&boxes, sensor, &mut random.clone())? };
            (bases(&seen) == wanted).then_some(seen)
        };
        let cloud = view(FRAME)?;
        let unthinned = view(Sensor { voxel: 1e-4, ..FRAME })?;
        Some(Kitchen { boxes, cloud, unthinned })
    }

    fn kitchens(&self, kinds: &[Kind], least_good: usize) -> Vec<Kitchen> {
        let tried = (1000..2000).zip(kinds.iter().cycle());
        let found: Vec<_> =
            tried.filter_map(|(seed, &kind)| self.kitchen(kind, seed, least_good)).take(KITCHENS).collect();
        assert_eq!(found.len(), KITCHENS);
        found
    }
}

pub fn run() {
    let pools = Pools([1, 2].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()));
    // Doors seldom have 100 good strategies. They are the harder case, where trials fail and the arm comes near things.
    let drawers = pools.kitchens(&[Kind::Drawer], STRATEGIES);
    let doors = pools.kitchens(&[Kind::LeftHinged, Kind::RightHinged], STRATEGIES / 2);
    let job = "`uap`, 100 good strategies x 20 samples x 10 waypoints, one thread";
    beside_pinocchio(&pools, &drawers, job, Shapes::Meshes, Goal::AtLeast(400.0));
    beside_pinocchio(&pools, &drawers, "The same", Shapes::Hulls, Goal::None);
    beside_pinocchio(&pools, &doors, "The same for doors, with 50 or more good", Shapes::Meshes, Goal::None);
    in_chromium(&pools, &drawers, &doors);
    against_clouds(&pools, &drawers, &doors);

    let on = |threads, it: &Kitchen| pools.ranking_seconds(threads, &it.boxes);
    let pairs = paired(&drawers, ROUNDS, |it| on(2, it), |it| on(1, it));
    compare("`uap` on two threads", "one thread", &pairs, f64::recip, Goal::AtLeast(1.8));
    for (name, kitchens) in [("drawer", &drawers), ("door", &doors)] {
        let pairs = paired(kitchens, 5, |it| pools.robust_seconds(&it.boxes), |it| on(1, it));
        compare(&format!("A whole `robust` plan for a {name}, one thread"), "`uap`", &pairs, f64::from, Goal::None);
    }
}

fn paired(
    kitchens: &[Kitchen],
    rounds: usize,
    ours: impl Fn(&Kitchen) -> f64,
    peer: impl Fn(&Kitchen) -> f64,
) -> Vec<Paired> {
    kitchens.iter().map(|kitchen| Paired::of(rounds, |_| ours(kitchen), |_| peer(kitchen))).collect()
}

/// What the peer takes for the robot's links.
#[derive(Clone, Copy)]
enum Shapes {
    Meshes,
    Hulls,
}

fn beside_pinocchio(pools: &Pools, kitchens: &[Kitchen], case: &str, shapes: Shapes, goal: Goal) {
    let (peer, flag) = match shapes {
        Shapes::Meshes => ("Pinocchio with meshes", None),
        Shapes::Hulls => ("Pinocchio with their convex hulls", Some("--hulls")),
    };
    let pair = |Kitchen { boxes, .. }: &Kitchen| {
        let scratch = Scratch::new();
        let answer = pools.plan(1, boxes, Method::Uap);
        let files = [("scene.json", json!(boxes)), ("plan.json", json!(answer))];
        let files = files.map(|(name, content)| scratch.write(name, content.to_string()));
        let theirs = Ran::of(python()?.arg(own("tools/peers/pinocchio_rank.py")).args(files).args(flag)).json();
        check_agreement(&answer.strategies.unwrap(), &pools.screened(boxes), &theirs);
        let ours = median((0..ROUNDS).map(|_| pools.ranking_seconds(1, boxes)));
        let peer = number(&theirs["seconds"]);
        Some(Paired { ours, peer, ratio: ours / peer })
    };
    if let Some(pairs) = kitchens.iter().map(pair).collect::<Option<Vec<_>>>() {
        compare(case, peer, &pairs, f64::recip, goal);
    }
}

/// The peer must open the estimate with the strategies that are good for us. Each program draws its own 20 samples,
/// and spheres are stricter than meshes, so those strategies' shares agree only broadly.
fn check_agreement(ranked: &[RankedStrategy], screened: &[RankedStrategy], theirs: &Value) {
    let shares = numbers(&theirs["shares"]);
    let opens = items(&theirs["opens_estimate"]);
    assert_eq!([ranked.len(), shares.len()], [STRATEGIES; 2]);
    let is_good = |&place: &usize| screened.iter().any(|it| it.strategy == ranked[place].strategy && it.success == 1.0);
    let good: Vec<usize> = (0..STRATEGIES).filter(is_good).collect();
    let mean = |of: &dyn Fn(usize) -> f64| good.iter().copied().map(of).sum::<f64>() / good.len() as f64;
    let opened = mean(&|place| f64::from(opens[place] == true));
    let apart = mean(&|place| (ranked[place].success - shares[place]).abs());
    assert!(opened >= 0.95 && apart < 0.25, "the peer opens {opened} of the good ones, and shares differ by {apart}");
}

fn against_clouds(pools: &Pools, drawers: &[Kitchen], doors: &[Kitchen]) {
    let rows = |case: &str, kitchens: &[Kitchen], scene: fn(&Kitchen) -> &Scene, goal| {
        let points = median(kitchens.iter().map(|it| scene(it).points.len() as f64));
        let ranking = |it: &Kitchen| pools.ranking_seconds(1, scene(it));
        let pairs = paired(kitchens, ROUNDS, ranking, |it| pools.ranking_seconds(1, &it.boxes));
        compare(&format!("{case}, {points:.0} points"), "boxes", &pairs, f64::from, goal);
        let indexing = |it: &Kitchen| timed(|| Planner::new(scene(it), options(Method::Uap)).unwrap());
        compare("Building that index", "one ranking", &paired(kitchens, 5, indexing, ranking), f64::from, Goal::None);
    };
    rows("`uap` against a 640x480 depth frame", drawers, |it| &it.cloud, Goal::AtMost(2.0));
    rows("The same, not thinned", drawers, |it| &it.unthinned, Goal::None);
    rows("The same for doors, thinned", doors, |it| &it.cloud, Goal::None);
    let pairs = paired(doors, 5, |it| pools.robust_seconds(&it.cloud), |it| pools.robust_seconds(&it.boxes));
    compare("A whole `robust` plan for a door against the frame", "boxes", &pairs, f64::from, Goal::None);
}

/// The page's own worker, given jobs directly, and the same module on the page's thread.
struct Worker(Browser);

impl Worker {
    fn start(server: &Server) -> Self {
        let browser = Browser::open(&server.url);
        browser.settle("detect");
        browser.eval("import('/leeway/line.js').then(({Line}) => void (window.line = new Line('worker.js')))");
        browser.eval(
            "import('/leeway/load.js').then(async ({modules}) => void (window.wasm = await modules(fetch).planner()))",
        );
        Self(browser)
    }

    /// The seconds until the answer came.
    fn ask(&self, job: &str, arguments: Value) -> f64 {
        let milliseconds = self.0.eval(&format!(
            "(async (given, began = performance.now()) =>
                (await line.ask('{job}', given, new AbortController().signal, () => {{}}), performance.now() - began))({arguments})"
        ));
        number(&milliseconds) / 1e3
    }

    /// By the library, which takes the same options as the native planner.
    fn answer(&self, scene: &Scene, method: Method) -> Answer {
        let arguments = json!([json!(scene).to_string(), json!(options(method)).to_string()]);
        serde_json::from_str(self.0.eval(&format!("wasm.plan(...{arguments})")).as_str().unwrap()).unwrap()
    }

    fn plan(&self, scene: &Scene, method: Method) -> f64 {
        self.ask("rank", json!([json!(scene).to_string(), null, method, 1.0]))
    }

    /// As when the slider moves.
    fn replan(&self, method: Method) -> f64 {
        self.ask("rerank", json!([method, 1.0]))
    }
}

fn in_chromium(pools: &Pools, drawers: &[Kitchen], doors: &[Kitchen]) {
    let server = Server::start();
    let worker = Worker::start(&server);
    // This also warms the worker up: the browser optimises a function only once it has run for a while.
    for Kitchen { boxes, cloud, .. } in drawers.iter().chain(doors) {
        let answers = [worker.answer(boxes, Method::Uap), pools.plan(1, boxes, Method::Uap)];
        let [ours, native] = answers.map(|it| it.strategies.unwrap().iter().map(|it| it.success).sum::<f64>());
        assert!((ours - native).abs() < 0.01 * STRATEGIES as f64, "the shares sum to {ours}, and natively to {native}");
        worker.answer(cloud, Method::Robust);
        worker.plan(cloud, Method::Robust);
    }
    let ranking = |it: &Kitchen| worker.answer(&it.boxes, Method::Uap).timing.rank_ms / 1e3;
    let pairs = |kitchens| paired(kitchens, ROUNDS, ranking, |it| pools.ranking_seconds(1, &it.boxes));
    compare("`uap` in headless Chromium, one thread", "native", &pairs(drawers), f64::from, Goal::AtMost(4.0));
    compare("The same for doors", "native", &pairs(doors), f64::from, Goal::None);
    for (name, method) in [("uap", Method::Uap), ("robust", Method::Robust)] {
        let pair = |Kitchen { cloud, .. }: &Kitchen| {
            worker.plan(cloud, method);
            Paired::of(3, |_| worker.replan(method), |_| worker.plan(cloud, method))
        };
        let case = format!("The worker's whole `{name}` answer to a new sigma, for a door in a depth frame");
        compare(&case, "to a new scene", &doors.iter().map(pair).collect::<Vec<_>>(), f64::from, Goal::None);
    }
}
