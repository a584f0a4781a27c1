//! Finds a URDF's mesh files and reads their triangles.

use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::Vec3;

use super::collada;
use super::error::UrdfError;
use crate::files;

/// A binary STL has a header, a count of triangles, and then each triangle, of so many bytes.
const STL_HEADER: usize = 80;
const STL_TRIANGLE: u64 = 50;

/// Where mesh files are sought.
pub struct Meshes {
    folder: PathBuf,
    /// Folders that may hold a package, or be one.
    places: Vec<PathBuf>,
}

impl Meshes {
    /// `given` first, then the URDF's own folder and those above it, then ROS's search paths.
    pub fn new(urdf: &Path, given: &[PathBuf]) -> Result<Self> {
        let parent = |path: PathBuf| path.parent().map(Path::to_owned).unwrap_or_default();
        let folder = parent(std::path::absolute(urdf)?);
        let unlinked = parent(urdf.canonicalize().unwrap_or_default());
        let listed =
            |name: &str| std::env::split_paths(&std::env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
        let shares = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
        let places = given.iter().cloned().chain(folder.ancestors().chain(unlinked.ancestors()).map(Path::to_owned));
        Ok(Self { places: places.chain(listed("ROS_PACKAGE_PATH")).chain(shares).collect(), folder })
    }

    fn find(&self, name: &str) -> Result<PathBuf, UrdfError> {
        let inside = name.strip_prefix("package://").or(name.strip_prefix("model://"));
        let Some((package, rest)) = inside.and_then(|inside| inside.split_once('/')) else {
            return Ok(self.folder.join(name.trim_start_matches("file://")));
        };
        let is_package = |place: &Path| {
            let manifest = files::read_xml(&place.join("package.xml")).unwrap_or_default();
            place.ends_with(package) || manifest.contains(&format!("<name>{package}</name>"))
        };
        let within =
            |place: &PathBuf| if is_package(place) { place.join(rest) } else { place.join(package).join(rest) };
        let found = self.places.iter().map(within).find(|path| path.is_file());
        found.ok_or_else(|| UrdfError::MissingMesh { name: name.into(), package: package.into() })
    }

    /// There is at least one.
    pub fn triangles(&self, name: &str) -> Result<Vec<[Vec3; 3]>> {
        let path = self.find(name)?;
        let is = |ending: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        let triangles = if is("dae") {
            let text = files::read_xml(&path)?;
            crate::nesting::check_xml(&text).map_err(|why| why.to_string()).and_then(|()| collada::triangles(&text))
        } else if is("stl") {
            faces(mesh_loader::stl::from_slice(&marked_as_binary(files::read(&path)?)))
        } else if is("obj") {
            faces(mesh_loader::obj::from_slice(&files::read(&path)?, None, |_| Ok(Vec::new())))
        } else {
            Err("its name has another ending".into())
        };
        let path = path.display().to_string();
        match triangles {
            Ok(triangles) if triangles.is_empty() => Err(UrdfError::EmptyMesh { path }.into()),
            Ok(triangles) => Ok(triangles),
            Err(why) => Err(UrdfError::BadMesh { path, why }.into()),
        }
    }
}

/// CAD programs start a binary STL with "solid", as an ASCII one starts. Its length tells them apart: text in the place
/// of the count would ask for gigabytes.
fn marked_as_binary(mut stl: Vec<u8>) -> Vec<u8> {
    let count = stl.get(STL_HEADER..).and_then(<[u8]>::split_first_chunk);
    if count.is_some_and(|(count, rest)| u64::from(u32::from_le_bytes(*count)) * STL_TRIANGLE <= rest.len() as u64) {
        stl[..STL_HEADER].fill(0);
    }
    stl
}

fn faces(scene: std::io::Result<mesh_loader::Scene>) -> Result<Vec<[Vec3; 3]>, String> {
    let mesh = mesh_loader::Mesh::merge(scene.map_err(|why| why.to_string())?.meshes);
    let corner = |index: u32| mesh.vertices.get(index as usize).map_or(Vec3::NAN, |&corner| Vec3::from(corner));
    Ok(mesh.faces.iter().map(|face| face.map(corner)).collect())
}
