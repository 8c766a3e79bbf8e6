//! Who waits for what in a stuck run, causes first.

use super::narration::Narrator;
use super::{name, some_of};
use crate::compile::{RoleId, TaskId};
use crate::engine::{self, Cell, Health, Wait, World};

/// The tasks that are stuck for a reason of their own, and those that only wait behind them.
pub struct Waits {
    pub causes: Vec<(TaskId, Wait)>,
    behind: Vec<(TaskId, Wait)>,
}

impl Waits {
    pub fn new(narrator: Narrator, world: &World) -> Self {
        let is_behind = |wait: &Wait| {
            matches!(
                wait,
                Wait::Blocker(_) | Wait::InheritedBlocker | Wait::Child(_)
            )
        };
        let waits = engine::who_waits(narrator.setup, world).into_iter();
        let (behind, mut causes): (Vec<_>, Vec<_>) = waits.partition(|(_, wait)| is_behind(wait));
        // A task that lacks an agent or a place is often the victim of one that has them.
        causes.sort_by_key(|(_, wait)| matches!(wait, Wait::Roles(_) | Wait::Room(_)));
        Self { causes, behind }
    }

    pub fn sentences(&self, narrator: Narrator, world: &World) -> Vec<String> {
        const SENTENCES_MAX: usize = 5;
        // The same reason for a second task adds nothing.
        let (mut told, mut rest) = (Vec::<&(TaskId, Wait)>::new(), Vec::new());
        for entry in self.causes.iter().chain(&self.behind) {
            let is_new =
                told.len() < SENTENCES_MAX && told.iter().all(|(_, wait)| *wait != entry.1);
            if is_new { &mut told } else { &mut rest }.push(entry);
        }
        let sentences = told
            .iter()
            .map(|(task, wait)| sentence(narrator, world, *task, wait));
        let others = some_of(rest.iter().map(|(task, _)| narrator.task(*task)));
        sentences
            .chain((!rest.is_empty()).then(|| format!("Also unfinished: {others}.")))
            .collect()
    }
}

fn lacking(narrator: Narrator, task: TaskId) -> String {
    let (scenario, crews) = (&narrator.setup.scenario, &narrator.setup.team.crews);
    let definition = &scenario.graph.tasks[task].definition;
    let list = |names: &[String], joint| {
        names
            .iter()
            .map(|each| name(each))
            .collect::<Vec<_>>()
            .join(joint)
    };
    let through = if crews.iter().all(|crew| crew.reaches_store) {
        &[]
    } else {
        &scenario.protocol.through[..]
    };
    let demands = [
        list(through, " or "),
        list(&definition.needs, " and "),
        list(&definition.wants, " or "),
    ];
    demands
        .into_iter()
        .filter(|demand| !demand.is_empty())
        .collect::<Vec<_>>()
        .join(", and ")
}

fn sentence(narrator: Narrator, world: &World, task: TaskId, wait: &Wait) -> String {
    let machine = narrator.setup.machine();
    let role = |&role: &RoleId| name(&machine.roles[role].name);
    let place = format!(
        "{} waits in {}",
        narrator.task(task),
        narrator.state(world.tasks[task].record.state)
    );
    match wait {
        Wait::OwnerCrashed(owner) => {
            format!("{place} for {}, which has crashed.", narrator.agent(*owner))
        }
        Wait::OwnerLeft(owner) => format!(
            "{place} for {}, which owns it but has left it.",
            narrator.agent(*owner)
        ),
        Wait::Lock {
            waiter,
            cell,
            holder,
        } => {
            let fate = match world.health[*holder] {
                _ if holder == waiter => "it never gave back".to_owned(),
                Health::Crashed => format!("{} held when it crashed", narrator.agent(*holder)),
                Health::Up | Health::Stalled => {
                    format!("{} holds and does not give back", narrator.agent(*holder))
                }
            };
            let purpose = if *cell == Cell::StoreLock {
                format!("To go on with {}, ", narrator.task(task))
            } else {
                String::new()
            };
            format!(
                "{purpose}{} waits for the lock on {}, which {fate}.",
                narrator.agent(*waiter),
                narrator.cell(*cell)
            )
        }
        Wait::Blocker(blocker) => format!("{place} for {}.", narrator.task(*blocker)),
        Wait::InheritedBlocker => format!("{place} for a blocker of its parent."),
        Wait::Child(child) => format!("{place} for its child {}.", narrator.task(*child)),
        Wait::Gate(gate, had) => {
            let missing = machine.gates[*gate]
                .requires
                .iter()
                .filter(|&&evidence| !had.contains(evidence));
            let missing: Vec<_> = missing
                .map(|&evidence| name(&machine.evidence[evidence].name))
                .collect();
            format!(
                "{place} at {}, for {}, which nobody can give it.",
                narrator.gate(*gate),
                missing.join(" and ")
            )
        }
        Wait::Roles(roles) => {
            let roles = roles.iter().map(role).collect::<Vec<_>>().join(" or ");
            format!("{place} for a free {roles}.")
        }
        Wait::Unstaffed(missing) => {
            format!("{place} for a {}, and the team has none.", role(missing))
        }
        Wait::Room(state) => format!(
            "{place} for room in {}, which is at its limit.",
            narrator.state(*state)
        ),
        Wait::Marker(marker) => format!(
            "{place} for {}, which is never written.",
            narrator.cell(Cell::Named(*marker))
        ),
        Wait::Mark(file, agent) => format!(
            "{place} for {}, which {} has left marked.",
            narrator.cell(Cell::Named(*file)),
            narrator.agent(*agent)
        ),
        Wait::Asleep(agent) => format!(
            "{place} for {}, which waits for a message and does not poll.",
            narrator.agent(*agent)
        ),
        Wait::LostLetter(agent) => format!(
            "{place} for {}, which never acts on the message that assigned it.",
            narrator.agent(*agent)
        ),
        Wait::Keeper(agent) => format!(
            "{place} for {}, which has the tasks that go with it.",
            narrator.agent(*agent)
        ),
        Wait::Incapable => format!(
            "{place}, and no agent that could take it has {}.",
            lacking(narrator, task)
        ),
        Wait::ParentNotListed => {
            format!("{place}: the store lists no task that has children, and has not rolled it up.")
        }
        Wait::OutlastsLease => format!(
            "{} is tried again and again, and each time its work outlasts the lease.",
            narrator.task(task)
        ),
        Wait::NotListed => format!("{place}, and the store does not list it as ready work."),
        Wait::NoRoute => format!("{place}, from where the agents have no way to a done state."),
        Wait::HalfWritten => format!("{place}, because the store was left half written."),
        Wait::Retries => format!(
            "{} is tried again and again, and every try is refused.",
            narrator.task(task)
        ),
    }
}
