//! `docs/commands.md` is what `--help` prints.

use crate::support::{repository, run};

const INTRODUCTION: &str = "\
<!-- Written from `--help` by `UPDATE_DOCS=1 cargo test reference`. -->

# Commands

`X` is a name or a path. `D` is a duration such as `5m`, or a range such as `30s..90s`.
[JSON](json.md) has the fields of `--format json`.
";

fn help(command: &str) -> String {
    let output = run(&format!("{command} --help"));
    assert_eq!(output.status, 0, "{command}");
    let lines = output.stdout.lines();
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

/// In the order in which `--help` lists them.
pub fn commands() -> Vec<String> {
    let overview = help("");
    let (_, list) = overview.split_once("Commands:\n").unwrap();
    let entries = list.lines().take_while(|line| !line.is_empty());
    // A description that is wrapped goes on further to the right.
    let names = entries.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names
        .filter(|name| !["", "help"].contains(name))
        .map(str::to_owned)
        .collect()
}

fn page() -> String {
    let section = |command: &String| format!("\n## {command}\n\n```text\n{}```\n", help(command));
    let sections: String = commands().iter().map(section).collect();
    format!("{INTRODUCTION}\n```text\n{}```\n{sections}", help(""))
}

#[test]
fn the_page_of_commands_is_current() {
    let (path, page) = (repository().join("docs/commands.md"), page());
    assert!(page.contains("\n## verify\n"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert!(
        stored.lines().eq(page.lines()),
        "run `UPDATE_DOCS=1 cargo test reference`"
    );
}
