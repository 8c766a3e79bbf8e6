//! Reads a fuzzer's input as a case: a line of arguments, then files, each after a line `--- NAME`.
//!
//! The lints' test cases have the same form, so they serve as seeds.

use flowlock::{Combine, Project};

const SEPARATOR: &[u8] = b"\n--- ";

#[derive(Default)]
pub struct Case {
    pub project: Project,
    /// The names of the files.
    pub paths: Vec<String>,
    /// The arguments that are not flags.
    pub targets: Vec<String>,
    pub combine: Combine,
}

impl Case {
    /// Gives nothing for an input without files.
    pub fn new(input: &[u8]) -> Option<Self> {
        let (arguments, mut rest) = split_once(input, SEPARATOR)?;
        let mut case = Self::with_arguments(str::from_utf8(arguments).ok()?);
        while let Some((path, following)) = split_once(rest, b"\n") {
            let path = str::from_utf8(path).ok()?;
            let (contents, others) = split_once(following, SEPARATOR).unwrap_or((following, &[]));
            case.project.insert(path, contents);
            case.paths.push(path.to_owned());
            rest = others;
        }
        Some(case)
    }

    fn with_arguments(arguments: &str) -> Self {
        let mut case = Self::default();
        let mut words = arguments.split_whitespace().map(str::to_owned);
        while let Some(word) = words.next() {
            match word.as_str() {
                "--overlay" => case.combine.overlays.extend(words.next()),
                "--rules" => case.combine.rules = words.next(),
                _ => case.targets.push(word),
            }
        }
        case
    }
}

fn split_once<'a>(bytes: &'a [u8], separator: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let mut windows = bytes.windows(separator.len());
    let start = windows.position(|window| window == separator)?;
    Some((&bytes[..start], &bytes[start + separator.len()..]))
}
