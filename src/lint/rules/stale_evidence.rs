use crate::diagnostic::Severity;
use crate::lint::life_cycle::{Mark, stale_uses};
use crate::lint::wording::route;
use crate::lint::{Context, Outcome, Rule};

pub const RULE: Rule = Rule {
    name: "stale-evidence",
    severity: Severity::Warning,
    summary: "evidence or a flag that opens a gate after the work has changed",
    manual: r#"
A task gets some evidence or a flag, then enters a state that says `edits`, and keeps it. Later that
opens a rejecting gate, on a move whose request could not have brought it afresh. So an approval of
one version lets another through. What is given before the first edit, such as a plan, is not reported.

```wf
workflow pull-request {
  state open initial -> writing
  state writing active -> reviewing { edits }
  state reviewing active -> approved
  state approved -> writing, merged
  state merged done

  evidence approval { in reviewing }
  gate entering merged requires approval
}
```

Add `action lapse { on entering writing; clear approval }`.
"#,
    server_only: false,
    check: Some(check),
};

fn check(context: &Context<'_>, outcome: &mut Outcome) {
    let machine = context.machine;
    for stale in stale_uses(context).noting_limit(&RULE, context, outcome) {
        let name = match stale.mark {
            Mark::Evidence(id) => &machine.evidence[id].name,
            Mark::Flag(id) => &machine.variables[id].name,
        };
        let edit = &machine.states[stale.edit];
        let message = format!(
            "`{name}` still opens this gate after the work has changed in `{}`",
            edit.name
        );
        let path = route(stale.path.iter().map(|&state| context.name(state)));
        let help = format!(
            "clear it in an action: `on entering {}; clear {name}`",
            edit.name
        );
        let finding = RULE.finding(machine.gates[stale.gate].origin.span, name, message);
        outcome.add(
            finding
                .label(format!("passed by a task that goes {path}"))
                .related(
                    edit.origin.span,
                    format!("`{name}` outlasts the edits here"),
                )
                .help(help),
        );
    }
}
