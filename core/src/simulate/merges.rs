//! Who edits which file when, and what it costs when two agents edit the same one.
//!
//! A period of work merges its files when it ends. It has a conflict in each file that another agent
//! merged meanwhile. In a worktree that takes a while to resolve. In the shared tree the agent has
//! been building on a file that changed under it, and does that part of its work again.

use std::collections::BTreeMap;

use super::event_queue::Time;
use super::meter::Meter;
use super::random::Random;
use crate::compile::TaskId;
use crate::engine::{self, Activity, AgentId, Setup, SlotId, World};
use crate::model::MergeOrder;
use crate::table::Table;

#[derive(Clone)]
pub struct Merges {
    /// Each task's files, by number.
    files: Table<TaskId, Vec<usize>>,
    /// When each file was last merged, and by whom.
    last_merges: Vec<Option<(Time, AgentId)>>,
    edits: Table<SlotId, Option<Edit>>,
    /// The `carried` of each task's next period.
    carried: Table<TaskId, u64>,
}

#[derive(Clone, Copy)]
struct Edit {
    task: TaskId,
    began: Time,
    /// Merges up to this moment have been dealt with.
    synced: Time,
    /// Unmerged work from earlier time boxes, which a conflict spoils too.
    carried: u64,
    due: Time,
    in_worktree: bool,
}

/// What a period's beginning and end need from the run.
pub struct Context<'a> {
    pub setup: &'a Setup,
    pub world: &'a World,
    pub now: Time,
    pub random: &'a mut Random,
    pub meter: &'a mut Meter,
}

impl Merges {
    /// Gives nothing if no task has files.
    pub fn new(setup: &Setup) -> Option<Self> {
        let mut numbers = BTreeMap::new();
        let mut files = Table::default();
        for task in setup.scenario.graph.tasks.iter() {
            let number = |path| {
                let next = numbers.len();
                *numbers.entry(path).or_insert(next)
            };
            let mut own: Vec<_> = task.definition.files.iter().map(number).collect();
            own.sort_unstable();
            own.dedup();
            files.push(own);
        }
        (!numbers.is_empty()).then(|| Self {
            files,
            last_merges: vec![None; numbers.len()],
            edits: setup.team.slots.map(|_| None),
            carried: setup.tasks.map(|_| 0),
        })
    }

    pub fn clear(&mut self) {
        self.last_merges.fill(None);
        self.edits.iter_mut().for_each(|edit| *edit = None);
        self.carried.iter_mut().for_each(|work| *work = 0);
    }

    pub fn begin(&mut self, slot: SlotId, due: Time, context: &mut Context) {
        let Context {
            setup, world, now, ..
        } = *context;
        let (task, state) = (world.slots[slot].task, world.slots[slot].state);
        self.edits[slot] =
            (setup.teamwork.edits[state] && !self.files[task].is_empty()).then(|| {
                let has_worktree = engine::has_worktree(setup, world, slot);
                let escapes = has_worktree
                    && context.random.below(100)
                        < setup.scenario.circumstances.escapes_percent.into();
                context.meter.totals.escaped_edits += u64::from(escapes);
                Edit {
                    task,
                    began: now,
                    synced: now,
                    carried: std::mem::take(&mut self.carried[task]),
                    due,
                    in_worktree: has_worktree && !escapes,
                }
            });
    }

    /// Merges the slot's files, or says when it can try again.
    #[inline(never)]
    pub fn end(&mut self, slot: SlotId, context: &mut Context) -> Option<Time> {
        let edit = self.edits[slot]?;
        let agent = context.setup.team.slots[slot].agent;
        let later = match self.turn_to_merge(edit, context) {
            Some(turn) => {
                context.meter.coordinate(turn - context.now);
                Some(Edit { due: turn, ..edit })
            }
            None => self.resolve(edit, agent, context),
        };
        self.edits[slot] = later;
        if later.is_none() {
            self.files[edit.task]
                .iter()
                .for_each(|&file| self.last_merges[file] = Some((context.now, agent)));
        }
        later.map(|edit| edit.due)
    }

    /// Stops the slot's period without merging it. Gives the work that its conflicts so far add.
    pub fn interrupt(&mut self, slot: SlotId, context: &mut Context) -> u64 {
        let Some(edit) = self.edits[slot].take() else {
            return 0;
        };
        let agent = context.setup.team.slots[slot].agent;
        if let Some(lengthened) = self.resolve(edit, agent, context) {
            return lengthened.due - context.now;
        }
        self.carried[edit.task] = edit.carried + (context.now - edit.synced);
        0
    }

    /// When the branches that began earlier on the same files are due, if it has to wait for them.
    fn turn_to_merge(&self, edit: Edit, context: &Context) -> Option<Time> {
        if !edit.in_worktree
            || context.setup.scenario.circumstances.merge_order != MergeOrder::AsStarted
        {
            return None;
        }
        let at_work = self
            .edits
            .entries()
            .filter(|&(slot, _)| context.world.slots[slot].activity == Activity::Working);
        let ahead = at_work.filter_map(|(_, other)| *other).filter(|other| {
            let shares_file = self.files[other.task]
                .iter()
                .any(|file| self.files[edit.task].contains(file));
            other.in_worktree && other.began < edit.began && other.due >= context.now && shares_file
        });
        ahead.map(|other| other.due.saturating_add(1)).max()
    }

    /// The period, lengthened by its conflicts, if it has any.
    fn resolve(&self, edit: Edit, agent: AgentId, context: &mut Context) -> Option<Edit> {
        let merges = self.files[edit.task]
            .iter()
            .filter_map(|&file| self.last_merges[file]);
        let conflicts = merges.filter(|&(time, by)| time > edit.synced && by != agent);
        let (latest, _) = conflicts.clone().max()?;
        context.meter.totals.merge_conflicts += conflicts.clone().count() as u64;
        let rework = match edit.in_worktree {
            true => conflicts
                .map(|_| {
                    context
                        .random
                        .millis(context.setup.scenario.circumstances.resolve)
                })
                .sum(),
            false => edit.carried + (latest - edit.synced),
        };
        context.meter.rework(rework);
        Some(Edit {
            synced: context.now,
            carried: 0,
            due: context.now.saturating_add(rework),
            ..edit
        })
    }
}
