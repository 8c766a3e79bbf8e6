//! The agents of a scenario, one by one.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::compile::{AgentGroup, RoleId, Scenario, TaskId};
use crate::engine::store::rules::Rules;
use crate::table::{Id, Table, define_id};

define_id!(AgentId(u16));
define_id!(
    /// An agent has one slot for each task that it can hold at once.
    SlotId(u32)
);
define_id!(GroupId(u16));

#[derive(Debug, Default)]
pub struct Team {
    pub groups: Table<GroupId, Group>,
    pub agents: Table<AgentId, Agent>,
    pub slots: Table<SlotId, SlotOwner>,
    pub members: Table<RoleId, Vec<AgentId>>,
}

/// Agents that nothing tells apart.
#[derive(Debug)]
pub struct Group {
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
    pub group: GroupId,
    slots: Range<usize>,
}

/// Whose slot it is.
#[derive(Clone, Copy, Debug)]
pub struct SlotOwner {
    pub agent: AgentId,
    pub group: GroupId,
    pub role: RoleId,
    /// How many slots that agent has.
    pub slots: u32,
}

impl Team {
    /// How many slots `new` would make.
    pub fn slots_needed(scenario: &Scenario, rules: &impl Rules) -> usize {
        let groups = scenario.team.iter();
        let slots =
            groups.map(|group| group.count as u64 * slots_each(scenario, rules, group.role) as u64);
        usize::try_from(slots.sum::<u64>()).unwrap_or(usize::MAX)
    }

    pub fn new(scenario: &Scenario, rules: &impl Rules) -> Self {
        let mut team = Self {
            members: scenario.machine.roles.map(|_| Vec::new()),
            ..Self::default()
        };
        for members in &scenario.team {
            let role = members.role;
            let group = team.groups.push(Group {
                role,
                size: members.count,
                reaches_store: members.reaches_store(&scenario.protocol),
                capable_of: (members.capabilities.is_some())
                    .then(|| tasks_within(scenario, members)),
            });
            let slots = slots_each(scenario, rules, role);
            for _ in 0..members.count {
                let number = team.members[role].len() + 1;
                let agent = team.agents.push(Agent {
                    name: format!("{}-{number}", scenario.machine.roles[role].name),
                    group,
                    role,
                    slots: team.slots.len()..team.slots.len() + slots,
                });
                team.members[role].push(agent);
                for _ in 0..slots {
                    team.slots.push(SlotOwner {
                        agent,
                        group,
                        role,
                        slots: slots as u32,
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

impl Group {
    pub fn can_do_all(&self) -> bool {
        self.reaches_store && self.capable_of.is_none()
    }

    pub fn can_do(&self, task: TaskId) -> bool {
        self.reaches_store
            && self
                .capable_of
                .as_ref()
                .is_none_or(|tasks| tasks.contains(task.index()))
    }
}

impl Agent {
    /// The rows of its slots, which lie together.
    pub fn rows_in<'a, T>(&self, table: &'a Table<SlotId, T>) -> &'a [T] {
        &table.rows()[self.slots.clone()]
    }

    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        self.slots.clone().map(SlotId::from_index)
    }
}

fn slots_each(scenario: &Scenario, rules: &impl Rules, role: RoleId) -> usize {
    let allowed = rules.claims_max(&scenario.machine.roles[role]) as usize;
    allowed.min(scenario.graph.tasks.len()).max(1)
}

fn tasks_within(scenario: &Scenario, group: &AgentGroup) -> FixedBitSet {
    let tasks = scenario.graph.tasks.entries();
    let within = tasks.filter(|(_, task)| group.is_capable_of(&task.definition));
    within.map(|(id, _)| id.index()).collect()
}
