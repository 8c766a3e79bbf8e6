//! All that properties can see of a search, so that tests can compare more than verdicts.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use crate::engine::{PropertyId, Record, Setup, Slot};
use crate::timing::{Ages, FOR_EVER, TimerKind};
use crate::verify::search::Search;
use crate::verify::space::{Assumptions, Reductions, Space};
use crate::verify::transactions::Transactions;
use crate::verify::{End, Options};
use crate::workers::Workers;

/// The packed states without their slots, locks, ages and faults' budgets, and how many there were
/// with those. Gives nothing if the search meets a limit.
pub fn stores_reached(
    setup: &Setup,
    options: &Options,
    has_transactions: bool,
) -> Option<(BTreeSet<Vec<u64>>, usize)> {
    let assumptions = Assumptions {
        waits: [FOR_EVER; TimerKind::ALL.len()],
        ..Assumptions::default()
    };
    stores_under(assumptions, setup, options, has_transactions)
}

fn stores_under(
    mut assumptions: Assumptions,
    setup: &Setup,
    options: &Options,
    has_transactions: bool,
) -> Option<(BTreeSet<Vec<u64>>, usize)> {
    let mut space = Space::new(setup, options, Reductions::None, assumptions.clone());
    space.transactions =
        has_transactions.then(|| Transactions::new(setup, &space.actors, space.analysis.as_ref()));
    let mut search = Search::new(&space, options);
    let workers = Workers::new(NonZeroUsize::MIN);
    let end = search.run(&workers, &BTreeSet::from([PropertyId::FINISHES]), |_| None);
    if !search.coverage.fusion.is_sound() {
        (assumptions.unfused).extend(search.coverage.fusion.unprompted);
        return stores_under(assumptions, setup, options, has_transactions);
    }
    let (store, mut unpacked) = (&search.explored.store, space.unpacked());
    let visible = (0..store.len() as u32).map(|number| {
        space
            .packing
            .unpack(setup, &store.get(number), &mut unpacked);
        let mut state = unpacked.state.clone();
        let world = &mut state.world;
        world.slots.iter_mut().for_each(|it| *it = Slot::default());
        world
            .copies
            .iter_mut()
            .for_each(|it| *it = Record::default());
        world.tasks.iter_mut().for_each(|it| it.lock = None);
        (world.shared.lock, world.shared.faults_left) = Default::default();
        state.ages = Ages::default();
        space.pack(&mut state).0
    });
    (end == Ok(End::Complete)).then(|| (visible.collect(), store.len()))
}
