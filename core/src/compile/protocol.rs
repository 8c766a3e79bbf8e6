//! Checks that a protocol's steps make sense. Whether they are safe is for the drivers to find.

use super::{Lineage, Protocol};
use crate::diagnostic::Diagnostic;
use crate::model::{Audience, Delivery, Duration, ProtocolDefinition, Scope, Step, Steps};
use crate::source::{Span, Spanned};

/// The protocol with what it inherits, if it has no errors.
pub fn protocol(
    lineage: &Lineage<ProtocolDefinition>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Protocol> {
    let name = &lineage.own.name;
    let lease = lineage.nearest(|protocol| protocol.lease.as_ref());
    let heartbeat = lineage.nearest(|protocol| protocol.heartbeat.as_ref());
    let claim = lineage.nearest(|protocol| protocol.claim.as_ref());
    let update = lineage.nearest(|protocol| protocol.update.as_ref());

    let mut errors = Vec::new();
    check_timeouts(lease, heartbeat, &mut errors);
    for (operation, steps) in [("claim", claim), ("update", update)] {
        match steps {
            Some(steps) => check_operation(operation, steps, &mut errors),
            None => errors.push(invalid(
                name.span,
                format!("protocol `{}` has no `{operation}`", name.value),
                format!("add its steps, as in `{operation} {{ read task; check; write task }}`"),
            )),
        }
    }
    let assign = lineage.nearest(|protocol| protocol.assign.as_ref());
    let create = lineage.nearest(|protocol| protocol.create.as_ref());
    for (operation, steps) in [("assign", assign), ("create", create)] {
        steps.inspect(|steps| check_operation(operation, steps, &mut errors));
    }
    let through =
        lineage.nearest(|protocol| Some(&protocol.through).filter(|list| !list.is_empty()));
    let is_valid = errors.is_empty();
    diagnostics.extend(errors.into_iter().map(|error| error.subject(&name.value)));
    let (claim, update) = claim.zip(update).filter(|_| is_valid)?;
    Some(Protocol {
        name: name.clone(),
        lease: lease.map(|lease| lease.value),
        heartbeat: heartbeat.map(|heartbeat| heartbeat.value),
        claim: claim.value.clone(),
        update: update.value.clone(),
        assign: assign.map(|steps| steps.value.clone()),
        create: create.map(|steps| steps.value.clone()),
        wake: lineage
            .nearest(|protocol| protocol.wake)
            .unwrap_or_default(),
        prompts: lineage
            .nearest(|protocol| protocol.prompts)
            .unwrap_or(Delivery::Assignee),
        through: through.cloned().unwrap_or_default(),
    })
}

fn invalid(span: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid-definition", span, message).help(help)
}

fn check_timeouts(
    lease: Option<&Spanned<Duration>>,
    heartbeat: Option<&Spanned<Duration>>,
    errors: &mut Vec<Diagnostic>,
) {
    for (setting, length) in [("lease", lease), ("heartbeat", heartbeat)] {
        if let Some(length) = length.filter(|length| length.value.millis == 0) {
            let message = format!("a {setting} cannot be zero");
            errors.push(invalid(
                length.span,
                message,
                "give it a length, or remove it",
            ));
        }
    }
    if let (None, Some(heartbeat)) = (lease, heartbeat) {
        errors.push(invalid(
            heartbeat.span,
            "there is no lease for this heartbeat to renew",
            "add one, as in `lease 5m`",
        ));
    }
}

fn check_operation(name: &str, steps: &Spanned<Steps>, errors: &mut Vec<Diagnostic>) {
    let mut checker = OperationChecker {
        copy: None,
        write: None,
        has_assignee: name == "assign",
        tells_assignee: false,
        errors,
    };
    for step in &steps.value {
        checker.step(step, false);
    }
    if checker.write.is_none() && !checker.tells_assignee {
        let message = format!("`{name}` never writes, so it changes nothing");
        errors.push(invalid(steps.span, message, "add `write task`"));
    }
}

/// What the steps of one operation have done so far.
struct OperationChecker<'a> {
    /// The widest copy that has been read.
    copy: Option<Scope>,
    write: Option<Span>,
    has_assignee: bool,
    tells_assignee: bool,
    errors: &'a mut Vec<Diagnostic>,
}

impl OperationChecker<'_> {
    fn step(&mut self, step: &Spanned<Step>, in_atomic: bool) {
        let span = step.span;
        match &step.value {
            Step::Read(scope) => self.copy = self.copy.max(Some(*scope)),
            Step::Check => self.need_copy(Scope::Task, "check", span),
            Step::RequireMine => self.need_copy(Scope::Task, "require mine", span),
            Step::RequireCurrent => self.need_copy(Scope::Task, "require current", span),
            Step::Write {
                scope,
                if_unchanged,
                in_place,
            } => {
                if *scope == Scope::All {
                    self.need_copy(Scope::All, "write all", span);
                } else if *if_unchanged {
                    self.need_copy(Scope::Task, "if unchanged", span);
                }
                if *in_place && in_atomic {
                    self.not_in_atomic("a write in place", span);
                }
                if let Some(first) = self.write.replace(span) {
                    let help = "keep one write: it stores everything that was requested";
                    let error = invalid(span, "this operation writes twice", help);
                    self.errors.push(error.related(first, "the earlier write"));
                }
            }
            Step::Wait(_) if in_atomic => self.not_in_atomic("`wait`", span),
            Step::Tell(Audience::Assignee) if self.has_assignee => self.tells_assignee = true,
            Step::Tell(Audience::Assignee) => {
                let help = "move this step into `assign`, or tell a role";
                self.errors.push(invalid(
                    span,
                    "only an assignment has an assignee to tell",
                    help,
                ));
            }
            Step::Tell(_) | Step::Lock { .. } | Step::Unlock(_) | Step::Wait(_) => {}
            Step::Atomic(steps) => {
                if in_atomic {
                    self.not_in_atomic("another `atomic` block", span);
                } else if steps.is_empty() {
                    let help = "put steps in it, or remove it";
                    self.errors
                        .push(invalid(span, "this `atomic` block is empty", help));
                }
                steps.iter().for_each(|step| self.step(step, true));
            }
        }
    }

    fn need_copy(&mut self, scope: Scope, step: &str, span: Span) {
        if self.copy < Some(scope) {
            let message = format!("`{step}` needs a copy that has not been read");
            let help = format!("put `read {scope}` before it");
            self.errors.push(invalid(span, message, help));
            // One missing read is one mistake, however many steps need it.
            self.copy = Some(scope);
        }
    }

    fn not_in_atomic(&mut self, what: &str, span: Span) {
        let message = format!("an `atomic` block is a single step, so it cannot hold {what}");
        self.errors
            .push(invalid(span, message, "move it out of the block"));
    }
}
