//! Between the picture that a camera took and its *straight* picture, which is upright and a pinhole's.
//!
//! The lift knows only straight pictures. A stored scene describes the one that was taken: so do its `camera`, its
//! parts' `picture` and any [`Outline`]. Its `seen_depth` lies as that picture does, but has no distortion.

use glam::{DAffine3, DVec2, UVec2, Vec2};
use leeway_core::bbox::BBox;

use super::camera::{Intrinsics, camera};
use super::outline::Outline;
use super::tracing::Tracing;
use super::turn::Up;
use super::undistortion::Undistortion;
use crate::{Camera, DepthImage, Distortion, PartInPicture, Scene, SceneError};

/// First the distortion is taken out or a border is cut off, and then the picture is turned. Places are measured from a picture's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Straightening {
    /// The side of the taken picture that is up.
    up: Up,
    taken_size: [u32; 2],
    lens: Option<(Distortion, Undistortion)>,
    /// The corner and the size of what is kept of a picture with no distortion.
    crop: ([u32; 2], [u32; 2]),
}

impl Straightening {
    /// Of an upright picture with this size and lens. `None` if the distortion folds it over.
    pub fn new(size: [u32; 2], lens: Option<(Intrinsics, Distortion)>) -> Option<Self> {
        let lens = match lens.filter(|(_, distortion)| *distortion != Distortion::PlumbBob([0.0; 5])) {
            Some((lens, distortion)) => Some((distortion, Undistortion::new(size, lens, distortion)?)),
            None => None,
        };
        Some(Self { lens, ..Self::pinhole(size) })
    }

    /// Of an upright picture with this size and no distortion.
    pub fn pinhole(size: [u32; 2]) -> Self {
        Self { up: Up::Top, taken_size: size, lens: None, crop: ([0; 2], size) }
    }

    /// The same for a pinhole's picture of which only this much is kept.
    pub fn cropped(self, corner: [u32; 2], size: [u32; 2]) -> Self {
        Self { crop: (corner, size), ..self }
    }

    /// The same for a picture with this side up.
    pub fn turned(self, up: Up) -> Self {
        Self { up, ..self }
    }

    fn of(camera: &Camera) -> Option<Self> {
        let lens = camera.distortion.map(|distortion| (Intrinsics(camera.intrinsics), distortion));
        Some(Self::new(camera.size, lens)?.turned(Up::of(&camera.pose())))
    }

    /// Whether the taken picture is straight already.
    pub fn changes_nothing(&self) -> bool {
        self.up == Up::Top && self.lens.is_none() && self.crop.1 == self.taken_size
    }

    /// Its first step, if the lens has distortion.
    pub fn undistortion(&self) -> Option<&Undistortion> {
        self.lens.as_ref().map(|(_, undistortion)| undistortion)
    }

    /// Of the straight picture.
    pub fn size(&self) -> [u32; 2] {
        self.up.pair(self.pinhole_size())
    }

    fn pinhole_size(&self) -> [u32; 2] {
        self.undistortion().map_or(self.crop.1, |undistortion| undistortion.size)
    }

    fn shift(&self) -> DVec2 {
        self.undistortion().map_or(-UVec2::from(self.crop.0).as_dvec2(), |undistortion| undistortion.shift)
    }

    /// Where the straight picture shows a place of the taken one.
    pub fn to_straight(&self, taken: DVec2) -> DVec2 {
        let pinhole = self.undistortion().map_or(taken + self.shift(), |it| it.to_pinhole(taken));
        self.up.undone().place(pinhole, self.pinhole_size())
    }

    /// The reverse.
    pub fn to_taken(&self, straight: DVec2) -> DVec2 {
        let pinhole = self.up.place(straight, self.size());
        self.undistortion().map_or(pinhole - self.shift(), |it| it.to_distorted(pinhole))
    }

    /// The straight picture's intrinsics, from the taken one's.
    pub fn lens(&self, Intrinsics([fx, fy, cx, cy]): Intrinsics) -> Intrinsics {
        self.up.undone().lens(Intrinsics([fx, fy, cx + self.shift().x, cy + self.shift().y]), self.pinhole_size())
    }

    /// The straight camera's pose, from the taking camera's.
    pub fn pose(&self, world_from_camera: &DAffine3) -> DAffine3 {
        *world_from_camera * DAffine3::from_mat3(self.up.rotation())
    }

    /// The straight image, from a taken one of this straightening's size.
    pub fn depth(&self, taken: &DepthImage) -> DepthImage {
        resampled(taken, self.size(), |place| self.to_taken(place))
    }

    /// A front's corners in the straight picture. A person who marks a turned picture may start from any of them.
    pub fn corners(&self, taken: [[f32; 2]; 4]) -> [[f32; 2]; 4] {
        let mut corners = taken.map(|corner| moved(corner, &|place| self.to_straight(place)));
        if self.up != Up::Top {
            let height = |n: usize| corners[n][1] + corners[(n + 1) % 4][1];
            let top_left = (1..4).fold(0, |best, next| if height(next) < height(best) { next } else { best });
            corners.rotate_left(top_left);
        }
        corners
    }

    /// A scene that was lifted from the straight picture, as it is stored.
    pub fn stored(&self, mut scene: Scene) -> Scene {
        if self.changes_nothing() {
            return scene;
        }
        scene.camera = scene.camera.map(|straight| {
            let Intrinsics([fx, fy, cx, cy]) = self.up.lens(Intrinsics(straight.intrinsics), self.size());
            let lens = Intrinsics([fx, fy, cx - self.shift().x, cy - self.shift().y]);
            let pose = straight.pose() * DAffine3::from_mat3(self.up.undone().rotation());
            Camera { distortion: self.lens.map(|(distortion, _)| distortion), ..camera(self.taken_size, lens, &pose) }
        });
        scene.seen_depth = scene.seen_depth.map(|seen| {
            let size = self.up.pair(seen.size);
            let [cells, straight_cells, taken, straight] =
                [size, seen.size, self.taken_size, self.size()].map(|size| UVec2::from(size).as_dvec2());
            let in_straight = |place| self.up.undone().place(place + self.shift(), self.pinhole_size());
            resampled(&seen, size, |cell| in_straight(cell / cells * taken) / straight * straight_cells)
        });
        self.move_pictures(&mut scene, &|place| self.to_taken(place));
        scene
    }

    /// The reverse, without `seen_depth`.
    fn straight(&self, mut scene: Scene) -> Scene {
        scene.camera =
            scene.camera.map(|it| camera(self.size(), self.lens(Intrinsics(it.intrinsics)), &self.pose(&it.pose())));
        scene.seen_depth = None;
        self.move_pictures(&mut scene, &|place| self.to_straight(place));
        scene
    }

    /// A box runs through the middles of its front's sides, so those are what is moved.
    fn move_pictures(&self, scene: &mut Scene, map: &dyn Fn(DVec2) -> DVec2) {
        for picture in scene.parts.iter_mut().filter_map(|part| part.picture.as_mut()) {
            let middles = [0, 1, 2, 3].map(|edge| {
                let mut middle = picture.panel_px.center();
                middle[edge % 2] = picture.panel_px.0[edge];
                Vec2::from(moved(middle, map))
            });
            let low = middles.into_iter().fold(Vec2::MAX, Vec2::min);
            let high = middles.into_iter().fold(Vec2::MIN, Vec2::max);
            *picture = PartInPicture {
                handle_px: moved(picture.handle_px, map),
                sigma_px: self.up.pair(picture.sigma_px),
                panel_px: BBox([low.x, low.y, high.x, high.y]),
                ..*picture
            };
        }
    }
}

fn moved(pixel: [f32; 2], map: &dyn Fn(DVec2) -> DVec2) -> [f32; 2] {
    map(Vec2::from(pixel).as_dvec2()).as_vec2().into()
}

/// Each pixel takes the nearest reading, since a mean across an edge is no surface.
fn resampled(depth: &DepthImage, size: [u32; 2], source: impl Fn(DVec2) -> DVec2) -> DepthImage {
    let reading = |x: u32, y: u32| {
        let place = source(UVec2::new(x, y).as_dvec2() + 0.5);
        let is_within = place.cmpge(DVec2::ZERO).all() && place.cmplt(UVec2::from(depth.size).as_dvec2()).all();
        if is_within { depth.metres[place.y as usize * depth.size[0] as usize + place.x as usize] } else { 0.0 }
    };
    DepthImage {
        size,
        metres: (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))).map(|(x, y)| reading(x, y)).collect(),
    }
}

/// Where the scene's camera sees a part. `None` without that part or a camera, or if some of it is behind the camera.
pub fn outline(scene: &Scene, part: usize) -> Option<Outline> {
    let straightening = Straightening::of(&scene.camera?)?;
    let alone = Scene { parts: vec![scene.parts.get(part)?.clone()], camera: scene.camera, ..Scene::default() };
    let straight = super::outline::outline(&straightening.straight(alone), 0)?;
    let taken = |pixel| moved(pixel, &|place| straightening.to_taken(place));
    Some(Outline { corners_px: straight.corners_px.map(taken), handle_px: taken(straight.handle_px) })
}

/// [`traced`] for a whole outline. Corners that are where [`outline`] put them count as not placed.
pub fn corrected(scene: &Scene, part: usize, outline: &Outline) -> Result<Scene, SceneError> {
    edited(scene, part, |straightening, straight| {
        let outline = Outline {
            corners_px: straightening.corners(outline.corners_px),
            handle_px: moved(outline.handle_px, &|place| straightening.to_straight(place)),
        };
        super::correct::corrected(straight, part, &outline)
    })
}

/// The scene with this part where a person has marked it; the index after the last adds a part. Parts keep their order.
///
/// The part lies in the plane of the points within its outline. In a plain photo, its corners also turn it, and the
/// lengths that were given for it are held against them. Only what was placed narrows an error.
pub fn traced(scene: &Scene, part: usize, tracing: &Tracing) -> Result<Scene, SceneError> {
    edited(scene, part, |straightening, straight| {
        let tracing = tracing.map(|pixel| moved(pixel, &|place| straightening.to_straight(place)));
        super::correct::traced(straight, part, &tracing)
    })
}

/// The tracing of the front that has these two opposite corners, whichever they are.
pub fn spanned(scene: &Scene, ends_px: [[f32; 2]; 2]) -> Result<Tracing, SceneError> {
    let straightening = scene.camera.as_ref().and_then(Straightening::of).ok_or(SceneError::NoCamera)?;
    let ends_px = ends_px.map(|end| moved(end, &|place| straightening.to_straight(place)));
    let tracing = super::tracing::spanned(&straightening.straight(scene.clone()), ends_px)?;
    Ok(tracing.map(|pixel| moved(pixel, &|place| straightening.to_taken(place))))
}

/// The scene after an `edit` of one part in its straight picture.
fn edited(
    scene: &Scene,
    part: usize,
    edit: impl Fn(&Straightening, &Scene) -> Result<Scene, SceneError>,
) -> Result<Scene, SceneError> {
    let straightening = scene.camera.as_ref().and_then(Straightening::of).ok_or(SceneError::NoCamera)?;
    if straightening.changes_nothing() {
        return edit(&straightening, scene);
    }
    let straight = edit(&straightening, &straightening.straight(scene.clone()))?;
    let mut corrected = Scene { seen_depth: scene.seen_depth.clone(), ..straightening.stored(straight) };
    // The other parts' pixels haven't changed, and the way there and back would round them.
    for (_, (new, old)) in corrected.parts.iter_mut().zip(&scene.parts).enumerate().filter(|(index, _)| *index != part)
    {
        new.picture = old.picture;
    }
    Ok(corrected)
}
