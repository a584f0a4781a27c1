//! Where a scene comes from: the site, a file, or a picture that the server lifts.

use web_sys::{Blob, File};

use crate::dom::Page;
use crate::source::Source;
use crate::status::Task;
use crate::{address, net, picture};

#[derive(Clone, PartialEq)]
pub enum SceneSource {
    /// One that is already lifted.
    Scene { scene: Source, photo: Option<Source> },
    /// With the route's parameters.
    Photo { photo: Source, depth: Option<File>, camera: Vec<(&'static str, String)> },
}

/// Files that only the worker reads.
pub struct Lifted {
    pub scene: Blob,
    pub photo: Option<Blob>,
    /// What an error calls each. The photo has no name unless it may be another scene's.
    pub names: [String; 2],
}

impl SceneSource {
    pub fn sample(page: &Page, index: usize) -> Option<Self> {
        let sample = page.site.scenes.get(index)?;
        let at = |path: &String| Source::Address(page.url(path));
        Some(Self::Scene { scene: at(&sample.result), photo: sample.picture.as_ref().map(at) })
    }

    /// The scene and the photo that the element's attributes name.
    pub fn addresses(page: &Page) -> [Option<String>; 2] {
        let [_, photo] = page.photos();
        [page.address("scene"), photo]
    }

    /// What those name, or else the first sample.
    pub fn asked(page: &Page) -> Option<Self> {
        let [scene, photo] = Self::addresses(page).map(|address| address.map(Source::Address));
        match (scene, photo) {
            (Some(scene), photo) => {
                let frame = Self::Scene { scene, photo };
                frame.place(page).map_or(Some(frame), |index| Self::sample(page, index))
            }
            (None, Some(photo)) => {
                let worked = photo.among(page, &page.site.scenes, |sample| sample.picture.as_ref());
                worked.map_or(Some(Self::Photo { photo, depth: None, camera: Vec::new() }), |index| {
                    Self::sample(page, index)
                })
            }
            (None, None) => Self::sample(page, 0),
        }
    }

    /// Among the site's scenes.
    pub fn place(&self, page: &Page) -> Option<usize> {
        let Self::Scene { scene, .. } = self else { return None };
        scene.among(page, &page.site.scenes, |sample| Some(&sample.result))
    }

    pub async fn lift(&self, page: &Page, task: &Task) -> Result<Lifted, String> {
        match self {
            Self::Scene { scene, photo } => Ok(Lifted {
                names: [scene.name(), photo.as_ref().map(Source::name).unwrap_or_default()],
                scene: scene.blob(task).await?,
                photo: if let Some(photo) = photo { Some(photo.blob(task).await?) } else { None },
            }),
            Self::Photo { photo, depth, camera } => {
                let api = address::api(page)?;
                let image = photo.blob(task).await?;
                task.progress("Finding drawers and doors on the server", 0, 0);
                let fields =
                    Vec::from_iter([("image", &image)].into_iter().chain(depth.iter().map(|it| ("depth", &**it))));
                let scene = net::fetch(task, &address::with_query(&format!("{api}v1/scene"), camera), &fields).await?;
                let shown = match picture::is_jpeg(&image).await {
                    true => image.clone(),
                    false => net::fetch(task, &format!("{api}v1/preview"), &fields[..1]).await?,
                };
                Ok(Lifted { scene, photo: Some(shown), names: [photo.name(), String::new()] })
            }
        }
    }
}
