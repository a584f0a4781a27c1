//! A server's API key, which is asked for when that server refuses. It lives in its field alone, and goes to no other.

use web_sys::{Event, KeyboardEvent};

use crate::dom::Page;
use crate::{address, dom};

/// What a key guards on a server. Its other files are open to all, and answer no preflight, which a key would cause.
const GUARDED: [&str; 2] = ["v1/", "worked/"];

/// The Leeway server, of the API's and the site's, that guards an address.
fn server(page: &Page, url: &str) -> Option<String> {
    [address::api(page).ok(), Some(page.url("."))].into_iter().flatten().find(|server| guards(server, url))
}

fn guards(server: &str, url: &str) -> bool {
    url.strip_prefix(server).is_some_and(|path| GUARDED.iter().any(|start| path.starts_with(start)))
}

/// The `Authorization` for an address, if the visitor has given its server's key.
pub fn header(page: &Page, url: &str) -> Option<String> {
    let is_its = server(page, url)? == page.get("key").get_attribute("data-for")?;
    Some(page.value("key")).filter(|key| is_its && !key.is_empty()).map(|key| format!("Bearer {}", key.trim()))
}

/// Shows the form for an address that wants a key, and says what to do.
pub fn ask(page: &Page, url: &str) -> Option<String> {
    let server = server(page, url)?;
    let why =
        if header(page, url).is_some() { "That is not the server's API key" } else { "This server needs its API key" };
    page.set_value("key", "");
    dom::set(&page.get("key"), "data-for", &server);
    page.text("key-why", why);
    page.text("key-server", &server);
    page.show("key-form", true);
    // A demo that has just scrolled into sight mustn't take the focus from its page.
    if page.root.matches(":focus-within") == Ok(true) {
        dom::focus(&page.get("key"));
    }
    Some(why.into())
}

/// Forgets what was typed, unless it has been entered.
pub fn close(page: &Page) {
    if !page.get("key-form").has_attribute("hidden") {
        page.set_value("key", "");
        page.show("key-form", false);
    }
}

/// `retry` gives the button that tries again what was refused.
pub fn offer(page: &Page, retry: impl Fn() -> web_sys::HtmlElement + Clone + 'static) {
    let form = page.get("key-form");
    let leave = {
        let (page, retry) = (page.clone(), retry.clone());
        move || {
            close(&page);
            dom::focus(&retry());
        }
    };
    let escape = leave.clone();
    dom::on(&page.get("key-close"), "click", move |_: Event| leave());
    dom::on(&form, "keydown", move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            escape();
        }
    });
    let page = page.clone();
    dom::on(&form, "submit", move |event: Event| {
        event.prevent_default();
        page.show("key-form", false);
        retry().click();
    });
}

#[cfg(test)]
mod tests {
    use super::guards;

    #[test]
    fn the_key_goes_only_where_it_is_needed() {
        let goes = |path: &str| guards("https://a.test/", &format!("https://a.test{path}"));
        assert!(goes("/v1/detect?model=detr") && goes("/worked/cat.jpg.json"));
        assert!(!goes("/samples/cat.jpg") && !goes("/demo/worked/cat.jpg.json") && !goes(".evil.test/v1/detect"));
    }
}
