//! What the server puts under a workflow and under `config.yaml`.

use serde_json::{Map, Value, json};

use super::schema::{self, Shape};

pub const BLOCKING_STATES: [&str; 3] = ["pending", "assigned", "working"];
pub const TIMED_STATE: &str = "working";

const PHASES: [&str; 15] = [
    "deliver",
    "deploy",
    "design",
    "diagnose",
    "doc",
    "explore",
    "implement",
    "integrate",
    "monitor",
    "optimize",
    "plan",
    "review",
    "security",
    "test",
    "triage",
];

const ATTACHMENT_TYPES: [&str; 15] = [
    "changelist",
    "checkin",
    "commit",
    "context",
    "diff",
    "error",
    "gate/commit",
    "gate/review",
    "gate/tests",
    "log",
    "meta",
    "note",
    "output",
    "plan",
    "result",
];

/// The prompts stand where the server has one. Their words are not the server's.
pub fn workflow() -> Value {
    let state = |exits: &[&str], timed: bool, prompts: Value| json!({ "exits": exits, "timed": timed, "prompts": prompts });
    let enter = |name: &str| json!({ "enter": placeholder("entering", name) });
    let exit = |name: &str| json!({ "exit": placeholder("leaving", name) });
    let both = |name: &str| merge(enter(name), exit(name));
    let phase = |name: &str| match name {
        "implement" | "review" | "security" | "test" => json!({ "prompts": enter(name) }),
        "explore" => json!({ "prompts": exit(name) }),
        _ => json!({ "prompts": {} }),
    };
    json!({
        "settings": {
            "initial_state": "pending",
            "disconnect_state": "pending",
            "blocking_states": BLOCKING_STATES,
            "unknown_phase": "warn",
        },
        "states": {
            "pending": state(&["assigned", "working", "cancelled"], false, json!({})),
            "assigned": state(&["working", "pending", "cancelled"], false, enter("assigned")),
            "working": state(&["completed", "failed", "pending"], true, both("working")),
            "completed": state(&["pending"], false, enter("completed")),
            "failed": state(&["pending"], false, enter("failed")),
            "cancelled": state(&[], false, json!({})),
        },
        "phases": each(&PHASES, phase),
        "combos": {},
        "gates": {},
        "roles": {},
        "role_prompts": {},
        "advisories": {},
    })
}

fn placeholder(verb: &str, name: &str) -> String {
    format!("(The server's built-in prompt for {verb} {name}.)")
}

/// Only the values that flowlock uses are the server's. The others just have the right type.
pub fn config() -> Value {
    let kinds = [
        "blocks",
        "follows",
        "contains",
        "duplicate",
        "see-also",
        "relates-to",
    ];
    let dependency = |_: &str| json!({ "display": "horizontal", "blocks": "none" });
    let attachment = |_: &str| json!({ "mime": "", "mode": "" });
    let known = json!({
        "auto_advance": { "auto_rollup": true },
        "attachments": { "unknown_key": "warn", "definitions": each(&ATTACHMENT_TYPES, attachment) },
        "dependencies": { "definitions": each(&kinds, dependency) },
    });
    merge(known, blank(&schema::CONFIG))
}

fn blank(shape: &Shape) -> Value {
    match shape {
        Shape::Text => json!(""),
        Shape::Flag => json!(false),
        Shape::Count | Shape::Integer(..) | Shape::Number => json!(0),
        Shape::Choice(words) => json!(words.first()),
        Shape::Optional(_) => Value::Null,
        Shape::List(_) => json!([]),
        Shape::Map(_) => json!({}),
        Shape::Record(record) => {
            let values = record.shapes.iter().map(blank);
            record.keys.iter().copied().zip(values).collect()
        }
    }
}

fn each(names: &[&str], value: impl Fn(&str) -> Value) -> Map<String, Value> {
    let entries = names.iter().map(|&name| (name.to_owned(), value(name)));
    entries.collect()
}

/// Mappings merge key by key, null keeps the default, and anything else replaces it.
pub fn merge(written: Value, default: Value) -> Value {
    match (written, default) {
        (Value::Object(mut written), Value::Object(defaults)) => {
            for (key, default) in defaults {
                let slot = written.entry(key).or_insert(Value::Null);
                *slot = merge(slot.take(), default);
            }
            Value::Object(written)
        }
        (Value::Null, default) => default,
        (written, _) => written,
    }
}
