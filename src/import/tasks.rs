//! Task files, whichever tracker wrote them.

use std::io::Read;

use flate2::read::MultiGzDecoder;

use super::{file_name, tracker};
use crate::diagnostic::Diagnostic;
use crate::limits::{NESTING_MAX, TASK_FILE_BYTES_MAX};
use crate::model::Definitions;
use crate::source::{FileId, Name, Span};

/// Unpacks gzip, which is known by its first two bytes. Anything else is returned as it is.
pub fn unpack(bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    unpack_within(bytes, TASK_FILE_BYTES_MAX)
}

fn unpack_within(bytes: Vec<u8>, bytes_max: usize) -> Result<Vec<u8>, String> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let damaged = |error| format!("its gzip data is damaged ({error})");
    let mut decoder = MultiGzDecoder::new(&bytes[..]);
    let mut unpacked = Vec::new();
    decoder
        .by_ref()
        .take(bytes_max as u64)
        .read_to_end(&mut unpacked)
        .map_err(damaged)?;
    if decoder.read(&mut [0]).map_err(damaged)? > 0 {
        let mebibytes = bytes_max >> 20;
        return Err(format!(
            "unpacked, it is over the limit of {mebibytes} MiB for a task file"
        ));
    }
    Ok(unpacked)
}

/// Reads a task file. One that cannot be read defines nothing.
pub fn tasks(file: FileId, path: &str, text: &str) -> (Definitions, Vec<Diagnostic>) {
    let stem = file_name(path)
        .trim_end_matches(".gz")
        .trim_end_matches(".jsonl")
        .trim_end_matches(".json");
    let name = Name {
        value: stem.to_owned(),
        span: Span::new(file, 0..0),
    };
    let mut definitions = Definitions::default();
    if let Some(at) = too_deep(text) {
        let message = format!("nesting is over the limit of {NESTING_MAX} levels");
        let error = Diagnostic::error("limit-exceeded", Span::new(file, at..at + 1), message);
        return (definitions, vec![error]);
    }
    match tracker::read(name, text) {
        Ok(lists) => {
            definitions.tasks = lists;
            (definitions, Vec::new())
        }
        Err(errors) => (definitions, errors),
    }
}

/// The first bracket of a JSON text that is past the limit on nesting.
fn too_deep(text: &str) -> Option<usize> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > NESTING_MAX
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn unpacks_only_gzip() {
        assert_eq!(unpack(gzip(b"{}")).unwrap(), b"{}");
        assert_eq!(unpack(b"{}".to_vec()).unwrap(), b"{}");
    }

    #[test]
    fn stops_at_the_limit_and_at_damage() {
        let packed = gzip(&[b' '; 1000]);
        assert!(unpack_within(packed.clone(), 1000).is_ok());
        assert!(
            unpack_within(packed.clone(), 999)
                .unwrap_err()
                .contains("over the limit")
        );
        assert!(
            unpack(packed[..packed.len() - 9].to_vec())
                .unwrap_err()
                .contains("damaged")
        );
    }

    #[test]
    fn counts_only_brackets_outside_strings() {
        assert_eq!(too_deep(&"[".repeat(65)), Some(64));
        assert_eq!(too_deep(&"[".repeat(64)), None);
        assert_eq!(too_deep(&format!(r#"["\"{}"]"#, "[".repeat(65))), None);
    }
}
