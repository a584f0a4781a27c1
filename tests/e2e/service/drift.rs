//! The check for drift across calls of `/v1/filter` that hold one frame each.

use serde_json::{Value, json};

use super::metric;
use crate::simulated::Simulated;
use crate::support::{Scratch, Server, items, number, response};

/// Sends each of the first images alone, and says for each whether its answer warned of drift.
fn warned(server: &Server, data: &Simulated, images: usize, profile: Option<&str>) -> Vec<bool> {
    let field =
        |name: &str, text: &str| format!("--x\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{text}\r\n");
    let call = |image: usize| {
        let rows: Value = items(&data.results).iter().filter(|row| row["image_id"] == image).cloned().collect();
        let sent = profile.map(|text| field("profile", text)).unwrap_or_default();
        let body = field("detections", &rows.to_string()) + &sent + "--x--\r\n";
        let headers = [("content-type", "multipart/form-data; boundary=x")];
        let answer = response("POST", &format!("{}/v1/filter", server.url), &headers, body.as_bytes());
        assert_eq!(answer.status(), 200);
        answer.headers().get_all("leeway-warning").iter().any(|warning| warning.as_bytes().starts_with(b"Drift"))
    };
    (0..images).map(call).collect()
}

#[test]
fn single_frames_add_up_to_drift_for_their_own_profile_alone() {
    let scratch = Scratch::new();
    Simulated::new(300, 1).calibrate(&scratch, &["--gate", "score"]).json();
    let text = std::fs::read_to_string(scratch.path("profile.json")).unwrap();
    let server = Server::with(&["--profile", &scratch.path("profile.json")]);
    let usual = Simulated::new(199, 2);
    let harder = usual.rows(|row| row["score"] = json!(0.3 + (number(&row["score"]) - 0.3) / 2.0));
    let of_loaded = |name: &str| metric(&server, &format!(r#"leeway_{name}{{model="results",profile="profile.json""#));
    let drift_of_sent = || metric(&server, r#"leeway_risk_drift{model="results",profile="sha256:"#);

    assert!(!warned(&server, &usual, 199, None).contains(&true));
    assert_eq!(of_loaded("risk_drift"), 0.0);
    let series = r#"leeway_boxes_total{model="results",profile="profile.json",verdict="#;
    let counted = ["kept", "rejected"].map(|verdict| metric(&server, &format!("{series}{verdict:?}")));
    assert_eq!(counted[0] + counted[1], items(&usual.results).len() as f64);
    assert!((of_loaded("risk_mean") - of_loaded("calibration_risk_mean")).abs() < 0.03);

    let warnings = warned(&server, &harder, 100, Some(&text));
    assert!(!warnings[0] && warnings[99]);
    assert!(drift_of_sent() > 0.15 && of_loaded("risk_drift") == 0.0);
    assert!(warned(&server, &harder, 100, None)[99] && of_loaded("risk_drift") > 0.15);

    // Many other profiles push out the first that was sent, and never one that was loaded.
    for spaces in 1..=40 {
        warned(&server, &usual, 1, Some(&(text.clone() + &" ".repeat(spaces))));
    }
    let metrics = response("GET", &format!("{}/metrics", server.url), &[], b"").into_body().read_to_string().unwrap();
    assert_eq!(metrics.matches(r#"leeway_risk_drift{model="results""#).count(), 33);
    assert!(of_loaded("risk_drift") > 0.15);
}
