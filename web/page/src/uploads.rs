//! Which server, if any, takes a visitor's own pictures.

use web_sys::{Blob, HtmlCanvasElement, Url};

use crate::dom::Page;
use crate::status::Task;
use crate::{net, picture};

const NO_API: &str = "This copy of the demo has no server, so it can't take your pictures. Uploads need the element's \
                      api attribute, with the address of a Leeway server.";

/// The address, ending in a slash, of the element's `api` or else the site's. Without one that works, why not.
pub fn api(page: &Page) -> Result<String, String> {
    let given = page.address("api").or_else(|| page.site.api.as_ref().map(|api| page.url(api))).ok_or(NO_API)?;
    match net::public(&given) {
        api if api.is_empty() => {
            Err("The api attribute must be an address, such as https://leeway.example.org.".into())
        }
        // Most browsers make an exception of the visitor's own machine.
        api if net::is_mixed(&api) && !net::is_loopback(&api) => Err(net::mixed_content(&api)),
        api => Ok(format!("{}/", api.trim_end_matches('/'))),
    }
}

/// What a visitor should know before choosing a picture.
pub fn note(page: &Page) -> String {
    let host = |api: String| Url::new(&api).map(|url| url.host()).unwrap_or_default();
    api(page).map_or_else(|why| why, |api| format!("Your picture goes to {}, and Leeway doesn't store it.", host(api)))
}

/// A picture that the server has read, as it read it.
pub async fn picture(task: &Task, api: &str, image: Blob) -> Result<Option<HtmlCanvasElement>, String> {
    let shown = match picture::is_jpeg(&image).await {
        true => image,
        false => net::fetch(task, &format!("{api}v1/preview"), &[("image", &image)]).await?,
    };
    Ok(picture::decode(&shown).await)
}
