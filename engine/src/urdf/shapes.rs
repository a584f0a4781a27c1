//! A link's collision shapes, as triangles and balls.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, DVec3, Vec3};
use leeway_shared::plan::robot::cover::{cover, cuboid, cylinder};
use leeway_shared::plan::robot::spheres::Sphere;
use urdf_rs::{Collision, Geometry};

use super::error::UrdfError;
use super::placement;

/// No shape of an arm is larger, in metres.
const MAX_EXTENT: f32 = 4.0;

/// One `<collision>`, in the frame of the body that carries it.
pub struct CollisionShape {
    frame: Affine3A,
    triangles: Vec<[Vec3; 3]>,
    balls: Vec<(Vec3, f32)>,
}

/// Where mesh files are sought.
pub struct Meshes {
    folder: PathBuf,
    /// Folders that may hold a package, or be one.
    places: Vec<PathBuf>,
}

impl Meshes {
    /// `given` first, then the URDF's own folder and those above it, then ROS's search paths.
    pub fn new(urdf: &Path, given: &[PathBuf]) -> Result<Self> {
        let folder = std::path::absolute(urdf)?.parent().map(Path::to_owned).unwrap_or_default();
        let listed =
            |name: &str| std::env::split_paths(&std::env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
        let shares = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
        let places = given.iter().cloned().chain(folder.ancestors().map(Path::to_owned));
        Ok(Self { places: places.chain(listed("ROS_PACKAGE_PATH")).chain(shares).collect(), folder })
    }

    fn find(&self, name: &str) -> Result<PathBuf> {
        let Some((package, rest)) = name.strip_prefix("package://").and_then(|inside| inside.split_once('/')) else {
            return Ok(self.folder.join(name.trim_start_matches("file://")));
        };
        let is_package = |place: &Path| {
            let manifest = crate::files::read_xml(&place.join("package.xml")).unwrap_or_default();
            place.ends_with(package) || manifest.contains(&format!("<name>{package}</name>"))
        };
        let within =
            |place: &PathBuf| if is_package(place) { place.join(rest) } else { place.join(package).join(rest) };
        let found = self.places.iter().map(within).find(|path| path.is_file());
        Ok(found.ok_or_else(|| UrdfError::MissingMesh { name: name.into(), package: package.into() })?)
    }

    fn triangles(&self, name: &str, scale: Vec3) -> Result<Vec<[Vec3; 3]>> {
        let path = self.find(name)?;
        let loader = mesh_loader::Loader::default();
        let scene = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("dae")) {
            let text = crate::files::read_xml(&path)?;
            // The loader keeps one place for each geometry of a COLLADA file, and would lose the others.
            let repeats = text.matches("<instance_geometry").count() > text.matches("<geometry").count()
                || text.contains("<instance_node");
            ensure!(!repeats, "the mesh {} places one geometry several times; export it as STL", path.display());
            loader.load_collada_from_slice(text.as_bytes(), &path)
        } else {
            loader.load(&path)
        };
        let scene = scene.with_context(|| {
            format!("can't read the mesh {}, which must be an STL, OBJ or COLLADA file", path.display())
        })?;
        let mesh = mesh_loader::Mesh::merge(scene.meshes);
        let corner =
            |index: u32| mesh.vertices.get(index as usize).map_or(Vec3::NAN, |&corner| Vec3::from(corner) * scale);
        ensure!(!mesh.faces.is_empty(), "the mesh {} has no triangles", path.display());
        Ok(mesh.faces.iter().map(|face| face.map(corner)).collect())
    }
}

impl CollisionShape {
    pub fn new(collision: &Collision, body_from_link: Affine3A, meshes: &Meshes) -> Result<Self> {
        let vector = |numbers: [f64; 3]| DVec3::from(numbers).as_vec3();
        let (triangles, balls) = match &collision.geometry {
            Geometry::Box { size } => (cuboid(vector(size.0)), Vec::new()),
            &Geometry::Cylinder { radius, length } => (cylinder(radius as f32, length as f32), Vec::new()),
            &Geometry::Capsule { radius, length } => {
                let ends = [-0.5, 0.5].map(|side| (Vec3::Z * side * length as f32, radius as f32));
                (cylinder(radius as f32, length as f32), ends.into())
            }
            &Geometry::Sphere { radius } => (Vec::new(), vec![(Vec3::ZERO, radius as f32)]),
            Geometry::Mesh { filename, scale } => {
                (meshes.triangles(filename, scale.map_or(Vec3::ONE, |scale| vector(scale.0)))?, Vec::new())
            }
        };
        let shape = Self {
            frame: body_from_link * placement(collision.origin.xyz.0, collision.origin.rpy.0),
            triangles,
            balls,
        };
        ensure!(
            shape.points().all(|(point, radius)| radius >= 0.0 && point.length() + radius < MAX_EXTENT),
            "a collision shape reaches past {MAX_EXTENT} m; lengths are in metres, so a mesh in millimetres needs scale=\"0.001 0.001 0.001\""
        );
        Ok(shape)
    }

    /// Its corners and the middles of its balls in the body's frame, each with a radius.
    pub fn points(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let corners = self.triangles.iter().flatten().map(|&corner| (corner, 0.0));
        corners.chain(self.balls.iter().copied()).map(|(point, radius)| (self.frame.transform_point3(point), radius))
    }

    /// Spheres that enclose it, and pass it by `excess` at most.
    pub fn spheres(&self, excess: f32) -> Vec<Sphere> {
        let covering = cover(&self.triangles, excess).into_iter().map(|sphere| (sphere.center.into(), sphere.radius));
        let placed =
            |(center, radius): (Vec3, f32)| Sphere { center: self.frame.transform_point3(center).into(), radius };
        covering.chain(self.balls.iter().copied()).map(placed).collect()
    }
}
