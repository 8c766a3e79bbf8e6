//! Steps, in words.

use super::name;
use crate::compile::{GateId, RoleId, StateId, TaskId, Trigger};
use crate::engine::{
    Abort, Actor, AgentId, Cause, Cell, Event, EvidenceSet, Holder, NamedCell, Omission, Operation,
    Record, Refusal, Setup, StepKind, Timer,
};
use crate::model::{Audience, Scope};
use crate::replay::PlayedStep;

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

    pub fn holder(self, holder: Holder) -> String {
        holder
            .agent()
            .map_or_else(|| "the system".to_owned(), |agent| self.agent(agent))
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
                NamedCell::Affinity(_, task) => self.task(*task),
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
            Trigger::Claiming(ids) => format!("the gate on claiming {}", states(ids)),
            Trigger::Back(_) => "the gate on moving back".to_owned(),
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
    pub fn phrases(self, taken: &PlayedStep) -> Vec<String> {
        let task = taken
            .step
            .task
            .map_or_else(String::new, |task| self.task(task));
        let opening = self.opening(taken, &task);
        // An objection that is acted on at once is told as the refusal's reason.
        let is_refused = taken
            .events
            .iter()
            .any(|event| matches!(event, Event::Refused(Abort::Check | Abort::Chance)));
        let objection = taken.events.iter().find_map(|event| match event {
            Event::Objected(refusal) if is_refused => Some(*refusal),
            _ => None,
        });
        let told = taken
            .events
            .iter()
            .filter_map(|&event| self.event(taken, event, objection));
        opening.into_iter().chain(told).collect()
    }

    /// What the step is, where its events do not say so.
    fn opening(self, taken: &PlayedStep, task: &str) -> Option<String> {
        let is_assignment = taken.events.contains(&Event::Assigned);
        let awaited = || {
            taken
                .step
                .task
                .and_then(|task| self.setup.teamwork.extras(task).awaits)
        };
        let marker = || awaited().map_or_else(String::new, |cell| self.cell(Cell::Named(cell)));
        Some(match (taken.step.actor, taken.step.kind) {
            (Actor::Expiry(Timer::Lease(_)), _) => format!("the lease on {task} ends"),
            (Actor::Expiry(Timer::Timebox), _) => "the time box ends".to_owned(),
            (Actor::Expiry(Timer::Marker(_)), _) => format!("stops waiting for {}", marker()),
            (Actor::Crash(_), _) => "crashes".to_owned(),
            (Actor::Stall(_), _) => "stalls".to_owned(),
            (Actor::Resume(_), _) => "resumes".to_owned(),
            (Actor::Forget(_), _) => "loses its context".to_owned(),
            (Actor::LoseMessage(_), _) => "misses its messages".to_owned(),
            (Actor::IgnoreWarning(_), _) => "is warned of a mark, and goes on".to_owned(),
            (Actor::Fail(_), _) => format!("fails at {task}"),
            (_, StepKind::Omit(Omission::Update)) => {
                format!("works on {task}, and does not report it")
            }
            (_, StepKind::Omit(Omission::Evidence)) => {
                format!("works on {task}, and leaves no evidence")
            }
            (_, StepKind::Omit(Omission::Asking)) => "does not ask for its prompts".to_owned(),
            (_, StepKind::Omit(Omission::Marking)) => "does not mark its files".to_owned(),
            (_, StepKind::Look) if taken.step.task.is_none() => "looks for work".to_owned(),
            (_, StepKind::Look) if is_assignment => format!("finds {task} assigned to it"),
            (_, StepKind::Look) => format!("picks {task}"),
            (_, StepKind::Choose(_) | StepKind::Outcome(_)) if taken.odds.is_some() => {
                self.outcome(taken, task)?
            }
            (_, StepKind::Choose(None)) => format!("finds no way on with {task}"),
            (_, StepKind::Choose(Some(choice))) => match (choice.assignee, choice.target) {
                (Some(assignee), _) => format!("chooses {}", self.agent(assignee)),
                (None, Some(state)) => format!("heads for {}", self.state(state)),
                (None, None) => "turns to the evidence".to_owned(),
            },
            (_, StepKind::Stage(operation, stage)) => format!(
                "waits {}",
                self.setup.program.stages(operation)[usize::from(stage)].wait?
            ),
            (_, StepKind::Stray(stray)) => self.stray(stray, task)?,
            (actor, StepKind::Act(stage)) => self.resumption(actor, stage)?,
            (_, StepKind::Ask) => "asks for its prompts".to_owned(),
            (_, StepKind::SeeMarker) => format!("sees {}", marker()),
            (_, StepKind::Work) => format!("works on {task}"),
            (_, StepKind::StopWaiting) => format!("looks at {task} again"),
            (_, StepKind::Attach) if taken.events.is_empty() => {
                format!("has no new evidence for {task}")
            }
            (
                _,
                StepKind::Unlock
                | StepKind::Attach
                | StepKind::Mark
                | StepKind::Outcome(_)
                | StepKind::Happen,
            ) => {
                return None;
            }
        })
    }

    fn lock(self, cell: Cell, taken_from: Option<Holder>) -> String {
        match taken_from {
            Some(holder) => format!(
                "breaks {}'s lock on {}",
                self.holder(holder),
                self.cell(cell)
            ),
            None => self.locking(cell, ["locks", "marks", "writes"]),
        }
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

    fn event(self, taken: &PlayedStep, event: Event, objection: Option<Refusal>) -> Option<String> {
        let task = taken
            .step
            .task
            .map_or_else(String::new, |task| self.task(task));
        let agent = taken.step.actor.agent(self.setup);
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
                cause,
            } => match cause {
                Cause::Creation => format!("creates {}", self.task(task)),
                _ if cause.is_listed(task) => self.write(taken, task, before, after),
                _ => return None,
            },
            Event::Attached {
                task,
                before,
                after,
            } => match self.evidence(after, before) {
                Some(given) => format!("gives {given} to {}", self.task(task)),
                None => format!(
                    "clears {}'s {}",
                    self.task(task),
                    self.evidence(before, after)?
                ),
            },
            Event::Began(_) | Event::Unmet(_) | Event::Set { .. } | Event::Restarted(_) => {
                self.life_cycle_event(taken, event)?
            }
            Event::Locked { cell, taken_from } => self.lock(cell, taken_from),
            Event::Unlocked(cell) => self.locking(cell, ["unlocks", "unmarks", "removes"]),
            Event::Refused(_)
                if objection == Some(Refusal::Moved) && is_not_its_own(taken, agent) =>
            {
                format!("is refused: {}", self.abort(Abort::NotMine, None))
            }
            Event::Refused(abort) => {
                format!("is refused: {}", self.abort(abort, objection))
            }
            Event::Took { .. } => format!("believes it holds {task}"),
            Event::Abandoned(_) => format!("gives {task} up"),
            Event::Sent(audience, assignee) => self.message(audience, assignee, &task),
            Event::FellAsleep => "finds none, and waits for a message".to_owned(),
            Event::Assigned
            | Event::StillAssigned(_)
            | Event::Writing(..)
            | Event::Strayed { .. }
            | Event::Notified(_)
            | Event::Started { .. }
            | Event::TimedOut
            | Event::TimerStarted(_)
            | Event::Objected(_)
            | Event::Witnessed(_)
            | Event::Ended(_)
            | Event::Violated(_) => {
                return None;
            }
        })
    }

    fn write(self, taken: &PlayedStep, task: TaskId, before: Record, after: Record) -> String {
        let agent = taken.step.actor.agent(self.setup);
        let verb = match (agent, taken.step.task == Some(task)) {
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

    fn abort(self, abort: Abort, objection: Option<Refusal>) -> String {
        let reason = match (abort, objection) {
            (_, Some(Refusal::Gate(gate))) => return format!("{} is not met", self.gate(gate)),
            (_, Some(Refusal::Owned)) => "it is taken",
            (_, Some(Refusal::Moved)) => "it has moved on",
            (_, Some(Refusal::NoSuchExit)) => "there is no such exit",
            (_, Some(Refusal::Blocked)) => "it is blocked",
            (_, Some(Refusal::OpenChildren)) => "it has open children",
            (_, Some(Refusal::StateFull)) => "that state is full",
            (_, Some(Refusal::TooManyClaims)) => "it holds too many tasks",
            (Abort::Chance, _) => "the store picked a state that is no exit",
            (Abort::Check, _) => "the check failed",
            (Abort::NotMine, _) => "not its own",
            (Abort::NotCurrent, _) => "its version is out of date",
            (Abort::Changed, _) => "changed since it read",
            (Abort::Unreadable, _) => "half written",
        };
        reason.to_owned()
    }
}

/// Whether the step is part of an update, and reads a record that the agent does not own.
fn is_not_its_own(taken: &PlayedStep, agent: Option<AgentId>) -> bool {
    let is_foreign = |event: &Event| matches!(event, Event::Read(_, it) if it.owner != agent);
    matches!(taken.step.kind, StepKind::Stage(Operation::Update, _))
        && taken.events.iter().any(is_foreign)
}
