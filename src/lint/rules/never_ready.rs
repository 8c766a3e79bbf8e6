use std::collections::BTreeMap;

use crate::compile::{FlawKind, TaskId};
use crate::diagnostic::Severity;
use crate::lint::Rule;
use crate::lint::tasks::{Context, Waiter};
use crate::model::{Quirk, Relation};

pub const RULE: Rule = Rule {
    name: "never-ready",
    severity: Severity::Error,
    summary: "a task whose blocker will never release it",
    manual: r#"
Taskmaster releases a task only when its blockers are `done`, so a `cancelled` one blocks for ever.

```json
{"tasks": [
  {"id": 1, "title": "Try the old parser", "status": "cancelled", "dependencies": []},
  {"id": 2, "title": "Ship", "status": "pending", "dependencies": [1]}
]}
```

Remove the dependency, or mark the blocker `done`. A blocker that is `deferred`, in Taskmaster or
beads, is a warning: it blocks until someone takes it up again.
"#,
    server_only: false,
    check: None,
};

pub fn check(context: &mut Context<'_>) {
    let graph = context.graph;
    let mut blockers = BTreeMap::<TaskId, Vec<Waiter>>::new();
    for flaw in &graph.written.flaws {
        if let FlawKind::KeepsBlocking(blocker) = flaw.kind {
            blockers
                .entry(blocker)
                .or_default()
                .push((flaw.task, flaw.span));
        }
    }
    for link in &graph.written.links {
        let is_shelved = graph.tasks[link.from].definition.quirk() == Some(Quirk::Shelved);
        let is_wanted = graph.tasks[link.to].definition.quirk() != Some(Quirk::Shelved);
        if link.relation == Relation::Blocks && is_shelved && is_wanted {
            blockers
                .entry(link.from)
                .or_default()
                .push((link.to, link.span));
        }
    }
    for (blocker, waiters) in blockers {
        report_blocker(context, blocker, &waiters);
    }
}

fn report_blocker(context: &mut Context<'_>, id: TaskId, waiters: &[Waiter]) {
    let (blocker, tracker) = (&context.graph.tasks[id].definition, context.tracker());
    let (name, who) = (context.name(id), context.who_waits(waiters));
    let status = blocker.status.as_ref().map_or("", |status| &status.name);
    let message = format!("{who} for `{name}`, which is {status}");
    let finding = RULE.finding(waiters[0].1, name, message);
    let finding = if blocker.is_finished() {
        finding.help(format!(
            "{tracker} waits until a blocker is done: remove the dependency, or mark `{name}` done"
        ))
    } else {
        finding.severity(Severity::Warning).help(format!(
            "{tracker} does not offer `{name}`: take it up again, or remove the dependency"
        ))
    };
    let finding = finding.related(blocker.name.span, format!("`{name}` is {status}"));
    context.add_waiters(finding, waiters, true);
}
