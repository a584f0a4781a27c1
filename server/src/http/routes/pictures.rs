//! The routes that take a picture.

use std::sync::{Mutex, PoisonError};

use anyhow::Context as _;
use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use image::RgbImage;
use leeway_engine::camera::CameraInfo;
use leeway_engine::depth;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::options::SceneOptions;

use leeway_shared::core::message::Skin;
use leeway_shared::gate::detection::Detections;
use leeway_shared::gate::profile::Profile;
use leeway_shared::report::robot::word_scene;
use leeway_shared::scene::lift::Ground;
use leeway_shared::scene::{DepthImage, Scene, SceneError};
use leeway_vision::picture;
use schemars::SchemaGenerator;
use serde_json::{Value, json};

use crate::flags::gate::BudgetFlags;
use crate::flags::scene::SceneFlags;
use crate::http::Loaded;
use crate::http::body::Field;
use crate::http::call::{Call, Context, Reply};
use crate::http::error::ApiError;
use crate::http::loaded::{Served, Which};

pub const IMAGE: Field = Field { name: "image", is_required: true, about: "A JPEG, PNG, WebP, BMP, GIF or TIFF file" };
/// Pictures with more pixels are held one at a time, however many requests a GPU takes at once.
const LARGE_PIXELS: u64 = 16_000_000;

/// What `work` makes of an image file's pixels.
fn with_picture<T>(bytes: &[u8], work: impl FnOnce(&RgbImage) -> Result<T, ApiError>) -> Result<T, ApiError> {
    static LARGE: Mutex<()> = Mutex::new(());
    let _turn = (picture::pixels(bytes) > LARGE_PIXELS).then(|| LARGE.lock().unwrap_or_else(PoisonError::into_inner));
    work(&picture::decode(bytes).map_err(ApiError::of_upload)?)
}

#[derive(clap::Args)]
pub struct Detect {
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub budget: BudgetFlags,
}

impl Detect {
    /// By the profile that was `sent`, or else by the served one.
    pub fn run(&self, context: &Context<'_>, image: &[u8], sent: Option<&Profile>) -> Result<Detections, ApiError> {
        let served = context.loaded.find(&self.which, |_| true)?;
        let engine = &served.engine;
        let model = served.engine.detector.description();
        sent.map(|sent| sent.check_model(&model.identity, &model.classes)).transpose()?;
        sent.map(|sent| sent.check_views(self.which.views.views)).transpose()?;
        let gate = sent.map_or_else(|| engine.gate(&self.budget), |sent| self.budget.options().gate(sent).map(Some))?;
        let trust = sent.or(engine.profile.as_ref()).zip(gate.as_ref());
        let found = with_picture(image, |picture| Ok(engine.detect(None, picture, trust, &OutputCache(None))?))?;
        if sent.is_none() {
            context.app.metrics.count_boxes(served, &found);
        }
        Ok(found)
    }
}

impl Call for Detect {
    const PATH: &str = "/v1/detect";
    const SUMMARY: &str = "Find objects, with error bars, a risk and a verdict for each";
    const EXAMPLE: &str = r#"curl --data-binary @photo.jpg "$LEEWAY/v1/detect?keep=0.95""#;
    const FIELDS: &[Field] = &[
        IMAGE,
        Field { name: "profile", is_required: false, about: "A profile of that model, in place of the server's" },
    ];
    type Answer = Json<Detections>;

    fn check(&mut self, loaded: &Loaded, _: Option<String>) -> Result<(), ApiError> {
        self.budget.options().request(Default::default())?;
        loaded.find(&self.which, |_| true).map(drop)
    }

    fn answer(self, context: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let image = context.uploads.required("image")?;
        let sent = context.uploads.text("profile")?.as_deref().map(Profile::from_json).transpose()?;
        Ok(Json(Detections { image: image.file_name.clone(), ..self.run(context, &image.bytes, sent.as_ref())? }))
    }
}

#[derive(clap::Args)]
pub struct Preview {}

pub struct Jpeg(Vec<u8>);

impl IntoResponse for Jpeg {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "image/jpeg")], self.0).into_response()
    }
}

impl Reply for Jpeg {
    fn content(_: &mut SchemaGenerator) -> Value {
        json!({"image/jpeg": {}})
    }
}

impl Call for Preview {
    const PATH: &str = "/v1/preview";
    const SUMMARY: &str = "The picture as the detectors read it: an upright JPEG of up to 1,600 px a side";
    const EXAMPLE: &str = r#"curl --data-binary @photo.jpg "$LEEWAY/v1/preview" > upright.jpg"#;
    const FIELDS: &[Field] = &[IMAGE];
    type Answer = Jpeg;

    fn answer(self, context: &Context<'_>) -> Result<Jpeg, ApiError> {
        with_picture(&context.uploads.required("image")?.bytes, |picture| Ok(Jpeg(picture::for_showing(picture)?)))
    }
}

#[derive(clap::Args)]
pub struct Lift {
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    flags: SceneFlags,
}

impl Call for Lift {
    const PATH: &str = "/v1/scene";
    const SUMMARY: &str = "Find the drawers and doors in an RGB-D frame or a plain photo";
    const EXAMPLE: &str =
        r#"curl -F image=@color.jpg -F depth=@depth.png "$LEEWAY/v1/scene?intrinsics=525,525,320,240""#;
    const FIELDS: &[Field] = &[
        IMAGE,
        Field { name: "depth", is_required: false, about: "A 16-bit PNG or PGM, a float TIFF or EXR, or .npy" },
        Field { name: "camera-info", is_required: false, about: "A ROS camera_info, in place of intrinsics" },
        Field {
            name: "depth-camera-info",
            is_required: false,
            about: "The depth camera's, in place of its intrinsics",
        },
        Field { name: "camera-pose", is_required: false, about: "The 4x4 matrix from the camera to a world with z up" },
    ];
    type Answer = Json<Scene>;

    fn check(&mut self, loaded: &Loaded, _: Option<String>) -> Result<(), ApiError> {
        loaded.find(&self.which, Served::builds_scenes).map(drop)
    }

    fn answer(self, &Context { loaded, uploads, .. }: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let read_info = |name: &'static str| -> Result<_, ApiError> {
            Ok(uploads.text(name)?.as_deref().map(CameraInfo::parse).transpose().context(name)?)
        };
        let options = SceneOptions {
            camera_info: read_info("camera-info")?,
            depth_camera_info: read_info("depth-camera-info")?,
            ..self.flags.options()
        };
        let engine = &loaded.find(&self.which, Served::builds_scenes)?.engine;
        let image = &uploads.required("image")?.bytes;
        let depth = uploads.get("depth");
        let pose = uploads.text("camera-pose")?;
        options.check(depth.is_some())?;
        if pose.is_some() && options.camera_height.is_some() {
            return Err(SceneError::HeightAndPose.into());
        }
        let pose = pose.as_deref().map(Ground::parse_pose).transpose()?;
        with_picture(image, |picture| {
            let depth = depth.map(|depth| read_depth(image, &depth.bytes, options.depth_scale)).transpose()?;
            let scene =
                engine.scene(picture, picture::focal_mm(image), depth.as_ref(), &options, pose, &OutputCache(None))?;
            Ok(Json(word_scene(scene, Skin::Route)))
        })
    }
}

/// The depth file that came with this colour image.
fn read_depth(image: &[u8], depth: &[u8], scale: Option<f64>) -> Result<DepthImage, ApiError> {
    picture::check_turned_alike(image, depth).context("depth").map_err(ApiError::of_upload)?;
    Ok(depth::decode(depth, scale).context("depth")?)
}
