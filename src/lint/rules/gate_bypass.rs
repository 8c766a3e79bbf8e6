use crate::compile::{Gate, StateId, Trigger};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::flow::exits;
use crate::lint::life_cycle::{self, Bypass};
use crate::lint::wording::route;
use crate::lint::{Context, Outcome, Rule};
use crate::model::{Enforcement, Kind};

pub const RULE: Rule = Rule {
    name: "gate-bypass",
    severity: Severity::Warning,
    summary: "a gate that a task can finish without meeting",
    manual: r#"
Under the `strict` rules, a route of exits and actions leads to a done state past a rejecting gate on
the way to that state, and nothing on the route asks for the same. Agents on the shortest route may
never take it.

```wf
workflow team {
  state pending initial -> working
  state working active -> reviewing, hotfix
  state reviewing active -> merged
  state hotfix active -> merged
  state merged done

  evidence approval { in reviewing }
  gate reviewing -> merged requires approval
}
```

Write `gate entering merged`, or remove the other route. An action's `move` meets no gate, so give it
the gate's test. A gate on a way back is not reported, nor one that only admits tasks to a short cut
or a side route. An `only if` gate counts only on a move into a done state.

A test asks for the same if it cannot be true without the gate's evidence, or without one of the parts
that `and` joins in the gate's test. So `not has approval` and `has approval or tagged urgent` do not.

task-graph-mcp checks gates only in an `update` that names a new status or phase. So:

- `claim` skips a gate on the way into a timed state.
- A task that is completed in its phase never meets that phase's gates.
- A rejecting gate on the way into a done state is skipped when a parent rolls up, when a
  disconnect names a `final_status`, and when the tag that it is on has been removed.

```yaml
# overlay-handover.yaml
gates:
  phase:design:
    - { type: gate/spec, enforcement: reject }
```

There, treat such a gate as a reminder, and check what must hold outside the server.
"#,
    server_only: false,
    check: Some(check),
};

fn check(context: &Context<'_>, outcome: &mut Outcome) {
    if context.on_server() {
        return on_server(context, outcome);
    }
    for bypass in life_cycle::bypasses(context).noting_limit(&RULE, context, outcome) {
        outcome.add(skipped_by_a_route(context, &bypass));
    }
}

fn skipped_by_a_route(context: &Context<'_>, bypass: &Bypass) -> Diagnostic {
    let machine = context.machine;
    let end = context.name(bypass.end);
    let (subject, lack) = match bypass.evidence.map(|id| &*machine.evidence[id].name) {
        Some(name) => (name, format!("`{name}`")),
        None => (end, "passing this gate's test".to_owned()),
    };
    let path = route(bypass.path.iter().map(|&state| context.name(state)));
    let message = format!("a task that goes {path} finishes without {lack}");
    let finding = RULE.finding(machine.gates[bypass.gate].origin.span, subject, message);
    let finding = finding.label("that route does not meet this gate");
    match bypass.action.map(|id| &machine.actions[id]) {
        Some(action) => finding
            .related(action.origin.span, "its `move` meets no gate")
            .help(format!(
                "make `{}` test what the gate asks for",
                action.name
            )),
        None => {
            let (from, to) = bypass.joins;
            let mut exits = machine.states[from].exits.iter();
            let finding = match exits.find(|exit| exit.to == to) {
                Some(exit) => finding.related(exit.origin.span, "this exit leads past it"),
                None => finding,
            };
            let (from, to) = (context.name(from), context.name(to));
            finding.help(format!(
                "put the gate on `entering {end}`, or guard `{from} -> {to}` too"
            ))
        }
    }
}

fn on_server(context: &Context<'_>, outcome: &mut Outcome) {
    outcome.add_by_file(
        context
            .binding_gates()
            .filter(|gate| gate.is_known_to_the_server())
            .filter_map(|gate| skipped_by_finishing(context, gate)),
    );
    let mut on_last_moves = Vec::new();
    for (from, to) in exits(context.machine).filter(|&(from, _)| context.flow.is_reachable(from)) {
        let gates = context
            .gates
            .on_move(context.machine, from, to)
            .map(|id| &context.machine.gates[id])
            // Any other gate is an `unenforced-setting`.
            .filter(|gate| gate.is_known_to_the_server());
        match (context.kind(from), context.kind(to)) {
            (_, Kind::Done) => {
                let rejecting = gates.filter(|gate| gate.enforcement == Enforcement::Reject);
                on_last_moves
                    .extend(rejecting.map(|gate| skipped_by_the_server(context, gate, from, to)));
            }
            (Kind::Waiting, Kind::Active) => {
                // A gate on every move is not reported here: a task under it can start only
                // because `claim` skips it.
                let names_a_state = |gate: &&Gate| {
                    gate.trigger
                        != Trigger::Move {
                            from: None,
                            to: None,
                        }
                };
                for gate in gates
                    .filter(|gate| gate.enforcement != Enforcement::Allow)
                    .filter(names_a_state)
                {
                    outcome.add(skipped_by_claim(context, gate, from, to));
                }
            }
            _ => {}
        }
    }
    outcome.add_by_file(on_last_moves);
}

fn skipped_by_finishing(context: &Context<'_>, gate: &Gate) -> Option<Diagnostic> {
    let Trigger::LeavingPhase(phase) = gate.trigger else {
        return None;
    };
    let phase = &context.machine.phases[phase].name;
    let message = format!(
        "a task can finish in phase `{phase}` without meeting its gate, because finishing does not leave the phase"
    );
    let finding = RULE.finding(gate.origin.span, phase, message);
    let finding = finding.label(format!(
        "checked only when the phase is changed from `{phase}`"
    ));
    Some(finding.help("make the stage a state of its own, and put the gate on that"))
}

fn skipped_by_claim(context: &Context<'_>, gate: &Gate, from: StateId, to: StateId) -> Diagnostic {
    let (from, to) = (context.name(from), context.name(to));
    let message =
        format!("`claim` checks no gate, so it moves a task from `{from}` to `{to}` past this one");
    let finding = RULE.finding(gate.origin.span, from, message);
    finding.help(format!(
        "have agents start with `update(status=\"{to}\")`, which does check it"
    ))
}

fn skipped_by_the_server(
    context: &Context<'_>,
    gate: &Gate,
    from: StateId,
    to: StateId,
) -> Diagnostic {
    let rolls_up = context.config.is_none_or(|config| config.auto_rollup)
        && context.name(to) == "completed"
        && context.kind(from) == Kind::Active;
    let roll_up = if rolls_up {
        "as a parent that rolls up, "
    } else {
        ""
    };
    let (subject, untag) = match gate.tag {
        Some(tag) => (&*context.machine.tags[tag], "once its tag is removed, "),
        None => (context.name(from), ""),
    };
    let or = if rolls_up || gate.tag.is_some() {
        "or "
    } else {
        ""
    };
    let message = format!(
        "a task can finish without meeting the rejecting gate on `{subject}`: {roll_up}{untag}{or}by a disconnect with a `final_status`"
    );
    let finding = RULE.finding(gate.origin.span, subject, message);
    let finding = finding.label(format!("the gate on `{subject}` binds only `update`"));
    finding.help("check outside the server that finished tasks have the attachment")
}
