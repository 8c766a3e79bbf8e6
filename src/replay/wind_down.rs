//! Lets the agents do all that they still can, one task at a time and with no more faults.

use super::{Futility, steps_max};
use crate::engine::{self, Activity, Actor, Event, HandId, NamedStep, Pick, Setup, World};
use crate::table::Id;

/// Gives the steps, and whether they end with tasks that can never be finished.
pub fn wind_down(setup: &Setup, world: &mut World) -> (Vec<NamedStep>, bool) {
    let mut futility = Futility::new(setup);
    let (mut steps, mut events) = (Vec::new(), Vec::new());
    let mut turn = HandId::default();
    for number in 0..steps_max(setup) {
        let Some(actor) =
            next_actor(setup, world, turn).filter(|_| !futility.is_hopeless(setup, world))
        else {
            return (steps, !engine::is_finished(world));
        };
        let pick = match actor {
            // Varying the choice gets past rules that refuse by an arbitrary pick.
            Actor::Hand(hand) if world.hands[hand].activity == Activity::Choosing => {
                (number.isqrt() % u64::from(engine::picks(setup, world, actor))) as Pick
            }
            _ => 0,
        };
        steps.push(NamedStep::new(setup, world, actor, pick));
        futility.begin_step(world, actor);
        engine::step(setup, world, actor, pick, &mut events);
        if let Actor::Hand(hand) = actor {
            let was_refused = events
                .iter()
                .any(|event| matches!(event, Event::Refused(_)));
            let goes_on = world.hands[hand].task().is_some() && !was_refused;
            turn = HandId::from_index((hand.index() + usize::from(!goes_on)) % world.hands.len());
        }
        events
            .drain(..)
            .for_each(|event| futility.observe(setup, event));
    }
    (steps, false)
}

/// A timeout fires when it is all that keeps an agent from going on, or when nobody can act.
fn next_actor(setup: &Setup, world: &World, turn: HandId) -> Option<Actor> {
    let hands = world
        .hands
        .ids()
        .skip(turn.index())
        .chain(world.hands.ids().take(turn.index()));
    let hand_or_its_lease = |hand| {
        let lease = world.hands[hand]
            .task()
            .filter(|_| world.hands[hand].holds)
            .map(Actor::Lease);
        std::iter::once(Actor::Hand(hand)).chain(lease)
    };
    let resumptions = world.health.ids().map(Actor::Resume);
    let leases = world.tasks.ids().map(Actor::Lease);
    let mut actors = resumptions
        .chain(hands.flat_map(hand_or_its_lease))
        .chain(leases)
        .chain(world.hands.ids().map(Actor::GiveUp));
    actors.find(|&actor| engine::picks(setup, world, actor) > 0)
}
