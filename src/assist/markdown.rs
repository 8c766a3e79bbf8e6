//! Users' text in Markdown, where it must stay text.

use crate::report::plain;

const LINES_MAX: usize = 24;

pub fn text(text: &str) -> String {
    let mut escaped = String::new();
    for character in plain(&text.split_whitespace().collect::<Vec<_>>().join(" ")).chars() {
        if "\\`*_[]<>#|~&!+-=:@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", plain(text))
}

/// Lines in the `.wf` language, cut short if they are many.
pub fn block(lines: &[String]) -> String {
    let mut shown: Vec<_> = lines.iter().take(LINES_MAX).map(|it| plain(it)).collect();
    if lines.len() > LINES_MAX {
        shown.push(format!("# and {} more", lines.len() - LINES_MAX).into());
    }
    let body = shown.join("\n");
    let fence = fence(&body, 3);
    format!("{fence}flowlock\n{body}\n{fence}")
}

fn fence(text: &str, shortest: usize) -> String {
    let runs = text.split(|character| character != '`');
    "`".repeat(runs.map(|run| run.len() + 1).fold(shortest, usize::max))
}
