//! Which tasks a hold reaches, and a graph without them.

use super::{EventId, Precedence, TaskGraph};
use crate::model::{Hold, Kind, Status, Tracker};

impl TaskGraph {
    /// In beads a deferral holds a task's children too, and an outside blocker all its descendants.
    pub(super) fn pass_holds_to_children(&mut self) {
        let has_hold =
            |&task: &_| self.tasks[task].definition.hold.is_some() && !self.is_finished(task);
        let mut pending: Vec<_> = self.tasks.ids().filter(has_hold).collect();
        while let Some(task) = pending.pop() {
            let hold = self.tasks[task].definition.hold;
            for child in self.tasks[task].children.clone() {
                if self.tasks[child].definition.hold.is_none() && !self.is_finished(child) {
                    self.tasks[child].definition.hold = hold;
                    pending.extend((hold == Some(Hold::Outside)).then_some(child));
                }
            }
        }
    }

    /// Marks as finished the tasks on hold, and those that cannot finish without them.
    pub fn leave_out_holds(&mut self) {
        let inherits = self
            .written
            .tracker
            .is_none_or(Tracker::children_inherit_blockers);
        let precedence = Precedence::new(self, inherits);
        let open = self.tasks.ids().filter(|&task| !self.is_finished(task));
        let open: Vec<_> = open.collect();
        let on_hold = open
            .iter()
            .filter(|&&task| self.tasks[task].definition.is_on_hold());
        let mut pending: Vec<_> = on_hold.map(|&task| EventId::work(task)).collect();
        let mut is_stopped = precedence.table(false);
        while let Some(event) = pending.pop() {
            if !std::mem::replace(&mut is_stopped[event], true) {
                pending.extend(precedence.after(event).iter().map(|it| it.to));
            }
        }
        // A parent stays while one of its children does, since that child inherits its blockers.
        let mut kept = open.clone();
        kept.retain(|&task| !is_stopped[EventId::work(task)]);
        while let Some(task) = kept.pop() {
            for &parent in &self.tasks[task].parents {
                if !is_stopped[EventId::unblocking(parent)]
                    && std::mem::take(&mut is_stopped[EventId::work(parent)])
                {
                    kept.push(parent);
                }
            }
        }
        for task in open
            .into_iter()
            .filter(|&task| is_stopped[EventId::work(task)])
        {
            self.written.left_out += usize::from(!self.is_milestone(task));
            self.tasks[task].definition.status = Some(Status {
                name: "left out".to_owned(),
                kind: Some(Kind::Done),
                quirk: None,
            });
        }
        self.written
            .flaws
            .retain(|flaw| !is_stopped[EventId::work(flaw.task)]);
    }
}
