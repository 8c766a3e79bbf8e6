//! Keeps a command that loads the same files many times from repeating their diagnostics.

use std::collections::BTreeSet;

use super::output;
use crate::diagnostic::Diagnostic;
use crate::report::findings;
use crate::source::Sources;

#[derive(Default)]
pub struct Shown(BTreeSet<(String, u32, String)>);

impl Shown {
    /// Those that it has not been given before.
    pub fn new_among(&mut self, diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Diagnostic> {
        let is_new = |it: &&Diagnostic| {
            let file = sources[it.span.file].name.clone();
            self.0.insert((file, it.span.start, it.message.clone()))
        };
        diagnostics.iter().filter(is_new).cloned().collect()
    }

    /// Writes the new ones to standard error.
    pub fn show(&mut self, diagnostics: &[Diagnostic], sources: &Sources) {
        let new = self.new_among(diagnostics, sources);
        output::note(&findings::diagnostics(&new, sources, output::note_style()));
    }
}
