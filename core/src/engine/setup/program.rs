//! A protocol's steps, grouped into stages. Other agents can act only between two stages.

use std::collections::BTreeSet;

use crate::compile::{Action, Effect, Machine, RoleId, Scenario};
use crate::engine::setup::teamwork::Teamwork;
use crate::model::{
    Audience, Duration, DurationRange, Keyword, Scope, Step, Steps, define_keywords,
};

define_keywords! {
    Operation as "operation" {
        /// Every change to a task that the agent does not hold.
        Claim = "claim",
        /// Every change that the holder makes.
        Update = "update",
        Assign = "assign",
        Create = "create",
    }
}

#[derive(Debug)]
pub struct Program {
    /// In the order of `Operation::ALL`. One that the scenario never uses has no stages.
    operations: [Vec<Stage>; Operation::ALL.len()],
    /// What a holder remembers from one operation to the next.
    pub registers_of_holder: Registers,
    /// Whether some stage is a `wait`.
    pub has_waits: bool,
    /// For each scope of lock, the lengths of its `stale after` clauses, shortest first.
    patience: [Vec<Duration>; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub instructions: Vec<Instruction>,
    /// The length of a `wait`. Every other stage takes one step on the store.
    pub wait: Option<DurationRange>,
    /// The locks that it must get before it can run.
    pub locks: Vec<(Scope, Option<Duration>)>,
    /// The locks that the agent has when it begins.
    pub locks_held: Vec<Scope>,
    /// The locks to give back if it ends in a refusal.
    pub locks_to_free: Vec<Scope>,
    /// The registers that a later stage reads. The rest are dropped.
    pub registers_kept: Registers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Carries the registers that it must work out.
    Read(Scope, Registers),
    Check,
    RequireMine,
    RequireCurrent,
    RequireUnchanged(Scope),
    /// The first half of a write in place.
    Truncate(Scope),
    Write(Scope),
    Lock(Scope),
    Unlock(Scope),
    Tell(Audience<RoleId>),
}

/// What an agent remembers between stages, one bit for each fact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(pub u8);

impl Registers {
    pub const NONE: Self = Self(0);
    /// The rules would have refused the request at the last read.
    pub const REFUSED: Self = Self(1);
    /// They would have refused it only because of an arbitrary pick of their own.
    pub const UNLUCKY: Self = Self(1 << 1);
    pub const MINE: Self = Self(1 << 2);
    pub const CURRENT: Self = Self(1 << 3);
    /// These two stand in for version numbers, which would make the world infinite.
    pub const UNCHANGED_SINCE_READ: Self = Self(1 << 4);
    pub const UNCHANGED_SINCE_WRITE: Self = Self(1 << 5);
    /// It has a copy of the whole store.
    pub const COPIED_ALL: Self = Self(1 << 6);

    pub fn has(self, registers: Self) -> bool {
        self.0 & registers.0 != 0
    }

    pub const fn with(self, registers: Self) -> Self {
        Self(self.0 | registers.0)
    }

    pub fn without(self, registers: Self) -> Self {
        Self(self.0 & !registers.0)
    }

    pub fn only(self, registers: Self) -> Self {
        Self(self.0 & registers.0)
    }

    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl Program {
    pub fn new(scenario: &Scenario, teamwork: &Teamwork) -> Self {
        let (protocol, machine) = (&scenario.protocol, &scenario.machine);
        let assign = protocol.assign.as_ref().unwrap_or(&protocol.claim);
        let one_write = || {
            vec![Stage {
                instructions: vec![Instruction::Write(Scope::Task)],
                ..Stage::default()
            }]
        };
        let create = || {
            protocol
                .create
                .as_ref()
                .map_or_else(one_write, |steps| stages(steps, machine))
        };
        let mut program = Self {
            operations: [
                stages(&protocol.claim, machine),
                stages(&protocol.update, machine),
                if teamwork.assigns {
                    stages(assign, machine)
                } else {
                    Vec::new()
                },
                if teamwork.creates {
                    create()
                } else {
                    Vec::new()
                },
            ],
            registers_of_holder: Registers::NONE,
            has_waits: false,
            patience: Default::default(),
        };
        let has_waits = program.all_stages().any(|stage| stage.wait.is_some());
        program.has_waits = has_waits;
        program.patience = [Scope::Task, Scope::All].map(|scope| {
            let locks = program
                .all_stages()
                .flat_map(|stage| stage.locks.iter().copied())
                .chain(action_locks(machine));
            let lengths = locks.filter_map(|lock| lock.1.filter(|_| lock.0 == scope));
            lengths.collect::<BTreeSet<_>>().into_iter().collect()
        });
        program.registers_of_holder =
            Registers::UNCHANGED_SINCE_WRITE.only_if(program.uses(Instruction::RequireCurrent));
        for stages in &mut program.operations {
            mark_registers(stages, program.registers_of_holder);
            mark_locks(stages);
        }
        program
    }

    pub fn stages(&self, operation: Operation) -> &[Stage] {
        &self.operations[operation as usize]
    }

    pub fn patience(&self, scope: Scope) -> &[Duration] {
        &self.patience[scope as usize]
    }

    pub fn all_stages(&self) -> impl Iterator<Item = &Stage> {
        self.operations.iter().flatten()
    }

    /// False if an assignment is only a message.
    pub fn assign_writes(&self) -> bool {
        self.stages(Operation::Assign).iter().any(Stage::writes)
    }

    /// Whether an agent about to run this stage of `create` has read the ids, and not yet written.
    pub fn has_read_ids(&self, stage: u16) -> bool {
        let done = &self.stages(Operation::Create)[..usize::from(stage)];
        let mut instructions = done.iter().flat_map(|stage| &stage.instructions);
        instructions.any(|instruction| matches!(instruction, Instruction::Read(..)))
            && !done.iter().any(Stage::writes)
    }

    pub fn sends_messages(&self) -> bool {
        let mut instructions = self.all_stages().flat_map(|stage| &stage.instructions);
        instructions.any(|instruction| matches!(instruction, Instruction::Tell(_)))
    }

    pub fn uses(&self, instruction: Instruction) -> bool {
        self.all_stages()
            .any(|stage| stage.instructions.contains(&instruction))
    }

    pub fn checks(&self, operation: Operation) -> bool {
        self.stages(operation).iter().any(Stage::checks)
    }

    /// Whether the operation asks the rules before it does anything that others can see.
    pub fn checks_first(&self, operation: Operation) -> bool {
        let first = self
            .stages(operation)
            .first()
            .filter(|stage| stage.locks_held.is_empty());
        first.is_some_and(|stage| {
            matches!(
                stage.instructions[..],
                [Instruction::Read(..), Instruction::Check, ..]
            )
        })
    }

    /// Whether a holder has the lock while it works: the update begins with it.
    pub fn keeps_through_work(&self, scope: Scope) -> bool {
        let first = self.stages(Operation::Update).first();
        first.is_some_and(|stage| stage.locks_held.contains(&scope))
    }

    pub fn reads_all(&self, operation: Operation) -> bool {
        let stages = self.stages(operation).iter();
        let mut instructions = stages.flat_map(|stage| &stage.instructions);
        instructions.any(|instruction| matches!(instruction, Instruction::Read(Scope::All, _)))
    }

    /// Whether the operation can collide with one on another task.
    pub fn touches_all(&self, operation: Operation) -> bool {
        let mut instructions = self
            .stages(operation)
            .iter()
            .flat_map(|stage| &stage.instructions);
        instructions.any(|instruction| {
            use Instruction::{Lock, Read, Write};
            matches!(
                instruction,
                Read(Scope::All, _) | Write(Scope::All) | Lock(Scope::All)
            )
        })
    }
}

impl Stage {
    fn checks(&self) -> bool {
        self.instructions.contains(&Instruction::Check)
    }

    pub fn writes(&self) -> bool {
        self.instructions
            .iter()
            .any(|instruction| matches!(instruction, Instruction::Write(_)))
    }

    fn add(&mut self, step: &Step, machine: &Machine) {
        let instruction = match *step {
            Step::Read(scope) => Instruction::Read(scope, Registers::NONE),
            Step::Check => Instruction::Check,
            Step::RequireMine => Instruction::RequireMine,
            Step::RequireCurrent => Instruction::RequireCurrent,
            Step::Unlock(scope) => Instruction::Unlock(scope),
            Step::Lock { scope, stale_after } => {
                self.locks.push((scope, stale_after));
                Instruction::Lock(scope)
            }
            Step::Write {
                scope,
                if_unchanged,
                in_place,
            } => {
                self.instructions
                    .extend(if_unchanged.then_some(Instruction::RequireUnchanged(scope)));
                if in_place {
                    Instruction::Truncate(scope)
                } else {
                    Instruction::Write(scope)
                }
            }
            Step::Tell(Audience::Assignee) => Instruction::Tell(Audience::Assignee),
            Step::Tell(Audience::All) => Instruction::Tell(Audience::All),
            Step::Tell(Audience::Role(ref name)) => {
                let role = machine.roles.find(|role| role.name == name.value);
                Instruction::Tell(Audience::Role(
                    role.expect("loading has checked the protocol's roles"),
                ))
            }
            Step::Wait(length) => return self.wait = Some(length),
            Step::Atomic(ref steps) => {
                return steps.iter().for_each(|step| self.add(&step.value, machine));
            }
        };
        self.instructions.push(instruction);
    }
}

/// The `lock` steps of the workflow's actions, each with its `stale after`.
pub fn action_locks(machine: &Machine) -> impl Iterator<Item = (Scope, Option<Duration>)> {
    let effects = machine.actions.iter().flat_map(Action::effects);
    effects.filter_map(|effect| match *effect {
        Effect::Lock(scope, stale_after) => Some((scope, stale_after)),
        _ => None,
    })
}

fn stages(steps: &Steps, machine: &Machine) -> Vec<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    for step in steps.iter().map(|step| &step.value) {
        let takes_no_time = matches!(step, Step::Check | Step::RequireMine | Step::RequireCurrent);
        let mut stage = stages.pop_if(|_| takes_no_time).unwrap_or_default();
        stage.add(step, machine);
        stages.push(stage);
        if let Step::Write {
            scope,
            in_place: true,
            ..
        } = *step
        {
            let instructions = vec![Instruction::Write(scope)];
            stages.push(Stage {
                instructions,
                ..Stage::default()
            });
        }
    }
    stages
}

/// Works backwards to find which registers are still wanted at each point.
fn mark_registers(stages: &mut [Stage], always: Registers) {
    let mut wanted = always;
    for stage in stages.iter_mut().rev() {
        stage.registers_kept = wanted;
        for instruction in stage.instructions.iter_mut().rev() {
            wanted = match instruction {
                Instruction::Check => wanted.with(Registers::REFUSED).with(Registers::UNLUCKY),
                Instruction::RequireMine => wanted.with(Registers::MINE),
                Instruction::RequireCurrent => wanted.with(Registers::CURRENT),
                Instruction::RequireUnchanged(Scope::Task) => {
                    wanted.with(Registers::UNCHANGED_SINCE_READ)
                }
                Instruction::RequireUnchanged(Scope::All) | Instruction::Write(Scope::All) => {
                    wanted.with(Registers::COPIED_ALL)
                }
                Instruction::Read(scope, registers) => {
                    let older_copy = wanted
                        .only(Registers::COPIED_ALL)
                        .only_if(*scope == Scope::Task);
                    *registers = wanted.without(always).without(older_copy);
                    always.with(older_copy)
                }
                _ => wanted,
            };
        }
    }
}

/// A refusal frees the locks that the operation has taken, and those that it would have given
/// back for an earlier operation.
fn mark_locks(stages: &mut [Stage]) {
    for scope in [Scope::Task, Scope::All] {
        let is_held_after = |instruction: &Instruction| match *instruction {
            Instruction::Lock(locked) if locked == scope => Some(true),
            Instruction::Unlock(unlocked) if unlocked == scope => Some(false),
            _ => None,
        };
        let mut instructions = stages.iter().flat_map(|stage| &stage.instructions);
        let mut held = instructions.find_map(is_held_after) == Some(false);
        for stage in stages.iter_mut() {
            stage.locks_held.extend(held.then_some(scope));
            let mut held_at_refusal = false;
            for instruction in &stage.instructions {
                let after = is_held_after(instruction);
                held_at_refusal |= held && after.is_none();
                held = after.unwrap_or(held);
            }
            stage.locks_to_free.extend(held_at_refusal.then_some(scope));
        }
    }
}
