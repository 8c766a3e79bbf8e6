//! The sizes past which the engine refuses a scenario.

use crate::compile::Scenario;
use crate::engine::Values;
use crate::engine::setup::program::Program;
use crate::engine::setup::team::Team;
use crate::engine::store::rules::AnyRules;
use crate::engine::world::evidence::EVIDENCE_MAX;
use crate::limits::SITUATIONS_MAX;

/// The tasks that the whole team can hold at once.
const SLOTS_MAX: usize = 100_000;
/// The records in all the agents' copies of the store.
const COPIED_RECORDS_MAX: usize = 10_000_000;
const PROTOCOL_STAGES_MAX: usize = 1_000;

/// A scenario that is past one of the engine's limits.
#[derive(Debug, thiserror::Error)]
pub enum TooLarge {
    #[error(
        "the workflow has {0} kinds of evidence, over the limit of {EVIDENCE_MAX} for a run: leave out some overlays"
    )]
    Evidence(usize),
    #[error(
        "a task can be in more situations than the limit of {SITUATIONS_MAX}: use fewer roles, gate tags, optional pieces of evidence or values of the variables that tests read"
    )]
    Situations,
    #[error(
        "the team could hold more tasks at once than the limit of {SLOTS_MAX}: lower the roles' limits"
    )]
    Slots,
    #[error(
        "with `write all` the agents would copy more records than the limit of {COPIED_RECORDS_MAX}: use fewer agents or tasks"
    )]
    Copies,
    #[error(
        "the protocol has more steps than the limit of {PROTOCOL_STAGES_MAX}: group some in `atomic`"
    )]
    Stages,
    #[error(
        "the variables of a task, of the store or of the agents need more than the limit of {} bits for a run: use fewer, or with fewer values",
        Values::BITS
    )]
    Variables,
    #[error(
        "the actions that the system runs need more than the limit of {} bits for their stages: use fewer `wait` and `lock` steps",
        Values::BITS
    )]
    ActionStages,
}

pub fn check_limits(
    scenario: &Scenario,
    rules: &AnyRules,
    program: &Program,
    copies_store: bool,
) -> Result<(), TooLarge> {
    let slots = Team::slots_needed(scenario, rules);
    if slots > SLOTS_MAX {
        Err(TooLarge::Slots)
    } else if copies_store && slots.saturating_mul(scenario.graph.tasks.len()) > COPIED_RECORDS_MAX
    {
        Err(TooLarge::Copies)
    } else if program.all_stages().count() > PROTOCOL_STAGES_MAX {
        Err(TooLarge::Stages)
    } else {
        Ok(())
    }
}
