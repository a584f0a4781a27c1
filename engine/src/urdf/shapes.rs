//! Each link's shapes, as triangles and balls.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, DVec3, Vec2, Vec3};
use leeway_shared::plan::robot::cover::{Mesh, bounds, cuboid, cylinder, lattice};
use rayon::prelude::*;
use urdf_rs::{Geometry, Link, Pose};

use super::error::UrdfError;
use super::meshes::Meshes;
use super::tree::{Tree, placement};

/// No shape of a robot reaches farther from its link, in metres.
const MAX_EXTENT: f32 = 4.0;
/// A smaller shape only marks a frame.
const MARKER: f32 = 0.005;
/// So does a link that is only drawn, up to the first size, or up to the second if its name has one of these words.
const DRAWN_MARKERS: [f32; 2] = [0.0125, 0.06];
const MARKER_WORDS: [&str; 10] =
    ["frame", "optical", "footprint", "marker", "tcp", "tool", "ee", "target", "grasp", "grasptarget"];
/// Words for drawings that are no obstacle: a sensor's view, and wheels, which the base reads for itself.
const NO_OBSTACLE_WORDS: [&str; 4] = ["fov", "frustum", "wheel", "caster"];
/// A drawing that is within this of the boxes of its body's collision shapes is one that they stand for.
const TRIM: f32 = 0.01;
/// The same on the root body, which is kept farther from obstacles.
const ROOT_TRIM: f32 = 0.02;
/// Points on a shape are this far apart, or farther where it would take too many to span it.
const POINT_SPACING: f32 = 0.003;
const MAX_POINTS_ACROSS: f32 = 150.0;
/// Of the points in a cube of this side, one is kept.
const SAME_POINT: f32 = 0.0005;

/// One solid.
#[derive(Clone)]
pub struct Shape {
    /// Where it is, in the frame of what carries it.
    pub frame: Affine3A,
    pub triangles: Arc<[[Vec3; 3]]>,
    /// Its radius if it is a ball, which the triangles then only approximate.
    pub ball: Option<f32>,
}

/// Each link's shapes in its own frame, in the tree's order.
pub struct Shapes(Vec<Vec<Shape>>);

impl Shape {
    pub fn new(frame: Affine3A, triangles: Vec<[Vec3; 3]>) -> Self {
        Self { frame, triangles: triangles.into(), ball: None }
    }

    fn ball(frame: Affine3A, radius: f32) -> Self {
        const RINGS: u8 = 12;
        let corner = |ring: u8, side: u8| {
            let (sin, cos) = (PI * f32::from(ring) / f32::from(RINGS)).sin_cos();
            (Vec2::from_angle(TAU * f32::from(side) / f32::from(2 * RINGS)) * sin).extend(cos) * radius
        };
        let patch = |ring: u8, side: u8| {
            [corner(ring + 1, side), corner(ring, side + 1)]
                .map(|it| [corner(ring, side), it, corner(ring + 1, side + 1)])
        };
        let triangles = (0..RINGS).flat_map(|ring| (0..2 * RINGS).flat_map(move |side| patch(ring, side)));
        Self { frame, triangles: triangles.collect(), ball: Some(radius) }
    }

    /// The same in another frame.
    pub fn moved(&self, by: Affine3A) -> Self {
        Self { frame: by * self.frame, ..self.clone() }
    }

    pub fn mesh(&self) -> Mesh<'_> {
        (self.frame, &self.triangles)
    }

    /// Its triangles in the frame of what carries it.
    pub fn placed(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|corners| corners.map(|corner| self.frame.transform_point3(corner)))
    }

    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.triangles.as_flattened().iter().map(|&corner| self.frame.transform_point3(corner))
    }

    /// Whether a point is inside it, by the parity of the triangles that rays cross (Möller and Trumbore's test). The
    /// rays are askew to miss edges, and there are several since a mesh may have holes.
    pub fn contains(&self, point: Vec3) -> bool {
        const RAYS: [Vec3; 3] =
            [Vec3::new(0.83, 0.31, 0.47), Vec3::new(-0.59, 0.73, -0.23), Vec3::new(-0.19, -0.67, -0.71)];
        let point = self.frame.inverse().transform_point3(point);
        let crosses = |ray: Vec3, [a, b, c]: [Vec3; 3]| {
            let across = ray.cross(c - a);
            let turned = (point - a).cross(b - a);
            let scaled = Vec3::new((point - a).dot(across), ray.dot(turned), (c - a).dot(turned));
            let [u, v, along] = (scaled / (b - a).dot(across)).to_array();
            u >= 0.0 && v >= 0.0 && u + v <= 1.0 && along > 0.0
        };
        RAYS.into_iter().all(|ray| self.triangles.iter().filter(|&&triangle| crosses(ray, triangle)).count() % 2 == 1)
    }

    /// The longest side of its box.
    fn size(&self) -> f32 {
        let [low, high] = bounds(self.triangles.as_flattened().iter().copied());
        (high - low).max_element()
    }
}

impl Shapes {
    /// A link with no collision shape is given its visual ones, unless others that move with it stand for them.
    pub fn read(tree: &Tree, meshes: &Meshes) -> Result<Self> {
        let for_each_link = |read: &(dyn Fn(usize) -> Result<Vec<Shape>> + Sync)| {
            let read: Vec<Result<_>> = tree.all().into_par_iter().map(read).collect();
            read.into_iter().collect::<Result<_>>().map(Self)
        };
        let solid = for_each_link(&|node| {
            let link = tree[node].link;
            read_all(link, link.collision.iter().map(|it| (&it.origin, &it.geometry)), meshes)
        })?;
        let frames = tree.frames(&tree.neutral());
        for_each_link(&|node| {
            if solid.any([node]) {
                Ok(solid.of(node).to_vec())
            } else if solid.any(tree.rigid_with(node)) {
                Ok(solid.attachment(tree, node, &frames, meshes))
            } else {
                visuals(tree[node].link, meshes)
            }
        })
    }

    /// The visual shapes of a link that is fixed to solid ones, if it is a thing that sticks out of those.
    fn attachment(&self, tree: &Tree, node: usize, frames: &[Affine3A], meshes: &Meshes) -> Vec<Shape> {
        if tree[node].has_word(&NO_OBSTACLE_WORDS) {
            return Vec::new();
        }
        // Real files name visual meshes that they don't ship, or in formats that only a viewer reads.
        let mut drawn = visuals(tree[node].link, meshes).unwrap_or_else(|why| {
            tracing::warn!("a link with only a visual shape is left out of the collision checks: {why:#}");
            Vec::new()
        });
        let marker = DRAWN_MARKERS[usize::from(tree[node].has_word(&MARKER_WORDS))];
        drawn.retain(|shape| shape.size() > marker);
        if drawn.is_empty() {
            return drawn;
        }
        let boxed = |solid: &Shape| {
            (solid.frame.inverse() * frames[node], bounds(solid.triangles.as_flattened().iter().copied()))
        };
        let boxes: Vec<_> = self.placed(tree.rigid_with(node), frames).iter().map(boxed).collect();
        let trim = if tree.body(node) == 0 { ROOT_TRIM } else { TRIM };
        let is_covered = |point: Vec3| {
            boxes.iter().any(|(box_from_link, [low, high])| {
                let point = box_from_link.transform_point3(point);
                point.cmpge(*low - trim).all() && point.cmple(*high + trim).all()
            })
        };
        if points(&drawn).into_iter().all(is_covered) { Vec::new() } else { drawn }
    }

    pub fn of(&self, node: usize) -> &[Shape] {
        &self.0[node]
    }

    /// Whether any of these links has a shape.
    pub fn any(&self, nodes: impl IntoIterator<Item = usize>) -> bool {
        nodes.into_iter().any(|node| !self.0[node].is_empty())
    }

    /// The shapes of these links, where `frames` puts them.
    pub fn placed(&self, nodes: impl IntoIterator<Item = usize>, frames: &[Affine3A]) -> Vec<Shape> {
        nodes.into_iter().flat_map(|node| self.0[node].iter().map(move |shape| shape.moved(frames[node]))).collect()
    }
}

/// The corners of all these shapes.
pub fn corners(shapes: &[Shape]) -> impl Iterator<Item = Vec3> {
    shapes.iter().flat_map(Shape::corners)
}

/// Points all over these shapes, a few millimetres apart.
pub fn points(shapes: &[Shape]) -> Vec<Vec3> {
    let spacing = |shape: &Shape| POINT_SPACING.max(shape.size() / MAX_POINTS_ACROSS);
    let on_shapes = shapes.iter().flat_map(|shape| lattice(shape.mesh(), spacing(shape)));
    let mut points: Vec<_> = on_shapes.map(|it| ((it / SAME_POINT).round().as_ivec3().to_array(), it)).collect();
    points.sort_unstable_by_key(|(cube, _)| *cube);
    points.dedup_by_key(|(cube, _)| *cube);
    points.into_iter().map(|(_, point)| point).collect()
}

/// A link's visual shapes.
pub fn visuals(link: &Link, meshes: &Meshes) -> Result<Vec<Shape>> {
    read_all(link, link.visual.iter().map(|it| (&it.origin, &it.geometry)), meshes)
}

fn read_all<'a>(
    link: &Link,
    listed: impl Iterator<Item = (&'a Pose, &'a Geometry)>,
    meshes: &Meshes,
) -> Result<Vec<Shape>> {
    let mut shapes = Vec::new();
    for (origin, geometry) in listed {
        let frame = placement(origin.xyz.0, origin.rpy.0);
        shapes.extend(read(frame, geometry, meshes).with_context(|| format!("link `{}`", link.name))?);
    }
    ensure!(
        corners(&shapes).all(|it| it.length() < MAX_EXTENT)
            && shapes.iter().filter_map(|it| it.ball).all(|it| it >= 0.0),
        UrdfError::BadShape { link: link.name.clone(), most: MAX_EXTENT }
    );
    shapes.retain(|shape| shape.size() >= MARKER);
    Ok(shapes)
}

fn read(frame: Affine3A, geometry: &Geometry, meshes: &Meshes) -> Result<Vec<Shape>> {
    let vector = |numbers: [f64; 3]| DVec3::from(numbers).as_vec3();
    Ok(match *geometry {
        Geometry::Box { size } => vec![Shape::new(frame, cuboid(vector(size.0)))],
        Geometry::Cylinder { radius, length } => vec![Shape::new(frame, cylinder(radius as f32, length as f32))],
        Geometry::Capsule { radius, length } => {
            let end = |side: f32| frame * Affine3A::from_translation(Vec3::Z * side * length as f32);
            let barrel = Shape::new(frame, cylinder(radius as f32, length as f32));
            vec![barrel, Shape::ball(end(-0.5), radius as f32), Shape::ball(end(0.5), radius as f32)]
        }
        Geometry::Sphere { radius } => vec![Shape::ball(frame, radius as f32)],
        Geometry::Mesh { ref filename, scale } => {
            let scale = scale.map_or(Vec3::ONE, |scale| vector(scale.0));
            let triangles = meshes.triangles(filename)?.into_iter().map(|corners| corners.map(|it| it * scale));
            vec![Shape::new(frame, triangles.collect())]
        }
    })
}
