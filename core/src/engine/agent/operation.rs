//! Runs the stages of a protocol's operations.

use crate::compile::{StateId, TaskId};
use crate::engine::agent::{self, affinity, assignment, choices, creation, messages, work};
use crate::engine::setup::program::{Instruction, Registers};
use crate::engine::store::rules::{Refusal, Rules, Store, Verb};
use crate::engine::store::write::write_back;
use crate::engine::store::{self, locks};
use crate::engine::{
    Abort, Activity, Cell, Event, EvidenceSet, Holder, Observer, Operation, Record, Slot, SlotId,
};
use crate::engine::{Turn, View};
use crate::model::{Kind, Scope};

pub fn run_stage(turn: &mut Turn<impl Observer>, id: SlotId, operation: Operation, number: u16) {
    let stages = turn.setup.program.stages(operation);
    let stage = &stages[usize::from(number)];
    for &instruction in &stage.instructions {
        if let Err(abort) = run(turn, id, operation, instruction) {
            return refuse(turn, id, operation, number, abort);
        }
    }
    let slot = keep_registers(turn, id, stage.registers_kept);
    if usize::from(number) + 1 < stages.len() {
        slot.activity = Activity::Operating(operation, number + 1);
    } else {
        forget_request(slot);
        end(turn, id, operation);
    }
}

#[inline]
fn run(
    turn: &mut Turn<impl Observer>,
    id: SlotId,
    operation: Operation,
    instruction: Instruction,
) -> Result<(), Abort> {
    let (task, registers) = (turn.world.slots[id].task, turn.world.slots[id].registers);
    let unless = |condition: bool, abort| if condition { Ok(()) } else { Err(abort) };
    match instruction {
        Instruction::RequireUnchanged(Scope::Task) if operation == Operation::Create => {
            unless(turn.world.slots[id].displaced.is_none(), Abort::Changed)?;
        }
        Instruction::Read(scope, mut wanted) => {
            if operation == Operation::Create {
                turn.world.slots[id].displaced = None;
                // The rules have nothing to say about a new task.
                wanted = wanted.without(Registers::REFUSED);
            }
            read(turn, id, scope, wanted)?;
        }
        Instruction::Check => check(turn, id)?,
        Instruction::RequireMine => unless(registers.has(Registers::MINE), Abort::NotMine)?,
        Instruction::RequireCurrent => {
            unless(registers.has(Registers::CURRENT), Abort::NotCurrent)?
        }
        Instruction::RequireUnchanged(Scope::Task) => {
            unless(
                registers.has(Registers::UNCHANGED_SINCE_READ),
                Abort::Changed,
            )?;
        }
        Instruction::RequireUnchanged(Scope::All) => {
            unless(stale_records(turn.view(), id).is_empty(), Abort::Changed)?
        }
        Instruction::Truncate(scope) => {
            set_half_written(turn, scope, task, true);
            turn.emit(Event::Truncated(scope));
        }
        Instruction::Write(Scope::Task) => write(turn, id, operation, Scope::Task),
        Instruction::Write(Scope::All) => write_all(turn, id, operation),
        Instruction::Tell(audience) => messages::send(turn, id, audience),
        Instruction::Lock(scope) => {
            let holder = Holder::Agent(turn.setup.team.slots[id].agent);
            locks::lock(turn, Cell::lock(scope, task), holder);
        }
        Instruction::Unlock(scope) => locks::unlock(turn, Cell::lock(scope, task)),
    }
    Ok(())
}

#[inline]
fn read(
    turn: &mut Turn<impl Observer>,
    id: SlotId,
    scope: Scope,
    wanted: Registers,
) -> Result<(), Abort> {
    let slot = turn.world.slots[id];
    let is_readable = match scope {
        Scope::Task => !turn.world.shared.half_written && !turn.world.tasks[slot.task].half_written,
        Scope::All => store::is_readable(turn.view()),
    };
    if !is_readable {
        return Err(Abort::Unreadable);
    }
    let record = turn.world.tasks[slot.task].record;
    turn.emit(Event::Read(scope, record));
    let mut found = Registers::UNCHANGED_SINCE_READ
        .with(Registers::COPIED_ALL)
        .with(Registers::MINE.only_if(record.owner == Some(turn.setup.team.slots[id].agent)))
        .with(Registers::CURRENT.only_if(slot.registers.has(Registers::UNCHANGED_SINCE_WRITE)));
    if wanted.has(Registers::REFUSED)
        && let Err(refusal) =
            assignment::judge(turn.view(), &choices::request(turn.view(), id, &slot))
    {
        found = found
            .with(Registers::REFUSED)
            .with(Registers::UNLUCKY.only_if(refusal == Refusal::Chance));
        turn.emit(Event::Objected(refusal));
    }
    if wanted.has(Registers::COPIED_ALL) {
        copy_store(turn, id);
    }
    turn.world.slots[id].registers = slot.registers.without(wanted).with(found.only(wanted));
    Ok(())
}

#[cold]
#[inline(never)]
fn copy_store(turn: &mut Turn<impl Observer>, id: SlotId) {
    let range = turn.world.copy_range(id);
    let copy = turn.world.copies.range_mut(range);
    for (copied, task) in copy.iter_mut().zip(turn.world.tasks.iter()) {
        *copied = task.record;
    }
}

fn check(turn: &mut Turn<impl Observer>, id: SlotId) -> Result<(), Abort> {
    let slot = turn.world.slots[id];
    if !slot.registers.has(Registers::REFUSED) {
        return Ok(());
    }
    let request = choices::request(turn.view(), id, &slot);
    turn.setup.rules.commit_refusal(turn, &request);
    Err(if slot.registers.has(Registers::UNLUCKY) {
        Abort::Chance
    } else {
        Abort::Check
    })
}

#[cold]
#[inline(never)]
fn write_all(turn: &mut Turn<impl Observer>, id: SlotId, operation: Operation) {
    let (copies, task) = (stale_records(turn.view(), id), turn.world.slots[id].task);
    write_back(turn, copies, task, |turn| {
        write(turn, id, operation, Scope::All)
    });
}

#[inline(always)]
fn write(turn: &mut Turn<impl Observer>, id: SlotId, operation: Operation, scope: Scope) {
    set_half_written(turn, scope, turn.world.slots[id].task, false);
    if operation == Operation::Create {
        return creation::create(turn, id);
    }
    let request = choices::request(turn.view(), id, &turn.world.slots[id]);
    turn.mover = request.subject();
    turn.setup.rules.commit(turn, &request);
    let record = turn.world.tasks[request.task].record;
    let slot = &mut turn.world.slots[id];
    (slot.state, slot.evidence) = (record.state, record.evidence);
    slot.registers = slot.registers.with(Registers::UNCHANGED_SINCE_WRITE);
    match (request.verb, record.owner) {
        // Whatever steps are left, it knows that the task is no longer its own.
        (Verb::Release, _) => slot.holds = false,
        (Verb::Assign, owner) => {
            slot.holds = false;
            owner
                .into_iter()
                .for_each(|assignee| affinity::keep(turn, assignee, request.task));
        }
        (Verb::Claim, Some(owner)) => {
            affinity::keep(turn, owner, request.task);
            if request.from == record.state {
                assignment::miss_prompts(turn, id);
            }
        }
        _ => {}
    }
}

fn set_half_written(
    turn: &mut Turn<impl Observer>,
    scope: Scope,
    task: TaskId,
    half_written: bool,
) {
    match scope {
        Scope::Task => turn.world.set_half_written(task, half_written),
        Scope::All => turn.world.shared.half_written = half_written,
    }
}

/// Drops the slot's other registers, and gives the slot.
#[inline]
pub fn keep_registers<'a>(
    turn: &'a mut Turn<impl Observer>,
    id: SlotId,
    kept: Registers,
) -> &'a mut Slot {
    let registers = turn.world.slots[id].registers;
    if registers.without(kept).has(Registers::COPIED_ALL) {
        drop_copy(turn, id);
    }
    let slot = &mut turn.world.slots[id];
    slot.registers = registers.only(kept);
    slot
}

#[cold]
#[inline(never)]
fn drop_copy(turn: &mut Turn<impl Observer>, id: SlotId) {
    let copy = turn.world.copy_range(id);
    turn.world.copies.range_mut(copy).fill(Record::default());
}

#[inline]
fn end(turn: &mut Turn<impl Observer>, id: SlotId, operation: Operation) {
    turn.emit(Event::Ended(operation));
    let slot = &turn.world.slots[id];
    let works = || choices::works_in(turn.view(), id, slot.state);
    let is_waiting = || turn.setup.machine().states[slot.state].kind == Kind::Waiting;
    match operation {
        Operation::Create => creation::create_or_choose(turn, id),
        Operation::Update if slot.holds && works() => work::start_work(turn, id),
        Operation::Claim if works() => {
            agent::take(turn, id);
            work::start_work(turn, id);
        }
        // It has brought the task nearer to being claimed, and goes on with it if it can.
        Operation::Claim if is_waiting() && !turn.setup.agents_stray => agent::choose(turn, id),
        Operation::Claim | Operation::Update | Operation::Assign => agent::let_go(turn, id),
    }
}

fn forget_request(slot: &mut Slot) {
    (slot.target, slot.assignee, slot.rules_pick, slot.displaced) =
        (StateId::default(), None, 0, None);
}

#[inline(never)]
fn refuse(
    turn: &mut Turn<impl Observer>,
    id: SlotId,
    operation: Operation,
    number: u16,
    abort: Abort,
) {
    turn.emit(Event::Refused(abort));
    forget_request(&mut turn.world.slots[id]);
    keep_registers(
        turn,
        id,
        Registers::UNCHANGED_SINCE_WRITE.only_if(turn.world.slots[id].holds),
    );
    // What it gave is spent. A holder that waits will read its task again.
    let slot = &mut turn.world.slots[id];
    slot.evidence = match abort {
        Abort::Chance => turn.world.tasks[slot.task].record.evidence,
        _ if operation == Operation::Create => slot.evidence,
        _ => EvidenceSet::default(),
    };
    // Two registers carry the decision across the step that frees the locks.
    let afterwards = match abort {
        Abort::Chance => Registers::UNLUCKY,
        Abort::NotMine | Abort::NotCurrent => Registers::REFUSED,
        Abort::Check | Abort::Changed | Abort::Unreadable => Registers::NONE,
    };
    let slot = &mut turn.world.slots[id];
    slot.registers = slot.registers.with(afterwards);
    if turn.setup.program.stages(operation)[usize::from(number)]
        .locks_to_free
        .is_empty()
    {
        recover(turn, id, operation);
    } else {
        slot.activity = Activity::Unlocking(operation, number);
    }
}

pub fn free_locks(turn: &mut Turn<impl Observer>, id: SlotId, operation: Operation, number: u16) {
    for &scope in &turn.setup.program.stages(operation)[usize::from(number)].locks_to_free {
        locks::unlock(turn, Cell::lock(scope, turn.world.slots[id].task));
    }
    recover(turn, id, operation);
}

/// After a refusal an agent tries again if that was bad luck, waits if the task is still its
/// own, and otherwise gives the task up.
fn recover(turn: &mut Turn<impl Observer>, id: SlotId, operation: Operation) {
    let slot = turn.world.slots[id];
    keep_registers(turn, id, Registers::UNCHANGED_SINCE_WRITE);
    if slot.registers.has(Registers::UNLUCKY) {
        agent::choose(turn, id);
    } else if operation == Operation::Create && !slot.registers.has(Registers::REFUSED) {
        creation::create_or_choose(turn, id);
    } else if slot.holds
        && !slot.registers.has(Registers::REFUSED)
        && choices::still_owns(turn.view(), id)
    {
        turn.world.slots[id].activity = Activity::Waiting;
    } else {
        agent::abandon(turn, id);
    }
}

/// The records in a slot's copy of the store that have changed since.
fn stale_records(view: View, id: SlotId) -> Vec<(TaskId, Record)> {
    let copy = view.world.copies.rows()[view.world.copy_range(id)]
        .iter()
        .copied();
    let copied = view.world.tasks.ids().zip(copy);
    copied
        .filter(|&(task, record)| view.record(task) != record)
        .collect()
}
