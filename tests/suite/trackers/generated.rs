//! `check` against plain reference computations and against the engine, on random graphs.

use std::collections::BTreeSet;
use std::fmt::Write;

use flowlock::{Combine, Project, Request, Sampling};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

const TASKS: usize = 9;

/// The parent of a task, if any, has a lower number.
#[derive(Debug)]
struct Plan {
    parents: Vec<Option<usize>>,
    /// Blocker, then waiter.
    edges: Vec<(usize, usize)>,
    /// The tasks that change the one file.
    sharing: BTreeSet<usize>,
}

fn plans() -> impl Strategy<Value = Plan> {
    let parents = prop::collection::vec(0..3 * TASKS, TASKS);
    let edges = prop::collection::vec((0..TASKS, 0..TASKS), 0..10);
    let sharing = prop::collection::btree_set(0..TASKS, 2..4);
    (parents, edges, sharing).prop_map(|(parents, edges, sharing)| Plan {
        parents: (parents.into_iter().enumerate())
            .map(|(task, it)| (it < task).then_some(it))
            .collect(),
        edges: edges.into_iter().filter(|(from, to)| from != to).collect(),
        sharing,
    })
}

impl Plan {
    fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..TASKS).filter(move |&task| self.parents[task] == parent)
    }

    fn text(&self, parent: Option<usize>) -> String {
        let mut text = String::new();
        for task in self.children(parent) {
            writeln!(text, "task t{task} {{").unwrap();
            for (blocker, _) in self.edges.iter().filter(|edge| edge.1 == task) {
                writeln!(text, "after t{blocker}").unwrap();
            }
            if self.sharing.contains(&task) {
                text += "files \"shared.rs\"\n";
            }
            writeln!(text, "{}}}", self.text(Some(task))).unwrap();
        }
        text
    }

    /// The tasks that can finish if `withheld` never does.
    fn finishing(&self, withheld: Option<usize>) -> BTreeSet<usize> {
        let mut done = BTreeSet::new();
        for task in (0..TASKS * TASKS).map(|turn| turn % TASKS) {
            let line: Vec<_> = std::iter::successors(Some(task), |&it| self.parents[it]).collect();
            let blockers = self.edges.iter().filter(|edge| line.contains(&edge.1));
            let mut awaited = blockers.map(|edge| edge.0).chain(self.children(Some(task)));
            if Some(task) != withheld && awaited.all(|it| done.contains(&it)) {
                done.insert(task);
            }
        }
        done
    }

    fn has_contention(&self) -> bool {
        let sharing = &self.sharing & &self.finishing(None);
        let is_free_of = |one, other| self.finishing(Some(other)).contains(&one);
        let is_rival = |one, other| is_free_of(one, other) && is_free_of(other, one);
        sharing
            .iter()
            .any(|&one| sharing.iter().any(|&other| is_rival(one, other)))
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn check_agrees_with_the_reference_and_the_engine(plan in plans()) {
        let mut project = Project::new();
        project.insert("plan.wf", format!("tasks plan {{\n{}}}", plan.text(None)));
        let report = project.check(&["plan.wf".to_owned()], &Combine::default()).unwrap();
        let diagnostics = report["diagnostics"].as_array().unwrap();
        let has = |key, value| diagnostics.iter().any(|it: &Value| it[key] == value);
        let finishing = plan.finishing(None).len();
        prop_assert_eq!(&report["task_lists"][0]["standing"]["stuck"], TASKS - finishing);
        prop_assert_eq!(has("severity", "error"), finishing < TASKS);
        prop_assert_eq!(has("rule", "file-contention"), plan.has_contention());

        let request = Request { tasks: Some("plan.wf".to_owned()), ..Request::default() };
        let sampling = Sampling { runs: 1, ..Sampling::default() };
        let simulated = project.simulate(&request, sampling, |_, _| {}).unwrap();
        prop_assert_eq!(&simulated["metrics"]["tasks_finished"]["mean"], finishing as f64);
    }
}
