//! Lets the agents do all that they still can, one task at a time and with no more faults.

use super::{Detector, Diagnosis, steps_max};
use crate::engine::{
    self, Activity, Actor, Event, NamedStep, Pick, PropertyId, Setup, SlotId, Timer, World,
};
use crate::table::Id;
use crate::timing::{Permit, TimedRun};

/// Gives the steps, and whether they end where the goal can never be reached. The agents keep to
/// the shortest routes.
pub fn wind_down(setup: &Setup, run: &mut TimedRun, goal: PropertyId) -> (Vec<NamedStep>, bool) {
    let mut detector = Detector::new(setup);
    let (mut steps, mut events) = (Vec::new(), Vec::new());
    let (mut turn, mut cycle) = (SlotId::default(), CycleFinder::default());
    for number in 0..steps_max(setup) {
        let can_circle = setup.has_outcomes || !setup.machine().actions.is_empty();
        if engine::is_reached(setup, &run.world, goal)
            || can_circle && cycle.has_seen(&run.world, turn, number)
        {
            break;
        }
        let next = match detector.diagnose(setup, &run.world) {
            Diagnosis::MayProgress => next_actor(setup, run, turn),
            Diagnosis::AwaitsTimeout(actor) if run.picks(actor) > 0 => Some(actor),
            Diagnosis::AwaitsTimeout(_) | Diagnosis::Livelock => None,
        };
        let Some(actor) = next else {
            let can_stray = |slot| !engine::fruitful_strays(setup, &run.world, slot).is_empty();
            return (steps, !run.world.slots.ids().any(can_stray));
        };
        let pick = match actor {
            // Varying the choice gets past rules that refuse by an arbitrary pick.
            Actor::Slot(slot) if run.world.slots[slot].activity == Activity::Choosing => {
                (number.isqrt() % u64::from(run.picks(actor))) as Pick
            }
            _ => 0,
        };
        steps.push(NamedStep::new(setup, &run.world, actor, pick));
        detector.begin_step(setup, &run.world, actor);
        run.step(actor, pick, &mut events);
        if let Actor::Slot(slot) = actor {
            let was_refused = events.iter().any(|it| matches!(it, Event::Refused(_)));
            let goes_on = run.world.slots[slot].task().is_some() && !was_refused;
            let next = slot.index() + usize::from(!goes_on);
            turn = SlotId::from_index(next % run.world.slots.len());
        }
        for event in events.drain(..) {
            detector.observe(setup, event);
        }
    }
    (steps, false)
}

/// Brent's way to notice a cycle: each world is compared with the one at the last power of two.
#[derive(Default)]
struct CycleFinder(Option<(World, SlotId)>);

impl CycleFinder {
    fn has_seen(&mut self, world: &World, turn: SlotId, number: u64) -> bool {
        let is_same = self
            .0
            .as_ref()
            .is_some_and(|seen| (&seen.0, seen.1) == (world, turn));
        // Going round once more shows a reader what repeats.
        if number.is_power_of_two() && number >= 16 {
            self.0 = Some((world.clone(), turn));
        }
        is_same
    }
}

/// A timeout fires when it must, when its holder is blocked, or when nobody can act.
fn next_actor(setup: &Setup, run: &TimedRun, turn: SlotId) -> Option<Actor> {
    let world = &run.world;
    let slots = world.slots.ids().skip(turn.index());
    let slots = slots.chain(world.slots.ids().take(turn.index()));
    let slot_or_its_lease = |slot| {
        let lease = Timer::kept_by(setup, world, slot);
        let is_in_time = !lease.is_some_and(|lease| run.must_expire(lease));
        let own = is_in_time.then_some(Actor::Slot(slot));
        own.into_iter().chain(lease.map(Actor::Expiry))
    };
    let resumptions = world.health.ids().map(Actor::Resume);
    let is_urgent =
        |actor: &Actor| engine::timeouts(setup, world, *actor).any(|it| run.must_expire(it.timer));
    let (urgent, others): (Vec<_>, Vec<_>) = engine::reliable_actors(setup, world)
        .into_iter()
        .partition(is_urgent);
    let mut actors = resumptions
        .chain(urgent)
        .chain(slots.flat_map(slot_or_its_lease))
        .chain(others)
        .chain(run.ages.running().map(Actor::Expiry));
    actors.find(|&actor| engine::picks(setup, world, actor) > 0 && run.permit(actor) == Permit::Yes)
}
