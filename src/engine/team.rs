//! The agents of a scenario, one by one.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::rules::Rules;
use crate::compile::{RoleId, Scenario, TaskId};
use crate::table::{Id, Table, define_id};

define_id!(AgentId(u16));
define_id!(
    /// An agent has one hand for each task that it can hold at once.
    HandId(u32)
);
define_id!(CrewId(u16));

#[derive(Debug, Default)]
pub struct Team {
    pub crews: Table<CrewId, Crew>,
    pub agents: Table<AgentId, Agent>,
    pub hands: Table<HandId, Owner>,
    pub members: Table<RoleId, Vec<AgentId>>,
}

/// Agents that nothing tells apart.
#[derive(Debug)]
pub struct Crew {
    pub role: RoleId,
    pub size: usize,
    /// False if they lack every capability through which the protocol works.
    pub reaches_store: bool,
    /// The tasks that they can do, if not all.
    capable_of: Option<FixedBitSet>,
}

#[derive(Debug)]
pub struct Agent {
    pub name: String,
    pub role: RoleId,
    pub crew: CrewId,
    hands: Range<usize>,
}

/// Whose hand it is.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub agent: AgentId,
    pub crew: CrewId,
    pub role: RoleId,
    /// How many hands that agent has.
    pub hands: u32,
}

impl Team {
    /// How many hands `new` would make.
    pub fn hands_needed(scenario: &Scenario, rules: &impl Rules) -> usize {
        let crews = scenario.team.iter();
        let hands =
            crews.map(|crew| crew.count as u64 * hands_each(scenario, rules, crew.role) as u64);
        usize::try_from(hands.sum::<u64>()).unwrap_or(usize::MAX)
    }

    pub fn new(scenario: &Scenario, rules: &impl Rules) -> Self {
        let mut team = Self {
            members: scenario.machine.roles.map(|_| Vec::new()),
            ..Self::default()
        };
        let through = &scenario.protocol.through;
        for members in &scenario.team {
            let role = members.role;
            let crew = team.crews.push(Crew {
                role,
                size: members.count,
                reaches_store: through.is_empty()
                    || members
                        .capabilities
                        .as_ref()
                        .is_none_or(|list| list.iter().any(|each| through.contains(each))),
                capable_of: members
                    .capabilities
                    .as_ref()
                    .map(|list| tasks_within(scenario, list)),
            });
            let hands = hands_each(scenario, rules, role);
            for _ in 0..members.count {
                let number = team.members[role].len() + 1;
                let agent = team.agents.push(Agent {
                    name: format!("{}-{number}", scenario.machine.roles[role].name),
                    crew,
                    role,
                    hands: team.hands.len()..team.hands.len() + hands,
                });
                team.members[role].push(agent);
                for _ in 0..hands {
                    team.hands.push(Owner {
                        agent,
                        crew,
                        role,
                        hands: hands as u32,
                    });
                }
            }
        }
        team
    }

    pub fn is_staffed(&self, role: RoleId) -> bool {
        !self.members[role].is_empty()
    }
}

impl Crew {
    pub fn can_do_all(&self) -> bool {
        self.reaches_store && self.capable_of.is_none()
    }

    #[inline]
    pub fn can_do(&self, task: TaskId) -> bool {
        self.reaches_store
            && self
                .capable_of
                .as_ref()
                .is_none_or(|tasks| tasks.contains(task.index()))
    }
}

impl Agent {
    pub fn hands(&self) -> impl Iterator<Item = HandId> + use<> {
        self.hands.clone().map(HandId::from_index)
    }
}

fn hands_each(scenario: &Scenario, rules: &impl Rules, role: RoleId) -> usize {
    let allowed = rules.claims_max(&scenario.machine.roles[role]) as usize;
    allowed.min(scenario.graph.tasks.len()).max(1)
}

fn tasks_within(scenario: &Scenario, capabilities: &[String]) -> FixedBitSet {
    let has = |capability: &String| capabilities.contains(capability);
    let mut tasks = FixedBitSet::with_capacity(scenario.graph.tasks.len());
    for (id, task) in scenario.graph.tasks.entries() {
        let (needs, wants) = (&task.definition.needs, &task.definition.wants);
        tasks.set(
            id.index(),
            needs.iter().all(has) && (wants.is_empty() || wants.iter().any(has)),
        );
    }
    tasks
}
