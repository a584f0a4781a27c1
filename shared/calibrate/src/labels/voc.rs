//! Pascal VOC's XML labels: one file an image.

use leeway_core::bbox::BBox;
use roxmltree::{Document, Node};

use super::{LabelError, Named, Role, Units, coordinate};
use crate::error::LineFault;

/// One image's annotation.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// The image's name as the labelling tool saw it.
    pub file: Option<String>,
    /// Pixels, with the image's size if it is stated.
    pub units: Units,
    /// A `difficult` one need not be found.
    pub objects: Vec<Named>,
}

/// Reads one file. Coordinates are taken as they stand, since today's tools count from 0.
pub fn parse(xml: &str) -> Result<Annotation, LabelError> {
    let document = Document::parse(xml.trim_start()).map_err(|why| LabelError::NotXml { reason: why.to_string() })?;
    let root = document.root_element();
    if !root.has_tag_name("annotation") {
        return Err(LabelError::NotVoc { root: root.tag_name().name().into() });
    }
    let side = |side: &str| text(child(root, "size")?, side)?.parse().ok();
    let objects = root.children().filter(|node| node.has_tag_name("object")).map(|node| {
        object(node)
            .map_err(|cause| LabelError::AtLine { line: document.text_pos_at(node.range().start).row as usize, cause })
    });
    Ok(Annotation {
        file: text(root, "filename").map(str::to_owned),
        units: Units::stated(["width", "height"].map(side)),
        objects: objects.collect::<Result<_, _>>()?,
    })
}

fn object(node: Node<'_, '_>) -> Result<Named, LineFault> {
    let missing = |parent, element| LineFault::MissingElement { parent, element };
    let edges = child(node, "bndbox").ok_or(missing("object", "bndbox"))?;
    let edge = |name| coordinate(text(edges, name).ok_or(missing("box", name))?);
    let bbox = BBox([edge("xmin")?, edge("ymin")?, edge("xmax")?, edge("ymax")?]);
    let is_difficult =
        text(node, "difficult").is_some_and(|flag| flag.eq_ignore_ascii_case("true") || flag.parse() == Ok(1.0_f32));
    let role = if is_difficult { Role::Difficult } else { Role::Truth };
    Ok(Named { name: Some(text(node, "name").ok_or(missing("object", "name"))?.into()), bbox, role })
}

fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(object: &str) -> Result<Annotation, LabelError> {
        parse(&format!(
            "<annotation><size><width>64.0</width><height>48</height></size>\n<object>{object}</object></annotation>"
        ))
    }

    const BOX: &str = "<bndbox><ymin>2</ymin><xmin> 1.5 </xmin><xmax>30</xmax><ymax>40.25</ymax></bndbox>";

    #[test]
    fn an_objects_own_box_is_read_and_not_its_parts() {
        let part = "<part><name>hand</name><bndbox><xmin>0</xmin></bndbox></part>";
        let read = file(&format!("{part}<name>cats &amp; dogs</name><difficult>1</difficult>{BOX}")).unwrap();
        let expected =
            Named { name: Some("cats & dogs".into()), bbox: BBox([1.5, 2.0, 30.0, 40.25]), role: Role::Difficult };
        assert_eq!((read.units, read.objects), (Units::Pixels(Some([64, 48])), vec![expected]));
    }

    #[test]
    fn faults_name_their_line() {
        for (object, cause) in [(BOX.into(), "no <name>"), (BOX.replace("30", "NaN"), "not a number")] {
            let message = file(&object).unwrap_err().to_string();
            assert!(message.starts_with("line 2") && message.contains(cause), "{message}");
        }
    }
}
