//! Limits on XML and YAML, whose readers call themselves for each level and would overflow the stack.

use std::collections::BTreeMap;

use leeway_core::message::{Explain, Skin};
use quick_xml::events::Event as Xml;
use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, ScanError, Yaml, YamlLoader};

/// As serde_json has for JSON.
const MAX_DEPTH: usize = 128;
/// With each alias counted as all that it stands for.
const MAX_YAML_VALUES: usize = 1_000_000;
/// A long text counts as one value for each so many bytes.
const VALUE_BYTES: usize = 64;

/// Why XML or YAML isn't read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum NestingError {
    /// Its elements are nested too deep.
    XmlTooDeep,
    /// Its collections are nested too deep.
    YamlTooDeep,
    /// Its aliases expand too far, as in a "billion laughs" file.
    YamlTooLarge,
    /// The parser can't read it.
    NotYaml { reason: String },
}

impl Explain for NestingError {
    fn code(&self) -> &'static str {
        match self {
            Self::XmlTooDeep => "xml_too_deep",
            Self::YamlTooDeep => "yaml_too_deep",
            Self::YamlTooLarge => "yaml_too_large",
            Self::NotYaml { .. } => "not_yaml",
        }
    }

    fn sentence(&self, _: Skin) -> String {
        match self {
            Self::XmlTooDeep => format!("its elements are nested more than {MAX_DEPTH} deep"),
            Self::YamlTooDeep => format!("it is nested more than {MAX_DEPTH} deep"),
            Self::YamlTooLarge => format!("with its aliases it holds more than {MAX_YAML_VALUES} values"),
            Self::NotYaml { reason } => format!("not YAML: {reason}"),
        }
    }
}

/// Refuses XML that is nested too deep. Any other fault is left to the file's own reader, which words it better.
pub fn check_xml(text: &str) -> Result<(), NestingError> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    loop {
        match reader.read_event() {
            Ok(Xml::Start(_)) => depth += 1,
            Ok(Xml::End(_)) => depth = depth.saturating_sub(1),
            Ok(Xml::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        if depth > MAX_DEPTH {
            return Err(NestingError::XmlTooDeep);
        }
    }
}

/// The text's documents.
pub fn yaml(text: &str) -> Result<Vec<Yaml>, NestingError> {
    let not_yaml = |why: ScanError| NestingError::NotYaml { reason: why.to_string() };
    let mut parser = Parser::new_from_str(text);
    let mut values = 0;
    // Each open collection's anchor, and the count of values at its start.
    let mut open = Vec::new();
    // How many values each anchor stands for.
    let mut sizes = BTreeMap::new();
    loop {
        match parser.next_token().map_err(not_yaml)?.0 {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => open.push((anchor, values)),
            Event::SequenceEnd | Event::MappingEnd => {
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, values - start)))
            }
            Event::Alias(anchor) => values += sizes.get(&anchor).unwrap_or(&0),
            Event::Scalar(text, _, anchor, _) => {
                sizes.insert(anchor, text.len() / VALUE_BYTES);
                values += text.len() / VALUE_BYTES;
            }
            Event::StreamEnd => return YamlLoader::load_from_str(text).map_err(not_yaml),
            _ => {}
        }
        values += 1;
        if open.len() > MAX_DEPTH {
            return Err(NestingError::YamlTooDeep);
        }
        if values > MAX_YAML_VALUES {
            return Err(NestingError::YamlTooLarge);
        }
    }
}
