//! Composes what is drawn: the photo or the room, the floor, the front and the robot.

mod floor;
mod front;
mod puppet;
mod room;
mod shapes;
mod shells;
mod take;

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Affine3A, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};
use leeway_core::pose::Pose;
use leeway_raster::{Cloud, Draw, Grid, Mesh, Shot, Texture, View, shadow, smoothstep};
use leeway_scene::{Obstacle, Part};

use self::front::Front;
use self::room::{FLOOR_SINK, Surfaces};
pub use self::take::{Cast, Take};
use crate::photo;

/// `plan.css` gives the stage the same colour.
pub const BACKGROUND: [u8; 4] = [22, 27, 32, 255];
/// Towards the light, in the picked part's frame.
const LIGHT: Vec3 = Vec3::new(0.55, -0.3, 0.78);
/// The photo has faded once the eye is this far on its way to the room.
const PHOTO_FADED: f32 = 0.3;
/// What a surface in the photo hides of the robot still shows by the rest of this.
const GHOSTING: f32 = 0.78;
/// What stands more than this many metres before the target would hide it, and is cut out of the cloud.
const KEPT_BEFORE_TARGET: f32 = 1.3;
const FAILED: Vec4 = Vec4::new(1.0, 0.42, 0.36, 1.0);
/// The side of the square of floor that takes shadows, in metres and in texels.
const SHADOWED_SIDE: f32 = 3.6;
const SHADOWED_TEXELS: u32 = 80;
/// So many of a scene's boxes are drawn, from among those within this many metres of the target.
const MAX_BOXES: usize = 200;
const BOX_RANGE: f32 = 4.0;
const BOX_COLOR: Vec4 = Vec4::new(0.56, 0.62, 0.67, 1.0);

/// What every scene is drawn with.
struct Props {
    square: Rc<Mesh>,
    cube: Rc<Mesh>,
    ground: OnceCell<Rc<Texture>>,
}

/// What has been made of one revision of a scene, each thing when it was first needed.
#[derive(Default)]
struct Scenery {
    revision: u32,
    surfaces: OnceCell<Option<Surfaces>>,
    cloud: OnceCell<Rc<Cloud>>,
    front: OnceCell<Front>,
    ambience: OnceCell<Vec4>,
}

pub struct Set {
    props: Props,
    scenery: Scenery,
}

impl Default for Set {
    fn default() -> Self {
        let props =
            Props { square: shapes::unit_square().into(), cube: shapes::unit_cube().into(), ground: OnceCell::new() };
        Self { props, scenery: Scenery::default() }
    }
}

impl Set {
    /// Forgets what it made of any other revision of the scene.
    pub fn follow(&mut self, revision: u32) {
        if revision != self.scenery.revision {
            self.scenery = Scenery { revision, ..Scenery::default() };
        }
    }

    /// A moment, seen by an eye that has left the photo's camera by `departure`, from 0 to 1.
    pub fn shot(&self, take: &Take<'_>, view: View, departure: f32) -> Shot {
        let photo_opacity = if take.draft.photo.is_some() { smoothstep([PHOTO_FADED, 0.0], departure) } else { 0.0 };
        let light =
            take.part.as_ref().map_or(LIGHT, |part| part.closed().affine().as_affine3a().transform_vector3(LIGHT));
        let mut balls = take.robot_balls();
        balls.extend(take.part.iter().flat_map(|part| front::balls(part, take.opened)));
        Composer {
            props: &self.props,
            scenery: &self.scenery,
            take,
            view,
            photo_opacity,
            light: light.normalize(),
            balls,
        }
        .shot()
    }
}

struct Composer<'a> {
    props: &'a Props,
    scenery: &'a Scenery,
    take: &'a Take<'a>,
    view: View,
    photo_opacity: f32,
    light: Vec3,
    /// They cast the shadows.
    balls: Vec<Vec4>,
}

impl Composer<'_> {
    fn shot(&self) -> Shot {
        let Take { draft, cast, part, opened, posture, has_failed, .. } = self.take;
        let shows_room = self.photo_opacity < 1.0;
        let mut decals = Vec::new();
        let mut solids = Vec::new();
        if let Some(part) = part.as_ref().filter(|_| shows_room || !self.is_filled_by_photo()) {
            decals.extend(self.ground(part));
        }
        decals.extend(self.backdrop());
        decals.extend(self.markings().map(|draw| Draw { veiled: self.photo_opacity, ..draw }));
        if let Some(part) = part.as_ref().filter(|_| *opened > 0.0 || shows_room) {
            let pictured = draft.photo.as_ref().zip(draft.scene.camera.as_ref().map(photo::view));
            solids.extend(
                self.scenery.front.get_or_init(|| Front::new(part, pictured)).solids(self.props, part, *opened),
            );
            if *opened > 0.0 {
                decals.push(Draw { veiled: self.photo_opacity, ..front::cavity(self.props, part, self.view.eye()) });
            }
        }
        if let Some((cast, posture)) = cast.zip(posture.as_ref()) {
            solids.extend(cast.puppet.draws(posture, if *has_failed { FAILED } else { Vec4::ONE }));
        }
        let ambience = *self.scenery.ambience.get_or_init(|| draft.photo.as_deref().map_or(Vec4::ONE, photo::ambience));
        for solid in &mut solids {
            solid.veiled = GHOSTING * self.photo_opacity;
            solid.tint *= if solid.is_lit { ambience } else { Vec4::ONE };
        }
        if self.photo_opacity == 0.0 {
            solids.extend(self.boxes());
        }
        let veil = (self.photo_opacity > 0.0 && cast.is_some()).then(|| Some(self.surfaces()?.veil.clone())).flatten();
        let cutaway = self.view.place(self.take.target()).map_or(0.0, |(_, depth)| depth - KEPT_BEFORE_TARGET);
        Shot {
            view: self.view,
            cutaway,
            light: self.light,
            veil,
            cloud: shows_room.then(|| self.cloud()),
            decals,
            solids,
        }
    }

    fn surfaces(&self) -> Option<&Surfaces> {
        self.scenery.surfaces.get_or_init(|| Surfaces::new(&self.take.draft.scene)).as_ref()
    }

    fn cloud(&self) -> Rc<Cloud> {
        let draft = self.take.draft;
        let make = || room::cloud(&draft.scene, self.surfaces().zip(draft.photo.as_deref()), draft.part()).into();
        self.scenery.cloud.get_or_init(make).clone()
    }

    /// Whether nothing shows beside the photo, to within a pixel or so.
    fn is_filled_by_photo(&self) -> bool {
        let Some(camera) = self.take.draft.scene.camera.as_ref().map(photo::view) else { return false };
        let is_within = |corner| {
            camera.place(self.view.point(corner, 1.0)).is_some_and(|it| (it.0 - 0.5).abs().max_element() < 0.503)
        };
        is_within(Vec2::ZERO) && is_within(Vec2::ONE)
    }

    fn textured(&self, texture: Rc<Texture>, world_from_square: Affine3A) -> Draw {
        Draw { texture: Some((texture, Mat4::IDENTITY)), ..Draw::new(self.props.square.clone(), world_from_square) }
    }

    /// The floor's grid under the cloud's floor, and the shadows over it.
    fn ground(&self, part: &Part) -> impl Iterator<Item = Draw> {
        let under_handle = DVec3::from(part.handle).as_vec3().with_z(-2.0 * FLOOR_SINK);
        let grid = self.props.ground.get_or_init(|| floor::ground().into()).clone();
        let shadowed = floor::square(part, self.take.target().with_z(0.0), SHADOWED_SIDE);
        let shadows = (!self.balls.is_empty()).then(|| {
            let points = Grid::from_fn(UVec2::splat(SHADOWED_TEXELS), |place| {
                Some(shadowed.transform_point3(place.extend(0.0)))
            });
            self.textured(shadow(&points, &self.balls, self.light).into(), shadowed)
        });
        [self.textured(grid, floor::square(part, under_handle, floor::SIDE))].into_iter().chain(shadows)
    }

    /// The photo and the shadows on it, as a flat screen at the target's depth.
    fn backdrop(&self) -> Vec<Draw> {
        let draft = self.take.draft;
        let Some((photo, camera)) = draft.photo.clone().zip(draft.scene.camera).filter(|_| self.photo_opacity > 0.0)
        else {
            return Vec::new();
        };
        let camera = photo::view(&camera);
        let depth = camera.place(self.take.target()).map_or(1.0, |(_, depth)| depth.max(1.0));
        let [corner, right, down] =
            [Vec2::ZERO, Vec2::X, Vec2::Y].map(|place| glam::Vec3A::from(camera.point(place, depth)));
        let screen = Affine3A::from_cols(right - corner, down - corner, camera.world_from_camera.z_axis, corner);
        let surfaces = (!self.balls.is_empty()).then(|| self.surfaces()).flatten();
        let shadows = surfaces.map(|surfaces| Rc::new(shadow(&surfaces.points, &self.balls, self.light)));
        let tint = Vec4::ONE.with_w(self.photo_opacity);
        [photo]
            .into_iter()
            .chain(shadows)
            .map(|it| Draw { tint, is_on_top: true, ..self.textured(it, screen) })
            .collect()
    }

    /// The odds and the place to park.
    fn markings(&self) -> impl Iterator<Item = Draw> {
        let meshes = self.take.cast.filter(|_| !self.take.is_replay).map(|cast| {
            [
                Some(cast.odds.get_or_init(|| floor::odds(&cast.map, self.surfaces()).into()).clone()),
                cast.parking.clone(),
            ]
        });
        meshes.into_iter().flatten().flatten().map(|mesh| Draw::new(mesh, Affine3A::IDENTITY))
    }

    /// The scene's boxes near the target, but for those that would hide it.
    fn boxes(&self) -> impl Iterator<Item = Draw> {
        let target = self.take.target();
        let drawn = move |solid: &Obstacle| {
            let frame = Pose { position: solid.center, yaw: solid.yaw }.affine().as_affine3a();
            // A little smaller, so that a front shows on the face of its unit.
            let sides = (DVec3::from(solid.size).as_vec3() - 0.006).max(Vec3::splat(1e-3));
            let [from, to] = [self.view.eye(), target].map(|point| frame.inverse().transform_point3(point));
            let [low, high] = [-0.5, 0.5].map(|half| (sides * half - from) / (to - from));
            let is_between = low.min(high).max_element().max(0.0) < low.max(high).min_element().min(1.0);
            let is_near = (to.abs() - sides / 2.0).max_element() < BOX_RANGE;
            let draw = Draw::new(self.props.cube.clone(), frame * Affine3A::from_scale(sides));
            (is_near && !is_between).then_some(Draw { tint: BOX_COLOR, is_lit: true, ..draw })
        };
        self.take.draft.scene.boxes.iter().filter_map(drawn).take(MAX_BOXES)
    }
}
