use super::YamlKind::{Overlay, Workflow};
use super::*;
use crate::model::{Mode, Selector, StateDefinition, WorkflowDefinition};

fn errors(text: &str, kind: YamlKind) -> Vec<Diagnostic> {
    let (_, mut diagnostics) = yaml(FileId::default(), "x.yaml", text, kind);
    diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
    diagnostics
}

fn load(text: &str, kind: YamlKind) -> WorkflowDefinition {
    let (definitions, diagnostics) = yaml(FileId::default(), "x.yaml", text, kind);
    let mut all = definitions
        .workflows
        .into_iter()
        .chain(definitions.overlays);
    all.next().unwrap_or_else(|| panic!("{diagnostics:?}"))
}

fn name(selector: &Selector) -> &Name {
    match selector {
        Selector::Named(name) => name,
        _ => panic!("YAML selects states by name"),
    }
}

fn state<'a>(definition: &'a WorkflowDefinition, wanted: &str) -> &'a StateDefinition {
    let mut states = definition.states.iter();
    states
        .find(|state| name(&state.target).value == wanted)
        .unwrap()
}

#[test]
fn the_file_name_gives_the_kind_and_the_name() {
    assert_eq!(YamlKind::of_path("a/workflow-b.yaml"), Some(Workflow));
    assert_eq!(YamlKind::of_path(r"a\overlay-b.yaml"), Some(Overlay));
    assert_eq!(YamlKind::of_path("workflow-a/config.yaml"), None);
    assert_eq!(
        definition_name("a/overlay-git-2.0.yaml", Overlay),
        "git-2.0"
    );
}

#[test]
fn accepts_and_refuses_what_the_server_does() {
    // The text, and whether it is valid as a workflow and as an overlay.
    let cases = [
        ("", true, true),
        ("# nothing\n", true, true),
        ("states:\n", true, true),
        ("states: {a: {colour: red}}", true, true),
        ("states: {1: {exits: ['1']}}", true, true),
        ("states: {a: {timed: yes}}", false, false),
        ("states: {a: {timed: 'true'}}", false, false),
        ("states: {a: {exits: b}}", false, false),
        ("states: {a: [b]}", false, false),
        (
            "gates: {'status:a': [{type: t, enforcement: block}]}",
            false,
            false,
        ),
        ("gates: {'status:a': [{enforcement: warn}]}", false, false),
        ("roles: {r: {max_claims: -1}}", false, false),
        ("roles: {r: {max_claims: 0x10}}", true, true),
        ("name: a\n---\nname: b", false, false),
        ("name: [", false, false),
        ("- a\n- b\n- c", false, false),
        ("name: 12", false, true),
        ("states:\n  new:\n", false, true),
        ("combos:\n  a+b:\n", false, true),
        ("states: {a: {exits: [1]}}", false, true),
        ("name: a\nname: b", true, false),
        ("states: {working: ~}", true, false),
        ("states: {a: []}", true, false),
        (
            "description: \"one\ntwo\"\nstates:\n  a:\n    exits: [\n  b\n]",
            true,
            true,
        ),
    ];
    for (text, as_workflow, as_overlay) in cases {
        assert_eq!(
            errors(text, Workflow).is_empty(),
            as_workflow,
            "workflow {text:?}"
        );
        assert_eq!(
            errors(text, Overlay).is_empty(),
            as_overlay,
            "overlay {text:?}"
        );
    }
}

#[test]
fn reports_several_errors_each_at_its_place() {
    let text =
        "states:\n  a: {timed: yes, exits: b}\ngates:\n  tag:x:\n  - {type: t, enforcement: rejct}";
    for kind in [Workflow, Overlay] {
        let errors = errors(text, kind);
        let places: Vec<_> = errors
            .iter()
            .map(|error| &text[error.span.range()])
            .collect();
        assert_eq!(places, ["yes", "b", "rejct"]);
        assert!(errors[0].message.ends_with("without a word"));
        assert_eq!(errors[2].help.as_deref(), Some("did you mean `reject`?"));
    }
}

#[test]
fn a_workflow_is_merged_over_the_defaults() {
    let empty = load("", Workflow);
    assert_eq!((empty.states.len(), empty.phases.len()), (6, 15));
    assert!(empty.states.iter().all(|state| state.inherited));

    let text = "states:\n  working: {exits: [failed], prompts: {enter: Go., exit: null}}";
    let workflow = load(text, Workflow);
    let working = state(&workflow, "working");
    assert!(!working.inherited && working.kind.is_some());
    assert_eq!(working.exits.len(), 1);
    let inherited: Vec<_> = working
        .prompts
        .iter()
        .map(|prompt| prompt.inherited)
        .collect();
    assert_eq!(inherited, [false, true]);
}

#[test]
fn an_overlay_has_no_defaults_but_its_blocking_states() {
    let overlay = load("settings: {initial_state: a}\nstates: {a: {}}", Overlay);
    assert_eq!(
        (overlay.states.len(), overlay.states[0].mode),
        (1, Mode::Merge)
    );
    assert_eq!(overlay.settings.blocking.unwrap().value.len(), 3);
    assert_eq!(overlay.settings.initial, None);
    assert_eq!(overlay.ignored_keys[0].key.value, "initial_state");
}

#[test]
fn places_survive_other_scripts_line_ends_and_aliases() {
    let text = "# ééé\ndescription: |\n  日本語 🙂\n  é\nstates:\n  待つ: {exits: &out [é, b]}\n  b: {exits: *out}\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let workflow = load(&text, Workflow);
        for wanted in ["待つ", "b"] {
            let state = state(&workflow, wanted);
            assert_eq!(state.exits.len(), 2);
            for name in state.exits.iter().chain([&state.target]).map(name) {
                assert_eq!(&text[name.span.range()], name.value);
            }
        }
    }
}

#[test]
fn places_survive_loose_indentation() {
    for loose in [
        "description: \"one\ntwo\"",
        "x:\n  y: [\n  a,\n  b\n  ]",
        "x:\n  y: [\n    a\n]",
        "x:\tb",
    ] {
        let text = format!("{loose}\nstates:\n  later: {{}}\n");
        let workflow = load(&text, Workflow);
        let span = name(&state(&workflow, "later").target).span;
        assert_eq!(&text[span.range()], "later", "{loose:?}");
    }
}

#[test]
fn lists_ignored_keys_at_every_depth() {
    let text =
        "top: 1\nstates: {a: {prompts: {entry: x}}}\ngates: {a: [], 'tag:t': [{type: t, by: me}]}";
    let ignored = load(text, Workflow).ignored_keys;
    let path = |key: &crate::model::IgnoredKey| format!("{}:{}", key.path.join("."), key.key.value);
    let paths: Vec<_> = ignored.iter().map(path).collect();
    assert_eq!(
        paths,
        [
            ":top",
            "states.a.prompts:entry",
            "gates.tag:t.0:by",
            "gates:a"
        ]
    );
}

#[test]
fn the_last_of_a_repeated_key_counts_with_a_warning() {
    let text = "states:\n  a: {timed: true}\n  a: {}";
    for kind in [Workflow, Overlay] {
        assert!(state(&load(text, kind), "a").kind.is_none());
        let (_, diagnostics) = yaml(FileId::default(), "x.yaml", text, kind);
        assert_eq!(
            (diagnostics[0].rule, diagnostics[0].severity),
            ("duplicate-name", Severity::Warning)
        );
    }
}

#[test]
fn refuses_what_stops_the_server_at_its_start() {
    let subject = |text| errors(text, Workflow).remove(0).subject;
    assert_eq!(subject("settings: {disconnect_state: working}"), "working");
    assert_eq!(
        subject("states: {cancelled: {exits: [pending]}}"),
        "cancelled"
    );
}

#[test]
fn refuses_text_past_the_limits() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    let cases = [
        (bomb, "8 MiB"),
        (format!("a: {}", "[".repeat(200_000)), "64 levels"),
        ("- ".repeat(200_000), "64 levels"),
        ("a: &a [*a]".to_owned(), "64 levels"),
    ];
    for (text, limit) in cases {
        let message = &errors(&text, Overlay)[0].message;
        assert!(message.contains(limit), "{message}");
    }
    assert_eq!(
        errors(
            &format!("a: {}{}", "[".repeat(63), "]".repeat(63)),
            Workflow
        ),
        []
    );
}

#[test]
fn the_configuration_forbids_only_undefined_types_and_only_when_it_rejects() {
    let read = |text| server_config(FileId::default(), text);
    let (config, errors) =
        read("attachments:\n  unknown_key: reject\n  definitions: {mine: {mime: a}, note: {}}");
    assert_eq!(errors, []);
    let forbidden = ["mine", "gate/tests", "other"].map(|name| config.forbids(name).is_some());
    assert_eq!(forbidden, [false, false, true]);
    let (empty, _) = read("");
    assert!(
        empty.forbids("other").is_none() && empty.auto_rollup && empty.idle_settings.is_empty()
    );
    assert!(
        read("server: {ui: {port: 70000}}").1[0]
            .message
            .ends_with("does not start")
    );
}

#[test]
fn names_the_cause_of_unreadable_text() {
    let error = |text| errors(text, Workflow).remove(0);
    assert!(error("states:\n\ta: {}").message.contains("a tab"));
    assert!(
        error("name:\u{a0}a\nstates: {}")
            .message
            .contains("no-break space")
    );
    let unclosed = error("states: {}\nname: 'a\n\n\n").label.unwrap();
    assert!(unclosed.contains("line 2 column 7"), "{unclosed}");
}
