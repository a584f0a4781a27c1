//! Gets a photo's detections: those that the site has worked out, an exported model's in a worker, or a server's.

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::future::try_join3;
use leeway_gate::Evidence;
use leeway_gate::detection::Detections;
use leeway_report::site::{DetectorFiles, Model, with_tiles};
use serde::Deserialize;
use serde::de::IgnoredAny;
use web_sys::{Blob, HtmlCanvasElement};

use crate::address;
use crate::dom::{Page, add};
use crate::source::Source;
use crate::status::Task;
use crate::worker::Line;
use crate::{mirror, net, picture, source, uploads, worker};

pub struct Finder {
    page: Page,
    pub line: Line,
    /// A server's address, and its models.
    models: RefCell<Option<(String, Vec<Model>)>>,
    /// The latest, with where it came from.
    evidence: RefCell<Option<(String, Rc<Evidence>)>>,
}

/// A photo and its boxes.
pub struct DetectedPhoto {
    pub detections: Detections,
    pub picture: Option<HtmlCanvasElement>,
    pub model: Model,
    /// Where the profile's labelled boxes are, unless it is the visitor's own.
    pub evidence: Option<String>,
    /// How it came about, in words.
    pub how: &'static str,
}

/// What the page reads of a profile. Its networks go with each photo, since they read the detector's features.
#[derive(Deserialize)]
pub struct ProfileOutline {
    model: ModelName,
    pub results: Option<IgnoredAny>,
    pub evidence: Evidence,
}

#[derive(Deserialize)]
struct ModelName {
    name: String,
}

impl ProfileOutline {
    pub async fn read(task: &Task, source: &Source) -> Result<(Blob, Self), String> {
        let file = source.blob(task).await?;
        let outline = worker::chore("outline", &[file.clone().into()]).await?.as_string().unwrap_or_default();
        let profile = serde_json::from_str::<Self>(&outline).ok().filter(|profile| profile.evidence.is_whole());
        let advice = || {
            format!("{} is no model's profile. Labels and results go on Calibrate, and scenes on Plan.", source.name())
        };
        Ok((file, profile.ok_or_else(advice)?))
    }
}

impl Finder {
    pub fn new(page: &Page) -> Self {
        let (models, evidence) = Default::default();
        Self { page: page.clone(), line: Line::new("detector-worker.js"), models, evidence }
    }

    /// The site's own model, unless the element names a server.
    pub fn in_browser(&self) -> Option<&DetectorFiles> {
        self.page.site.detector.as_ref().filter(|_| self.page.attribute("api").is_none())
    }

    pub async fn find(
        &self,
        task: &Task,
        photo: &Source,
        profile: Option<&(Blob, ProfileOutline)>,
    ) -> Result<DetectedPhoto, String> {
        let page = &self.page;
        let site = &self.page.site;
        let sample = photo.among(page, &site.photos, |sample| sample.picture.as_ref());
        let has_choice = self.in_browser().is_none() && address::api(page).is_ok();
        let is_usual = profile.is_none() && (page.value("model").is_empty() || !has_choice);
        page.show("tiles-row", site.has_tiles && is_usual);
        let has_tiles = site.has_tiles && is_usual && page.input("tiles").checked();
        let chosen = |path: &String| if has_tiles { with_tiles(path) } else { path.clone() };
        let of_site = |detections: Detections, picture, model, how| {
            let evidence = detections.gate.as_ref().map(|_| page.url(&chosen(&site.evidence)));
            DetectedPhoto { detections, picture, model, evidence, how }
        };
        let [model, result] =
            [site.model.clone(), sample.map(|it| chosen(&site.photos[it].result)).unwrap_or_default()]
                .map(|path| async move { net::fetch(task, &page.url(&path), &[]).await });
        if sample.is_some() && is_usual {
            let (model, result, image) = try_join3(model, result, photo.blob(task)).await?;
            let picture = picture::decode(&image).await;
            let model = net::json(&model).await?;
            return Ok(of_site(net::json(&result).await?, picture, model, "worked out in advance"));
        }
        let Some(files) = self.in_browser() else { return self.ask_server(task, photo, profile, has_tiles).await };
        let image = photo.blob(task).await?;
        let own = profile.map(|(file, _)| file.clone());
        let arguments = [source::json(files).into(), photo.name().into(), image.clone().into(), own.into()];
        let detections = net::parse(&self.line.ask_text(Some(task), "detect", &arguments).await?)?;
        let shown = match picture::is_jpeg(&image).await {
            true => image,
            false => self.line.ask(Some(task), "preview", &[image.into()], |what| what).await?.into(),
        };
        Ok(of_site(detections, picture::decode(&shown).await, net::json(&model.await?).await?, "run in this browser"))
    }

    async fn ask_server(
        &self,
        task: &Task,
        photo: &Source,
        profile: Option<&(Blob, ProfileOutline)>,
        has_tiles: bool,
    ) -> Result<DetectedPhoto, String> {
        let api = address::api(&self.page)?;
        let models = self.models(task).await?;
        let chosen = self.page.value("model");
        let fitted_on = profile.and_then(|(_, profile)| models.iter().find(|model| model.id == profile.model.name));
        let named = models.iter().find(|model| chosen.is_empty() || model.name == chosen || model.id == chosen);
        let model = fitted_on.or(named).ok_or("The demo's server lacks the model for this.")?.clone();
        let query = [("model", model.name.clone()), ("views", String::from(if has_tiles { "tiles" } else { "" }))];
        let route = |name: &str| address::with_query(&format!("{api}v1/{name}"), &query);
        let image = photo.blob(task).await?;
        task.progress("Detecting on the server", 0, 0);
        let fields = Vec::from_iter([("image", &image)].into_iter().chain(profile.map(|(file, _)| ("profile", file))));
        let detections: Detections = net::json(&net::fetch(task, &route("detect"), &fields).await?).await?;
        Ok(DetectedPhoto {
            picture: uploads::picture(task, &api, image).await?,
            evidence: detections.gate.as_ref().map(|_| route("evidence")),
            detections: Detections { image: Some(photo.name()), ..detections },
            model,
            how: "run on the server",
        })
    }

    /// The server's, which also fill the list to choose from.
    pub async fn models(&self, task: &Task) -> Result<Vec<Model>, String> {
        #[derive(Deserialize)]
        struct Info {
            models: Vec<Model>,
        }
        let api = address::api(&self.page)?;
        if let Some((_, models)) = self.models.borrow().clone().filter(|known| known.0 == api) {
            return Ok(models);
        }
        let Info { models } = net::json(&net::fetch(task, &format!("{api}v1/info"), &[]).await?).await?;
        let chosen = self.page.value("model");
        let list = self.page.emptied("model");
        add(&list, "option", &[("value", &"")], "the usual one");
        for (place, Model { name, .. }) in models.iter().enumerate() {
            if models[..place].iter().all(|earlier| earlier.name != *name) {
                add(&list, "option", &[("value", name)], name);
            }
        }
        mirror::choose(&self.page, "model", &chosen);
        self.models.replace(Some((api, models.clone())));
        Ok(models)
    }

    pub async fn evidence(&self, task: &Task, url: String) -> Result<Rc<Evidence>, String> {
        if let Some((_, evidence)) = self.evidence.borrow().clone().filter(|known| known.0 == url) {
            return Ok(evidence);
        }
        task.progress("Fetching the labelled boxes, for the slider", 0, 0);
        let evidence: Rc<Evidence> = Rc::new(net::json(&net::fetch(task, &url, &[]).await?).await?);
        self.evidence.replace(Some((url, evidence.clone())));
        Ok(evidence)
    }
}
