//! Holds packing and the reductions against the engine, on standard and generated scenarios.

use crate::cross_check::{self, generator};
use crate::engine::Setup;
use crate::load::{self, Category, MemoryFiles, Request};
use crate::verify::self_checks;

fn setup(request: &Request) -> Setup {
    let loaded = load::scenario(&MemoryFiles::default(), request);
    Setup::new(loaded.unwrap().scenario).unwrap()
}

/// Every standard scenario, workflow and protocol.
fn library() -> impl Iterator<Item = Request> {
    load::standard_definitions()
        .into_iter()
        .filter_map(|definition| {
            let (name, mut request) = (Some(definition.name), Request::default());
            match definition.category {
                Category::Scenario => request.scenario = name,
                Category::Workflow => request.workflow = name,
                // One beside a scenario may need that scenario's roles.
                Category::Protocol if definition.file.starts_with("protocols/") => {
                    (request.protocol, request.faults) = (name, Some("crash,stall".into()))
                }
                _ => return None,
            }
            Some(request)
        })
}

fn on_many_scenarios(check: fn(&Setup)) {
    for request in library() {
        // Shown if the check fails.
        println!("{request:?}");
        check(&setup(&request));
    }
    for seed in 0..30 {
        for source in [
            generator::scenario(seed),
            generator::seeded(seed).life_cycle(),
        ] {
            println!("{source}");
            if let Some(loaded) = cross_check::load(&source) {
                check(&Setup::new(loaded.scenario).unwrap());
            }
        }
    }
}

#[test]
fn a_packed_world_comes_back_whole() {
    on_many_scenarios(self_checks::a_packed_world_comes_back_whole);
}

#[test]
fn the_touched_rows_are_all_that_a_move_changes() {
    on_many_scenarios(self_checks::the_touched_rows_are_all_that_a_move_changes);
}

#[test]
fn a_sorted_world_has_the_same_future() {
    on_many_scenarios(self_checks::a_sorted_world_has_the_same_future);
}

fn families(tasks: &str) -> Vec<(usize, usize)> {
    let mut files = MemoryFiles::default();
    files.insert("case.wf", format!("tasks case {{\n{tasks}\n}}"));
    let request = Request {
        tasks: Some("case.wf".to_owned()),
        ..Request::default()
    };
    let loaded = load::scenario(&files, &request).unwrap();
    self_checks::task_families(&Setup::new(loaded.scenario).unwrap())
}

#[test]
fn like_parts_of_a_graph_are_found_in_whatever_order_they_are_listed() {
    let chains = "task a; task y { after x }; task b { after a }; task x; task alone";
    assert_eq!(families(chains), [(2, 2)]);
    let diamond = "task top; task a { after top }; task b { after top }; task end { after a, b }";
    assert_eq!(families(diamond), [(2, 1)]);
    let layers =
        "task a; task b; task x { after a, b }; task y { after a, b }; task z { after a, b }";
    assert_eq!(families(layers), [(3, 1), (2, 1)]);
    let tree = "task root { task p { task a; task b }; task q { task x; task y } }";
    assert_eq!(families(tree), [(2, 1), (2, 1), (2, 3)]);
}

#[test]
fn parts_that_only_look_alike_are_not_swapped() {
    assert_eq!(families("task a; task b { takes 1s }"), []);
    assert_eq!(
        families("task a; task b { after a }; task x { task y }"),
        []
    );
    // In a ring, all first tasks look the same, and no two can be swapped alone.
    let notify = "task a; task b; task c
                task x { after a, b }; task y { after b, c }; task z { after c, a }";
    assert_eq!(families(notify), []);
    // Two rings with equal colours, whose lists do not line up edge for edge.
    let other = "task d; task e; task f
                 task u { after d, f }; task v { after e, f }; task w { after d, e }";
    assert_eq!(families(&format!("{notify}\n{other}")), []);
}
