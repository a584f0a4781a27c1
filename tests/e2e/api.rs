//! The routes.

use crate::support::{INTRINSICS, Server, items, leeway, own, response, unworded};

fn read(path: &str) -> Vec<u8> {
    std::fs::read(own(path)).unwrap()
}

#[test]
fn the_routes_answer_as_the_commands_do() {
    let (server, cat) = (Server::start(), read("static/samples/cat.jpg"));
    let (_, info) = server.get("/v1/info", &[]);
    assert!(info["device_reason"].is_string() && info["models"][1]["name"] == "parts", "{info}");
    assert_eq!([server.get("/health/live", &[]).0, server.get("/health/ready", &[]).0], [200; 2]);

    let printed =
        leeway(&["detect", &own("static/samples/cat.jpg"), "--format", "json", "--miss-cost", "3", "--per-class"])
            .json();
    let (_, raw) = server.post("/v1/detect?miss-cost=3&per-class", &cat);
    let (_, form) =
        server.post_form("/v1/detect?miss_cost=3&per-class=true&model=facebook/detr-resnet-50", &[("image", &cat)]);
    assert!(
        ["gate", "detections", "device"]
            .iter()
            .all(|field| raw[field] == printed[field] && form[field] == printed[field]),
        "{raw} {form}"
    );

    let [color, depth] = ["jpg", "depth.png"].map(|ending| format!("static/samples/kitchen-1.{ending}"));
    let (_, scene) = server.post_form(
        &format!("/v1/scene?intrinsics={INTRINSICS}&kind=drawer"),
        &[("image", &read(&color)), ("depth", &read(&depth))],
    );
    assert!(
        scene
            == leeway(&[
                "scene",
                &own(&color),
                "--depth",
                &own(&depth),
                "--intrinsics",
                INTRINSICS,
                "--kind",
                "drawer"
            ])
            .json()
    );
    assert!(
        !items(&scene["parts"]).is_empty() && items(&scene["parts"]).iter().all(|part| part["kind_source"] == "given")
    );

    let (_, plain) = server.post("/v1/scene?front-width=0.5", &read(&color));
    assert!(plain["parts"][0].is_object() && !plain["notes"].to_string().contains("--"), "{plain}");
    assert_eq!(
        unworded(plain, "notes"),
        unworded(leeway(&["scene", &own(&color), "--front-width", "0.5"]).json(), "notes")
    );

    let (_, plan) = server.post("/v1/plan?method=mpao&seed=4", &read("tests/fixtures/scene.json"));
    assert_eq!(
        plan["plans"],
        leeway(&["plan", &own("tests/fixtures/scene.json"), "--method", "mpao", "--seed", "4"]).json()["plans"]
    );
}

#[test]
fn refusals_say_what_to_mend() {
    let (server, cat) = (Server::start(), read("static/samples/cat.jpg"));
    for ((status, body), expected, cause) in [
        (server.post("/v1/detect?kep=0.9", b""), 400, "unknown parameter `kep`"),
        (server.post("/v1/detect?keep=0.9&remove=0.9", b""), 400, "cannot be used with"),
        (server.post("/v1/detect?keep=2", &cat), 400, "between 0 and 1"),
        (server.post("/v1/detect?remove=0.99999", &cat), 422, "the best that they can back"),
        (server.post("/v1/detect?profile=Cargo.toml", b""), 404, "model=detr&profile=built-in"),
        (server.post("/v1/detect", b"%PDF-1.4"), 422, "PDF"),
        (server.post_form("/v1/detect", &[("file", b"")]), 400, "field `file`"),
        (server.post_form("/v1/scene", &[("image", &cat), ("depth", &cat)]), 400, "intrinsics"),
        (server.post_form("/v1/scene?depth-scale=0.001", &[("image", &cat)]), 400, "depth is missing"),
        (server.post("/v1/scene?front-width=500", &cat), 422, "in metres"),
        (server.post("/v1/plan", b"{}"), 422, "missing field `parts`"),
        (server.get("/v1/plan", &[]), 405, "GET"),
        (server.get("/Cargo.toml", &[]), 404, "there is no"),
        (server.get("/v1/info", &[("origin", "http://localhost:1")]), 403, "origins"),
        (server.get("/v1/info", &[("host", "elsewhere.test")]), 403, "loopback"),
    ] {
        assert!(
            status == expected && body["error"].as_str().unwrap().contains(cause) && body["error_type"].is_string(),
            "{status} {body}"
        );
    }
    assert_eq!(server.get("/v1/info", &[("origin", &server.url)]).0, 200);
}

#[test]
fn the_pages_files_are_open_to_all_and_the_api_to_allowed_origins() {
    let (friend, stranger) = ("https://friend.test", "https://stranger.test");
    let server = Server::with(&["--allow-origin", friend]);
    let ask = |server: &Server, method: &str, path: &str, headers: &[(&str, &str)]| {
        let answer = response(method, &format!("{}{path}", server.url), headers, b"");
        let header = |name: &str| answer.headers().get(name).map(|value| value.to_str().unwrap().to_owned());
        (answer.status().as_u16(), ["access-control-allow-origin", "etag", "content-encoding"].map(header))
    };
    for path in ["/leeway/leeway.js", "/leeway/pkg/page_bg.wasm", "/site.json", "/worked/evidence.json"] {
        let (status, [open, tag, encoding]) =
            ask(&server, "GET", path, &[("origin", stranger), ("accept-encoding", "gzip")]);
        assert_eq!((status, encoding.as_deref()), (200, Some("gzip")), "{path}");
        assert!([Some("*"), Some(stranger)].contains(&open.as_deref()));
        assert_eq!(ask(&server, "GET", path, &[("if-none-match", &tag.unwrap())]).0, 304);
    }
    for (method, path) in [("GET", "/v1/info"), ("OPTIONS", "/v1/detect")] {
        let from =
            |origin| ask(&server, method, path, &[("origin", origin), ("access-control-request-method", "POST")]);
        let (status, [open, ..]) = from(friend);
        assert_eq!((status, open.as_deref(), from(stranger).0), (200, Some(friend), 403), "{method}");
    }
    assert_eq!(["friend.test", "stranger.test"].map(|host| server.get("/v1/info", &[("host", host)]).0), [403; 2]);
    assert_eq!(["friend.test", "stranger.test"].map(|host| server.get("/site.json", &[("host", host)]).0), [200, 403]);

    let own = Server::with(&["--allow-origin", friend, "--profile", &own("static/models/detr.profile.json")]);
    for (path, origin, status) in [
        ("/worked/model.json", stranger, 403),
        ("/worked/evidence.json", stranger, 403),
        ("/worked/evidence.json", friend, 200),
        ("/site.json", stranger, 200),
    ] {
        assert_eq!(ask(&own, "GET", path, &[("origin", origin)]).0, status, "{path} from {origin}");
    }
}
