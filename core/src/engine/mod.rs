//! The one definition of what agents and their store can do.
//!
//! A driver asks how many [`picks`] an [`Actor`] has, chooses one, and calls [`step`]. The engine
//! has no clock and no chance of its own, and reports what happened to an [`Observer`].
//!
//! | Module | Holds |
//! |---|---|
//! | `setup` | The tables that a scenario compiles to. They never change during a run. |
//! | `world` | All that does change, and an index of what follows from it |
//! | `agent` | The agent's loop, and the faults that strike it |
//! | `actions` | The guarded steps that a workflow declares, and the outcomes of the world outside |
//! | `evaluate` | The meaning of tests |
//! | `store` | The rules, the locks, and the one function that writes a record |
//! | `timers` | What starts a timer, and which steps wait for one |
//! | `properties` | The checks, which watch the events of the others |
//! | `independence` | What steps read and write, for the reductions of a search |
//! | `dead_variables` | The variables that a search need not tell states apart by |

mod actions;
mod actor;
mod agent;
mod context;
mod dead_variables;
mod evaluate;
mod event;
mod independence;
mod named_step;
mod properties;
mod setup;
mod store;
mod timers;
mod world;

pub use crate::compile::{Labels, PropertyId};
pub use actions::{Job, are_all_due_actors, each_due_actor, guards, reliable_actors};
pub use actor::{Actor, actors, is_fault};
pub use agent::faults::{Omission, is_aimed_at};
pub use agent::offers::Offers;
pub use agent::pace::{Pace, pace};
pub use agent::strays::Stray;
pub use agent::wait_condition::WaitCondition;
pub use agent::work::has_worktree;
pub use dead_variables::{DeadVariables, VariableSet};
pub use evaluate::Subject;
pub use event::{Abort, Cause, Event, Observer, Violation};
pub use independence::{
    Accesses, Claim, ClaimKind, Footprint, FusedLooks, FutileClaims, Independence,
};
pub use named_step::{NamedStep, StepKind};
pub use properties::conditions::{is_reached, observe_start};
pub use properties::stuck::{Wait, who_waits};
pub use setup::Setup;
pub use setup::program::{Instruction, Operation, Registers};
pub use setup::team::{AgentId, GroupId, SlotId};
pub use setup::teamwork::{CellId, NamedCell};
pub use store::locks::TakenLock;
pub use store::rules::{
    AnyRules, Automation, CLAIM_KEYS, COMPLETION_KEYS, Force, Options, Refusal, Request, Rules,
    Standing, Store, StoreMut, Verb, occasions_between, prompt_source,
};
pub use timers::{Attendant, Timeout, Timer, timeouts};
pub use world::evidence::{EVIDENCE_MAX, EvidenceSet};
pub use world::tracked::Touched;
pub use world::values::{Layout, Values, agent_of, number_of};
pub use world::{Activity, Attention, Cell, Health, Message, Record, Shared, Slot, Task, World};
pub use world::{AgentState, Holder, UnderWay};

use std::ops::ControlFlow;

use crate::compile::VariableId;
use context::{Turn, View};

/// One of an actor's ways to go on, counted from zero.
pub type Pick = u32;

/// How many ways the actor has to go on, once its [`timeouts`] have passed. With none, it must
/// wait for somebody else.
#[inline(always)]
pub fn picks(setup: &Setup, world: &World, actor: Actor) -> Pick {
    let view = View { setup, world };
    match actor {
        Actor::Slot(slot) => agent::picks(view, slot),
        Actor::Expiry(timer) => timers::can_expire(view, timer).into(),
        Actor::Resume(agent) => (world.health[agent] == Health::Stalled).into(),
        Actor::Stray(slot) => agent::strays::all(view, slot).len() as Pick,
        Actor::Job(job) => actions::can_step(view, job).into(),
        Actor::Outcome(task) => actions::outcomes::open(view, task).count() as Pick,
        fault => agent::faults::fault_picks(view, fault),
    }
}

/// Fills `odds` with those of each of the actor's picks. A pick that is no outcome has none.
pub fn odds_of_picks(setup: &Setup, world: &World, actor: Actor, odds: &mut Vec<Option<u8>>) {
    let (view, states) = (View { setup, world }, &setup.machine().states);
    odds.clear();
    match actor {
        Actor::Slot(id) if world.slots[id].activity == Activity::Choosing => {
            let slot = &world.slots[id];
            let _ = agent::choices::each_choice(view, id, slot, |choice| {
                odds.push(choice.target.and_then(|to| states[slot.state].odds_of(to)));
                ControlFlow::Continue(())
            });
        }
        Actor::Outcome(task) => {
            let from = &states[world.tasks[task].record.state];
            odds.extend(actions::outcomes::open(view, task).map(|to| from.odds_of(to)));
        }
        _ => odds.resize(picks(setup, world, actor) as usize, None),
    }
}

/// Takes one step. `pick` must be less than [`picks`].
#[inline(always)]
pub fn step(
    setup: &Setup,
    world: &mut World,
    actor: Actor,
    pick: Pick,
    observer: &mut impl Observer,
) {
    debug_assert!(pick < picks(setup, world, actor));
    if setup.actions.timed.is_empty() {
        act(setup, world, actor, pick, observer);
    } else {
        act_and_start_guards(setup, world, actor, pick, observer);
    }
}

/// Takes the step, and starts the timers of the actions with `for` whose tests it has made true.
#[inline(never)]
fn act_and_start_guards(
    setup: &Setup,
    world: &mut World,
    actor: Actor,
    pick: Pick,
    observer: &mut impl Observer,
) {
    let were_running = guards::running(setup, world);
    act(setup, world, actor, pick, observer);
    timers::start_guards(&mut Turn::new(setup, world, observer), &were_running);
}

#[inline(always)]
fn act(setup: &Setup, world: &mut World, actor: Actor, pick: Pick, observer: &mut impl Observer) {
    match actor {
        Actor::Slot(slot) => step_of_slot(setup, world, slot, pick, observer),
        _ => step_of_other(setup, world, actor, pick, observer),
    }
}

/// Nearly every step is one of these, so the code for the others is kept out of its way.
#[inline(never)]
fn step_of_slot(
    setup: &Setup,
    world: &mut World,
    slot: SlotId,
    pick: Pick,
    observer: &mut impl Observer,
) {
    let turn = &mut Turn::new(setup, world, observer);
    agent::act(turn, slot, pick);
    check_conditions(turn);
}

#[inline(never)]
fn step_of_other(
    setup: &Setup,
    world: &mut World,
    actor: Actor,
    pick: Pick,
    observer: &mut impl Observer,
) {
    let turn = &mut Turn::new(setup, world, observer);
    match actor {
        Actor::Expiry(timer) => timers::expire(turn, timer),
        Actor::Resume(agent) => turn.world.set_health(agent, Health::Up),
        Actor::Stray(slot) => agent::strays::make(turn, slot, pick),
        Actor::Job(job) => actions::step(turn, job),
        Actor::Outcome(task) => actions::outcomes::happen(turn, task, pick),
        fault => agent::faults::strike(turn, fault, pick),
    }
    check_conditions(turn);
}

#[inline(always)]
fn check_conditions(turn: &mut Turn<impl Observer>) {
    if std::mem::take(&mut turn.world.index.has_changed) && turn.setup.has_conditions() {
        let (setup, world) = (turn.setup, &*turn.world);
        properties::conditions::check(View { setup, world }, turn.observer);
    }
}

/// Whether the end of a time box would interrupt the slot.
pub fn is_at_work(setup: &Setup, world: &World, slot: SlotId) -> bool {
    agent::expiry::is_at_work(View { setup, world }, slot)
}

/// The first lock that the slot's next step needs and somebody holds.
pub fn lock_in_the_way(setup: &Setup, world: &World, slot: SlotId) -> Option<TakenLock> {
    let view = View { setup, world };
    store::locks::awaited(view, slot).or_else(|| store::locks::taken(view, slot).next())
}

/// The slot's strays that `finishes` may rely on, and that would not be refused at once.
pub fn fruitful_strays(setup: &Setup, world: &World, slot: SlotId) -> Vec<Pick> {
    agent::strays::fruitful_picks(View { setup, world }, slot)
}

/// A variable's value, if the subject has the variable.
pub fn value_of(setup: &Setup, world: &World, id: VariableId, subject: Subject) -> Option<u32> {
    let values = evaluate::values(View { setup, world }, id, subject)?;
    Some(values.get(setup.variables.fields[id]))
}
