//! Snapshots that task-graph-mcp exports.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::diagnostic::Diagnostic;
use crate::limits::{DURATION_MILLIS_MAX, TASKS_MAX};
use crate::model::{
    DurationRange, EdgeDefinition, Kind, Relation, Status, TaskDefinition, TasksDefinition,
};
use crate::source::{FileId, Name, Span};

const SCHEMA_VERSION: u64 = 3;
const TOO_MANY: &str = "it has more tasks than the limit of";

#[derive(Deserialize)]
#[serde(expecting = "a task-graph-mcp snapshot")]
struct Snapshot<'a> {
    #[serde(borrow)]
    schema_version: Option<&'a RawValue>,
    #[serde(borrow)]
    tables: Option<Tables<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object of tables")]
struct Tables<'a> {
    #[serde(borrow, default, deserialize_with = "task_rows")]
    tasks: Vec<TaskRow<'a>>,
    #[serde(borrow)]
    dependencies: Option<Vec<DependencyRow<'a>>>,
    #[serde(borrow)]
    task_tags: Option<Vec<TagRow<'a>>>,
    #[serde(borrow)]
    task_needed_tags: Option<Vec<TagRow<'a>>>,
    #[serde(borrow)]
    task_wanted_tags: Option<Vec<TagRow<'a>>>,
}

/// Raw values are slices of the text, which is how their places are known.
#[derive(Deserialize)]
#[serde(expecting = "a task")]
struct TaskRow<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    title: Option<String>,
    status: Option<String>,
    phase: Option<String>,
    worker_id: Option<String>,
    #[serde(borrow)]
    points: Option<&'a RawValue>,
    #[serde(borrow)]
    time_estimate_ms: Option<&'a RawValue>,
    tags: Option<Vec<String>>,
    needed_tags: Option<Vec<String>>,
    wanted_tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a dependency")]
struct DependencyRow<'a> {
    #[serde(borrow)]
    from_task_id: &'a RawValue,
    #[serde(borrow)]
    to_task_id: &'a RawValue,
    dep_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a task's tag")]
struct TagRow<'a> {
    #[serde(borrow)]
    task_id: &'a RawValue,
    tag: String,
}

/// Stops at the limit, so that a file of too many tasks is not held in memory first.
fn task_rows<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<TaskRow<'de>>, D::Error> {
    struct Rows;

    impl<'de> Visitor<'de> for Rows {
        type Value = Vec<TaskRow<'de>>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a list of tasks")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
            let mut rows = Vec::new();
            while let Some(row) = input.next_element()? {
                if rows.len() == TASKS_MAX {
                    return Err(de::Error::custom(format!("{TOO_MANY} {TASKS_MAX}")));
                }
                rows.push(row);
            }
            Ok(rows)
        }
    }

    input.deserialize_any(Rows)
}

pub fn read(name: Name, text: &str) -> Result<TasksDefinition, Vec<Diagnostic>> {
    let mut reader = Reader {
        file: name.span.file,
        text,
        errors: Vec::new(),
    };
    let snapshot: Snapshot =
        serde_json::from_str(text).map_err(|error| vec![reader.unreadable(&error)])?;
    let Some(tables) = snapshot.tables else {
        let error = Diagnostic::error(
            "syntax",
            name.span,
            "this is not a task file that flowlock knows",
        );
        return Err(vec![error.help(
            "a task-graph-mcp snapshot is an object with the key `tables`",
        )]);
    };
    if let Some(version) = snapshot
        .schema_version
        .filter(|raw| number(raw) != Some(SCHEMA_VERSION))
    {
        reader.complain(version, "schema_version", &SCHEMA_VERSION.to_string());
    }
    let mut tasks: Vec<_> = tables
        .tasks
        .into_iter()
        .map(|row| reader.task(row))
        .collect();
    reader.add_tags(&mut tasks, tables.task_tags, |task| &mut task.tags);
    reader.add_tags(&mut tasks, tables.task_needed_tags, |task| &mut task.needs);
    reader.add_tags(&mut tasks, tables.task_wanted_tags, |task| &mut task.wants);
    let rows = tables.dependencies.into_iter().flatten();
    let edges = rows.filter_map(|row| reader.edge(&row)).collect();
    if !reader.errors.is_empty() {
        return Err(reader.errors);
    }
    Ok(TasksDefinition {
        name,
        description: None,
        tasks,
        edges,
    })
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn span(&self, raw: &RawValue) -> Span {
        let start = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        Span::new(self.file, start..start + raw.get().len())
    }

    fn unreadable(&self, error: &serde_json::Error) -> Diagnostic {
        let before = self
            .text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let at = before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = (0..=at)
            .rfind(|&at| self.text.is_char_boundary(at))
            .unwrap_or(0);
        let cause = error.to_string();
        let message = match cause.rsplit_once(" at line ") {
            _ if self.text.trim().is_empty() => "the task file is empty".to_owned(),
            _ if error.is_eof() => "the task file ends in the middle of its JSON".to_owned(),
            split => format!(
                "the task file cannot be read: {}",
                split.map_or(&*cause, |s| s.0)
            ),
        };
        let rule = if cause.starts_with(TOO_MANY) {
            "limit-exceeded"
        } else {
            "syntax"
        };
        Diagnostic::error(rule, Span::new(self.file, at..at), message)
    }

    fn complain(&mut self, raw: &RawValue, key: &str, expected: &str) {
        let message = format!("`{key}` must be {expected}");
        self.errors
            .push(Diagnostic::error("syntax", self.span(raw), message).subject(key));
    }

    fn id(&mut self, raw: &RawValue, key: &str) -> Name {
        let value = match serde_json::from_str(raw.get()) {
            Ok(serde_json::Value::String(id)) => id,
            Ok(serde_json::Value::Number(_)) => raw.get().to_owned(),
            _ => {
                self.complain(raw, key, "text or a number");
                String::new()
            }
        };
        Name {
            value,
            span: self.span(raw),
        }
    }

    fn amount(&mut self, raw: Option<&RawValue>, key: &str, most: u64) -> Option<u64> {
        let raw = raw?;
        let amount = number(raw).filter(|&amount| amount <= most);
        if amount.is_none() {
            self.complain(raw, key, &format!("a whole number from 0 to {most}"));
        }
        amount
    }

    fn task(&mut self, row: TaskRow<'_>) -> TaskDefinition {
        let points = self.amount(row.points, "points", u32::MAX.into());
        let millis = self.amount(
            row.time_estimate_ms,
            "time_estimate_ms",
            DURATION_MILLIS_MAX,
        );
        TaskDefinition {
            name: self.id(row.id, "id"),
            title: row.title,
            status: row.status.and_then(status),
            owner: row.worker_id,
            phase: row.phase,
            points: points.map(|points| points as u32),
            takes: millis.map(|millis| DurationRange::from_millis(millis, millis)),
            tags: row.tags.unwrap_or_default(),
            needs: row.needed_tags.unwrap_or_default(),
            wants: row.wanted_tags.unwrap_or_default(),
            files: Vec::new(),
            markers: None,
        }
    }

    /// Snapshots hold tags in the task's row, in a table of their own, or in both.
    fn add_tags(
        &mut self,
        tasks: &mut [TaskDefinition],
        rows: Option<Vec<TagRow<'_>>>,
        list: fn(&mut TaskDefinition) -> &mut Vec<String>,
    ) {
        let mut by_task = BTreeMap::<String, Vec<String>>::new();
        for row in rows.into_iter().flatten() {
            by_task
                .entry(self.id(row.task_id, "task_id").value)
                .or_default()
                .push(row.tag);
        }
        for task in tasks {
            let more = by_task.remove(&task.name.value).unwrap_or_default();
            let tags = list(task);
            tags.extend(more);
            tags.sort();
            tags.dedup();
        }
    }

    fn edge(&mut self, row: &DependencyRow<'_>) -> Option<EdgeDefinition> {
        let relation = match row.dep_type.as_deref() {
            None | Some("blocks" | "follows") => Relation::Blocks,
            Some("contains") => Relation::Contains,
            Some(_) => return None,
        };
        let from = self.id(row.from_task_id, "from_task_id");
        let to = self.id(row.to_task_id, "to_task_id");
        Some(EdgeDefinition {
            relation,
            span: from.span,
            from,
            to,
        })
    }
}

/// A whole number, however it is spelt: `5`, `5.0`, `5e0` or `"5"`.
fn number(raw: &RawValue) -> Option<u64> {
    let number: f64 = raw.get().trim_matches('"').parse().ok()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

/// A snapshot does not hold its workflow, so kinds come from the workflows that the server ships.
fn status(name: String) -> Option<Status> {
    let kind = match name.as_str() {
        "pending" | "backlog" => return None,
        "assigned" | "todo" | "planned" | "blocked" | "consult" | "failed" => Some(Kind::Waiting),
        "working" | "in_progress" | "active" | "review" => Some(Kind::Active),
        "completed" | "done" => Some(Kind::Done),
        "cancelled" => Some(Kind::Dropped),
        _ => None,
    };
    Some(Status { name, kind })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<TasksDefinition, Vec<Diagnostic>> {
        let span = Span::new(FileId::default(), 0..0);
        read(
            Name {
                value: "plan".into(),
                span,
            },
            text,
        )
    }

    #[test]
    fn reads_tasks_with_their_places_tags_and_edges() {
        let text = r#"{"schema_version": 3, "tables": {
            "tasks": [
                {"id": "é", "status": "pending", "points": null, "needed_tags": ["rust"]},
                {"id": 7, "status": "in_progress", "points": 3.0, "time_estimate_ms": 60000}],
            "task_needed_tags": [{"task_id": "é", "tag": "css"}, {"task_id": "é", "tag": "rust"}],
            "dependencies": [
                {"from_task_id": "é", "to_task_id": "7", "dep_type": "follows"},
                {"from_task_id": 7, "to_task_id": "é", "dep_type": "see-also"},
                {"from_task_id": 7, "to_task_id": "é", "dep_type": "contains"}]}}"#;
        let TasksDefinition { tasks, edges, .. } = load(text).unwrap();
        assert_eq!(&text[tasks[0].name.span.range()], "\"é\"");
        assert_eq!((&tasks[0].status, tasks[0].points), (&None, None));
        assert_eq!(tasks[0].needs, ["css", "rust"]);
        assert_eq!(tasks[1].status.as_ref().unwrap().kind, Some(Kind::Active));
        assert_eq!(
            (tasks[1].points, tasks[1].takes),
            (Some(3), "1m".parse().ok())
        );
        let edges: Vec<_> = edges
            .iter()
            .map(|edge| (edge.relation, &*edge.from.value))
            .collect();
        assert_eq!(edges, [(Relation::Blocks, "é"), (Relation::Contains, "7")]);
    }

    #[test]
    fn every_table_is_optional() {
        for text in [r#"{"tables": {}}"#, r#"{"tables": {"tasks": null}}"#] {
            assert!(load(text).unwrap().tasks.is_empty());
        }
    }

    #[test]
    fn names_the_cause_of_a_refusal() {
        let cases = [
            ("", "is empty"),
            (r#"{"tables": {"tasks": [{"id""#, "ends in the middle"),
            (r#"{"name": "x"}"#, "not a task file"),
            (r#"{"schema_version": 4, "tables": {}}"#, "must be 3"),
            (
                r#"{"tables": {"tasks": [{"title": "x"}]}}"#,
                "missing field `id`",
            ),
            (
                r#"{"tables": {"tasks": [{"id": null}]}}"#,
                "text or a number",
            ),
            (
                r#"{"tables": {"tasks": [{"id": 1, "points": -1}]}}"#,
                "whole number",
            ),
        ];
        for (text, cause) in cases {
            let message = &load(text).unwrap_err()[0].message;
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
