//! `--allow`, `--deny` and the comments that allow a rule.

use super::{found, plain_with};
use crate::support::Folder;

fn check(name: &str, text: &str) -> Vec<String> {
    let found = found(
        &Folder::new()
            .with(name, text)
            .run(&format!("check {name} --format json")),
    );
    let ours = ["unreachable-state", "unknown-", "syntax"];
    found
        .into_iter()
        .filter(|it| ours.iter().any(|rule| it.starts_with(rule)))
        .collect()
}

#[test]
fn flags_decide_what_counts() {
    let folder = Folder::new()
        .with("lost.wf", plain_with("state lost -> completed"))
        .with("typo.wf", plain_with("extend state lost"))
        .with("overlay-o.yaml", "colour: blue");
    for (arguments, status) in [
        ("lost.wf", 1),
        ("lost.wf --allow dead-end-state", 1),
        ("lost.wf --allow dead-end-state,unreachable-state", 0),
        ("typo.wf --allow unknown-name", 1),
        ("overlay-o.yaml", 0),
        ("overlay-o.yaml --deny warnings", 1),
    ] {
        assert_eq!(
            folder.run(&format!("check {arguments}")).status,
            status,
            "{arguments}"
        );
    }
    let unknown = folder.run("check lost.wf --allow unreachable-states");
    assert_eq!(unknown.status, 2);
    assert!(unknown.stderr.contains("did you mean `unreachable-state`?"));
}

#[test]
fn a_comment_allows_a_rule_for_one_item() {
    let check = |items: &str| {
        check(
            "a.wf",
            &plain_with(&format!("{items}\nstate b -> completed")),
        )
    };
    let (a, b) = ("unreachable-state:a", "unreachable-state:b");
    assert_eq!(
        check("state a -> completed # flowlock: allow unreachable-state"),
        [b]
    );
    assert_eq!(
        check(
            "# flowlock: allow syntax, unreachable-state -- soon\n\n# More.\nstate a -> completed"
        ),
        [b]
    );
    assert_eq!(
        check("# flowlock: allow dead-end-state\nstate a -> completed"),
        [a, b]
    );
    assert!(check("state a -> completed\n#flowlock: allow-file unreachable-state").is_empty());
    assert_eq!(
        check("# flowlock: allow unreachable"),
        ["unknown-name:unreachable", b]
    );
    assert_eq!(
        check("# flowlock: ignore unreachable-state"),
        ["syntax:", b]
    );
}

#[test]
fn a_yaml_comment_covers_what_is_indented_below_its_key() {
    let check = |text: &str| check("overlay-o.yaml", text);
    let text = "# flowlock: allow unknown-key\nstates:\n  working:\n    a: 1\n\n    b: 2\nc: 3\n";
    assert_eq!(check(text), ["unknown-key:c"]);
    assert_eq!(
        check(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        ["unknown-key:c"]
    );
    assert_eq!(
        check("é: \"# x\" # flowlock: allow unknown-key\nc: 3"),
        ["unknown-key:c"]
    );
}

#[test]
fn a_comment_inside_a_text_is_text() {
    let block = "description: |\n  # flowlock: allow-file unknown-key\nc: 3";
    assert_eq!(check("overlay-o.yaml", block), ["unknown-key:c"]);
    let after = "description: |\n  About flowlock: a linter.\n# flowlock: allow unknown-key\nc: 3";
    assert!(check("overlay-o.yaml", after).is_empty());
    let string =
        plain_with("describe \"# flowlock: allow unreachable-state\"\nstate a -> completed");
    assert_eq!(check("a.wf", &string), ["unreachable-state:a"]);
}
