//! Partial-order reduction by transactions.
//!
//! Most of a slot's steps are *invisible*: they change only the slot and its locks, as when it
//! takes a lock, reads its task or ends its work. A *transaction* is some invisible steps of one
//! slot, its *prefix*, followed by that slot's next step or by a fault that strikes it. The search
//! makes a transaction one move, and does not store the states inside it.
//!
//! That loses nothing while a prefix can be put off until after any other move. So each state is
//! checked for a move that does not commute with a prefix, such as a write to the record that it
//! has read. The state after such a prefix is stored too. A prefix that can be put off in this
//! state is checked again in the next, so nothing has to be known about the future.
//!
//! Two prefixes are not checked against each other. So a step that could matter to another slot's
//! invisible steps, or to the ages of its timers, must not count as invisible.
//!
//! By these exchanges any run becomes a run of transactions, with some prefixes left over. No
//! property can see those, so the verdicts on safety stand. A prefix is always followed by a step
//! that a goal may rely on, so a goal that is out of reach after it is so in a stored state too.

use super::state::State;
use super::stepper::{Findings, Step, Stepper};
use crate::engine::{self, Actor, FusedLooks, FutileClaims, Independence, Setup, SlotId};
use crate::table::Table;
use crate::timing::{Age, Ages, Analysis, Charges, Charging, FOR_EVER};

pub struct Transactions<'a> {
    setup: &'a Setup,
    pub independence: Independence<'a>,
    /// Their steps are added to the move that makes them futile. They take time, so this is absent
    /// where timers have ages.
    pub futile_claims: Option<FutileClaims>,
    /// Absent where timers have ages, for the same reason.
    pub fused_looks: Option<FusedLooks<'a>>,
    /// The actors that can go on with a slot's transaction, its own first.
    pub threads: Table<SlotId, Vec<Actor>>,
}

impl<'a> Transactions<'a> {
    pub fn new(setup: &'a Setup, actors: &[Actor], analysis: Option<&Analysis>) -> Self {
        let is_timed = analysis.is_some();
        let mut threads = setup.team.slots.map(|_| Vec::new());
        for &actor in actors {
            match (actor, actor.slot(), actor.agent(setup)) {
                (Actor::Expiry(_), ..) => {}
                (_, Some(slot), _) => threads[slot].push(actor),
                (_, None, Some(agent)) if engine::is_fault(actor) => {
                    let slots = setup.team.agents[agent].slots();
                    slots.for_each(|slot| threads[slot].push(actor));
                }
                _ => {}
            }
        }
        Self {
            setup,
            independence: Independence::new(setup, analysis.map(|it| it.may_conflict().clone())),
            futile_claims: FutileClaims::new(setup).filter(|_| !is_timed),
            fused_looks: FusedLooks::new(setup).filter(|_| !is_timed),
            threads,
        }
    }

    /// Whether the slot's steps from one state to the other are invisible, to the timers as well.
    pub fn is_prefix(
        &self,
        slot: SlotId,
        [source, next]: [&State; 2],
        findings: &Findings,
    ) -> bool {
        let worlds = [&source.world, &next.world];
        self.independence
            .is_invisible(slot, worlds, findings.accesses)
            && findings.charges == Charges::default()
            && self.keeps_timeouts([&source.ages, &next.ages], next)
    }

    /// Whether no timer waits for others, and none has come any nearer to deciding something.
    fn keeps_timeouts(&self, [before, after]: [&Ages; 2], next: &State) -> bool {
        let is_kept = |(&(timer, was), &(same, is)): (&(_, Age), &(engine::Timer, Age))| {
            let first = same.lengths(self.setup, &next.world).first();
            let is_young = |age: Age| first.is_some_and(|length| age.longest <= length.millis);
            timer == same
                && [was, is]
                    .iter()
                    .all(|age| age.charging == Charging::OwnSteps && age.shortest != FOR_EVER)
                && (was.longest == is.longest || is_young(was) && is_young(is))
        };
        before.is_late == after.is_late
            && before.timers.len() == after.timers.len()
            && before.timers.iter().zip(&after.timers).all(is_kept)
    }
}

/// Whether the move, if it can follow the prefix, can as well come before it. Both are possible in
/// `source`, and the two other states are overwritten.
pub fn commutes(
    stepper: &mut Stepper,
    source: &State,
    [prefix, other]: [&[Step]; 2],
    [one_way, other_way]: [&mut State; 2],
) -> bool {
    stepper.replay(source, one_way, prefix);
    if !stepper.try_to_take(source, one_way, other) {
        // The prefix has taken a lock that it needs.
        return true;
    }
    let decided = stepper.findings.decided.clone();
    stepper.replay(source, other_way, other);
    stepper.try_to_take(source, other_way, prefix)
        && (decided.iter()).all(|it| stepper.findings.decided.contains(it))
        && (&one_way.world, &one_way.ages) == (&other_way.world, &other_way.ages)
}
