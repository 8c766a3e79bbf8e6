//! What task-graph-mcp 0.5.0 does with `claim`, `update` and the list of ready work.
//!
//! A task may be in a state that the caller's machine lacks: another worker's overlay has it, or
//! a disconnect wrote a name that nobody declared. Such a state is untimed, holds nothing back
//! and has no exits.

mod effects;

use super::{Automation, Force, Refusal, Request, Rules, Store, StoreMut, Verb};
use crate::compile::{Gate, GateIndex, Machine, Role, State, StateId, TaskId, Transition};
use crate::engine::{AgentId, Record};
use crate::model::{Enforcement, Kind};
use crate::table::Table;

#[derive(Debug)]
pub struct Server {
    /// The gates that the server has a way to say.
    gates: GateIndex,
    automation: Automation,
    /// The server takes the first of these in the order of a hash map, which is new on each call.
    timed: Vec<StateId>,
    /// The list of ready work goes by the workflow alone, whatever the caller's overlays add.
    globally_blocking: Table<StateId, bool>,
    /// The states in which a task is unfinished without blocking, or the reverse.
    misleading: Vec<StateId>,
    /// The names that are written into the server's code.
    working: Option<StateId>,
    assigned: Option<StateId>,
    completed: Option<StateId>,
    cancelled: Option<StateId>,
}

fn is_timed(machine: &Machine, state: StateId) -> bool {
    machine
        .states
        .get(state)
        .is_some_and(|state| state.kind == Kind::Active)
}

fn is_blocking(machine: &Machine, state: StateId) -> bool {
    machine
        .states
        .get(state)
        .is_some_and(|state| !state.unblocks)
}

fn is_terminal(machine: &Machine, state: StateId) -> bool {
    machine
        .states
        .get(state)
        .is_some_and(|state| state.exits.is_empty())
}

fn has_exit(machine: &Machine, from: StateId, to: StateId) -> bool {
    machine
        .states
        .get(from)
        .is_some_and(|state| state.has_exit(to))
}

fn any_is_blocking(store: &impl Store, tasks: &[TaskId]) -> bool {
    // Tasks tend to finish in the order in which they are listed.
    let mut states = tasks.iter().rev().map(|&task| store.record(task).state);
    states.any(|state| is_blocking(store.machine(), state))
}

fn unless(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

impl Server {
    pub fn new(machine: &Machine, global: &Machine, automation: Automation) -> Self {
        let named = |name: &str| machine.states.find(|state| state.name == name);
        let such_that = |test: fn(&State) -> bool| {
            let states = machine.states.entries().filter(|(_, state)| test(state));
            states.map(|(id, _)| id).collect()
        };
        Self {
            gates: GateIndex::of(machine, Gate::is_known_to_the_server),
            automation,
            timed: such_that(|state| state.kind == Kind::Active),
            globally_blocking: global.states.map(|state| !state.unblocks),
            misleading: such_that(|state| state.unblocks != state.kind.is_finished()),
            working: named("working"),
            assigned: named("assigned"),
            completed: named("completed"),
            cancelled: named("cancelled"),
        }
    }

    /// Where `claim` and roll-up start a task, whatever state it is in.
    fn picked(&self, pick: u16) -> Option<StateId> {
        self.timed.get(usize::from(pick)).copied().or(self.working)
    }

    /// The state that the task would be in afterwards, if the caller's machine has it.
    fn target(&self, store: &impl Store, request: &Request) -> Option<StateId> {
        let target = match request.options.assignee {
            _ if request.verb == Verb::Claim => self.picked(request.pick),
            _ if !request.options.omits_state => Some(request.to),
            Some(_) => self.assigned,
            None => Some(store.record(request.task).state),
        };
        target.filter(|&state| store.machine().states.get(state).is_some())
    }

    /// Tells whether the request is a forced one.
    fn pass_gates(&self, store: &impl Store, request: &Request) -> Result<bool, Refusal> {
        let options = request.options;
        let mut is_forced = options.force == Force::Always;
        if request.verb == Verb::Claim {
            return Ok(is_forced);
        }
        let record = store.record(request.task);
        let evidence = record.evidence.union(request.evidence);
        let labels = store.labels(request.task);
        let transition = Transition {
            from: record.state,
            to: if options.omits_state {
                record.state
            } else {
                request.to
            },
            is_claim: false,
            left_phase: labels.phase.filter(|_| options.changes_phase),
            tags: &labels.tags,
        };
        for id in self.gates.applying_to(store.machine(), transition) {
            let gate = &store.machine().gates[id];
            match gate.enforcement {
                _ if evidence.meets(gate) => {}
                Enforcement::Allow => {}
                Enforcement::Warn if options.force != Force::Never => is_forced = true,
                Enforcement::Warn | Enforcement::Reject => return Err(Refusal::Gate(id)),
            }
        }
        Ok(is_forced)
    }

    /// The checks that `claim` and `update` share, in the server's order.
    fn judge_move(
        store: &impl Store,
        request: &Request,
        target: Option<StateId>,
        is_forced: bool,
    ) -> Result<(), Refusal> {
        let (machine, task, caller) = (store.machine(), request.task, request.caller);
        let Record { state, owner, .. } = store.record(task);
        let mine = owner == Some(caller);
        let may_have_it = |agent: AgentId| {
            unless(store.is_registered(agent), Refusal::Unregistered)?;
            unless(store.is_suited(agent, task), Refusal::Unsuited)
        };

        unless(is_forced || mine || owner.is_none(), Refusal::Owned)?;
        let to = target.ok_or(Refusal::UnknownState)?;
        let is_exit = state == to || has_exit(machine, state, to);
        unless(is_exit, Refusal::NoSuchExit)?;
        request.options.assignee.map_or(Ok(()), may_have_it)?;
        if is_timed(machine, to) && !mine {
            let is_free = is_forced || !any_is_blocking(store, store.blockers(task));
            unless(is_free, Refusal::Blocked)?;
            may_have_it(caller)?;
            let has_room = is_forced || store.can_claim_more(caller);
            unless(has_room, Refusal::TooManyClaims)?;
        }
        Ok(())
    }

    /// A timed state that a claim could leave the task in. All such are judged alike.
    fn lucky_target(store: &impl Store, task: TaskId) -> Option<StateId> {
        let (machine, state) = (store.machine(), store.record(task).state);
        let exits = machine.states.get(state)?.exits.iter();
        let mut targets = exits.map(|exit| exit.to).chain([state]);
        targets.find(|&target| is_timed(machine, target))
    }
}

impl Rules for Server {
    fn ready(&self, store: &impl Store, task: TaskId) -> bool {
        store.record(task).state == store.machine().initial
            && !store.is_held_back(task)
            && store.children(task).is_empty()
    }

    fn judge(&self, store: &impl Store, request: &Request) -> Result<(), Refusal> {
        let is_forced = self.pass_gates(store, request)?;
        let judge = |target| Self::judge_move(store, request, target, is_forced);
        match judge(self.target(store, request)) {
            Err(Refusal::NoSuchExit)
                if request.verb == Verb::Claim
                    && judge(Self::lucky_target(store, request.task)).is_ok() =>
            {
                Err(Refusal::Chance)
            }
            verdict => verdict,
        }
    }

    #[inline(never)]
    fn commit(&self, store: &mut impl StoreMut, request: &Request) {
        let Some(to) = self.target(&store.view(), request) else {
            return;
        };
        self.store_move(store, request, to);
        if request.options.cascade && Some(to) == self.cancelled {
            self.cascade(store, request, to);
        }
    }

    fn settle(&self, store: &mut impl StoreMut, task: TaskId, from: StateId) {
        self.follow_move(store, task, from, 0);
    }

    /// An update stores its attachments before it checks anything.
    fn commit_refusal(&self, store: &mut impl StoreMut, request: &Request) {
        if request.verb != Verb::Claim {
            store.attach(request.task, request.evidence);
        }
    }

    /// The count must hold until the request is carried out, so it does not ask how far the
    /// task's siblings are.
    #[inline(never)]
    fn picks(&self, store: &impl Store, request: impl FnOnce() -> Request) -> u16 {
        let request = &request();
        let releases = |to| !is_blocking(store.machine(), to);
        let may_roll_up = || {
            let ends_a_child = !store.parents(request.task).is_empty()
                && self.target(store, request).is_some_and(releases);
            self.automation.rolls_up && (ends_a_child || request.options.cascade)
        };
        if self.timed.len() > 1 && (request.verb == Verb::Claim || may_roll_up()) {
            self.timed.len() as u16
        } else {
            1
        }
    }

    fn holds_back(&self, _: &Machine, state: StateId) -> bool {
        self.globally_blocking.get(state) == Some(&true)
    }

    fn children_inherit_blockers(&self) -> bool {
        false
    }

    /// The server reports a role's limit, and enforces only the one given to `connect`.
    fn claims_max(&self, _: &Role) -> u32 {
        1
    }

    fn occupancy_max(&self, _: &State) -> Option<u32> {
        None
    }
}
