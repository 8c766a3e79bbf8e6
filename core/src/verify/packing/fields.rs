//! The one declaration of how each field of the world is packed and renamed.
//!
//! To add a field, name it in the `let` that takes its struct apart, and show it to the visitor:
//! with `agent` or `task` if it holds such an id, and otherwise with `plain`. Give it no bits in a
//! scenario that does not use it. A value that does not fit its width is a panic, never a misread.
//! Show every field that can differ between two rows, since an unpacked row is cached and may be
//! copied to any other place in its table.

use std::slice;

use super::layout::Per;
use super::width::Width;
use crate::compile::{StateId, TaskId};
use crate::engine::Touched;
use crate::engine::{Activity, AgentId, EvidenceSet, Health, Operation, Record, Setup, World};
use crate::engine::{
    AgentState, Holder, Instruction, Layout, Registers, UnderWay, Values, agent_of, number_of,
};
use crate::engine::{Attention, Message, Shared, Slot, Task};
use crate::model::{Audience, Delivery, Fault, Keyword, Kind, Scope};
use crate::table::Id;

pub type Rows<'a, T> = (&'a mut [T], &'a mut Touched);

/// What a table holds.
pub trait Row: Copy + Send + 'static {}

impl<T: Copy + Send + 'static> Row for T {}

/// Packs, unpacks or measures the tables that it is shown.
pub trait TableVisitor {
    type RowVisitor<'r>: Visitor;

    /// A visitor that changes a row adds it to the touched ones.
    fn table<T: Row>(
        &mut self,
        per: Per,
        rows: Rows<T>,
        visit_row: impl Fn(&mut T, &mut Self::RowVisitor<'_>),
    );
}

/// Does the same for the fields of one row.
pub trait Visitor {
    /// A field that stays as it is when agents and tasks are renamed.
    fn plain<T: Plain>(&mut self, field: &mut T, width: Width);
    fn agent(&mut self, field: &mut Option<AgentId>, width: Width);
    fn task(&mut self, field: &mut Option<TaskId>, width: Width);
}

/// How many bits each kind of field needs in one scenario.
#[derive(Debug)]
pub struct Widths {
    agent: Width,
    task: Width,
    state: Width,
    evidence: Width,
    activity: Width,
    rules_pick: Width,
    health: Width,
    /// The faults that have a budget, by their place in `Fault::ALL`.
    faults: Vec<(usize, Width)>,
    attention: Width,
    assignee: Width,
    message: Width,
    created: Width,
    displaced: Width,
    prompts: Width,
    omission: Width,
    task_lock: Width,
    store_lock: Width,
    task_half_written: Width,
    store_half_written: Width,
    system_lock: Width,
    action: Width,
    action_stage: Width,
    cleared: Width,
    /// Of a task, of the store and of an agent.
    variables: [Layout; 3],
    /// For a task and for the team.
    stages: [Layout; 2],
}

impl Widths {
    pub fn new(setup: &Setup) -> Self {
        let (machine, program) = (setup.machine(), &setup.program);
        let protocol = &setup.scenario.protocol;
        let agent = Width::up_to(setup.team.agents.len());
        let lock = |scope| agent.only_if(setup.uses_lock(scope));
        let half_written = |scope| Width::FLAG.only_if(program.uses(Instruction::Truncate(scope)));
        let [crashes, stalls] = [Fault::Crash, Fault::Stall].map(|fault| setup.budget(fault));
        // All that the rules ever pick is one of these.
        let active = machine.states.iter().filter(|it| it.kind == Kind::Active);
        let (variables, actions) = (&setup.variables, &setup.actions);
        let stages = actions
            .plans
            .iter()
            .map(|plan| plan.stages.len() - 1)
            .max()
            .unwrap_or(0);
        let faults = (Fault::ALL.iter()).map(|&it| Width::up_to(setup.budget_of_steps(it).into()));
        Self {
            agent,
            task: Width::up_to(setup.tasks.len()),
            state: Width::up_to(machine.states.len() - 1),
            evidence: Width::of_bits(machine.evidence.len()),
            activity: activity_width(setup),
            rules_pick: Width::up_to(active.count().saturating_sub(1)),
            health: Width::of_bits(2).only_if(crashes > 0 || stalls > 0),
            faults: faults.enumerate().filter(|(_, it)| it.bits > 0).collect(),
            attention: Width::of_bits(2).only_if(!protocol.wake.by_polling),
            assignee: agent.only_if(setup.teamwork.assigns),
            message: agent.only_if(program.uses(Instruction::Tell(Audience::Assignee))),
            created: Width::FLAG.only_if(setup.teamwork.creates),
            displaced: Width::up_to(setup.tasks.len()).only_if(setup.teamwork.creates),
            prompts: Width::FLAG.only_if(protocol.prompts != Delivery::Assignee),
            omission: Width::FLAG.only_if(setup.budget(Fault::SkipStep) > 0),
            task_lock: lock(Scope::Task),
            store_lock: lock(Scope::All),
            task_half_written: half_written(Scope::Task),
            store_half_written: half_written(Scope::All),
            system_lock: Width::FLAG.only_if(stages > 0),
            action: Width::up_to(actions.plans.len()),
            action_stage: Width::up_to(stages),
            cleared: Width::of_bits(variables.bits.iter().filter(|&&it| it != 0).count()),
            variables: [&variables.of_task, &variables.of_store, &variables.of_agent]
                .map(Layout::clone),
            stages: [&actions.task_stages, &actions.team_stages].map(Layout::clone),
        }
    }
}

/// Shows every table of the world.
#[inline(always)]
pub fn visit(world: &mut World, widths: &Widths, visitor: &mut impl TableVisitor) {
    let World {
        tasks,
        slots,
        health,
        attention,
        agents,
        stages,
        cells,
        shared,
        copies,
        index: _,
        cleared_reads: _,
    } = world;
    visitor.table(Per::Task, tasks.parts_mut(), |row, visitor| {
        visit_task(row, widths, visitor);
    });
    visitor.table(Per::Agent, health.parts_mut(), |row, visitor| {
        visitor.plain(row, widths.health);
    });
    visitor.table(Per::Agent, attention.parts_mut(), |row, visitor| {
        visitor.plain(row, widths.attention);
    });
    visitor.table(Per::Agent, agents.parts_mut(), |row, visitor| {
        visit_agent(row, widths, visitor);
    });
    visitor.table(Per::Task, stages.parts_mut(), |row, visitor| {
        visit_values(row, &widths.stages[0], visitor);
    });
    visitor.table(Per::Slot, slots.parts_mut(), |row, visitor| {
        visit_slot(row, widths, visitor);
    });
    let mut untracked = Touched::ALL;
    let shared = (slice::from_mut(shared), &mut untracked);
    visitor.table(Per::World, shared, |row, visitor| {
        visit_shared(row, widths, visitor);
    });
    visitor.table(Per::World, cells.parts_mut(), |row, visitor| {
        visitor.agent(row, widths.agent);
    });
    visitor.table(Per::SlotAndTask, copies.parts_mut(), |row, visitor| {
        visit_record(row, widths, visitor);
    });
}

#[inline(always)]
fn visit_task(task: &mut Task, widths: &Widths, visitor: &mut impl Visitor) {
    let Task {
        record,
        lock,
        half_written,
        message: Message { to, is_read },
        ever_created,
        ever_finished,
        ever_completed,
        cleared,
    } = task;
    visit_record(record, widths, visitor);
    visit_lock(lock, [widths.task_lock, widths.system_lock], visitor);
    visitor.plain(half_written, widths.task_half_written);
    visitor.agent(to, widths.message);
    visitor.plain(is_read, Width::FLAG.only_if(widths.message.bits > 0));
    visitor.plain(ever_created, widths.created);
    visitor.plain(ever_finished, Width::FLAG);
    visitor.plain(ever_completed, Width::FLAG);
    visitor.plain(cleared, widths.cleared);
}

#[inline(always)]
fn visit_record(record: &mut Record, widths: &Widths, visitor: &mut impl Visitor) {
    let Record {
        state,
        owner,
        evidence,
        values,
        is_absent,
    } = record;
    visitor.plain(is_absent, widths.created);
    visitor.plain(state, widths.state);
    visitor.agent(owner, widths.agent);
    visitor.plain(evidence, widths.evidence);
    visit_values(values, &widths.variables[0], visitor);
}

/// The declarations say how wide each field is, and which of them name agents.
#[inline(always)]
fn visit_values(values: &mut Values, layout: &Layout, visitor: &mut impl Visitor) {
    for &field in &layout.fields {
        let (mut number, width) = (values.get(field), Width::of_bits(field.bits as usize));
        if field.names_agent {
            let mut agent = agent_of(number);
            visitor.agent(&mut agent, width);
            number = number_of(agent);
        } else {
            visitor.plain(&mut number, width);
        }
        values.set(field, number);
    }
}

#[inline(always)]
fn visit_lock(
    lock: &mut Option<Holder>,
    [agent_width, system_width]: [Width; 2],
    visitor: &mut impl Visitor,
) {
    let (mut agent, mut is_system) = (lock.and_then(Holder::agent), *lock == Some(Holder::System));
    visitor.agent(&mut agent, agent_width);
    visitor.plain(&mut is_system, system_width);
    *lock = agent
        .map(Holder::Agent)
        .or(is_system.then_some(Holder::System));
}

fn visit_agent(agent: &mut AgentState, widths: &Widths, visitor: &mut impl Visitor) {
    let AgentState { values, under_way } = agent;
    visit_values(values, &widths.variables[2], visitor);
    // No run under way is at stage 0.
    let (mut action, mut task, mut stage) = under_way.map_or((0, None, 0), |it| {
        (it.action.index() as u32, it.task, it.stage)
    });
    visitor.plain(&mut action, widths.action);
    visitor.task(&mut task, widths.task);
    visitor.plain(&mut stage, widths.action_stage);
    let action = Id::from_index(action as usize);
    *under_way = (stage > 0).then_some(UnderWay {
        action,
        task,
        stage,
    });
}

#[inline(always)]
fn visit_slot(slot: &mut Slot, widths: &Widths, visitor: &mut impl Visitor) {
    // A slot without a task has zero in that field, which must not be renamed.
    let mut dealt_with = slot.task();
    let Slot {
        activity,
        task,
        holds,
        state,
        evidence,
        target,
        rules_pick,
        registers,
        assignee,
        displaced,
        lacks_prompts,
        omits_evidence,
    } = slot;
    visitor.plain(activity, widths.activity);
    visitor.task(&mut dealt_with, widths.task);
    *task = dealt_with.unwrap_or_default();
    visitor.plain(holds, Width::FLAG);
    visitor.plain(state, widths.state);
    visitor.plain(evidence, widths.evidence);
    visitor.plain(target, widths.state);
    visitor.plain(rules_pick, widths.rules_pick);
    visitor.plain(registers, Width::BYTE);
    visitor.agent(assignee, widths.assignee);
    visitor.task(displaced, widths.displaced);
    visitor.plain(lacks_prompts, widths.prompts);
    visitor.plain(omits_evidence, widths.omission);
}

#[inline(always)]
fn visit_shared(shared: &mut Shared, widths: &Widths, visitor: &mut impl Visitor) {
    let Shared {
        lock,
        half_written,
        values,
        stages,
        faults_left,
    } = shared;
    visit_lock(lock, [widths.store_lock, widths.system_lock], visitor);
    visit_values(values, &widths.variables[1], visitor);
    visit_values(stages, &widths.stages[1], visitor);
    visitor.plain(half_written, widths.store_half_written);
    for &(fault, width) in &widths.faults {
        visitor.plain(&mut faults_left[fault], width);
    }
}

/// A value that can be written as a number and read back.
pub trait Plain: Copy + PartialEq + std::fmt::Debug {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! plain {
    ($($type:ty: |$value:ident| $to_bits:expr, |$bits:ident| $from_bits:expr;)+) => {$(
        impl Plain for $type {
            #[inline(always)]
            fn to_bits(self) -> u64 {
                let $value = self;
                $to_bits
            }

            #[inline(always)]
            fn from_bits($bits: u64) -> Self {
                $from_bits
            }
        }
    )+};
}

plain! {
    bool: |flag| flag.into(), |bits| bits != 0;
    u8: |number| number.into(), |bits| bits as u8;
    u32: |number| number.into(), |bits| bits as u32;
    u64: |number| number, |bits| bits;
    u16: |number| number.into(), |bits| bits as u16;
    Registers: |registers| registers.0.into(), |bits| Registers(bits as u8);
    EvidenceSet: |set| set.0, |bits| EvidenceSet(bits);
    StateId: |id| id.index() as u64, |bits| StateId::from_index(bits as usize);
    Attention: |attention| attention as u64,
        |bits| [Attention::Awake, Attention::Asleep, Attention::Woken, Attention::Detached][bits as usize];
    Health: |health| health as u64,
        |bits| [Health::Up, Health::Stalled, Health::Crashed][bits as usize];
}

/// How many variants `Activity` has.
const ACTIVITIES: u64 = 10;
const OPERATIONS: u64 = Operation::ALL.len() as u64;

fn activity_width(setup: &Setup) -> Width {
    let lengths = Operation::ALL.iter();
    let longest = lengths.map(|&each| setup.program.stages(each).len()).max();
    Width::up_to(longest.unwrap_or(1) * (OPERATIONS * ACTIVITIES) as usize - 1)
}

impl Plain for Activity {
    #[inline(always)]
    fn to_bits(self) -> u64 {
        let place = match self {
            Self::Operating(operation, stage) | Self::Unlocking(operation, stage) => {
                u64::from(stage) * OPERATIONS + operation as u64
            }
            _ => 0,
        };
        let variant = match self {
            Self::Looking => 0,
            Self::Choosing => 1,
            Self::Operating(..) => 2,
            Self::Unlocking(..) => 3,
            Self::Working => 4,
            Self::Waiting => 5,
            Self::Attaching => 6,
            Self::Asking => 7,
            Self::Awaiting => 8,
            Self::Marking => 9,
        };
        place * ACTIVITIES + variant
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        let place = bits / ACTIVITIES;
        let operation = Operation::ALL[(place % OPERATIONS) as usize];
        let stage = (place / OPERATIONS) as u16;
        match bits % ACTIVITIES {
            0 => Self::Looking,
            1 => Self::Choosing,
            2 => Self::Operating(operation, stage),
            3 => Self::Unlocking(operation, stage),
            4 => Self::Working,
            5 => Self::Waiting,
            6 => Self::Attaching,
            7 => Self::Asking,
            8 => Self::Awaiting,
            _ => Self::Marking,
        }
    }
}
