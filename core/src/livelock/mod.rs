//! Tells a run that goes in circles from one that is only slow.

mod detector;
mod wind_down;

pub use detector::{Detector, Diagnosis};
pub use wind_down::wind_down;

use crate::engine::Setup;

/// A run that takes more steps than this is inconclusive. It is enough for every agent to collide
/// with all the others on each move of each task, and on each restart after a time box.
pub fn steps_max(setup: &Setup) -> u64 {
    let tasks = setup.tasks.iter();
    let takes = setup
        .machine()
        .states
        .iter()
        .filter_map(|state| state.takes.as_ref());
    let longest = takes
        .map(|takes| takes.value.longest.millis)
        .max()
        .unwrap_or(0);
    let work =
        tasks.map(|task| task.work.longest.millis.max(longest) * u64::from(task.work_periods));
    let all_work = work.fold(0, u64::saturating_add);
    let timebox = setup.machine().practices.timebox;
    let restarts = timebox.map_or(0, |(timebox, _)| all_work / timebox.length.millis);
    let moves =
        (setup.tasks.len() as u64 * setup.machine().states.len() as u64).saturating_add(restarts);
    let steps_per_move = setup.program.all_stages().count() as u64 + 3;
    let tries = setup.team.slots.len() as u64 + 20;
    moves
        .saturating_mul(steps_per_move * tries)
        .saturating_add(50_000)
}
