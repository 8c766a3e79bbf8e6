//! Resolves names and applies overlays, giving tables of dense ids.

mod abstraction;
mod action;
mod action_moves;
mod gates;
mod labeller;
mod lineage;
mod machine;
mod property;
mod protocol;
mod purposes;
mod resolver;
mod roll_up;
mod scenario;
mod staffing;
mod state_order;
mod task_graph;
mod team;
mod workflow;

pub use abstraction::{AbstractRecord, Abstraction, Setting, Watch};
pub use action::*;
pub use action_moves::moves_of;
pub use gates::{GateIndex, Labels, Transition};
pub use labeller::Labeller;
pub use lineage::Lineage;
pub use machine::*;
pub use property::{OwnId, OwnProperty, PropertyId};
pub use protocol::protocol;
pub use purposes::{Purposes, editing_states, unworked_states};
pub use resolver::Resolver;
pub use roll_up::roll_up_target;
pub use scenario::*;
pub use staffing::{WorkMode, work_modes};
pub use task_graph::*;
pub use team::{AgentRequest, add_implicit_role, team};
pub use workflow::{TEST_WORDS, machine};
