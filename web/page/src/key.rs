//! A server's API key, which is asked for when that server refuses. It lives in its field alone, and goes to no other.

use web_sys::Event;

use crate::dom::Page;
use crate::{address, dom};

/// The Leeway server that an address is of, if it is of the API's or the site's.
fn server(page: &Page, url: &str) -> Option<String> {
    [address::api(page).ok(), Some(page.url("."))].into_iter().flatten().find(|server| url.starts_with(server))
}

/// The `Authorization` for an address, if the visitor has given its server's key.
pub fn header(page: &Page, url: &str) -> Option<String> {
    let is_its = server(page, url)? == page.get("key").get_attribute("data-for")?;
    Some(page.value("key")).filter(|key| is_its && !key.is_empty()).map(|key| format!("Bearer {}", key.trim()))
}

/// Shows the form for an address that wants a key, and says what to do.
pub fn ask(page: &Page, url: &str) -> Option<String> {
    let (server, was_tried) = (server(page, url)?, header(page, url).is_some());
    page.set_value("key", "");
    dom::set(&page.get("key"), "data-for", &server);
    page.text("key-server", &server);
    page.show("key-form", true);
    Some(
        if was_tried {
            "That is not the server's API key. Enter it again above."
        } else {
            "This server needs its API key. Enter it above."
        }
        .into(),
    )
}

/// Calls `retry` once a key has been entered.
pub fn offer(page: &Page, retry: impl Fn() + 'static) {
    let page = page.clone();
    dom::on(&page.get("key-form"), "submit", move |event: Event| {
        event.prevent_default();
        page.show("key-form", false);
        retry();
    });
}
