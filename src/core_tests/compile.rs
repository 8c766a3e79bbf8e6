//! What the compiler makes of definitions.

use crate::compile::{Machine, Occasion, State, Trigger};
use crate::diagnostic::{Diagnostic, Severity};
use crate::load::{Library, MemoryFiles, Stack};
use crate::model::{Kind, RuleSet};

const PLAIN: &str = "workflow plain {
  state pending initial -> working, cancelled
  state working active -> completed { on enter \"own\" }
  state completed done
  state cancelled dropped
  role worker { pulls; limit 3 }
}";

/// Compiles the workflow in the first file with the overlays in the others.
fn compile(files: &[(&str, &str)]) -> (Option<Machine>, Vec<Diagnostic>) {
    let mut memory = MemoryFiles::default();
    memory.insert("plain.wf", PLAIN);
    files
        .iter()
        .for_each(|(path, text)| memory.insert(path, *text));
    let overlays: Vec<_> = files[1..]
        .iter()
        .map(|(path, _)| (*path).to_owned())
        .collect();
    let mut library = Library::new(&memory);
    let stack = Stack::requested(&mut library, files[0].0, &overlays, None);
    let combination = stack.and_then(|stack| stack.compile(&mut library.problems.diagnostics));
    (
        combination.map(|it| it.machine),
        library.finish().unwrap().1,
    )
}

fn machine(files: &[(&str, &str)]) -> Machine {
    let (machine, diagnostics) = compile(files);
    assert_eq!(diagnostics, []);
    machine.unwrap()
}

fn messages(files: &[(&str, &str)]) -> Vec<String> {
    compile(files).1.into_iter().map(|it| it.message).collect()
}

fn state<'a>(machine: &'a Machine, name: &str) -> &'a State {
    machine.states.iter().find(|it| it.name == name).unwrap()
}

fn exits<'a>(machine: &'a Machine, name: &str) -> Vec<&'a str> {
    let exits = state(machine, name).exits.iter();
    exits.map(|exit| &*machine.states[exit.to].name).collect()
}

#[test]
fn selectors_select_the_states_of_the_workflow_alone() {
    let hold = "overlay hold { state held active -> any initial; extend any active -> held }";
    let note = "overlay note { extend any active { on enter \"added\" } }";
    let machine = machine(&[("w.wf", PLAIN), ("a.wf", hold), ("b.wf", note)]);
    assert_eq!(exits(&machine, "working"), ["completed", "held"]);
    assert_eq!(exits(&machine, "held"), ["pending"]);
    let texts: Vec<_> = machine.prompts.iter().map(|it| &*it.text).collect();
    assert_eq!(texts, ["own", "added"]);
    let overlay = machine.prompts[1].origin.overlay.unwrap();
    assert_eq!(machine.overlays[overlay].value, "note");
}

#[test]
fn an_overlay_may_name_what_a_later_one_adds() {
    let first = "overlay first { gate entering any done requires proof }";
    let second = "overlay second { evidence proof }";
    let machine = machine(&[("w.wf", PLAIN), ("a.wf", first), ("b.wf", second)]);
    assert_eq!(machine.gates.len(), 1);
    let alone = messages(&[("w.wf", PLAIN), ("a.wf", first)]);
    assert_eq!(alone, ["there is no evidence `proof`"]);
}

#[test]
fn an_overlay_only_adds() {
    let check = |body: &str| {
        messages(&[
            ("w.wf", PLAIN),
            ("o.wf", &format!("overlay o {{ {body} }}")),
        ])
    };
    assert_eq!(
        check("state working active"),
        ["state `working` is declared twice"]
    );
    assert_eq!(
        check("extend state missing"),
        ["there is no state `missing`"]
    );
    for body in [
        "extend state working done",
        "state early initial",
        "disconnect cancelled",
    ] {
        assert!(check(body)[0].starts_with("an overlay only adds"), "{body}");
    }
    for (limit, stricter) in [(2, 2), (5, 3)] {
        let overlay = format!("overlay o {{ extend role worker {{ limit {limit} }} }}");
        let machine = machine(&[("w.wf", PLAIN), ("o.wf", &overlay)]);
        let limit = machine.roles.iter().next().unwrap().limit.as_ref();
        assert_eq!(limit.unwrap().value, stricter);
    }
}

#[test]
fn from_replaces_what_is_declared_again_and_keeps_the_rest() {
    let derived = "use \"plain.wf\"
    workflow reviewed from plain {
      state working active -> review
      state review active -> completed
      extend state pending -> review
    }";
    let machine = machine(&[("w.wf", derived)]);
    assert_eq!(exits(&machine, "working"), ["review"]);
    assert_eq!(
        exits(&machine, "pending"),
        ["working", "cancelled", "review"]
    );
    assert!(machine.prompts.is_empty());
    assert_eq!(machine.roles.len(), 1);
}

#[test]
fn a_mistyped_name_is_reported_and_mended() {
    let text = PLAIN.replace("-> working", "-> wroking");
    let (machine, diagnostics) = compile(&[("w.wf", &text)]);
    assert_eq!(diagnostics.len(), 1);
    assert_eq!(
        diagnostics[0].help.as_deref(),
        Some("did you mean `working`?")
    );
    assert_eq!(
        exits(&machine.unwrap(), "pending"),
        ["working", "cancelled"]
    );
}

#[test]
fn refuses_workflows_that_make_no_sense() {
    for (body, message) in [
        ("", "workflow `w` has no states"),
        ("state a", "workflow `w` has no initial state"),
        (
            "state a initial; state b initial",
            "both `a` and `b` are initial",
        ),
        (
            "state a initial active { limit 0 }",
            "a limit of 0 lets no task in",
        ),
        (
            "state a initial { by r }; role r",
            "nobody holds a task in `a`, so it takes no `by`",
        ),
        (
            "state a initial; state b active; disconnect b",
            "a task whose holder is gone cannot go to the active state `b`",
        ),
    ] {
        assert_eq!(
            messages(&[("w.wf", &format!("workflow w {{ {body} }}"))]),
            [message]
        );
    }
}

#[test]
fn takes_states_up_to_the_limit() {
    let with_states = |count| {
        let states: String = (1..count).map(|it| format!("state s{it}\n")).collect();
        messages(&[(
            "w.wf",
            &format!("workflow w {{\nstate s0 initial\n{states}}}"),
        )])
    };
    assert!(with_states(10_000).is_empty());
    assert_eq!(
        with_states(10_001),
        ["there are more states than the limit of 10000"]
    );
}

#[test]
fn a_selector_cannot_fill_the_memory() {
    let states: String = (1..5_000).map(|it| format!("state s{it}\n")).collect();
    let text =
        format!("workflow w {{\nstate s0 initial\n{states}extend any waiting -> any waiting }}");
    let (machine, diagnostics) = compile(&[("w.wf", &text)]);
    assert!(machine.is_none());
    assert_eq!(diagnostics[0].rule, "limit-exceeded");
}

#[test]
fn infers_the_kinds_of_yaml() {
    let yaml = "states: { working: { exits: [completed, failed, shelved] }, shelved: {} }";
    let machine = machine(&[("workflow-w.yaml", yaml)]);
    assert_eq!(machine.rules, RuleSet::TaskGraphMcp);
    for (name, kind, unblocks) in [
        ("pending", Kind::Waiting, false),
        ("working", Kind::Active, false),
        ("completed", Kind::Done, true),
        ("failed", Kind::Waiting, true),
        ("shelved", Kind::Dropped, true),
        ("cancelled", Kind::Dropped, true),
    ] {
        let state = state(&machine, name);
        assert_eq!((state.kind, state.unblocks), (kind, unblocks), "{name}");
    }
}

#[test]
fn a_last_state_is_done_when_none_of_that_name_can_be_reached() {
    let yaml = "states: { working: { exits: [shipped, cancelled] }, shipped: {} }";
    let machine = machine(&[("workflow-w.yaml", yaml)]);
    assert_eq!(state(&machine, "shipped").kind, Kind::Done);
    assert_eq!(state(&machine, "cancelled").kind, Kind::Dropped);
}

#[test]
fn a_yaml_overlay_merges_as_on_the_server() {
    let workflow = "
settings: { blocking_states: [pending] }
roles: { worker: { max_claims: 1 } }
role_prompts: { worker: { claiming: first } }
gates: { 'status:working': [{ type: tests }] }";
    let overlay = "
states: { failed: { timed: true, exits: [pending, parked] }, parked: {} }
roles: { worker: { max_claims: 9 } }
role_prompts: { worker: { claiming: second }, absent: { claiming: lost } }
gates: { 'status:working': [{ type: tests }], 'status:elsewhere': [{ type: other }] }";
    let machine = machine(&[("workflow-w.yaml", workflow), ("overlay-o.yaml", overlay)]);
    assert_eq!(state(&machine, "failed").kind, Kind::Active);
    assert_eq!(exits(&machine, "failed"), ["pending", "parked"]);
    assert_eq!(state(&machine, "parked").kind, Kind::Dropped);
    assert!(
        !state(&machine, "working").unblocks,
        "every overlay brings the default list"
    );
    let worker = machine.roles.iter().next().unwrap();
    assert!(worker.pulls);
    assert_eq!(worker.limit.as_ref().unwrap().value, 1);
    assert_eq!(machine.gates.len(), 2);
    let prompts = machine
        .prompts
        .iter()
        .filter(|it| matches!(it.occasion, Occasion::Role(..)));
    assert_eq!(
        prompts.map(|it| &*it.text).collect::<Vec<_>>(),
        ["first", "second"]
    );
}

#[test]
fn a_dangling_key_warns_and_a_dangling_exit_does_not_load() {
    let yaml = "gates: { 'status:workng': [{ type: a }], 'phase:polish': [{ type: b }] }";
    let (machine, diagnostics) = compile(&[("workflow-w.yaml", yaml)]);
    let severities: Vec<_> = diagnostics.iter().map(|it| it.severity).collect();
    assert_eq!(severities, [Severity::Warning; 2]);
    // A task can be given an unknown phase, so that gate works on the server.
    let machine = machine.unwrap();
    let triggers: Vec<_> = machine.gates.iter().map(|gate| &gate.trigger).collect();
    assert!(matches!(triggers[..], [&Trigger::LeavingPhase(id)] if !machine.phases[id].declared));

    let (_, diagnostics) =
        compile(&[("workflow-w.yaml", "states: { failed: { exits: [limbo] } }")]);
    assert!(diagnostics[0].is_error());
}

#[test]
fn the_two_formats_mix_both_ways() {
    let yaml = "gates: { 'status:working': [{ type: tests }] }";
    let wf =
        "overlay o { evidence tests { in any active }; gate entering any done requires tests }";
    let on_yaml = machine(&[("workflow-w.yaml", yaml), ("o.wf", wf)]);
    assert_eq!((on_yaml.evidence.len(), on_yaml.gates.len()), (1, 2));
    let on_wf = machine(&[("w.wf", PLAIN), ("overlay-o.yaml", yaml)]);
    assert_eq!((on_wf.rules, on_wf.gates.len()), (RuleSet::Strict, 1));
}
