//! Rules whose findings the author has chosen not to hear of.

use crate::diagnostic::nearest;
use crate::lint;

/// After one of these errors there is no telling what the file means.
const FATAL_RULES: [&str; 6] = [
    "syntax",
    "unknown-name",
    "duplicate-name",
    "invalid-definition",
    "limit-exceeded",
    "unreadable-file",
];

/// The rule of that name, or a message that suggests the nearest.
pub fn rule(name: &str) -> Result<&'static lint::Rule, String> {
    lint::find(name).ok_or_else(|| {
        let help = match nearest(name, lint::RULES.iter().map(|rule| rule.name)) {
            Some(close) => format!("did you mean `{close}`?"),
            None => "`flowlock explain` lists the rules".to_owned(),
        };
        format!("there is no rule `{name}`: {help}")
    })
}

/// Whether allowing its rule silences a finding.
pub fn can_be_allowed(diagnostic: &crate::diagnostic::Diagnostic) -> bool {
    !(diagnostic.is_error() && FATAL_RULES.contains(&diagnostic.rule))
}
