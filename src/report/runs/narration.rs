//! Steps, in words.

use super::name;
use crate::compile::{GateId, RoleId, StateId, TaskId, Trigger};
use crate::engine::{
    Action, Actor, AgentId, Cell, Event, EvidenceSet, Hindrance, NamedCell, Omission, Operation,
    Record, Refusal, Setup,
};
use crate::model::{Audience, Scope};
use crate::replay::Scene;

#[derive(Clone, Copy)]
pub struct Narrator<'a> {
    pub setup: &'a Setup,
}

impl Narrator<'_> {
    pub fn task(self, task: TaskId) -> String {
        name(self.setup.task_name(task))
    }

    pub fn agent(self, agent: AgentId) -> String {
        name(self.setup.agent_name(agent))
    }

    pub fn state(self, state: StateId) -> String {
        name(self.setup.state_name(state))
    }

    pub fn cell(self, cell: Cell) -> String {
        match cell {
            Cell::StoreLock => "the store".to_owned(),
            Cell::TaskLock(task) => self.task(task),
            Cell::Named(id) => match &self.setup.teamwork.cells[id] {
                NamedCell::Mark(path) | NamedCell::Marker(path) => name(path),
                NamedCell::Bundle(_, task) => self.task(*task),
            },
        }
    }

    pub fn gate(self, gate: GateId) -> String {
        let states = |list: &[StateId]| {
            list.iter()
                .map(|&state| self.state(state))
                .collect::<Vec<_>>()
                .join(" or ")
        };
        match &self.setup.machine().gates[gate].trigger {
            Trigger::Move {
                from: Some(from),
                to: Some(to),
            } => format!("the gate from {} to {}", states(from), states(to)),
            Trigger::Move {
                from: Some(from),
                to: None,
            } => format!("the gate on leaving {}", states(from)),
            Trigger::Move {
                from: None,
                to: Some(to),
            } => format!("the gate on entering {}", states(to)),
            Trigger::Move {
                from: None,
                to: None,
            } => "the gate on every move".to_owned(),
            Trigger::LeavingPhase(phase) => format!(
                "the gate on leaving phase {}",
                name(&self.setup.machine().phases[*phase].name)
            ),
        }
    }

    /// What the actor does, as one phrase for each thing that happens in the step.
    pub fn scene(self, scene: &Scene) -> Vec<String> {
        let task = scene
            .step
            .task
            .map_or_else(String::new, |task| self.task(task));
        let opening = self.opening(scene, &task);
        // An objection that is acted on at once is told as the refusal's reason.
        let is_refused = scene
            .events
            .iter()
            .any(|event| matches!(event, Event::Refused(Hindrance::Check | Hindrance::Chance)));
        let objection = scene.events.iter().find_map(|event| match event {
            Event::Objected(refusal) if is_refused => Some(*refusal),
            _ => None,
        });
        let told = scene
            .events
            .iter()
            .filter_map(|&event| self.event(scene, event, objection));
        opening.into_iter().chain(told).collect()
    }

    /// What the step is, where its events do not say so.
    fn opening(self, scene: &Scene, task: &str) -> Option<String> {
        let is_assignment = scene.events.contains(&Event::Assigned);
        let awaited = || {
            scene
                .step
                .task
                .and_then(|task| self.setup.teamwork.extras(task).awaits)
        };
        let marker = || awaited().map_or_else(String::new, |cell| self.cell(Cell::Named(cell)));
        Some(match (scene.step.actor, scene.step.action) {
            (Actor::Lease(_), _) => format!("the lease on {task} ends"),
            (Actor::Timebox, _) => "the time box ends".to_owned(),
            (Actor::GiveUp(_), _) => format!("stops waiting for {}", marker()),
            (Actor::Crash(_), _) => "crashes".to_owned(),
            (Actor::Stall(_), _) => "stalls".to_owned(),
            (Actor::Resume(_), _) => "resumes".to_owned(),
            (Actor::Forget(_), _) => "loses its context".to_owned(),
            (Actor::LoseMessage(_), _) => "misses its messages".to_owned(),
            (Actor::IgnoreWarning(_), _) => "is warned of a mark, and goes on".to_owned(),
            (Actor::Fail(_), _) => format!("fails at {task}"),
            (_, Action::Omit(Omission::Update)) => {
                format!("works on {task}, and does not report it")
            }
            (_, Action::Omit(Omission::Evidence)) => {
                format!("works on {task}, and leaves no evidence")
            }
            (_, Action::Omit(Omission::Asking)) => "does not ask for its prompts".to_owned(),
            (_, Action::Omit(Omission::Marking)) => "does not mark its files".to_owned(),
            (_, Action::Look) if scene.step.task.is_none() => "looks for work".to_owned(),
            (_, Action::Look) if is_assignment => format!("finds {task} assigned to it"),
            (_, Action::Look) => format!("picks {task}"),
            (_, Action::Choose(None)) => format!("finds no way on with {task}"),
            (_, Action::Choose(Some(choice))) => match (choice.assignee, choice.target) {
                (Some(assignee), _) => format!("chooses {}", self.agent(assignee)),
                (None, Some(state)) => format!("heads for {}", self.state(state)),
                (None, None) => "turns to the evidence".to_owned(),
            },
            (_, Action::Stage(operation, stage)) => format!(
                "waits {}",
                self.setup.program.stages(operation)[usize::from(stage)].wait?
            ),
            (_, Action::Ask) => "asks for its prompts".to_owned(),
            (_, Action::SeeMarker) => format!("sees {}", marker()),
            (_, Action::Work) => format!("works on {task}"),
            (_, Action::StopWaiting) => format!("looks at {task} again"),
            (_, Action::Attach) if scene.events.is_empty() => {
                format!("has no new evidence for {task}")
            }
            (_, Action::Unlock | Action::Attach | Action::Mark | Action::Happen) => return None,
        })
    }

    fn locking(self, cell: Cell, verbs: [&str; 3]) -> String {
        let [lock, mark, marker] = verbs;
        let verb = match cell {
            Cell::Named(id) if matches!(self.setup.teamwork.cells[id], NamedCell::Mark(_)) => mark,
            Cell::Named(_) => marker,
            Cell::StoreLock | Cell::TaskLock(_) => lock,
        };
        format!("{verb} {}", self.cell(cell))
    }

    fn message(self, audience: Audience<RoleId>, assignee: Option<AgentId>, task: &str) -> String {
        match (audience, assignee) {
            (Audience::Assignee, Some(assignee)) => {
                format!("tells {} to do {task}", self.agent(assignee))
            }
            (Audience::Role(role), _) => format!(
                "tells every {}",
                name(&self.setup.machine().roles[role].name)
            ),
            (Audience::All | Audience::Assignee, _) => "tells everyone".to_owned(),
        }
    }

    fn event(self, scene: &Scene, event: Event, objection: Option<Refusal>) -> Option<String> {
        let task = scene
            .step
            .task
            .map_or_else(String::new, |task| self.task(task));
        let agent = scene.step.actor.agent(self.setup);
        Some(match event {
            Event::Read(Scope::Task, record) => {
                format!("reads {task}: {}", self.record(record, agent))
            }
            Event::Read(Scope::All, record) => {
                format!("reads the store; {task}: {}", self.record(record, agent))
            }
            Event::Truncated(Scope::Task) => format!("starts to rewrite {task}"),
            Event::Truncated(Scope::All) => "starts to rewrite the store".to_owned(),
            Event::Wrote {
                task,
                before,
                after,
            } => self.write(scene, task, before, after),
            Event::Attached { before, after, .. } => {
                format!(
                    "gives {} to {task}",
                    self.evidence(after, before)
                        .as_deref()
                        .unwrap_or("nothing new")
                )
            }
            Event::Locked {
                cell,
                taken_from: None,
            } => self.locking(cell, ["locks", "marks", "writes"]),
            Event::Locked {
                cell,
                taken_from: Some(holder),
            } => {
                format!(
                    "breaks {}'s lock on {}",
                    self.agent(holder),
                    self.cell(cell)
                )
            }
            Event::Unlocked(cell) => self.locking(cell, ["unlocks", "unmarks", "removes"]),
            Event::Refused(_)
                if objection == Some(Refusal::Moved) && is_not_its_own(scene, agent) =>
            {
                format!("is refused: {}", self.hindrance(Hindrance::NotMine, None))
            }
            Event::Refused(hindrance) => {
                format!("is refused: {}", self.hindrance(hindrance, objection))
            }
            Event::Took(_) => format!("believes it holds {task}"),
            Event::Abandoned(_) => format!("gives {task} up"),
            Event::Sent(audience, assignee) => self.message(audience, assignee, &task),
            Event::FellAsleep => "finds none, and waits for a message".to_owned(),
            Event::Created(new) => format!("creates {}", self.task(new)),
            Event::Assigned
            | Event::Rang(_)
            | Event::Started { .. }
            | Event::TimedOut
            | Event::Objected(_)
            | Event::Witnessed(_)
            | Event::Ended(_)
            | Event::Violated(_) => {
                return None;
            }
        })
    }

    fn write(self, scene: &Scene, task: TaskId, before: Record, after: Record) -> String {
        let agent = scene.step.actor.agent(self.setup);
        let verb = match (agent, scene.step.task == Some(task)) {
            (Some(_), true) => "writes ",
            (Some(_), false) => "and with it ",
            (None, _) => "",
        };
        let gave = self
            .evidence(after.evidence, before.evidence)
            .map(|list| format!(", with {list}"));
        format!(
            "{verb}{}: {}{}",
            self.task(task),
            self.record(after, agent),
            gave.unwrap_or_default()
        )
    }

    fn record(self, record: Record, teller: Option<AgentId>) -> String {
        let state = self.state(record.state);
        match record.owner {
            _ if record.is_absent => "gone".to_owned(),
            None => state,
            owner if owner == teller => format!("{state}, mine"),
            Some(owner) => format!("{state}, {}'s", self.agent(owner)),
        }
    }

    /// The names of what `after` has and `before` lacks.
    fn evidence(self, after: EvidenceSet, before: EvidenceSet) -> Option<String> {
        let names: Vec<_> = after
            .beyond(before)
            .map(|id| name(&self.setup.machine().evidence[id].name))
            .collect();
        (!names.is_empty()).then(|| names.join(", "))
    }

    fn hindrance(self, hindrance: Hindrance, objection: Option<Refusal>) -> String {
        let reason = match (hindrance, objection) {
            (_, Some(Refusal::Gate(gate))) => return format!("{} is not met", self.gate(gate)),
            (_, Some(Refusal::Owned)) => "it is taken",
            (_, Some(Refusal::Moved)) => "it has moved on",
            (_, Some(Refusal::NoSuchExit)) => "there is no such exit",
            (_, Some(Refusal::Blocked)) => "it is blocked",
            (_, Some(Refusal::OpenChildren)) => "it has open children",
            (_, Some(Refusal::StateFull)) => "that state is full",
            (_, Some(Refusal::TooManyClaims)) => "it holds too many tasks",
            (Hindrance::Chance, _) => "the store picked a state that is no exit",
            (Hindrance::Check, _) => "the check failed",
            (Hindrance::NotMine, _) => "not its own",
            (Hindrance::NotCurrent, _) => "its version is out of date",
            (Hindrance::Changed, _) => "changed since it read",
            (Hindrance::Unreadable, _) => "half written",
        };
        reason.to_owned()
    }
}

/// Whether the step is part of an update, and reads a record that the agent does not own.
fn is_not_its_own(scene: &Scene, agent: Option<AgentId>) -> bool {
    let is_foreign = |event: &Event| matches!(event, Event::Read(_, it) if it.owner != agent);
    matches!(scene.step.action, Action::Stage(Operation::Update, _))
        && scene.events.iter().any(is_foreign)
}
