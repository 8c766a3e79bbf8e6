//! The keys that task-graph-mcp 0.5.0 reads, and the type that it expects of each.

use Shape::{Choice, Count, Flag, List, Map, Optional, Text};

#[derive(Debug)]
pub enum Shape {
    Text,
    Flag,
    /// A whole number that fits in 32 bits and is not negative.
    Count,
    /// A whole number between these bounds.
    Integer(i64, i64),
    Number,
    Choice(&'static [&'static str]),
    Optional(&'static Shape),
    List(&'static Shape),
    /// Any keys, each with a value of this shape.
    Map(&'static Shape),
    Record(Record),
}

/// Fixed keys, in the server's order: it also reads a list as the values of those keys.
#[derive(Debug)]
pub struct Record {
    pub keys: &'static [&'static str],
    pub shapes: &'static [Shape],
    /// How many of the first keys must be there.
    pub required: usize,
}

macro_rules! record {
    (required $required:literal; $($key:literal: $shape:expr),+ $(,)?) => {
        Shape::Record(Record { keys: &[$($key),+], shapes: &[$($shape),+], required: $required })
    };
    ($($fields:tt)+) => { record!(required 0; $($fields)+) };
}

const NAMES: Shape = List(&Text);
const ENFORCEMENT: Shape = Choice(&["allow", "warn", "reject"]);
const PROMPTS: Shape = record!("enter": Optional(&Text), "exit": Optional(&Text));

/// A workflow or an overlay.
pub const FILE: Shape = record! {
    "name": Optional(&Text),
    "description": Optional(&Text),
    "settings": record! {
        "initial_state": Text,
        "disconnect_state": Text,
        "blocking_states": NAMES,
        "unknown_phase": ENFORCEMENT,
    },
    "states": Map(&record!("exits": NAMES, "timed": Flag, "prompts": PROMPTS)),
    "phases": Map(&record!("prompts": PROMPTS)),
    "combos": Map(&PROMPTS),
    "gates": Map(&List(&record! {
        required 1;
        "type": Text,
        "enforcement": ENFORCEMENT,
        "description": Text,
    })),
    "roles": Map(&record! {
        "description": Optional(&Text),
        "tags": NAMES,
        "max_claims": Optional(&Count),
        "can_assign": Optional(&Flag),
        "can_create_subtasks": Optional(&Flag),
    }),
    "role_prompts": Map(&Map(&Text)),
    "advisories": Map(&record! {
        "level": NAMES,
        "phase": NAMES,
        "role": NAMES,
        "domain": NAMES,
        "content": Text,
    }),
    "active_overlays": NAMES,
};

const INT_32: Shape = Shape::Integer(i32::MIN as i64, i32::MAX as i64);
const NATURAL: Shape = Shape::Integer(0, i64::MAX);
const ID_CASE: Shape = Choice(&[
    "kebab-case",
    "snake-case",
    "camel-case",
    "pascal-case",
    "lowercase",
    "uppercase",
    "title-case",
]);

/// `config.yaml`.
pub const CONFIG: Shape = record! {
    "server": record! {
        "db_path": Text,
        "media_dir": Text,
        "claim_limit": INT_32,
        "stale_timeout_seconds": Shape::Integer(i64::MIN, i64::MAX),
        "default_format": Choice(&["json", "markdown"]),
        "skills_dir": Text,
        "log_dir": Text,
        "ui": record! {
            "mode": Choice(&["none", "web"]),
            "port": Shape::Integer(0, u16::MAX as i64),
            "retry_initial_ms": NATURAL,
            "retry_jitter_ms": NATURAL,
            "retry_max_ms": NATURAL,
            "retry_multiplier": Shape::Number,
        },
        "default_workflow": Optional(&Text),
        "default_page_size": INT_32,
    },
    "paths": record! {
        "root": Text,
        "style": Choice(&["relative", "project_prefixed"]),
        "map_windows_drives": Flag,
        "mappings": Map(&Text),
    },
    "states": record! {
        "initial": Text,
        "disconnect_state": Text,
        "blocking_states": NAMES,
        "definitions": Map(&record!("exits": NAMES, "timed": Flag)),
    },
    "dependencies": record! {
        "definitions": Map(&record! {
            required 2;
            "display": Choice(&["horizontal", "vertical"]),
            "blocks": Choice(&["none", "start", "completion"]),
        }),
    },
    "auto_advance": record! {
        "enabled": Flag,
        "target_state": Optional(&Text),
        "auto_rollup": Flag,
    },
    "attachments": record! {
        "unknown_key": ENFORCEMENT,
        "definitions": Map(&record!(required 1; "mime": Text, "mode": Text)),
    },
    "phases": record!("unknown_phase": ENFORCEMENT, "definitions": NAMES),
    "tags": record! {
        "unknown_tag": ENFORCEMENT,
        "definitions": Map(&record!("category": Optional(&Text), "description": Optional(&Text))),
    },
    "ids": record! {
        "task_id_words": Shape::Integer(0, u8::MAX as i64),
        "agent_id_words": Shape::Integer(0, u8::MAX as i64),
        "id_case": ID_CASE,
        "agent_id_case": ID_CASE,
    },
    "feedback": record!("enabled": Flag, "max_size_bytes": NATURAL),
};

impl Shape {
    /// What a message calls a value of this shape.
    pub fn description(&self) -> String {
        match self {
            Text => "text".to_owned(),
            Flag => "`true` or `false`".to_owned(),
            Count => format!("a whole number from 0 to {}", u32::MAX),
            Self::Integer(least, most) => format!("a whole number from {least} to {most}"),
            Self::Number => "a number".to_owned(),
            Choice(words) => format!("one of `{}`", words.join("`, `")),
            Optional(shape) => shape.description(),
            List(_) => "a list".to_owned(),
            Map(_) | Self::Record(_) => "a mapping".to_owned(),
        }
    }

    /// How to write a value of this shape.
    pub fn advice(&self) -> String {
        match self {
            Text => "write it as one piece of text, in quotes".to_owned(),
            Optional(shape) => shape.advice(),
            List(_) => "write it as `[a, b]` or on lines that begin with `-`; `[]` is empty".into(),
            Map(_) => "write `key: value` lines under it; `{}` is empty".to_owned(),
            Self::Record(record) => {
                format!(
                    "its keys are `{}`; `{{}}` is empty",
                    record.keys.join("`, `")
                )
            }
            _ => format!("write {}, without quotes", self.description()),
        }
    }
}
