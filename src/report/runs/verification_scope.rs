//! What a search covered, what it did not, and how to make it cover all.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::columns::columns;
use super::narration::Narrator;
use super::{grouped, many, name, some_of};
use crate::compile::TaskId;
use crate::engine::{Instruction, Setup};
use crate::model::{Fault, Scope as StoreScope, Verdict};
use crate::table::Id;
use crate::timing::{Timeouts, TimerKind};
use crate::verify::{End, Limit, MEMORY_MAX, Reduce, STATES_MAX, Unfired, Verification};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub setup: &'a Setup,
    pub verification: &'a Verification,
}

impl Scope<'_> {
    pub fn text(self) -> String {
        let Verification {
            states,
            moves,
            depth,
            end,
            ..
        } = *self.verification;
        let size = format!("{} and {}", many(states, "state"), many(moves, "move"));
        let runs = format!("every run of up to {}", many(depth.into(), "step"));
        let (covered, stop) = match end {
            End::Complete => ("every run, of any length".to_owned(), None),
            End::Answered => (runs, Some("once no verdict could change".to_owned())),
            End::Limit(limit) => (runs, Some(limit_text(limit))),
        };
        let reductions = self.reductions();
        let reductions = match reductions.as_slice() {
            [] => "none".to_owned(),
            all => all.join("; "),
        };
        let rows = [
            Some(("covered", format!("{covered}, in {size}"))),
            stop.map(|stop| ("stopped", stop)),
            Some(("reduced by", reductions)),
            (self.verification.timeouts == Timeouts::Any).then(|| {
                (
                    "timeouts",
                    "at any moment, whatever the durations".to_owned(),
                )
            }),
        ];
        let rows = rows.into_iter().flatten();
        let rows: Vec<_> = rows
            .map(|(label, text)| vec![label.to_owned(), text])
            .collect();
        columns(&rows, &[])
    }

    pub fn limit_json(self) -> Value {
        let End::Limit(limit) = self.verification.end else {
            return Value::Null;
        };
        json!(match limit {
            Limit::States(_) => "states",
            Limit::Memory(_) | Limit::DefaultMemory | Limit::Allocation => "memory",
            Limit::Time(_) => "time",
            Limit::Capacity => "capacity",
            Limit::Interrupted => "interrupted",
        })
    }

    pub fn reductions(self) -> Vec<String> {
        let symmetry = &self.verification.symmetry;
        let groups = symmetry.agents.iter().map(|it| it.shape.0.to_string());
        let groups = groups.collect::<Vec<_>>().join(" + ");
        let agents = (!groups.is_empty()).then(|| format!("{groups} like agents"));
        let slots =
            (!symmetry.slots.is_empty()).then(|| "the order of an agent's tasks".to_owned());
        let mut shapes: BTreeMap<_, u64> = BTreeMap::new();
        for family in &symmetry.tasks {
            *shapes.entry(family.shape).or_default() += 1;
        }
        let tasks = shapes.into_iter().rev().map(|((count, length), places)| {
            let parts = match length {
                1 => format!("{count} like tasks"),
                _ => format!("{count} like groups of {length} tasks"),
            };
            match places {
                1 => parts,
                _ => format!("{parts}, in {places} places"),
            }
        });
        let transactions = self
            .verification
            .has_transactions
            .then(|| "steps that commute, taken as transactions".to_owned());
        let variables = &self.setup.machine().variables;
        let cleared = (self.verification.cleared.iter())
            .map(|&id| format!("`{}`, where nothing reads it", variables[id].name));
        agents
            .into_iter()
            .chain(slots)
            .chain(tasks)
            .chain(cleared)
            .chain(transactions)
            .collect()
    }

    /// One sentence for each kind of thing that played no part.
    pub fn unfired(self) -> Vec<String> {
        let narrator = Narrator { setup: self.setup };
        let mut kinds: Vec<((&str, &str), Vec<String>)> = Vec::new();
        for &unfired in self.verification.unfired.iter().flatten() {
            let (frame, subject) = match unfired {
                Unfired::State(state) => (("No task entered ", "."), narrator.state(state)),
                Unfired::Gate(gate) => (("No task passed ", "."), narrator.gate(gate)),
                Unfired::GateAlwaysMet(gate) => (
                    (
                        "No request was barred by ",
                        ": each had its evidence, or was not checked.",
                    ),
                    narrator.gate(gate),
                ),
                Unfired::Stage(operation, stage) => (
                    ("No agent got to ", "."),
                    format!("stage {} of `{operation}`", stage + 1),
                ),
                Unfired::Rivalry => (
                    (
                        "No two agents can claim a task into the same state",
                        ": add one to a role.",
                    ),
                    String::new(),
                ),
                Unfired::Refusal => (("No request was refused", "."), String::new()),
                Unfired::Timeout(TimerKind::Lease) => (("No lease ran out", "."), String::new()),
                Unfired::Timeout(TimerKind::StaleLock) => {
                    (("No lock was taken for stale", "."), String::new())
                }
                Unfired::Timeout(TimerKind::Marker) => {
                    (("No wait for a marker file timed out", "."), String::new())
                }
                Unfired::Timeout(TimerKind::Timebox) => (("No time box ended", "."), String::new()),
                // Its action is named if it never ran.
                Unfired::Timeout(TimerKind::Guard) => continue,
                Unfired::Action(action) => (
                    ("There was no run of the action ", "."),
                    narrator.action(action),
                ),
                Unfired::Fault(fault) => (("There was no chance for ", "."), format!("`{fault}`")),
            };
            match kinds.iter_mut().find(|(known, _)| *known == frame) {
                Some((_, subjects)) => subjects.push(subject),
                None => kinds.push((frame, vec![subject])),
            }
        }
        let sentence = |((before, after), mut subjects): ((&str, &str), Vec<String>)| {
            subjects.dedup();
            format!("{before}{}{after}", subjects.join(", "))
        };
        kinds.into_iter().map(sentence).collect()
    }

    /// What to shrink, the most promising first. Empty when every property has its verdict.
    pub fn advice(self) -> Vec<String> {
        if self
            .verification
            .with_verdict(Verdict::Inconclusive)
            .count()
            == 0
        {
            return Vec::new();
        }
        let is_plain = self.verification.reduce == Reduce::None;
        let copies = self.setup.program.uses(Instruction::Write(StoreScope::All));
        let advice = [
            is_plain.then(|| "Leave out `--reduce none`: the verdicts are the same.".to_owned()),
            self.fewer_agents(),
            self.fewer_tasks(),
            self.like_tasks().filter(|_| !is_plain),
            self.fewer_faults(),
            copies.then(|| "Keep to three or four tasks: with `write all`, each agent has a copy of them all.".to_owned()),
            self.more_states(),
            Some("Or use `flowlock simulate`, which takes any size and proves nothing.".to_owned()),
        ];
        advice.into_iter().flatten().collect()
    }

    fn fewer_agents(self) -> Option<String> {
        let mut roles = BTreeMap::new();
        for group in &self.setup.scenario.team {
            *roles.entry(group.role).or_insert(0) += group.count;
        }
        let most = roles.values().copied().max().filter(|&most| most > 2)?;
        let groups = roles.iter().map(|(&role, &count)| match roles.len() {
            1 => count.min(2).to_string(),
            _ => format!(
                "{}={}",
                name(&self.setup.machine().roles[role].name),
                count.min(2)
            ),
        });
        let flag = groups.collect::<Vec<_>>().join(",");
        Some(format!(
            "Use fewer agents: `--agents {flag}`. Two in a role can race, and here there are {most}."
        ))
    }

    fn fewer_tasks(self) -> Option<String> {
        let (setup, graph) = (self.setup, &self.setup.scenario.graph);
        let is_open = |task: TaskId| {
            !setup.machine().states[setup.tasks[task].start]
                .kind
                .is_finished()
        };
        let open: Vec<_> = graph.tasks.ids().filter(|&task| is_open(task)).collect();
        let is_free = |&&task: &&TaskId| !graph.tasks[task].blockers.iter().any(|&it| is_open(it));
        let free = open.iter().filter(is_free).count() as u64;
        (open.len() > 4).then(|| format!(
            "Use fewer tasks: `--tasks chains:2x2`. Here there are {}, with {} free to start at once.",
            grouped(open.len() as u64),
            grouped(free)
        ))
    }

    /// A duration of its own keeps a task from being swapped with others.
    fn like_tasks(self) -> Option<String> {
        let tasks = &self.setup.tasks;
        let work = tasks.iter().next()?.work;
        let others: Vec<_> = tasks
            .ids()
            .filter(|&task| tasks[task].work != work)
            .collect();
        let names = some_of(others.iter().map(|&task| name(self.setup.task_name(task))));
        let first = name(self.setup.task_name(TaskId::from_index(0)));
        (!others.is_empty()).then(|| format!(
            "Give the tasks one duration, so that they can stand for each other: {first} differs from {names}."
        ))
    }

    fn fewer_faults(self) -> Option<String> {
        let faults = self.setup.scenario.faults.iter();
        let faults: Vec<_> = faults
            .filter(|it| it.fault != Fault::Race && it.count > 0)
            .collect();
        let strikes: u32 = faults.iter().map(|it| u32::from(it.count)).sum();
        let flags: Vec<_> = faults
            .iter()
            .map(|it| format!("`--faults {}`", it.fault))
            .collect();
        (strikes > 1).then(|| format!("Allow one fault at a time: {}.", flags.join(", then ")))
    }

    fn more_states(self) -> Option<String> {
        let raise = |flag| Some(format!("Let it search further: raise `{flag}`."));
        match self.verification.end {
            End::Limit(Limit::States(_) | Limit::DefaultMemory) => {}
            End::Limit(Limit::Memory(_)) => return raise("--max-memory"),
            End::Limit(Limit::Time(_)) => return raise("--max-time"),
            _ => return None,
        }
        let states = self.verification.states;
        let more = 10_u64.pow(states.saturating_mul(2).ilog10() + 1);
        (more <= STATES_MAX).then(|| {
            format!(
                "Let it search further: `--max-states {more}`, at about {} bytes a state.",
                self.verification.bytes.div_ceil(states)
            )
        })
    }
}

fn limit_text(limit: Limit) -> String {
    match limit {
        Limit::States(states) => format!("at the limit of {}", many(states, "state")),
        Limit::Memory(size) => format!("at the limit of {size} of memory"),
        Limit::Allocation => "because the system would give it no more memory".to_owned(),
        Limit::Time(time) => format!("at the time limit of {time}"),
        Limit::DefaultMemory => {
            format!("at the default limit of {} GiB of states", MEMORY_MAX >> 30)
        }
        Limit::Capacity => "because there are more moves than a search can hold".to_owned(),
        Limit::Interrupted => "because it was interrupted".to_owned(),
    }
}
