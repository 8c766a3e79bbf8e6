//! `check` on a folder of workflows and overlays.

use serde_json::json;

use super::{PLAIN, found, plain_with};
use crate::support::{Folder, run_in, shared};

/// A folder with `count` overlays, of which `o01`, `o03` and `o04` together make a circle.
fn with_a_circle_of_three(count: usize) -> Folder {
    let workflow =
        plain_with("evidence a\nevidence b\nevidence c\ngate entering completed requires a, b, c");
    let mut folder = Folder::new().with("plain.wf", workflow);
    for number in 0..count {
        let body = match number {
            1 => "extend evidence a { after b }",
            3 => "extend evidence b { after c }",
            4 => "extend evidence c { after a }",
            _ => "extend any active { on enter \"Go on.\" }",
        };
        let name = format!("o{number:02}");
        folder = folder.with(
            &format!("{name}.wf"),
            format!("overlay {name} {{ {body} }}"),
        );
    }
    folder
}

#[test]
fn names_the_smallest_combination_without_trying_them_all() {
    for (count, combinations) in [(5, 32..33), (20, 212..240)] {
        let report = with_a_circle_of_three(count)
            .run("check . --format json")
            .json();
        let diagnostics = report["diagnostics"].as_array().unwrap();
        assert_eq!(diagnostics.len(), 1, "{report:#}");
        let smallest = json!({ "workflow": "plain", "overlays": ["o01", "o03", "o04"] });
        assert_eq!(diagnostics[0]["combination"], smallest);
        assert!(combinations.contains(&report["covered"]["combinations"].as_u64().unwrap()));
    }
}

#[test]
fn says_what_it_covered() {
    let text = with_a_circle_of_three(7).run("check .").stdout;
    assert!(
        text.contains("in: `plain` with `o01`, `o03`, `o04`"),
        "{text}"
    );
    assert!(
        text.contains("7 overlays were tried singly, in pairs and all at once"),
        "{text}"
    );
    assert_eq!(with_a_circle_of_three(4).run("check .").status, 0);
}

#[test]
fn an_overlay_for_one_workflow_is_no_error_in_another() {
    let folder = Folder::new()
        .with("a.wf", PLAIN)
        .with(
            "b.wf",
            PLAIN.replace("plain", "other").replace("working", "busy"),
        )
        .with(
            "c.wf",
            "overlay o { extend state busy { on enter \"Go.\" } }",
        );
    assert!(found(&folder.run("check . --format json")).is_empty());
    let folder = folder.with(
        "d.wf",
        "overlay p { extend state nowhere { on enter \"Go.\" } }",
    );
    assert_eq!(
        found(&folder.run("check . --format json")),
        ["unknown-name:nowhere"]
    );
}

#[test]
fn overlays_alone_are_combined_over_the_servers_defaults() {
    let folder = Folder::new()
        .with("overlay-a.yaml", "roles: { tester: { tags: [a] } }")
        .with("overlay-b.yaml", "roles: { tester: { tags: [b] } }");
    assert_eq!(
        found(&folder.run("check . --format json")),
        ["overlay-order:tester"]
    );
}

#[test]
fn reports_files_that_the_server_would_not_see_or_would_drop() {
    let folder = Folder::new()
        .with("workflow-good.yaml", "")
        .with("workflow_typo.yaml", "")
        .with("team.yaml", "states: {}")
        .with("overlay-bad.yaml", "states: { a: { timed: yes } }")
        .with("compose.yaml", "services: {}")
        .with("package.json", "{}");
    let report = folder.run("check . --format json").json();
    let rules_of = |file: &str| {
        let diagnostics = report["diagnostics"].as_array().unwrap().iter();
        let here = diagnostics.filter(|it| it["file"].as_str().unwrap().ends_with(file));
        here.map(|it| it["rule"].as_str().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(rules_of("workflow_typo.yaml"), ["file-not-loaded"]);
    assert_eq!(rules_of("team.yaml"), ["file-not-loaded"]);
    assert_eq!(rules_of("overlay-bad.yaml"), ["syntax"]);
    assert!(rules_of("compose.yaml").is_empty() && rules_of("package.json").is_empty());
    assert_eq!(Folder::new().with("notes.txt", "").run("check .").status, 2);
}

#[test]
fn honours_the_attachment_types_of_the_config_file() {
    let gate = "gates: { 'status:working': [{ type: proof, enforcement: reject }] }";
    let deadlocks = |config: &str| {
        let folder = Folder::new()
            .with("workflow-w.yaml", gate)
            .with("config.yaml", config);
        found(&folder.run("check . --format json")).contains(&"gate-deadlock:proof".to_owned())
    };
    assert!(deadlocks("attachments: { unknown_key: reject }"));
    assert!(!deadlocks("attachments: { unknown_key: warn }"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_shipped_folder_gives_a_short_report() {
    let output = run_in(
        &shared("task-graph-mcp/config"),
        ["check", ".", "--format", "json"],
    );
    let report = output.json();
    let diagnostics = report["diagnostics"].as_array().unwrap();
    let counted = diagnostics
        .iter()
        .filter(|it| it["severity"] != "note")
        .count();
    assert!((1..=60).contains(&counted), "{counted}");
    assert!(diagnostics.iter().all(|it| it["rule"] != "gate-deadlock"));
    assert_eq!(report["covered"]["combinations"], 7 * 32);
}
