//! The examples do what their comments say.

use std::path::Path;

use super::rules;
use crate::support::{Folder, repository, run_in, shared};

fn behave_as_their_comments_say(folder: &Path) {
    let cases = [
        ("pool.wf", None),
        ("reviewed.wf", None),
        ("reviewed.wf --overlay changelog", None),
        ("deadlock-behind-gate.wf", Some("gate-deadlock")),
        ("deadlock-two-overlays.wf", Some("gate-deadlock")),
    ];
    for (arguments, rule) in cases {
        let output = run_in(
            folder,
            format!("check {arguments} --format json").split(' '),
        );
        assert_eq!(rules(&output), Vec::from_iter(rule), "{arguments}");
        assert_eq!(output.status, i32::from(rule.is_some()), "{arguments}");
    }
}

#[test]
fn the_examples_behave_as_their_comments_say() {
    behave_as_their_comments_say(&repository().join("examples"));
}

#[test]
fn the_playgrounds_example_has_a_race_that_its_comment_cures() {
    let folder = Folder::new().with("team.wf", include_str!("../../../wasm/page/example.wf"));
    assert_eq!(folder.run("check team.wf --deny warnings").status, 0);
    let verify = |flags: &str| folder.run(&format!("verify team.wf {flags}"));
    assert_eq!(verify("--property exclusive-claim").status, 1);
    assert_eq!(verify("--protocol atomic").status, 0);
}

#[test]
#[ignore = "needs ../shared"]
fn the_reference_examples_are_accepted_as_written() {
    behave_as_their_comments_say(&shared("examples"));
    let output = run_in(
        &shared("examples"),
        ["check", "protocols.wf", "--format", "json"],
    );
    assert_eq!((output.status, rules(&output)), (0, vec![]));
}

#[test]
fn each_of_the_two_overlays_is_sound_alone() {
    let text = include_str!("../../../examples/deadlock-two-overlays.wf");
    for alone in ["with security", "with budget"] {
        let folder = Folder::new().with("a.wf", text.replace("with security, budget", alone));
        let output = folder.run(&format!(
            "compile a.wf --overlay {} --emit json",
            &alone[5..]
        ));
        assert_eq!((output.status, &*output.stderr), (0, ""));
    }
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let compile = |text: &str| {
        Folder::new()
            .with("a.wf", text)
            .run("compile a.wf --emit json")
    };
    let text = include_str!("../../../workflows/relay.wf");
    let clean = compile(text);
    assert_eq!(clean.json()["name"], "relay");
    assert_eq!(
        compile(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        clean
    );
}
