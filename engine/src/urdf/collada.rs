//! The triangles of a COLLADA 1.4 or 1.5 file, where its scene's nodes place them, in metres.
//!
//! `<up_axis>` turns nothing, as in RViz, Gazebo and Pinocchio: a link's mesh is in the link's own axes.

use std::collections::HashMap;

use glam::{Affine3A, Mat4, Vec3};
use roxmltree::{Document, Node};

/// Nodes that place each other could go on for ever, so their depth, their number and their triangles are bounded.
const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 100_000;
const MAX_TRIANGLES: usize = 10_000_000;

struct Reader<'a> {
    by_id: HashMap<&'a str, Node<'a, 'a>>,
    nodes: usize,
    triangles: Vec<[Vec3; 3]>,
}

/// An error is the parser's own words.
pub fn triangles(text: &str) -> Result<Vec<[Vec3; 3]>, String> {
    let document = Document::parse(text.trim_start()).map_err(|why| why.to_string())?;
    let root = document.root_element();
    // Exporters give a geometry's id to its node too, so only what can be referred to here is listed, geometry last.
    let kinds = ["node", "visual_scene", "controller", "source", "vertices", "float_array", "geometry"];
    let mut reader = Reader { by_id: HashMap::new(), nodes: 0, triangles: Vec::new() };
    for kind in kinds {
        let of_kind = root.descendants().filter(|it| it.has_tag_name(kind));
        reader.by_id.extend(of_kind.filter_map(|it| Some((it.attribute("id")?, it))));
    }
    let unit = child(root, "asset").and_then(|asset| child(asset, "unit")).and_then(|unit| unit.attribute("meter"));
    let frame = Affine3A::from_scale(Vec3::splat(unit.map_or(Ok(1.0), number)?));
    let chosen = child(root, "scene").and_then(|scene| child(scene, "instance_visual_scene"));
    let first = || root.descendants().find(|it| it.has_tag_name("visual_scene"));
    match chosen.and_then(|instance| reader.target(instance, "url").ok()).or_else(first) {
        Some(scene) => reader.place(scene, frame, 0)?,
        None => root.descendants().filter(|it| it.has_tag_name("geometry")).try_for_each(|it| reader.add(it, frame))?,
    }
    Ok(reader.triangles)
}

impl<'a> Reader<'a> {
    /// The element that an attribute refers to.
    fn target(&self, element: Node, attribute: &str) -> Result<Node<'a, 'a>, String> {
        let url = element.attribute(attribute).unwrap_or_default();
        self.by_id.get(url.trim_start_matches('#')).copied().ok_or_else(|| format!("it has no `{url}`"))
    }

    /// Adds what a node holds. Its transforms multiply in the order written, after its parent's.
    fn place(&mut self, node: Node<'a, 'a>, parent: Affine3A, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        if depth > MAX_DEPTH || self.nodes > MAX_NODES {
            return Err("its nodes place each other too many times".into());
        }
        let frame = node.children().try_fold(parent, |frame, it| transform(it).map(|next| frame * next))?;
        for element in node.children() {
            match element.tag_name().name() {
                "node" => self.place(element, frame, depth + 1)?,
                "instance_node" => self.place(self.target(element, "url")?, frame, depth + 1)?,
                "instance_geometry" => self.add(self.target(element, "url")?, frame)?,
                "instance_controller" => {
                    let skin = child(self.target(element, "url")?, "skin").ok_or("it has a morph")?;
                    let bind = child(skin, "bind_shape_matrix").map_or(Ok(Affine3A::IDENTITY), transform)?;
                    self.add(self.target(skin, "source")?, frame * bind)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, geometry: Node<'a, 'a>, frame: Affine3A) -> Result<(), String> {
        for primitive in child(geometry, "mesh").iter().flat_map(Node::children) {
            let kind = primitive.tag_name().name();
            if !["triangles", "polylist", "polygons", "trifans", "tristrips"].contains(&kind) {
                continue;
            }
            let offset = |input: Node| whole(input.attribute("offset").unwrap_or("0"));
            let inputs = primitive.children().filter(|it| it.has_tag_name("input"));
            let stride = inputs.map(offset).try_fold(0, |most, it| it.map(|it| it.max(most)))? + 1;
            let vertex = input(primitive, "VERTEX")?;
            let positions = self.positions(self.target(vertex, "source")?)?;
            let counts = child(primitive, "vcount").map(|it| list(it, whole)).transpose()?;
            for indices in primitive.descendants().filter(|it| it.has_tag_name("p")) {
                let indices = list(indices, whole)?.into_iter().skip(offset(vertex)?).step_by(stride);
                let corners = indices.map(|index| positions.get(index).map(|&it| frame.transform_point3(it)));
                let corners: Vec<Vec3> = corners.collect::<Option<_>>().ok_or("a face names a missing vertex")?;
                self.triangles.extend(triangulated(kind, &corners, counts.as_deref())?);
            }
            if self.triangles.len() > MAX_TRIANGLES {
                return Err(format!("it has over {MAX_TRIANGLES} triangles"));
            }
        }
        Ok(())
    }

    fn positions(&self, vertices: Node) -> Result<Vec<Vec3>, String> {
        let source = self.target(input(vertices, "POSITION")?, "source")?;
        let accessor = source.descendants().find(|it| it.has_tag_name("accessor"));
        let setting = |name: &str, usual: usize| accessor.and_then(|it| it.attribute(name)).map_or(Ok(usual), whole);
        let numbers = list(child(source, "float_array").ok_or("its positions have no <float_array>")?, number)?;
        let used = numbers.get(setting("offset", 0)?..).unwrap_or_default();
        Ok(used.chunks_exact(setting("stride", 3)?.max(3)).map(Vec3::from_slice).collect())
    }
}

/// The triangles of one `<p>`. `counts` are the sizes of a polylist's polygons.
fn triangulated(kind: &str, mut corners: &[Vec3], counts: Option<&[usize]>) -> Result<Vec<[Vec3; 3]>, String> {
    let fan = |polygon: &[Vec3]| Vec::from_iter(polygon.windows(2).skip(1).map(|side| [polygon[0], side[0], side[1]]));
    match (kind, counts) {
        ("polylist", Some(counts)) => {
            let polygons = counts.iter().map(|&count| corners.split_off(..count).map(fan));
            Ok(polygons.collect::<Option<Vec<_>>>().ok_or("a polylist has too few indices")?.concat())
        }
        ("tristrips", _) => Ok(corners.windows(3).map(|it| [it[0], it[1], it[2]]).collect()),
        ("polygons" | "trifans", _) => Ok(fan(corners)),
        _ => Ok(corners.as_chunks().0.to_vec()),
    }
}

/// The identity, for an element that is no transform.
fn transform(element: Node) -> Result<Affine3A, String> {
    let name = element.tag_name().name();
    if !["matrix", "bind_shape_matrix", "translate", "rotate", "scale", "skew", "lookat"].contains(&name) {
        return Ok(Affine3A::IDENTITY);
    }
    match (name, &list(element, number)?[..]) {
        ("matrix" | "bind_shape_matrix", rows) if rows.len() == 16 => {
            Ok(Affine3A::from_mat4(Mat4::from_cols_slice(rows).transpose()))
        }
        ("translate", &[x, y, z]) => Ok(Affine3A::from_translation(Vec3::new(x, y, z))),
        ("scale", &[x, y, z]) => Ok(Affine3A::from_scale(Vec3::new(x, y, z))),
        ("rotate", &[x, y, z, degrees]) => {
            let axis = Vec3::new(x, y, z).try_normalize();
            Ok(axis.map_or(Affine3A::IDENTITY, |axis| Affine3A::from_axis_angle(axis, degrees.to_radians())))
        }
        // Only cameras and lights are placed so.
        ("lookat", _) if element.parent().and_then(|node| child(node, "instance_geometry")).is_none() => {
            Ok(Affine3A::IDENTITY)
        }
        _ => Err(format!("a node's <{name}> can't be applied")),
    }
}

fn child<'a>(element: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    element.children().find(|it| it.has_tag_name(name))
}

fn input<'a>(element: Node<'a, 'a>, semantic: &str) -> Result<Node<'a, 'a>, String> {
    let found = element.children().find(|it| it.attribute("semantic") == Some(semantic));
    found.ok_or_else(|| format!("a mesh has no {semantic} input"))
}

fn list<T>(element: Node, parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    element.text().unwrap_or_default().split_ascii_whitespace().map(parse).collect()
}

/// Some exporters write their locale's decimal comma.
fn number(word: &str) -> Result<f32, String> {
    word.parse().or_else(|_| word.trim().replace(',', ".").parse()).map_err(|_| format!("`{word}` is not a number"))
}

fn whole(word: &str) -> Result<usize, String> {
    word.trim().parse::<u32>().map(|it| it as usize).map_err(|_| format!("`{word}` is not an index"))
}
