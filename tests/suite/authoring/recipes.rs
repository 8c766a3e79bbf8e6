//! The pre-commit hooks and the CI recipe, held against the tools that read them.

use std::path::Path;
use std::process::Command;

use serde_yaml::Value;

use crate::support::{Folder, succeed};

const HOOKS: &str = include_str!("../../../.pre-commit-hooks.yaml");

/// The block of YAML in the manual that starts with this key.
fn recipe(key: &str) -> &'static str {
    let blocks = include_str!("../../../docs/ci.md").split("```");
    let mut yaml = blocks.filter_map(|block| block.strip_prefix("yaml\n"));
    yaml.find(|block| block.starts_with(key)).unwrap()
}

#[test]
fn the_commands_of_the_ci_recipe_pass_on_a_fresh_start() {
    let folder = Folder::new();
    folder.run("init");
    let lines = recipe("name:").lines();
    let commands: Vec<_> = lines
        .filter_map(|it| it.split_once("run: flowlock "))
        .collect();
    assert_eq!(commands.len(), 4);
    for (_, command) in commands {
        let output = folder.run(command.split('>').next().unwrap());
        assert_eq!(output.status, 0, "{command}: {output:#?}");
    }
}

#[test]
#[ignore = "needs check-jsonschema and pre-commit"]
fn the_recipes_fit_their_schemas() {
    let folder = Folder::new()
        .with("actions.yml", recipe("name:"))
        .with("config.yaml", recipe("repos:"))
        .with("hooks.yaml", HOOKS);
    for line in [
        "check-jsonschema --builtin-schema vendor.github-workflows actions.yml",
        "pre-commit validate-config config.yaml",
        "pre-commit validate-manifest hooks.yaml",
    ] {
        succeed(&mut command(&folder, line));
    }
}

fn command(folder: &Folder, line: &str) -> Command {
    let (program, arguments) = line.split_once(' ').unwrap();
    let built = Path::new(env!("CARGO_BIN_EXE_flowlock")).parent().unwrap();
    let path = format!("{}:{}", built.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(program);
    command
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .env("PATH", path);
    command.env("PRE_COMMIT_HOME", folder.path().join(".cache"));
    command
}

#[test]
#[ignore = "needs git and pre-commit"]
fn the_hooks_format_and_check_what_is_staged() {
    // The command that is built already stands in for the one that pre-commit would install.
    let hooks: Value =
        serde_yaml::from_str(&HOOKS.replace("language: rust", "language: system")).unwrap();
    let config = serde_json::json!({ "repos": [{ "repo": "local", "hooks": hooks }] });
    let folder = Folder::new()
        .with(".pre-commit-config.yaml", config.to_string())
        .with("other/config.yaml", "of: [another program")
        .with("flows/a.wf", "workflow a from solo{}");
    let passes = |folder: &Folder| {
        succeed(&mut command(
            folder,
            "git add flows other .pre-commit-config.yaml",
        ));
        command(folder, "pre-commit run")
            .output()
            .unwrap()
            .status
            .success()
    };
    succeed(&mut command(&folder, "git init"));
    assert!(!passes(&folder));
    assert_eq!(folder.read("flows/a.wf"), "workflow a from solo {}\n");
    assert!(passes(&folder));
    assert!(!passes(
        &folder.with("flows/workflow-b.yaml", "states: 3\n")
    ));
}
