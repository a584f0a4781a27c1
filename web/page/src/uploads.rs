//! A visitor's own pictures, which go to a server.

use web_sys::{Blob, HtmlCanvasElement, Url};

use crate::address::api;
use crate::dom::Page;
use crate::status::Task;
use crate::{net, picture};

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
