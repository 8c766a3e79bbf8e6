//! The line of a file that a diagnostic points at, made short and safe.

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::report::{plain, shortened};
use crate::source::{Position, Sources, Span};

/// A line of at most this many bytes is shown whole.
const LINE_BYTES_MAX: usize = 160;
/// The characters kept of a longer line: before the marked part, of it, and after it.
const PART_CHARACTERS_MAX: usize = 40;

pub struct Excerpt {
    file: String,
    position: Position,
    line: String,
    pub marked: SourceSpan,
}

impl Excerpt {
    /// Of a span over several lines, it shows the first.
    pub fn new(sources: &Sources, span: Span) -> Self {
        let file = &sources[span.file];
        let position = sources.position(span);
        let line = file.line_range(position.line);
        let start = span.range().start.min(line.end);
        let end = span.range().end.clamp(start, line.end);
        let parts = [line.start..start, start..end, end..line.end];
        let [before, marked, after] = parts.map(|part| file.text.get(part).unwrap_or(""));
        let parts = if line.len() <= LINE_BYTES_MAX {
            [before, marked, after].map(str::to_owned)
        } else {
            let marked = shortened(marked, PART_CHARACTERS_MAX).into_owned();
            [tail(before), marked, head(after)]
        };
        let [before, marked, after] = parts.map(|it| plain(&it.replace('\t', "    ")).into_owned());
        Self {
            file: plain(&file.name).into_owned(),
            position,
            marked: (before.len(), marked.len()).into(),
            // The space gives a mark at the end of the line something to point at.
            line: format!("{before}{marked}{after} "),
        }
    }
}

fn head(text: &str) -> String {
    match text.char_indices().nth(PART_CHARACTERS_MAX) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

fn tail(text: &str) -> String {
    match text.char_indices().nth_back(PART_CHARACTERS_MAX) {
        Some((cut, _)) if cut > 0 => format!("…{}", &text[cut..]),
        _ => text.to_owned(),
    }
}

/// Whatever miette asks for, it gets the one line, under its true position in the file.
impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        Ok(Box::new(MietteSpanContents::new_named(
            self.file.clone(),
            self.line.as_bytes(),
            (0, self.line.len()).into(),
            self.position.line - 1,
            self.position.column - 1,
            1,
        )))
    }
}
