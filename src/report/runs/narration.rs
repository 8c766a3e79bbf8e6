//! Steps and violations, in words.

use super::name;
use crate::compile::{GateId, StateId, TaskId, Trigger};
use crate::engine::{
    Action, Actor, AgentId, Cell, Event, EvidenceSet, Hindrance, Record, Refusal, Setup, Violation,
};
use crate::model::{Frequency, Scope};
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
        let opening = match (scene.step.action, scene.step.actor) {
            (Action::Look, _) if scene.step.task.is_none() => Some("looks for work".to_owned()),
            (Action::Look, _) => Some(format!("picks {task}")),
            (Action::Choose(choice), _) => Some(match choice.map(|choice| choice.target) {
                Some(Some(state)) => format!("heads for {}", self.state(state)),
                Some(None) => "turns to the evidence".to_owned(),
                None => format!("finds no way on with {task}"),
            }),
            (Action::Stage(operation, stage), _) => {
                let wait = self.setup.program.stages(operation)[usize::from(stage)].wait;
                wait.map(|length| format!("waits {length}"))
            }
            (Action::Work, _) => Some(format!("works on {task}")),
            (Action::StopWaiting, _) => Some(format!("looks at {task} again")),
            (Action::Unlock | Action::Attach, _) => None,
            (Action::Happen, Actor::Crash(_)) => Some("crashes".to_owned()),
            (Action::Happen, Actor::Stall(_)) => Some("stalls".to_owned()),
            (Action::Happen, Actor::Resume(_)) => Some("resumes".to_owned()),
            (Action::Happen, Actor::Lease(_) | Actor::Hand(_)) => {
                Some(format!("the lease on {task} ends"))
            }
        };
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
                task: written,
                before,
                after,
            } => {
                let gave = self
                    .evidence(after.evidence, before.evidence)
                    .map(|list| format!(", with {list}"));
                let verb = match (agent, scene.step.task == Some(written)) {
                    (Some(_), true) => "writes ",
                    (Some(_), false) => "and with it ",
                    (None, _) => "",
                };
                format!(
                    "{verb}{}: {}{}",
                    self.task(written),
                    self.record(after, agent),
                    gave.unwrap_or_default()
                )
            }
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
            } => format!("locks {}", self.cell(cell)),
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
            Event::Unlocked(cell) => format!("unlocks {}", self.cell(cell)),
            Event::Refused(hindrance) => {
                format!("is refused: {}", self.hindrance(hindrance, objection))
            }
            Event::Took(_) => format!("believes it holds {task}"),
            Event::Abandoned(_) => format!("gives {task} up"),
            Event::Objected(_) | Event::Witnessed(_) | Event::Ended(_) | Event::Violated(_) => {
                return None;
            }
        })
    }

    fn record(self, record: Record, teller: Option<AgentId>) -> String {
        let state = self.state(record.state);
        match record.owner {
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

    pub fn violation(self, violation: Violation) -> String {
        match violation {
            Violation::DoubleClaim {
                task,
                first,
                second,
            } => {
                format!(
                    "{} and {} both believe that they hold {}.",
                    self.agent(first),
                    self.agent(second),
                    self.task(task)
                )
            }
            Violation::SecondCompletion(task) => {
                format!("{} is completed a second time.", self.task(task))
            }
            Violation::StartedEarly(task) => {
                format!(
                    "Work starts on {}, although one of its blockers has never finished.",
                    self.task(task)
                )
            }
            Violation::LostUpdate(task) => format!(
                "A write to {} is undone by a write to another task.",
                self.task(task)
            ),
            Violation::Own(id) => {
                let property = &self.setup.scenario.properties[id];
                let is_now = if property.frequency == Frequency::Never {
                    "true"
                } else {
                    "false"
                };
                format!(
                    "The condition of {} is now {is_now}.",
                    name(&property.name.value)
                )
            }
            Violation::ReadHalfWritten => "An agent reads a half-written record.".to_owned(),
            Violation::PassedGate(task, gate) => format!(
                "{} passes {}, which it has not met.",
                self.task(task),
                self.gate(gate)
            ),
            Violation::StateOverLimit(state) => format!(
                "More tasks are in {} than its limit allows.",
                self.state(state)
            ),
            Violation::AgentOverLimit(agent) => format!(
                "{} owns more tasks than its role's limit allows.",
                self.agent(agent)
            ),
        }
    }
}
