//! Roles and their prompts.

use super::names::IfUnknown;
use super::states::add_limit;
use super::{Builder, Layer};
use crate::compile::{Occasion, Prompt, Role, RoleId};
use crate::model::{Mode, RoleDefinition};

impl Builder {
    pub(super) fn declare_roles(&mut self, layer: Layer) {
        for role in layer.definition.roles.iter().filter(|role| role.declared) {
            let (name, next) = (&role.name, self.machine.roles.next_id());
            if let Some(id) = self
                .roles
                .declare(name, role.mode, layer, next, &mut self.log)
            {
                let role = Role::new(&name.value, layer.origin(name.span));
                self.machine.roles.put(id, role);
            }
        }
    }

    pub(super) fn fill_roles(&mut self, layer: Layer) {
        for definition in &layer.definition.roles {
            let name = &definition.name;
            let Some(id) = self.roles.target(name, layer, &mut self.log) else {
                continue;
            };
            // The server leaves a role that exists as it is, but still appends to its prompts.
            let is_first = self.roles.is_declared_by(&name.value, layer);
            if definition.declared && (definition.mode != Mode::Merge || is_first) {
                self.describe_role(id, definition, layer);
            }
            let prompts = definition.prompts.iter().map(|prompt| Prompt {
                origin: layer.origin(prompt.text.span),
                occasion: Occasion::Role(id, prompt.key.value.clone()),
                text: prompt.text.value.clone(),
            });
            self.machine.prompts.extend(prompts);
        }
    }

    fn describe_role(&mut self, id: RoleId, definition: &RoleDefinition, layer: Layer) {
        let phases =
            self.phases
                .resolve_all(&definition.phases, layer.if_key_is_unknown(), &mut self.log);
        let duties = &definition.duties;
        let assigns = self
            .roles
            .resolve_all(&duties.assigns, IfUnknown::Refuse, &mut self.log);
        let role = &mut self.machine.roles[id];
        role.duties.assigns.extend(assigns);
        role.duties.assigns.sort();
        role.duties.assigns.dedup();
        role.duties.owns_subtree |= duties.owns_subtree;
        role.duties.batches_files |= duties.batches_files;
        role.duties.releases_parents |= duties.releases_parents;
        overwrite(&mut role.duties.staffing, duties.staffing.as_ref());
        role.phases.extend(phases);
        role.pulls |= definition.pulls.is_some() || layer.is_yaml();
        role.tags
            .extend(definition.tags.iter().map(|tag| tag.value.clone()));
        add_limit(&mut role.limit, definition.limit.as_ref(), layer);
        overwrite(&mut role.description, definition.description.as_ref());
        overwrite(&mut role.can_assign, definition.can_assign.as_ref());
        let subtasks = definition.can_create_subtasks.as_ref();
        overwrite(&mut role.can_create_subtasks, subtasks);
    }
}

fn overwrite<T: Clone>(setting: &mut Option<T>, given: Option<&T>) {
    if given.is_some() {
        *setting = given.cloned();
    }
}
