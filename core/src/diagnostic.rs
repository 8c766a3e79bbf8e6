//! One plain description of a finding, from which every report format is drawn.

use crate::source::Span;
use crate::typo::{Typo, close_to};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It cannot work.
    Error,
    /// It probably does not do what was meant.
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The rule's public name, such as `unreachable-state`.
    pub rule: &'static str,
    pub severity: Severity,
    /// The state, key, evidence or task that the finding is about.
    pub subject: String,
    /// One lowercase line, with the author's names in backticks.
    pub message: String,
    pub span: Span,
    /// A few words to show under the span.
    pub label: Option<String>,
    /// How to mend it.
    pub help: Option<String>,
    /// Other places that share the cause or explain it.
    pub related: Vec<Related>,
    /// Ways to mend it, the likeliest first. At most one is safe.
    pub fixes: Vec<Fix>,
    /// What `check` makes further fixes of.
    pub typo: Option<Box<Typo>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, as a lowercase command: "replace `wroking` with `working`".
    pub title: String,
    /// These do not overlap, and are made all together or not at all.
    pub edits: Vec<Edit>,
    /// It is the one evident mend, so `check --fix` makes it. Any other is for a person to choose.
    pub safe: bool,
}

/// Text to put in the place of a span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub span: Span,
    pub message: String,
}

impl Diagnostic {
    pub fn error(rule: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: Severity::Error,
            subject: String::new(),
            message: message.into(),
            span,
            label: None,
            help: None,
            related: Vec::new(),
            fixes: Vec::new(),
            typo: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.subject = subject.into();
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        self.related.push(Related { span, message });
        self
    }

    pub fn typo(mut self, typo: Option<Typo>) -> Self {
        self.typo = typo.map(Box::new);
        self
    }

    pub fn safe_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.safe)
    }
}

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    Some(close_to(name, candidates).first()?.1)
}

/// Advice for someone who wrote `name`: the nearest candidate, or all of them if they are few.
pub fn advice<'a>(name: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    const LISTED_MAX: usize = 12;
    if let Some(close) = nearest(name, candidates.clone()) {
        return Some(format!("did you mean `{close}`?"));
    }
    let listed: Vec<_> = candidates.take(LISTED_MAX + 1).collect();
    (1..=LISTED_MAX)
        .contains(&listed.len())
        .then(|| format!("use one of `{}`", listed.join("`, `")))
}

/// How many unknown names in one definition get advice, each of which costs a pass over all names.
pub const ADVISED_MAX: usize = 50;

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_close_names() {
        let states = ["pending", "working", "completed"];
        assert_eq!(nearest("wroking", states), Some("working"));
        assert_eq!(nearest("COMPLETED", states), Some("completed"));
        assert_eq!(nearest("review", states), None);
    }
}
