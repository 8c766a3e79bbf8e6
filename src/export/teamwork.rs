//! The clauses that say how a team shares out its work, in the words of the `.wf` language.

use super::wf::list;
use crate::compile::{Machine, Origin, Role, RoleId};
use crate::model::{Duties, Staffing};

/// What the machine asks of the whole team, and where it was asked.
pub fn practice_clauses(machine: &Machine) -> impl Iterator<Item = (String, Origin)> {
    let practices = machine.practices;
    let timebox = practices.timebox.map(|(timebox, origin)| {
        let clause = match timebox.pause.millis {
            0 => format!("timebox {}", timebox.length),
            _ => format!("timebox {} pause {}", timebox.length, timebox.pause),
        };
        (clause, origin)
    });
    let marks = practices.marks;
    let marks = marks.map(|(marks, origin)| (format!("marks {marks}"), origin));
    let worktrees = practices.worktrees;
    let worktrees = worktrees.map(|origin| ("worktrees".to_owned(), origin));
    [timebox, marks, worktrees].into_iter().flatten()
}

/// The duties of a role, less those that it had before an overlay.
pub fn duty_clauses(machine: &Machine, role: &Role, before: Option<&Role>) -> Vec<String> {
    let none = Duties::default();
    let (now, before) = (&role.duties, before.map_or(&none, |role| &role.duties));
    let is_new = |id: &&RoleId| before.assigns.binary_search(id).is_err();
    let assigns = now.assigns.iter().filter(is_new);
    let assigns = assigns.map(|&id| &machine.roles[id].name);
    let mut clauses = Vec::from_iter(list("assigns to", assigns));
    for (has, had, clause) in [
        (now.owns_subtree, before.owns_subtree, "owns subtree"),
        (now.batches_files, before.batches_files, "batches files"),
        (
            now.releases_parents,
            before.releases_parents,
            "releases parents",
        ),
    ] {
        if has && !had {
            clauses.push(clause.to_owned());
        }
    }
    let staffing = now.staffing.filter(|_| now.staffing != before.staffing);
    clauses.extend(staffing.map(|Staffing { count, per }| match per {
        Some(per) => format!("staff {count} per {per}"),
        None => format!("staff {count}"),
    }));
    clauses
}
