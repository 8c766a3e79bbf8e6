//! Looks for work that a search can fuse with the first step of the claim that follows.
//!
//! Where a claim begins by reading and checking its task, it hardly matters when the agent saw that
//! task. A claim that is refused leaves no trace. One that is accepted is the same as a claim after
//! a look at that very moment, if the agent would then make it. Without the fusion, each idle agent
//! multiplies the states by the number of things that it may have seen.
//!
//! The "if" can fail, as when a variable has changed the shortest route since the look. So a search
//! lists the claims that are [`unprompted`](FusedLooks::unprompted) in each state, and may not fuse
//! a look that leads to one of that kind.

use super::are_refusals_harmless;
use crate::compile::{RoleId, StateId, TaskId};
use crate::engine::agent::{assignment, choices};
use crate::engine::store::rules::Store;
use crate::engine::{Activity, EvidenceSet, Health, Operation, Setup, Slot, SlotId, View, World};
use crate::model::Kind;

#[derive(Debug)]
pub struct FusedLooks<'a> {
    setup: &'a Setup,
}

/// A request for a task that the slot has only seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    slot: SlotId,
    task: TaskId,
    pub kind: ClaimKind,
}

/// All that tells claims apart, but for the names that symmetry swaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClaimKind {
    role: RoleId,
    pub from: StateId,
    pub to: StateId,
    evidence: EvidenceSet,
}

impl<'a> FusedLooks<'a> {
    /// Gives nothing for a scenario in which a refused claim can have an effect, or in which a fault
    /// or an action can tell an agent that has seen a task from an idle one.
    pub fn new(setup: &'a Setup) -> Option<Self> {
        let applies = are_refusals_harmless(setup)
            && setup.program.checks_first(Operation::Claim)
            && setup.scenario.protocol.wake.by_polling
            && !setup.teamwork.assigns
            && setup.scenario.aims.iter().all(|aim| aim.states.is_none());
        applies.then_some(Self { setup })
    }

    /// The claim that a slot which was idle in `before` is about to make, if it can be fused.
    pub fn claim_after_look(&self, id: SlotId, [before, after]: [&World; 2]) -> Option<Claim> {
        let slot = &after.slots[id];
        let is_look =
            self.is_idle(id, before) && slot.activity == Activity::Operating(Operation::Claim, 0);
        (is_look && self.full_evidence(id, slot.state).is_some()).then(|| self.claim(id, slot))
    }

    /// Visits each claim that the rules would accept from an idle slot, and that is not `prompted` by
    /// a look in this world.
    pub fn unprompted(&self, world: &World, prompted: &[Claim], mut visit: impl FnMut(ClaimKind)) {
        let setup = self.setup;
        let view = View { setup, world };
        for id in world.slots.ids().filter(|&id| self.is_idle(id, world)) {
            let agent = setup.team.slots[id].agent;
            let is_open = |&task: &TaskId| !view.is_held_back(task) && view.is_suited(agent, task);
            for task in world.tasks.ids().filter(is_open) {
                self.each_request(id, Slot::on_seeing(task, view.record(task)), |slot| {
                    let claim = self.claim(id, slot);
                    if !prompted.contains(&claim)
                        && assignment::judge(view, &choices::request(view, id, slot)).is_ok()
                    {
                        visit(claim.kind);
                    }
                });
            }
        }
    }

    /// An agent asks for an exit, or claims an active task where it is. It sends all of its evidence
    /// or none.
    fn each_request(&self, id: SlotId, seen: Slot, mut visit: impl FnMut(&Slot)) {
        let (state, none) = (
            &self.setup.machine().states[seen.state],
            EvidenceSet::default(),
        );
        let stays = (state.kind == Kind::Active).then_some(seen.state);
        for target in state.exits.iter().map(|exit| exit.to).chain(stays) {
            let full = self.full_evidence(id, seen.state).filter(|&it| it != none);
            for evidence in full.into_iter().chain([none]) {
                visit(&Slot {
                    target,
                    evidence,
                    ..seen
                });
            }
        }
    }

    /// Gives nothing if that depends on the evidence which the agent saw.
    fn full_evidence(&self, id: SlotId, state: StateId) -> Option<EvidenceSet> {
        let role = self.setup.team.slots[id].role;
        (self.setup.teamwork.givable).without_prerequisites(role, state)
    }

    /// A slot with siblings does not count, since they do not look at the task that it has seen.
    fn is_idle(&self, id: SlotId, world: &World) -> bool {
        let owner = &self.setup.team.slots[id];
        owner.slots == 1
            && world.slots[id].activity == Activity::Looking
            && world.health[owner.agent] == Health::Up
            && !world.runs_action(owner.agent)
    }

    fn claim(&self, id: SlotId, slot: &Slot) -> Claim {
        Claim {
            slot: id,
            task: slot.task,
            kind: ClaimKind {
                role: self.setup.team.slots[id].role,
                from: slot.state,
                to: slot.target,
                evidence: slot.evidence,
            },
        }
    }
}
