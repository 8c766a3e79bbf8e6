//! Generated YAML goes to `.wf` and back, and must compile to the same machine at each stage.

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::meaning::comparable;
use super::{Part, Translation};
use crate::compile::{self, Lineage, Machine};
use crate::diagnostic::Diagnostic;
use crate::import::{self, YamlKind};
use crate::model::{RuleSet, WorkflowDefinition};
use crate::source::Sources;

/// The first five are the server's defaults. The others are hard to spell in one notation.
const STATES: [&str; 11] = [
    "pending",
    "assigned",
    "working",
    "completed",
    "failed",
    "done",
    "any",
    "phase",
    "null",
    "a+b: #c",
    "完了",
];
const PHASES: [&str; 4] = ["design", "c++", "requires", "1.0"];
const WORDS: [&str; 6] = ["else", "gate/tests", "level:epic", "~", "-", "two\nlines"];

#[derive(Default)]
struct Workbench {
    sources: Sources,
}

impl Workbench {
    fn read(&mut self, path: &str, text: &str) -> Lineage<WorkflowDefinition> {
        let file = self.sources.add(path, text.to_owned());
        let (mut all, errors) = match YamlKind::of_path(path) {
            Some(kind) => import::yaml(file, path, text, kind),
            None => crate::syntax::parse(file, text),
        };
        assert!(
            !errors.iter().any(Diagnostic::is_error),
            "{errors:#?}\n{text}"
        );
        Lineage {
            own: Rc::new(all.workflows.pop().or(all.overlays.pop()).unwrap()),
            ancestors: Vec::new(),
        }
    }

    /// Compiles a workflow, with an overlay if there are two files.
    fn compile(&mut self, files: &[(&str, &str)]) -> Machine {
        let layers: Vec<_> = files
            .iter()
            .map(|(path, text)| self.read(path, text))
            .collect();
        let compiled = compile::machine(&layers[0], &layers[1..], Some(RuleSet::TaskGraphMcp));
        let errors = compiled.diagnostics;
        assert!(
            !errors.iter().any(Diagnostic::is_error),
            "{errors:#?}\n{files:?}"
        );
        compiled.machine.unwrap()
    }

    /// The machine without its places, and with its lists in a fixed order.
    fn meaning(&self, machine: &Machine, with_built_in_prompts: bool) -> Value {
        let mut value: Value = serde_json::from_str(&super::json(machine, &self.sources)).unwrap();
        let prompts = value["prompts"].as_array_mut().unwrap();
        prompts.retain(|prompt| with_built_in_prompts || prompt["origin"]["inherited"] == false);
        // A gate on an unknown state leaves its evidence behind, which YAML alone cannot say.
        let gates = value["gates"].as_array().unwrap().iter();
        let required: Vec<_> = gates.map(|gate| gate["requires"][0].clone()).collect();
        let evidence = value["evidence"].as_array_mut().unwrap();
        evidence.retain(|evidence| required.contains(&evidence["name"]));
        comparable(value)
    }
}

fn translate(
    notation: fn(Part) -> Translation,
    machine: &Machine,
    base: Option<&Machine>,
) -> String {
    notation(Part {
        machine,
        base,
        definitions: &[],
        allowed: &[],
    })
    .text
}

fn text() -> impl Strategy<Value = String> {
    r#"(?s)([ \t\r\n"\\#a:]|"""|\n |\u{85}|\u{2028}|.){0,8}"#
}

fn some_of(names: &[&'static str]) -> impl Strategy<Value = Vec<&'static str>> + use<> {
    subsequence(names.to_vec(), 0..=3).prop_shuffle()
}

fn prompts() -> impl Strategy<Value = Value> {
    btree_map(select(&["enter", "exit"][..]), text(), 0..=2).prop_map(|prompts| json!(prompts))
}

fn gates() -> impl Strategy<Value = BTreeMap<String, Vec<Value>>> {
    let key = prop_oneof![
        select(&STATES[..]).prop_map(|state| format!("status:{state}")),
        select(&PHASES[..]).prop_map(|phase| format!("phase:{phase}")),
        select(&WORDS[..]).prop_map(|tag| format!("tag:{tag}")),
    ];
    let gate = (
        select(&WORDS[..]),
        select(&["allow", "warn", "reject"][..]),
        text(),
    );
    let gate = gate.prop_map(|(evidence, enforcement, description)| {
        json!({ "type": evidence, "enforcement": enforcement, "description": description })
    });
    btree_map(key, vec(gate, 0..3), 0..4)
}

fn roles() -> impl Strategy<Value = Value> {
    let flag = || any::<Option<bool>>();
    let role = (
        option::of(text()),
        some_of(&WORDS),
        option::of(0..9),
        flag(),
        flag(),
    );
    role.prop_map(|(description, tags, limit, assign, subtasks)| {
        json!({
            "description": description, "tags": tags, "max_claims": limit,
            "can_assign": assign, "can_create_subtasks": subtasks,
        })
    })
}

prop_compose! {
    /// A file in which exits lead only to the default states and to those that it has itself.
    fn file()(
        states in btree_map(select(&STATES[1..]), (some_of(&STATES), any::<bool>(), prompts()), 0..7),
        start in some_of(&STATES),
        blocking in some_of(&STATES),
        phases in btree_map(select(&PHASES[..]), prompts(), 0..3),
        combos in btree_map((select(&STATES[..]), select(&PHASES[..])), prompts(), 0..3),
        gates in gates(),
        roles in btree_map(select(&WORDS[..]), roles(), 0..3),
        role_prompts in btree_map(select(&WORDS[..]), btree_map(text(), text(), 0..3), 0..3),
        advisories in btree_map(select(&WORDS[..]), (vec(some_of(&WORDS), 4), text()), 0..3),
    ) -> Value {
        let known = |names: &[&'static str]| -> Vec<&str> {
            let exists = |name: &&str| STATES[..5].contains(name) || states.contains_key(name);
            names.iter().copied().filter(exists).collect()
        };
        let mut file = json!({
            "settings": { "blocking_states": known(&blocking) },
            "states": { "pending": { "exits": known(&start) } },
            "gates": gates, "roles": roles, "role_prompts": role_prompts,
        });
        for (name, (exits, timed, prompts)) in &states {
            file["states"][name] = json!({ "exits": known(exits), "timed": timed, "prompts": prompts });
        }
        for (name, prompts) in phases {
            file["phases"][name]["prompts"] = prompts;
        }
        for ((state, phase), prompts) in combos {
            file["combos"][format!("{state}+{phase}")] = prompts;
        }
        for (name, (lists, content)) in advisories {
            file["advisories"][name] = json!({
                "level": lists[0], "phase": lists[1], "role": lists[2], "domain": lists[3],
                "content": content,
            });
        }
        file
    }
}

prop_compose! {
    fn workflow()(
        mut file in file(),
        description in option::of(text()),
        initial in select(&STATES[..5]),
        unknown_phase in select(&["allow", "warn", "reject"][..]),
    ) -> String {
        file["description"] = json!(description);
        file["settings"]["initial_state"] = json!(initial);
        file["settings"]["unknown_phase"] = json!(unknown_phase);
        serde_yaml::to_string(&file).unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_workflow_survives_the_round_trip(yaml in workflow()) {
        let mut bench = Workbench::default();
        let first = bench.compile(&[("workflow-w.yaml", &yaml)]);
        let second = bench.compile(&[("w.wf", &translate(super::wf, &first, None))]);
        prop_assert_eq!(bench.meaning(&second, false), bench.meaning(&first, false));
        let third = bench.compile(&[("workflow-w.yaml", &translate(super::yaml, &second, None))]);
        prop_assert_eq!(bench.meaning(&third, true), bench.meaning(&first, true));
    }

    #[test]
    fn an_overlay_survives_the_round_trip(yaml in workflow(), overlay in file()) {
        let mut bench = Workbench::default();
        let workflow = ("workflow-w.yaml", yaml.as_str());
        let base = bench.compile(&[workflow]);
        let overlay = serde_yaml::to_string(&overlay).unwrap();
        let first = bench.compile(&[workflow, ("overlay-o.yaml", &overlay)]);
        let wf = translate(super::wf, &first, Some(&base));
        let second = bench.compile(&[workflow, ("o.wf", &wf)]);
        prop_assert_eq!(bench.meaning(&second, true), bench.meaning(&first, true));
        let overlay = translate(super::yaml, &second, Some(&base));
        let third = bench.compile(&[workflow, ("overlay-o.yaml", &overlay)]);
        prop_assert_eq!(bench.meaning(&third, true), bench.meaning(&first, true));
    }
}
