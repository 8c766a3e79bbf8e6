//! One moment of a run: what the store says, what each agent believes, and what can come next.

use serde_json::{Value, json};

use super::{Session, step_json};
use crate::compile::RoleId;
use crate::compile::TaskId;
use crate::engine::Subject;
use crate::engine::{self, AgentId, Cell, Health, NamedStep};
use crate::model::VariableHolder;
use crate::report::runs::narration::Narrator;
use crate::timing::TimedRun;
use crate::trace::value_json;

/// An agent that looks for work has a choice for every ready task.
const CHOICES_EACH_MAX: u32 = 16;
const CHOICES_MAX: usize = 256;

impl Session {
    /// The `store`, the `agents` with their beliefs, and the `choices` at the position.
    pub fn moment(&self) -> Value {
        let (setup, world) = (&self.setup, &self.world);
        let (choices, choices_left_out) = self.choices();
        json!({
            "position": self.position,
            "finished": world.finished_tasks(setup) as usize == world.tasks.len(),
            "store": world.tasks.ids().map(|task| self.record(task)).collect::<Value>(),
            "store_lock": self.holder_name(Cell::StoreLock),
            "variables": self.variables(VariableHolder::Store, Subject::default()),
            "agents": setup.team.agents.ids().map(|agent| self.agent(agent)).collect::<Value>(),
            "choices": choices,
            "choices_left_out": choices_left_out,
        })
    }

    fn record(&self, task: TaskId) -> Value {
        let (machine, stored) = (self.setup.machine(), &self.world.tasks[task]);
        let record = stored.record;
        let evidence = machine.evidence.entries();
        let evidence = evidence.filter(|&(id, _)| record.evidence.contains(id));
        json!({
            "task": self.setup.task_name(task),
            "state": machine.states[record.state].name,
            "kind": machine.states[record.state].kind,
            "owner": self.agent_name(record.owner),
            "lock": self.holder_name(Cell::TaskLock(task)),
            "variables": self.variables(VariableHolder::Task, Subject::of(task, None)),
            "absent": record.is_absent,
            "half_written": stored.half_written,
            "evidence": evidence.map(|(_, it)| it.name.as_str()).collect::<Value>(),
        })
    }

    fn agent(&self, id: AgentId) -> Value {
        let (setup, world) = (&self.setup, &self.world);
        let agent = &setup.team.agents[id];
        let beliefs = agent.slots().filter_map(|slot| {
            let slot = &world.slots[slot];
            let task = slot.task()?;
            let owner = world.tasks[task].record.owner;
            Some(json!({
                "task": setup.task_name(task),
                "state": setup.state_name(slot.state),
                "holds": slot.holds,
                "stored_owner": self.agent_name(owner),
            }))
        });
        let cells = world.cells.entries().filter(|&(_, &it)| it == Some(id));
        let cells = cells.map(|(cell, _)| Narrator { setup }.cell(Cell::Named(cell)));
        json!({
            "name": agent.name,
            "role": setup.machine().roles[agent.role].name,
            "health": match world.health[id] {
                Health::Up => "up",
                Health::Stalled => "stalled",
                Health::Crashed => "crashed",
            },
            "variables": self.variables(VariableHolder::Agent(agent.role), Subject { task: None, me: Some(id) }),
            "cells": cells.collect::<Value>(),
            "beliefs": beliefs.collect::<Value>(),
        })
    }

    /// The steps that can come next, each with what it would do, and how many more there are.
    fn choices(&self) -> (Vec<Value>, u64) {
        let (setup, world) = (&self.setup, &self.world);
        let (mut choices, mut all) = (Vec::new(), 0);
        let mut trial = self.fork();
        let taken = self.entries[..self.position].iter().map(|entry| entry.step);
        let timed = TimedRun::of(setup, taken);
        for actor in engine::actors(setup) {
            let picks = timed.picks(actor);
            all += u64::from(picks);
            for pick in (0..picks.min(CHOICES_EACH_MAX)).take(CHOICES_MAX - choices.len()) {
                trial.world.clone_from(world);
                let taken = trial.play(NamedStep::new(setup, world, actor, pick));
                choices.extend(taken.map(|taken| step_json(setup, taken)));
            }
        }
        let left_out = all - choices.len() as u64;
        (choices, left_out)
    }

    fn variables(&self, holder: VariableHolder<RoleId>, subject: Subject) -> Value {
        let (setup, all) = (&self.setup, self.setup.machine().variables.entries());
        let entries = all
            .filter(|(_, it)| it.holder == holder)
            .filter_map(|(id, variable)| {
                let value = engine::value_of(setup, &self.world, id, subject)?;
                Some((variable.name.as_str(), value_json(setup, id, value)))
            });
        entries.collect()
    }

    fn holder_name(&self, lock: Cell) -> Option<&str> {
        Some(
            self.agent_name(self.world.holder_of(lock)?.agent())
                .unwrap_or("the system"),
        )
    }

    fn agent_name(&self, agent: Option<AgentId>) -> Option<&str> {
        agent.map(|agent| self.setup.agent_name(agent))
    }
}
