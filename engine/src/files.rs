//! Reading and writing whole files.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::string::FromUtf8Error;

use anyhow::{Context, Result};
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use leeway_shared::calibrate::labels::LabelError;
use quick_xml::events::Event;
use sha2::{Digest, Sha256};

/// The file's bytes, or an error that names it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("can't read {}", path.display()))
}

/// The file as text, by its byte-order mark or else as UTF-8.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    if bytes.len() > 50 << 20 {
        tracing::info!("reading {} ({} MB)", path.display(), bytes.len() >> 20);
    }
    // Plain UTF-8 needs no copy.
    match String::from_utf8(bytes) {
        Ok(plain) if !plain.starts_with('\u{feff}') => Ok(plain),
        other => text(&other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes)),
    }
    .with_context(|| path.display().to_string())
}

/// An XML file as text, by its byte-order mark, or else its declaration, or else as UTF-8.
pub fn read_xml(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    decode(&bytes, declared_encoding(&bytes).unwrap_or(UTF_8)).with_context(|| path.display().to_string())
}

fn declared_encoding(xml: &[u8]) -> Option<&'static Encoding> {
    let mut reader = quick_xml::Reader::from_reader(xml.trim_ascii_start());
    let Event::Decl(declaration) = reader.read_event().ok()? else { return None };
    let label = declaration.encoding()?.ok()?;
    // Python writes its own name for ISO-8859-1.
    let label: &[u8] = if label.eq_ignore_ascii_case(b"latin-1") { b"latin1" } else { &label };
    // A declaration that could be read as ASCII isn't in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
}

/// Bytes as text, by their byte-order mark or else as UTF-8. An error names the first line that isn't.
pub fn text(bytes: &[u8]) -> Result<String, LabelError> {
    decode(bytes, UTF_8)
}

/// A byte-order mark overrides `encoding`.
fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, LabelError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((encoding, 0));
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0));
    if decoder.decode_to_string_without_replacement(&bytes[mark..], &mut text, true).0 == DecoderResult::InputEmpty {
        return Ok(text);
    }
    let line = text.matches('\n').count() + 1;
    let column = text.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    Err(LabelError::BadEncoding { line, column, encoding: encoding.name() })
}

/// Replaces the file in one step, so that a reader or a crash finds the old file or the new one, whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_together(&[(path, bytes)])
}

/// The same for files that belong together. None is replaced until all are on the disk.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<()> {
    let advice = |path: &Path| format!("can't write {}", path.display());
    let stage = |&(path, bytes): &(&Path, &[u8])| {
        let file = temporary_beside(path)?;
        file.as_file().write_all(bytes)?;
        file.as_file().sync_all().map(|()| file)
    };
    let staged: Vec<_> = files.iter().map(|file| stage(file).with_context(|| advice(file.0))).collect::<Result<_>>()?;
    for (file, &(path, _)) in staged.into_iter().zip(files) {
        file.persist(path).map_err(|why| why.error).with_context(|| advice(path))?;
    }
    Ok(())
}

/// A new file in the folder of `path`, with the usual permissions, which goes when it is dropped.
pub fn temporary_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))
}

/// In lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// What `parse` makes of the file, or of standard input for `-`. An error names the file.
pub fn parsed<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    parse: fn(&str) -> Result<T, E>,
) -> Result<T> {
    let text = if path == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        text(&bytes).context("standard input")?
    } else {
        read_text(path)?
    };
    parse(&text).with_context(|| path.display().to_string())
}
