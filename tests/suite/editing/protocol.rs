use serde_json::{Value, json};

use super::TEAM;
use super::client::{Editor, each};
use crate::support::Folder;

const REQUEST_FAILED: i32 = -32803;
const METHODS: [&str; 10] = [
    "completion",
    "hover",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
    "documentSymbol",
    "formatting",
    "codeAction",
];

fn code(editor: &mut Editor, method: &str) -> i32 {
    editor.request(method, Value::Null).unwrap_err().code
}

/// Asks everything at one place, and expects answers or plain refusals.
fn ask_all(editor: &mut Editor, name: &str, line: u32, character: u32) {
    let mut params = editor.document(name);
    let position = json!({ "line": line, "character": character });
    params["range"] = json!({ "start": position, "end": { "line": 0, "character": 3 } });
    params["position"] = position;
    params["context"] = json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 });
    params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
    params["newName"] = "x".into();
    for method in METHODS {
        if let Err(error) = editor.request(&format!("textDocument/{method}"), params.clone()) {
            assert_eq!(error.code, REQUEST_FAILED, "{method} {params}");
        }
    }
    assert_eq!(editor.logs, [""; 0]);
}

#[test]
fn the_session_goes_through_its_stages() {
    let mut editor = Editor::unstarted(Folder::new());
    assert_eq!(code(&mut editor, "textDocument/hover"), -32002);
    editor
        .request("initialize", json!({ "capabilities": 7 }))
        .unwrap();
    assert_eq!(code(&mut editor, "initialize"), -32600);
    assert_eq!(code(&mut editor, "textDocument/moniker"), -32601);
    assert_eq!(code(&mut editor, "textDocument/hover"), -32602);

    editor.set("a.wf", TEAM);
    let flat = editor
        .request("textDocument/documentSymbol", editor.document("a.wf"))
        .unwrap();
    assert_eq!(each(&flat, "name")[..2], ["team", "pending"]);

    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(code(&mut editor, "textDocument/hover"), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.leave(), Some(0));
    assert_eq!(Editor::new(Folder::new()).leave(), Some(1));
}

#[test]
fn a_malformed_message_is_logged_and_passed_over() {
    let mut editor = Editor::new(Folder::new());
    editor.write(b"Content-Length: 3\r\n\r\n{\xff}Content-Length: 2\r\n\r\n[]");
    editor.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    editor.notify("$/cancelRequest", json!({ "id": 1 }));
    editor.set("a.wf", "wrokflow w from swarm");
    assert_eq!(editor.findings("a.wf"), ["syntax wrokflow"]);
    assert_eq!(editor.logs.len(), 3, "{:?}", editor.logs);
}

#[test]
fn a_change_to_a_range_is_taken_too() {
    let mut editor = Editor::with(
        "a.wf",
        "overlay \"😀\" { extend state wroking { limit 1 } }",
    );
    let at = |character| json!({ "line": 0, "character": character });
    let change = json!({ "range": { "start": at(29), "end": at(31) }, "text": "or" });
    let document = json!({ "uri": editor.uri("a.wf"), "version": 2 });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [change] }),
    );
    assert_eq!(editor.findings("a.wf"), [""; 0]);
}

#[test]
fn no_place_and_no_text_makes_a_request_fail() {
    let mut editor = Editor::new(Folder::new());
    for name in ["closed.wf", "untitled:x", "other:///a.wf", ""] {
        ask_all(&mut editor, name, 0, 0);
    }
    let deep = format!("scenario s {{ never p: {}", "(".repeat(5_000));
    for (name, text) in [
        ("a.wf", ""),
        ("a.wf", "\u{feff}\u{feff}😀\"\\"),
        (
            "a.wf",
            "use \"a.wf\"; use \"\"; use \".\"\nworkflow a from b\nworkflow b from a { state \"\" }",
        ),
        ("a.wf", "}{ \"\"\"\n{{😀"),
        ("a.wf", "overlay o\noverlay o { extend state x -> x,\n"),
        ("a.wf", &"{".repeat(5_000)),
        ("a.wf", &deep),
        ("task-graph/workflow-a.yaml", "states: &a [*a\n\t😀"),
        ("task-graph/overlay-a.yaml", ""),
    ] {
        editor.set(name, text);
        for (line, character) in [
            (0, 3),
            (0, 9),
            (1, 26),
            (1, u32::MAX),
            (0, u32::MAX),
            (u32::MAX, 0),
        ] {
            ask_all(&mut editor, name, line, character);
        }
        editor.close(name);
    }
}
