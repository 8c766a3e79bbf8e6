//! `compile --emit json|dot|mermaid`.

use std::process::Command;

use serde_json::json;

use crate::support::Folder;

const BOARD: &str = r#"workflow board {
  state pending initial -> working, cancelled
  state working active -> completed, cancelled { by worker; limit 2 }
  state completed done
  state cancelled dropped blocks
  phase design
  role worker { pulls }
  evidence tests
  gate entering completed requires tests
  gate leaving phase design requires tests else allow
}
"#;

const HOLD: &str = r#"overlay hold {
  extend any active -> "<b>\"on\" \\N &lt;hold"
  state "<b>\"on\" \\N &lt;hold" -> any initial, any dropped
  evidence entry
  gate entering any done when tagged feature requires entry else warn
}
"#;

fn emit(notation: &str) -> crate::support::Output {
    let folder = Folder::new().with("board.wf", BOARD).with("hold.wf", HOLD);
    let output = folder.run(&format!(
        "compile board.wf --overlay hold.wf --emit {notation}"
    ));
    assert_eq!(output.status, 0, "{}", output.stderr);
    output
}

#[test]
fn json_says_where_everything_came_from() {
    let machine = emit("json").json();
    assert_eq!(machine["format"], 1);
    let origin = |file, line, column, overlay: Option<&str>| json!({ "file": file, "line": line, "column": column, "overlay": overlay, "inherited": false });
    let working = &machine["states"][1];
    assert_eq!(working["origin"], origin("board.wf", 3, 9, None));
    assert_eq!(
        working["exits"][2]["origin"],
        origin("hold.wf", 2, 24, Some("hold"))
    );
    assert_eq!(
        (&working["by"], &working["limit"]),
        (&json!(["worker"]), &json!(2))
    );
    let gate = &machine["gates"][2];
    assert_eq!(
        gate["trigger"],
        json!({ "from": null, "to": ["completed"] })
    );
    assert_eq!(gate["origin"], origin("hold.wf", 5, 3, Some("hold")));
}

#[test]
fn diagrams_show_kinds_gates_and_overlays() {
    for notation in ["dot", "mermaid"] {
        insta::assert_snapshot!(
            notation,
            format!("{BOARD}{HOLD}\n{}", emit(notation).stdout)
        );
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_a_name_as_it_was_written() {
    let folder = Folder::new().with("board.dot", emit("dot").stdout);
    let mut dot = Command::new("dot");
    let drawn = dot
        .args(["-Tsvg", "board.dot"])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8(drawn.stderr).unwrap(), "");
    let svg = String::from_utf8(drawn.stdout).unwrap();
    assert!(
        svg.contains(r">&lt;b&gt;&quot;on&quot; \N &amp;lt;hold</text>"),
        "{svg}"
    );
}
