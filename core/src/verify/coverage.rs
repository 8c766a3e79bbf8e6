//! What happened anywhere in a search, so that a pass can say what it never put to the test.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::fusion::Fusion;
use super::waits::Withheld;
use crate::compile::{ActionId, Effect, GateId, State, StateId, TaskId, Transition};
use crate::engine::{
    self, Activity, Actor, Attendant, Event, Operation, Refusal, Setup, Timer, World,
};
use crate::model::{Enforcement, Fault, Keyword};
use crate::table::{Id, Table};
use crate::timing::{Permit, TimerKind};

/// A part of the scenario that played no part in any run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfired {
    State(StateId),
    /// No task passed it, and it refused no request. Agents may still have waited at it.
    Gate(GateId),
    /// A rejecting gate that tasks came to, each with its evidence.
    GateAlwaysMet(GateId),
    Stage(Operation, usize),
    /// No operation ever ended early.
    Refusal,
    /// There are several agents, and no state that two of them may hold.
    Rivalry,
    Timeout(TimerKind),
    Fault(Fault),
    Action(ActionId),
}

type Kinds = [bool; TimerKind::ALL.len()];

#[derive(Clone, Debug)]
pub struct Coverage {
    entered: FixedBitSet,
    /// Has a bit for each exit, from the one at its state's entry in `first_exits`.
    taken: FixedBitSet,
    first_exits: Table<StateId, usize>,
    began: FixedBitSet,
    /// The writes and whether each is a claim, if there are gates to come to.
    transitions: BTreeSet<(TaskId, StateId, StateId, bool)>,
    barred: FixedBitSet,
    /// For each operation, how many of its stages have run.
    stages: Vec<usize>,
    faults: FixedBitSet,
    pub refusal: bool,
    /// The kinds of timer that ran out, that did so doubtfully, and that were kept from it.
    expired: Kinds,
    doubtful: Kinds,
    ruled_out: Kinds,
    pub withheld: Withheld,
    pub fusion: Fusion,
    /// Whether some step came too late for a timeout that has to fire.
    pub has_late_step: bool,
    /// Whether a lease ran out before any fault, and whether some lease's holder waited for others.
    has_lapsed_without_fault: bool,
    pub has_holder_waited: bool,
}

impl Coverage {
    pub fn new(setup: &Setup) -> Self {
        let machine = setup.machine();
        let mut exits = 0;
        let first_exits = machine.states.map(|state| {
            exits += state.exits.len();
            exits - state.exits.len()
        });
        Self {
            taken: FixedBitSet::with_capacity(exits),
            first_exits,
            began: FixedBitSet::with_capacity(machine.actions.len()),
            entered: FixedBitSet::with_capacity(machine.states.len()),
            transitions: BTreeSet::new(),
            barred: FixedBitSet::with_capacity(machine.gates.len()),
            stages: vec![0; Operation::ALL.len()],
            faults: FixedBitSet::with_capacity(Fault::ALL.len()),
            refusal: false,
            expired: Kinds::default(),
            doubtful: Kinds::default(),
            ruled_out: Kinds::default(),
            withheld: Withheld::default(),
            fusion: Fusion::default(),
            has_late_step: false,
            has_lapsed_without_fault: false,
            has_holder_waited: false,
        }
    }

    /// Called with the world before the step.
    pub fn note_step(&mut self, setup: &Setup, world: &World, actor: Actor) {
        match actor {
            Actor::Slot(slot) => {
                if let Activity::Operating(operation, stage) = world.slots[slot].activity {
                    let run = &mut self.stages[operation as usize];
                    *run = (usize::from(stage) + 1).max(*run);
                }
            }
            Actor::Expiry(timer) => self.note_expiry(setup, world, timer),
            _ => self.faults.extend(actor.fault().map(|it| it as usize)),
        }
    }

    fn note_expiry(&mut self, setup: &Setup, world: &World, timer: Timer) {
        self.expired[TimerKind::of(timer) as usize] = true;
        if matches!(timer, Timer::Lease(_)) && is_faultless(setup, world) {
            self.has_lapsed_without_fault = true;
            // A lease that is past its length is no longer charged for waiting.
            self.has_holder_waited |= match timer.attendant(setup, world) {
                Attendant::Slot(id) => engine::picks(setup, world, Actor::Slot(id)) == 0,
                attendant => attendant == Attendant::Anybody,
            };
        }
    }

    /// Waiting has no lower bound, so the search cannot tell whether it ends such a lease every time.
    pub fn may_lapse_by_waiting(&self) -> bool {
        self.has_lapsed_without_fault && self.has_holder_waited
    }

    #[inline(always)]
    pub fn note_event(&mut self, setup: &Setup, event: Event) {
        match event {
            Event::Wrote {
                task,
                before,
                after,
                ..
            } => {
                self.entered.insert(after.state.index());
                let exits = &setup.machine().states[before.state].exits;
                if let Some(exit) = exits.iter().position(|exit| exit.to == after.state) {
                    self.taken.insert(self.first_exits[before.state] + exit);
                }
                if !setup.machine().gates.is_empty() {
                    self.transitions.insert((
                        task,
                        before.state,
                        after.state,
                        after.is_claim_after(before),
                    ));
                }
            }
            Event::Began(action) => self.began.insert(action.index()),
            Event::Objected(Refusal::Gate(gate)) => self.barred.insert(gate.index()),
            Event::Refused(_) => self.refusal = true,
            Event::Locked { taken_from, .. } => {
                self.expired[TimerKind::StaleLock as usize] |= taken_from.is_some()
            }
            _ => {}
        }
    }

    pub fn note_permit(&mut self, permit: Permit) {
        match permit {
            Permit::Yes => {}
            Permit::Doubtful(kind) => self.doubtful[kind as usize] = true,
            Permit::No(kind) => self.ruled_out[kind as usize] = true,
            Permit::Withheld(kind, slack) => {
                self.ruled_out[kind as usize] = true;
                self.withheld.note(kind, slack);
            }
        }
    }

    pub fn doubtful(&self) -> Vec<TimerKind> {
        members(self.doubtful)
    }

    pub fn ruled_out(&self) -> Vec<TimerKind> {
        members(self.ruled_out)
    }

    pub fn merge(&mut self, other: Self) {
        self.entered.union_with(&other.entered);
        self.taken.union_with(&other.taken);
        self.began.union_with(&other.began);
        self.transitions.extend(other.transitions);
        self.barred.union_with(&other.barred);
        for (ours, theirs) in self.stages.iter_mut().zip(other.stages) {
            *ours = theirs.max(*ours);
        }
        self.faults.union_with(&other.faults);
        self.has_late_step |= other.has_late_step;
        self.has_lapsed_without_fault |= other.has_lapsed_without_fault;
        self.has_holder_waited |= other.has_holder_waited;
        self.refusal |= other.refusal;
        let ours = [&mut self.expired, &mut self.doubtful, &mut self.ruled_out];
        let theirs = [other.expired, other.doubtful, other.ruled_out];
        for (ours, theirs) in ours.into_iter().flatten().zip(theirs.as_flattened()) {
            *ours |= theirs;
        }
        self.withheld.merge(other.withheld);
        self.fusion.merge(other.fusion);
    }

    /// The exits that no task took, from the states that some task was in.
    pub fn untaken(&self, setup: &Setup) -> Vec<(StateId, StateId)> {
        let mut entered = self.entered.clone();
        entered.extend(setup.tasks.iter().map(|task| task.start.index()));
        let of_state = |from: StateId| {
            let exits = (self.first_exits[from]..).zip(&setup.machine().states[from].exits);
            exits
                .filter(move |&(bit, exit)| !self.taken[bit] && exit.to != from)
                .map(move |(_, exit)| (from, exit.to))
        };
        entered
            .ones()
            .map(StateId::from_index)
            .flat_map(of_state)
            .collect()
    }

    /// Means something only after a complete search.
    pub fn unfired(mut self, setup: &Setup) -> Vec<Unfired> {
        let (machine, program) = (setup.machine(), &setup.program);
        self.entered
            .extend(setup.tasks.iter().map(|task| task.start.index()));
        let states = self.entered.zeroes().map(StateId::from_index);
        let gates = machine
            .gates
            .ids()
            .filter_map(|id| self.unfired_gate(setup, id));
        let is_used = |operation: &&Operation| match operation {
            Operation::Claim | Operation::Update => true,
            Operation::Assign => setup.teamwork.assigns,
            Operation::Create => setup.teamwork.creates,
        };
        let stages = Operation::ALL
            .iter()
            .filter(is_used)
            .flat_map(|&operation| {
                let never_run = self.stages[operation as usize]..program.stages(operation).len();
                never_run.map(move |stage| Unfired::Stage(operation, stage))
            });
        let timers = Timer::all(setup).into_iter().map(TimerKind::of);
        let mut idle_timers: BTreeSet<_> = timers.collect();
        idle_timers.retain(|&kind| !self.expired[kind as usize]);
        let others = [
            lacks_rivals(setup).then_some(Unfired::Rivalry),
            (!self.refusal && !setup.agents_stray).then_some(Unfired::Refusal),
        ];
        // `race` only reorders steps, and the search tries every order anyway.
        let faults = Fault::ALL.iter().copied().filter(|&fault| {
            fault != Fault::Race && setup.budget(fault) > 0 && !self.faults[fault as usize]
        });
        (states.map(Unfired::State))
            .chain(gates)
            .chain(stages)
            .chain(others.into_iter().flatten())
            .chain(idle_timers.into_iter().map(Unfired::Timeout))
            .chain(faults.map(Unfired::Fault))
            .chain(
                self.began
                    .zeroes()
                    .map(|it| Unfired::Action(ActionId::from_index(it))),
            )
            .collect()
    }

    fn unfired_gate(&self, setup: &Setup, id: GateId) -> Option<Unfired> {
        let gate = &setup.machine().gates[id];
        let is_guarded = |&(task, from, to, is_claim)| {
            gate.applies_to(Transition {
                is_claim,
                ..Transition::new(setup.machine(), setup.labels(task), from, to)
            })
        };
        // Agents do not ask for what a condition bars, nor stray into a sure refusal.
        let could_refuse = gate.enforcement == Enforcement::Reject
            && gate.condition.is_none()
            && !setup.agents_stray;
        // The evidence may have come and gone between a look and its claim, which the search fused.
        let mut effects = setup.machine().actions.iter().flat_map(|it| it.effects());
        let is_fused = |&(_, from, to, _): &_| {
            (self.fusion.fused.iter()).any(|it| (it.from, it.to) == (from, to))
        };
        let may_have_refused = effects.any(|it| matches!(it, Effect::Revoke(_)))
            && (self.transitions.iter()).any(|it| is_guarded(it) && is_fused(it));
        if self.barred[id.index()] {
            None
        } else if !self.transitions.iter().any(is_guarded) {
            Some(Unfired::Gate(id))
        } else {
            (could_refuse && !may_have_refused).then_some(Unfired::GateAlwaysMet(id))
        }
    }
}

fn is_faultless(setup: &Setup, world: &World) -> bool {
    let mut budgets = Fault::ALL.iter().zip(world.shared.faults_left);
    budgets.all(|(&fault, left)| left == setup.budget_of_steps(fault))
}

fn members(kinds: Kinds) -> Vec<TimerKind> {
    let all = TimerKind::ALL.into_iter();
    all.filter(|&kind| kinds[kind as usize]).collect()
}

fn lacks_rivals(setup: &Setup) -> bool {
    let agents = &setup.team.agents;
    let is_contested = |state: &State| {
        let mut holders = agents.iter().filter(|it| state.may_be_held_by(it.role));
        holders.nth(1).is_some()
    };
    agents.len() > 1 && !setup.machine().states.iter().any(is_contested)
}
