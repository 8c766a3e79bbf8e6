//! What the targets in `fuzz/` need beyond the public interface: the reports that only the command
//! line prints, and `replay`. Each method panics if it finds a fault.

use super::{Combine, Project};
use crate::check;
use crate::diagnostic::Diagnostic;
use crate::engine::Setup;
use crate::export::{self, Part};
use crate::load::Files;
use crate::report::{Style, findings, recording, runs};
use crate::server_emulator::{Configs, Recording, is_recording};
use crate::source::FileId;
use crate::syntax;
use crate::trace::Trace;

const STYLE: Style = Style {
    colour: false,
    width: Some(100),
};

impl Project {
    /// Parses a text as a `.wf` file, and gives the number of its errors.
    pub fn exercise_parse(text: &str) -> usize {
        let (_, errors) = syntax::parse(FileId::default(), text);
        for error in &errors {
            assert_places_are_in(error, |_| text);
        }
        errors.len()
    }

    /// Checks the targets, and writes the report in every format.
    pub fn exercise_check(&self, targets: &[String], combine: &Combine) -> Option<()> {
        let report = check::run(
            &self.files,
            targets,
            &combine.options(&Default::default()).ok()?,
        )
        .ok()?;
        for finding in &report.findings {
            assert_places_are_in(&finding.diagnostic, |file| &report.sources[file].text);
        }
        assert_plain(&findings::text(&report, STYLE));
        assert_plain(&findings::github(&report));
        serde_json::to_string(&findings::json(&report)).expect("the report is JSON");
        serde_json::to_string(&findings::sarif(&report)).expect("the report is JSON");
        Some(())
    }

    /// Exports a workflow in every notation, and reads back those that can be read.
    pub fn exercise_exports(&self, workflow: &str, combine: &Combine) -> Option<()> {
        let checked = check::combination(
            &self.files,
            workflow,
            &combine.options(&Default::default()).ok()?,
        );
        let (compiled, report) = checked.ok()?;
        let (stack, combination) = compiled?;
        let machine = &combination.machine;
        let lineages = stack.lineages();
        let definitions: Vec<_> = lineages.flat_map(|it| it.nearest_first().rev()).collect();
        let part = Part {
            machine,
            base: None,
            definitions: &definitions,
            allowed: &report.allowed,
        };
        super::machine_json(machine, &report.sources);
        export::dot(machine);
        export::mermaid(machine);
        serde_yaml::from_str::<serde_yaml::Value>(&export::yaml(part).text)
            .expect("the export is YAML");
        let text = export::wf(part).text;
        let (_, errors) = syntax::parse(FileId::default(), &text);
        assert!(errors.is_empty(), "{text}\n{errors:?}");
        Some(())
    }

    /// Reads a file with both parsers, and formats it if it has no errors. That must succeed, and
    /// a second time change nothing.
    pub fn exercise_format(&self, path: &str) -> Option<()> {
        let text = String::from_utf8(self.files.read(path, usize::MAX).ok()?).ok()?;
        syntax::assert_pest_agrees(&text);
        let file = FileId::default();
        syntax::parse(file, &text).1.is_empty().then_some(())?;
        let once = syntax::format(file, &text).expect("a sound file can be formatted");
        assert_eq!(syntax::format(file, &once).as_ref(), Ok(&once));
        Some(())
    }

    /// Replays a stored trace, or a recording that was made with the project's files.
    pub fn exercise_replay(&self, text: &str) -> Option<()> {
        if is_recording(text) {
            let recorded = Recording::parse(text).ok()?;
            let configs = Configs::load(&self.files, "", &recorded.header).ok()?;
            let report = recording::Report {
                path: "input",
                header: &recorded.header,
                replay: &recorded.replay(&configs).ok()?,
            };
            assert_plain(&report.text());
            report.json();
        } else {
            let trace = Trace::parse(text).ok()?;
            let setup = Setup::new(trace.header.setup.load().ok()?.scenario).ok()?;
            let (playback, divergence) = trace.play(&setup);
            let report = runs::replay::Report {
                path: "input",
                playback: &playback,
                violates: trace.violates(&setup),
                divergence: divergence.as_ref(),
            };
            assert_plain(&report.text(STYLE));
            report.json();
        }
        Some(())
    }
}

fn assert_places_are_in<'a>(diagnostic: &Diagnostic, text_of: impl Fn(FileId) -> &'a str) {
    let related = diagnostic.related.iter().map(|related| related.span);
    for span in related.chain([diagnostic.span]) {
        let marked = text_of(span.file).get(span.range());
        assert!(marked.is_some(), "not a part of its file: {diagnostic:?}");
    }
}

/// No input may put anything into a report that a terminal would obey.
fn assert_plain(text: &str) {
    let is_obeyed = |character: char| character.is_control() && character != '\n';
    assert!(!text.contains(is_obeyed), "{text:?}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_inputs_reach_the_end_of_each_exercise() {
        let mut project = Project::new();
        let desk = include_str!("../../tests/recordings/config/workflow-desk.yaml");
        project.insert("workflow-desk.yaml", desk);
        project.insert("pool.wf", include_str!("../../examples/pool.wf"));
        let (target, combine) = ("workflow-desk.yaml", Combine::default());
        let recorded = include_str!("../../tests/recordings/gates-and-prompts.jsonl");
        let ends = [
            project.exercise_check(&[target.to_owned()], &combine),
            project.exercise_exports(target, &combine),
            project.exercise_format("pool.wf"),
            project.exercise_replay(recorded),
        ];
        assert_eq!(ends, [Some(()); 4]);
        assert_eq!(Project::exercise_parse("workflow w { stat é }"), 1);
    }
}
