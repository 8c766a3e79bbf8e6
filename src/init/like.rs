//! A copy of a standard scenario under a new name.
//!
//! The text is copied, and not printed from the definitions, so that it keeps its comments.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::{Start, finish};
use crate::diagnostic::nearest;
use crate::load::Failure;
use crate::source::FileId;
use crate::standard;
use crate::syntax::MARKER;
use crate::syntax::editing::{self, Mention, Sort};

/// Each sort of definition has names of its own.
type Key = (Sort, String);

/// A definition in the standard library.
struct Original {
    key: Key,
    path: &'static str,
    /// The whole file.
    text: &'static str,
    /// The comments that the file begins with, which name the sources of all that is in it.
    preamble: &'static str,
    /// The definition, with the comments since the one before it.
    range: Range<usize>,
    /// Its own name, and then the definitions that it names.
    mentions: Vec<Mention>,
}

impl Original {
    /// The rest of the library is meant to be built on, and so stays where it is.
    fn is_copied(&self) -> bool {
        self.path.starts_with("scenarios/")
    }

    fn references(&self) -> impl Iterator<Item = Key> {
        self.mentions.iter().skip(1).map(key)
    }

    fn renamed(&self, names: &BTreeMap<&Key, String>) -> String {
        let (mut text, mut end) = (String::new(), self.range.start);
        for mention in &self.mentions {
            if let Some(name) = names.get(&key(mention)) {
                let old = mention.name.span.range();
                text.extend([&self.text[end..old.start], name]);
                end = old.end;
            }
        }
        text + &self.text[end..self.range.end]
    }
}

fn key(mention: &Mention) -> Key {
    (mention.sort, mention.name.value.clone())
}

/// The file for `name`, which must be a bare name, with a copy of the standard scenario `like`.
pub fn start_like(name: &str, like: &str) -> Result<Start, Failure> {
    let library = library();
    let Some(scenario) = find(&library, &(Sort::Scenario, like.to_owned())) else {
        return Err(Failure::Usage(unknown(&library, like)));
    };
    let (copied, kept) = dependencies(&library, scenario);
    let names = new_names(&library, &copied, name);

    let mut parts = vec![heading(like, &kept)];
    for original in &copied {
        let preamble = original.preamble.to_owned();
        if !parts.contains(&preamble) {
            parts.push(preamble);
        }
        parts.push(original.renamed(&names));
    }
    let path = format!("{name}.wf");
    let namesake = find(&library, &(Sort::Scenario, name.to_owned()));
    let caveat = namesake.map(|_| {
        format!("`{name}` alone still means the standard scenario: give `{path}` to run yours")
    });
    let draft = finish(path, parts.join("\n\n"), Vec::from_iter(caveat))?;
    let text = allow_unread_variables(&draft);
    finish(draft.path, text, draft.caveats)
}

/// The standard files have no unused variable, so any in the copy has lost its readers with the
/// definitions that were left out. It stays, as actions write it and comments refer to it.
fn allow_unread_variables(draft: &Start) -> String {
    const RULE: &str = "unused-variable";
    let findings = draft.report.findings.iter().map(|it| &it.diagnostic);
    let spans = findings.filter(|it| it.rule == RULE).map(|it| it.span);
    let own = spans.filter(|span| draft.report.sources[span.file].name == draft.path);
    let starts: Vec<_> = own.map(|span| span.range().start).collect();

    let (mut text, mut offset) = (String::new(), 0);
    for line in draft.text.split_inclusive('\n') {
        let range = offset..offset + line.len();
        if starts.iter().any(|start| range.contains(start)) {
            text += &format!("# {MARKER} allow {RULE} -- what reads it was not copied\n");
        }
        text += line;
        offset = range.end;
    }
    text
}

/// A standard file, which is parsed only once one of its names is asked for.
struct File {
    path: &'static str,
    text: &'static str,
    /// The keyword and the name of each definition.
    headings: Vec<(&'static str, &'static str)>,
    originals: OnceCell<Vec<Original>>,
}

fn library() -> Vec<File> {
    let file = |&(path, text)| File {
        path,
        text,
        headings: standard::headings(text).collect(),
        originals: OnceCell::new(),
    };
    standard::FILES.iter().map(file).collect()
}

fn find<'a>(library: &'a [File], key: &Key) -> Option<&'a Original> {
    let has_name = |file: &&File| file.headings.iter().any(|&(_, name)| name == key.1);
    library.iter().filter(has_name).find_map(|file| {
        let originals = file
            .originals
            .get_or_init(|| originals(file.path, file.text));
        originals.iter().find(|original| original.key == *key)
    })
}

fn originals(path: &'static str, text: &'static str) -> Vec<Original> {
    let mut originals = Vec::new();
    let sketch = editing::sketch(FileId::default(), text);
    let first = sketch.entries.first();
    let mut start = first.map_or(0, |entry| entry.whole.range().start);
    let preamble = &text[..start];
    for entry in &sketch.entries {
        // A comment after the closing brace belongs to this definition.
        let end = entry.whole.range().end;
        let end = text[end..].find('\n').map_or(text.len(), |more| end + more);
        let range = std::mem::replace(&mut start, end)..end;
        let is_inside = |it: &&Mention| range.contains(&it.name.span.range().start);
        let mentions = sketch.mentions.iter().filter(|it| it.sort.is_definition());
        let mentions = mentions.filter(is_inside).cloned().collect();
        originals.extend(entry.subject.as_ref().map(|subject| Original {
            key: key(subject),
            path,
            text,
            preamble,
            range,
            mentions,
        }));
    }
    originals
}

/// What a scenario needs: the definitions to copy, breadth first from the scenario itself, and the
/// standard ones that those go on naming.
fn dependencies<'a>(
    library: &'a [File],
    scenario: &'a Original,
) -> (Vec<&'a Original>, Vec<&'a Original>) {
    let (mut copied, mut kept, mut next) = (vec![scenario], Vec::new(), 0);
    while let Some(&original) = copied.get(next) {
        for used in original.references().filter_map(|it| find(library, &it)) {
            let list = if used.is_copied() {
                &mut copied
            } else {
                &mut kept
            };
            if list.iter().all(|it| it.key != used.key) {
                list.push(used);
            }
        }
        next += 1;
    }
    (copied, kept)
}

/// The scenario is called `name`, and so are the workflow, protocol and tasks that it runs, since a
/// path stands for the definitions that are named like the file. Any other gets `name` as a prefix.
fn new_names<'a>(
    library: &[File],
    copied: &[&'a Original],
    name: &str,
) -> BTreeMap<&'a Key, String> {
    // The scenarios come nearest first, so the first to name a sort overrides the others.
    let scenarios = copied.iter().filter(|it| it.key.0 == Sort::Scenario);
    let references: Vec<_> = scenarios.flat_map(|it| it.references()).collect();
    let is_run = |key: &Key| {
        matches!(key.0, Sort::Workflow | Sort::Protocol | Sort::Tasks)
            && references.iter().find(|it| it.0 == key.0) == Some(key)
    };

    let mut names = BTreeMap::<&Key, String>::new();
    for (index, Original { key, .. }) in copied.iter().enumerate() {
        let (sort, old) = key;
        let mut new = match index == 0 || is_run(key) {
            true => name.to_owned(),
            false => format!("{name}-{old}"),
        };
        // With a standard name, a copy would hide a definition that the file may also use.
        let is_taken = |new: &String| {
            find(library, &(*sort, new.clone())).is_some()
                || names
                    .iter()
                    .any(|(it, taken)| it.0 == *sort && taken == new)
        };
        while index > 0 && is_taken(&new) {
            new += "-copy";
        }
        names.insert(key, new);
    }
    names
}

fn heading(like: &str, kept: &[&Original]) -> String {
    let origin = format!("# This began as a copy of the standard scenario `{like}`.");
    let Some((sort, name)) = kept.first().map(|it| &it.key) else {
        return origin;
    };
    let named = |it: &&Original| format!("{} `{}`", it.key.0.noun(), it.key.1);
    format!(
        "{origin}
# From the standard library it uses: {}.
# To change such a part, write your own, as in `{} mine from {name} {{ … }}`, and name that.",
        Vec::from_iter(kept.iter().map(named)).join(", "),
        sort.noun(),
    )
}

fn unknown(library: &[File], like: &str) -> String {
    if find(library, &(Sort::Workflow, like.to_owned())).is_some() {
        return format!(
            "`{like}` is a workflow, not a scenario: start from it with `--from {like}`"
        );
    }
    let names = |wanted| {
        let headings = library.iter().flat_map(|file| &file.headings);
        headings.filter_map(move |&(keyword, name)| (keyword == wanted).then_some(name))
    };
    let advice = match (
        nearest(like, names("scenario")),
        nearest(like, names("workflow")),
    ) {
        (Some(close), _) => format!("did you mean `{close}`?"),
        (None, Some(close)) => format!("did you mean the workflow, with `--from {close}`?"),
        (None, None) => {
            "`flowlock list` shows them, and `--from` takes a workflow's file".to_owned()
        }
    };
    format!("there is no standard scenario `{like}`: {advice}")
}
