use serde_json::{Value, json};

use super::TEAM;
use super::client::{Editor, each, list, string};

fn take(editor: &mut Editor, name: &str, piece: &str, title: &str) {
    let actions = list(&editor.ask("codeAction", name, piece));
    let action = actions
        .iter()
        .find(|it| string(&it["title"]).contains(title));
    editor.apply(&action.unwrap_or_else(|| panic!("{actions:#?}"))["edit"]);
}

fn format(editor: &mut Editor, name: &str) -> Value {
    let mut params = editor.document(name);
    params["options"] = json!({ "tabSize": 8, "insertSpaces": false });
    editor.request("textDocument/formatting", params).unwrap()
}

#[test]
fn a_fix_mends_the_place_that_was_asked_about() {
    let good = TEAM.replace("evidence tests", "describe \"😀\"; evidence tests");
    let twice = good
        .replace("in working", "in wroking")
        .replace("gate working", "gate wroking");
    let mut editor = Editor::with("a.wf", &twice);
    let titles = each(&editor.ask("codeAction", "a.wf", "gate wro¦king"), "title");
    assert!(
        !titles.iter().any(|it| it.starts_with("Allow")),
        "{titles:?}"
    );
    take(&mut editor, "a.wf", "gate wro¦king", "`working`");
    assert_eq!(
        editor.text("a.wf"),
        good.replace("in working", "in wroking")
    );
    take(&mut editor, "a.wf", "in ¦wroking", "`working`");
    assert_eq!(editor.text("a.wf"), good);
    assert_eq!(editor.ask("codeAction", "a.wf", "in ¦working"), json!([]));
}

#[test]
fn allowing_a_rule_silences_it_and_changes_no_text() {
    let wf = TEAM.replace(
        "{ by worker }",
        "{\n    on enter \"\"\"\n      Do\n      {{nothing}}\n      \"\"\"\n  }",
    );
    let yaml =
        "states:\n  working:\n    prompts:\n      enter: |\n        Do\n        {{nothing}}\n";
    let folded = yaml.replace("|", "Now");
    let comment = "# flowlock: allow unknown-variable";
    for (name, text, expected) in [
        ("a.wf", &*wf, format!("\n    {comment}\n    on enter")),
        (
            "a.wf",
            &wf.replace('\n', "\r\n"),
            format!("\r\n    {comment}\r\n    on enter"),
        ),
        (
            "workflow-a.yaml",
            yaml,
            format!("\n      {comment}\n      enter:"),
        ),
        (
            "workflow-a.yaml",
            &folded,
            format!("\n      {comment}\n      enter:"),
        ),
    ] {
        let mut editor = Editor::with(name, text);
        let is_found =
            |editor: &mut Editor| editor.findings(name).iter().any(|it| it.contains("{{"));
        assert!(is_found(&mut editor));
        take(
            &mut editor,
            name,
            "{{¦nothing",
            "Allow `unknown-variable` here",
        );
        assert!(
            editor.text(name).contains(&expected),
            "{}",
            editor.text(name)
        );
        assert!(!is_found(&mut editor));

        editor.set(name, text);
        take(&mut editor, name, "{{¦nothing", "in this file");
        assert!(!is_found(&mut editor));
    }
}

#[test]
fn formatting_gives_the_layout_and_leaves_what_it_cannot_read() {
    let tidy = "\u{feff}# 😀\r\nworkflow 完 {\r\n  state a -> b\r\n}\r\n";
    let mut editor = Editor::with("a.wf", &tidy.replace("  state a -> b", "state   a->b"));
    let edits = format(&mut editor, "a.wf");
    assert_eq!(editor.under("a.wf", &edits[0]["range"]), "state   a->b\r\n");
    editor.edit("a.wf", &edits);
    assert_eq!(editor.text("a.wf"), tidy);
    assert_eq!(format(&mut editor, "a.wf"), json!([]));

    editor.set("a.wf", "workflow   w {");
    assert!(format(&mut editor, "a.wf").is_null());
    editor.set("workflow-a.yaml", "#   states:\n\n\n");
    assert!(format(&mut editor, "workflow-a.yaml").is_null());
}
