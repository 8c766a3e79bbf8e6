//! Holds packing and the reductions against the engine, along one run of a scenario. Each check
//! panics if it fails.

mod stores_reached;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::Options;
use super::hash_index::mix;
use super::packing::Before;
use super::space::{Assumptions, Reductions, Space};
use super::state::State;
use super::stepper::{Findings, Step, Stepper};
use crate::engine::Setup;
use crate::timing::{FOR_EVER, TimerKind};
pub use stores_reached::stores_reached;

fn space(setup: &Setup, reductions: Reductions) -> Space<'_> {
    let assumptions = Assumptions {
        waits: [FOR_EVER; TimerKind::ALL.len()],
        ..Assumptions::default()
    };
    Space::new(setup, &Options::default(), reductions, assumptions)
}

fn each_move(
    space: &Space,
    [source, next]: [&mut State; 2],
    mut visit: impl FnMut(&[Step], &mut State, &Findings),
) {
    let mut mover = space.mover().with_every_prefix();
    let _ = mover.each(
        source,
        next,
        |steps: &_, next: &mut _, findings: &Findings| {
            visit(steps, next, findings);
            ControlFlow::Continue(())
        },
    );
}

/// Calls `check` with each state of a run whose moves are picked by a fixed, scrambled rule.
fn walk(space: &Space, mut check: impl FnMut(&mut State)) {
    let (mut state, mut stepper) = (space.start.clone(), Stepper::new(space));
    for number in 0..120 {
        check(&mut state);
        let (mut source, mut moves) = (state.clone(), Vec::new());
        each_move(space, [&mut source, &mut state.clone()], |steps, _, _| {
            moves.push(steps.to_vec());
        });
        let Some(at) = mix(number).checked_rem(moves.len() as u64) else {
            return;
        };
        stepper.replay(&source, &mut state, &moves[at as usize]);
    }
}

pub fn a_packed_world_comes_back_whole(setup: &Setup) {
    let space = space(setup, Reductions::None);
    let mut unpacked = space.unpacked();
    walk(&space, |state| {
        (space.packing).unpack(setup, &space.pack(state).0, &mut unpacked);
        assert_eq!(unpacked.state.world, state.world);
        assert_eq!(unpacked.state.ages, state.ages);
        unpacked.state.world.check_index(setup);
    });
}

/// Packing and restoring both look only at the rows that a move has touched.
pub fn the_touched_rows_are_all_that_a_move_changes(setup: &Setup) {
    let space = space(setup, Reductions::None);
    let (mut stored, mut canonicaliser) = (space.unpacked(), space.canonicaliser());
    walk(&space, |state| {
        let packed = &space.pack(state).0;
        space.packing.unpack(setup, packed, &mut stored);
        let before = Before {
            vector: &stored.vector,
            packed,
        };
        let untouched = state.clone();
        let states = [&mut stored.state, &mut stored.scratch];
        each_move(&space, states, |_, next, _| {
            let mut packed = Vec::new();
            canonicaliser.pack(next, Some(before), &mut packed);
            assert_eq!(packed, space.pack(next).0);
            next.restore(&untouched);
            assert_eq!(next.world, untouched.world);
        });
    });
}

pub fn a_sorted_world_has_the_same_future(setup: &Setup) {
    let space = space(setup, Reductions::SymmetryAndTransactions);
    let unmoved: Vec<_> = (0..space.packing.elements()).collect();
    let future = |state: &State, places: &[usize]| {
        let (mut future, mut canonicaliser) = (BTreeSet::new(), space.canonicaliser());
        let states = [&mut state.clone(), &mut state.clone()];
        each_move(&space, states, |steps, next, findings| {
            let packed = canonicaliser.pack_at(next, places);
            let decided: BTreeSet<_> = findings.decided.iter().copied().collect();
            future.insert((packed, steps.len(), decided, findings.charges));
        });
        future
    };
    let mut sorted = space.unpacked();
    walk(&space, |state| {
        let (packed, places) = space.pack(state);
        space.packing.unpack(setup, &packed, &mut sorted);
        assert!(future(state, &places) == future(&sorted.state, &unmoved));
    });
}

/// For each family of tasks that can be swapped, how many blocks it has and how long they are.
pub fn task_families(setup: &Setup) -> Vec<(usize, usize)> {
    let symmetry = space(setup, Reductions::SymmetryAndTransactions).symmetry;
    symmetry.tasks.iter().map(|it| it.shape).collect()
}
