//! An error that may be in a file or in the arguments.

use crate::diagnostic::Diagnostic;
use crate::slip::Slip;
use crate::source::Span;

pub(super) struct Refusal {
    rule: &'static str,
    subject: String,
    pub message: String,
    pub help: Option<String>,
    slip: Option<Box<Slip>>,
}

impl Refusal {
    pub fn new(rule: &'static str, subject: &str, message: impl Into<String>) -> Self {
        Self {
            rule,
            subject: subject.to_owned(),
            message: message.into(),
            help: None,
            slip: None,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn at(self, span: Span) -> Diagnostic {
        let mut error = Diagnostic::error(self.rule, span, self.message);
        error.help = self.help;
        error.slip = self.slip;
        error.subject(self.subject)
    }

    /// Notes that the subject may be a misspelling of one of these.
    pub fn instead_of<'a>(mut self, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.slip = Slip::among(&self.subject, candidates).map(Box::new);
        self
    }
}

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Self {
            rule: error.rule,
            subject: error.subject,
            message: error.message,
            help: error.help,
            slip: error.slip,
        }
    }
}
