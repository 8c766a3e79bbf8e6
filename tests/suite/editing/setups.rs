//! The files in `editors/`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{Folder, repository};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// Runs an editor that finds the built `flowlock`, and no settings but those in the folder.
fn run_editor(program: &str, arguments: &[&str], folder: &Folder) -> Output {
    let built = Path::new(env!("CARGO_BIN_EXE_flowlock")).parent().unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::iter::once(built.to_owned()).chain(std::env::split_paths(&path));
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder.path());
    command.env("PATH", std::env::join_paths(path).unwrap());
    for variable in ["CONFIG", "DATA", "STATE", "CACHE"] {
        command.env(
            format!("XDG_{variable}_HOME"),
            folder.path().join(variable.to_lowercase()),
        );
    }
    command
        .output()
        .unwrap_or_else(|error| panic!("cannot run `{program}`: {error}"))
}

#[test]
fn the_manual_gives_the_files_as_they_are() {
    for path in [
        "editors/neovim/flowlock.lua",
        "editors/helix/languages.toml",
    ] {
        assert!(read("docs/editors.md").contains(&read(path)), "{path}");
    }
}

#[test]
fn the_textmate_grammar_has_the_keywords_of_the_language() {
    let pest = read("grammar/flowlock.pest");
    let rules = pest.lines().filter(|line| line.starts_with("kw_"));
    let keywords: BTreeSet<_> = rules.filter_map(|line| line.split('"').nth(1)).collect();
    let textmate = read("editors/vscode/syntaxes/flowlock.tmLanguage.json");
    let textmate: Value = serde_json::from_str(&textmate).unwrap();
    let pattern = textmate["repository"]["keyword"]["match"].as_str().unwrap();
    let listed = pattern
        .split("(?:")
        .nth(1)
        .unwrap()
        .split(')')
        .next()
        .unwrap();
    let listed: BTreeSet<_> = listed.split('|').collect();
    assert_eq!(
        Vec::from_iter(keywords.symmetric_difference(&listed)),
        [&""; 0]
    );
}

#[test]
#[ignore = "needs Neovim 0.11 or later"]
fn neovim_works_with_the_set_up_in_the_manual() {
    let folder = Folder::new()
        .with("config/nvim/init.lua", read("editors/neovim/flowlock.lua"))
        .with("session.lua", include_str!("session.lua"));
    let output = run_editor(
        "nvim",
        &["--headless", "-c", "luafile session.lua"],
        &folder,
    );
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && said.contains("every step passed"),
        "{said}"
    );
}

#[test]
#[ignore = "needs Helix"]
fn helix_finds_the_server_with_the_set_up_in_the_manual() {
    let folder = Folder::new().with(
        "config/helix/languages.toml",
        read("editors/helix/languages.toml"),
    );
    for language in ["flowlock", "yaml"] {
        let output = run_editor("hx", &["--health", language], &folder);
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(said.contains(env!("CARGO_BIN_EXE_flowlock")), "{output:?}");
    }
}
