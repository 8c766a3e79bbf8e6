//! Where each variable lies in the world. Its packing and its symmetry follow from this.

use super::capacity::TooLarge;
use crate::compile::{Machine, RoleId, VariableId};
use crate::engine::VariableSet;
use crate::engine::world::values::{Field, Layout, Values};
use crate::model::VariableHolder;
use crate::table::Table;

#[derive(Debug, Default)]
pub struct Variables {
    pub fields: Table<VariableId, Field>,
    /// A bit for each of the first few variables of a task that no route depends on, and zero for
    /// any other. A search may clear those.
    pub bits: Table<VariableId, VariableSet>,
    pub of_task: Layout,
    pub of_store: Layout,
    /// Has the variables of every role.
    pub of_agent: Layout,
}

impl Variables {
    pub fn new(
        machine: &Machine,
        agents: usize,
        on_routes: &[VariableId],
    ) -> Result<Self, TooLarge> {
        let (mut variables, mut next_bit): (_, VariableSet) = (Self::default(), 1);
        for (id, variable) in machine.variables.entries() {
            let may_be_cleared = variable.is_of_task() && !on_routes.contains(&id);
            variables
                .bits
                .push(if may_be_cleared { next_bit } else { 0 });
            next_bit <<= u8::from(may_be_cleared);
            let layout = match variable.holder {
                VariableHolder::Task => &mut variables.of_task,
                VariableHolder::Store => &mut variables.of_store,
                VariableHolder::Agent(_) => &mut variables.of_agent,
            };
            let largest = variable.top().map_or(agents as u32, u32::from);
            let field = layout.add(largest, variable.top().is_none());
            variables.fields.push(field.ok_or(TooLarge::Variables)?);
        }
        Ok(variables)
    }

    /// What a task, the store or an agent starts with.
    pub fn first(&self, machine: &Machine, holder: VariableHolder<RoleId>) -> Values {
        let mut values = Values::default();
        for (id, variable) in machine
            .variables
            .entries()
            .filter(|(_, it)| it.holder == holder)
        {
            values.set(self.fields[id], variable.first.into());
        }
        values
    }
}
