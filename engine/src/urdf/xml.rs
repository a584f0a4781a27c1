//! Parses a URDF. Only the elements that Leeway reads reach the URDF parser, so nothing in the others can stop it: real
//! files have unbound prefixes in `<gazebo>`, materials without colours and the like.

use anyhow::Result;
use leeway_shared::plan::robot::Controller;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};

use super::error::UrdfError;

/// Each element that is read, after its parent.
const READ: [(&str, &[&str]); 7] = [
    ("", &["robot"]),
    ("robot", &["link", "joint"]),
    ("link", &["visual", "collision"]),
    ("visual", &["origin", "geometry"]),
    ("collision", &["origin", "geometry"]),
    ("geometry", &["box", "cylinder", "capsule", "sphere", "mesh"]),
    ("joint", &["origin", "parent", "child", "axis", "limit", "mimic", "safety_controller"]),
];
/// Attributes that the parser asks for and Leeway can do without, each after its element and with its value.
const OPTIONAL: [(&str, &str, &str); 3] =
    [("robot", "name", "robot"), ("limit", "velocity", "0"), ("safety_controller", "k_velocity", "0")];

/// A URDF, with what its extensions say.
pub struct Document {
    pub urdf: urdf_rs::Robot,
    /// Its `<ros2_control>` elements.
    pub hardware: Vec<Controller>,
    /// The files of its simulator's plugins.
    pub plugins: Vec<String>,
}

pub fn parse(text: &str) -> Result<Document> {
    crate::nesting::check_xml(text)?;
    let mut reader = Reader::from_str(text);
    let mut writer = Writer::new(Vec::new());
    let mut hardware: Vec<Controller> = Vec::new();
    let mut plugins = Vec::new();
    // The open elements, each with whether it is read.
    let mut open: Vec<(String, bool)> = Vec::new();
    reader.config_mut().expand_empty_elements = true;
    loop {
        let event = reader.read_event();
        let fault = |why: &dyn std::fmt::Display| {
            let before = text.bytes().take(reader.buffer_position() as usize);
            UrdfError::NotUrdf { why: format!("line {}: {why}", before.filter(|&byte| byte == b'\n').count() + 1) }
        };
        match event.map_err(|why| fault(&why))? {
            Event::Start(element) => {
                let name = String::from_utf8_lossy(element.name().as_ref()).into_owned();
                let (parent, is_parent_read) = open.last().map_or(("", true), |(name, is_read)| (name, *is_read));
                let is_read = is_parent_read && READ.iter().any(|(of, names)| *of == parent && names.contains(&&*name));
                match (parent, name.as_str()) {
                    (_, name) if name.starts_with("xacro:") => return Err(UrdfError::Xacro.into()),
                    ("", name) if !is_read => return Err(fault(&format!("<{name}> stands in place of <robot>")).into()),
                    ("robot", "ros2_control") => {
                        hardware.push(Controller { name: attribute(&element, "name"), joints: Vec::new() });
                    }
                    ("ros2_control", "joint") => {
                        hardware.last_mut().into_iter().for_each(|it| it.joints.push(attribute(&element, "name")));
                    }
                    ("gazebo", "plugin") => plugins.push(attribute(&element, "filename")),
                    _ => {}
                }
                if is_read {
                    writer.write_event(Event::Start(plain(&element, &name).map_err(|why| fault(&why))?))?;
                }
                open.push((name, is_read));
            }
            Event::End(end) if open.pop().is_some_and(|(_, is_read)| is_read) => writer.write_event(Event::End(end))?,
            Event::Eof if !open.is_empty() => return Err(fault(&"it ends before its elements do").into()),
            Event::Eof => break,
            _ => {}
        }
    }
    let kept = String::from_utf8(writer.into_inner())?;
    if kept.is_empty() {
        return Err(UrdfError::NotUrdf { why: "it has no <robot>".into() }.into());
    }
    let urdf = urdf_rs::read_from_string(&kept).map_err(|why| {
        let expression = [("${", '}'), ("$(", ')')].into_iter().find_map(|(opening, closing)| {
            kept[kept.find(opening)?..].split_inclusive([closing, '"']).next().map(String::from)
        });
        expression
            .map_or(UrdfError::NotUrdf { why: why.to_string() }, |expression| UrdfError::Unexpanded { expression })
    })?;
    Ok(Document { urdf, hardware, plugins })
}

/// The element without the attributes of other namespaces, and with those that the parser asks for.
fn plain<'a>(element: &BytesStart, name: &'a str) -> Result<BytesStart<'a>, quick_xml::Error> {
    let mut plain = BytesStart::new(name);
    for attribute in element.attributes() {
        let attribute = attribute?;
        let key = String::from_utf8_lossy(attribute.key.as_ref());
        if !key.contains(':') && key != "xmlns" {
            plain.push_attribute((&*key, &*attribute.unescape_value()?));
        }
    }
    for (of, key, value) in OPTIONAL {
        if of == name && element.try_get_attribute(key)?.is_none() {
            plain.push_attribute((key, value));
        }
    }
    Ok(plain)
}

fn attribute(element: &BytesStart, key: &str) -> String {
    let found = element.try_get_attribute(key).ok().flatten();
    found.and_then(|it| it.unescape_value().ok().map(String::from)).unwrap_or_default()
}
