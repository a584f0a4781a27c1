//! Limits on XML and YAML, whose readers call themselves for each level and would overflow the stack.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use quick_xml::events::Event as Xml;
use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

/// As serde_json has for JSON.
const MAX_DEPTH: usize = 128;
/// With each alias counted as all that it stands for.
const MAX_YAML_VALUES: usize = 1_000_000;
/// A long text counts as one value for each so many bytes.
const VALUE_BYTES: usize = 64;

/// Any other fault is left to the file's own reader, which words it better.
pub fn check_xml(text: &str) -> Result<()> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    loop {
        match reader.read_event() {
            Ok(Xml::Start(_)) => depth += 1,
            Ok(Xml::End(_)) => depth = depth.saturating_sub(1),
            Ok(Xml::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        ensure!(depth <= MAX_DEPTH, "its elements are nested more than {MAX_DEPTH} deep");
    }
}

/// The text's documents.
pub fn yaml(text: &str) -> Result<Vec<Yaml>> {
    let (mut parser, mut values) = (Parser::new_from_str(text), 0);
    // Each open collection's anchor and the count at its start; and how many values each anchor stands for.
    let (mut open, mut sizes) = (Vec::new(), BTreeMap::new());
    loop {
        match parser.next_token().context("not YAML")?.0 {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => open.push((anchor, values)),
            Event::SequenceEnd | Event::MappingEnd => {
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, values - start)))
            }
            Event::Alias(anchor) => values += sizes.get(&anchor).unwrap_or(&0),
            Event::Scalar(text, _, anchor, _) => {
                sizes.insert(anchor, text.len() / VALUE_BYTES);
                values += text.len() / VALUE_BYTES;
            }
            Event::StreamEnd => return YamlLoader::load_from_str(text).context("not YAML"),
            _ => {}
        }
        values += 1;
        ensure!(open.len() <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
        ensure!(values <= MAX_YAML_VALUES, "with its aliases it holds more than {MAX_YAML_VALUES} values");
    }
}
