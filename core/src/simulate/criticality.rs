//! The criticality index of PERT: how often a task lies on the longest chain of dependencies, when
//! the durations are drawn as a run draws them.

use super::Options;
use super::random::Random;
use crate::compile::{EventId, Precedence, Schedule, TaskId};
use crate::engine::Setup;
use crate::model::RuleSet;

const DRAWS_MAX: u64 = 1_000;
/// A large graph gets fewer draws, so that together they visit about this many constraints.
const VISITS_MAX: u64 = 10_000_000;

/// The `count` tasks that are most often critical, each with that share. Of two that are so equally
/// often, the longer comes first.
pub fn critical_tasks(setup: &Setup, options: Options, count: usize) -> Vec<(TaskId, f64)> {
    let graph = &setup.scenario.graph;
    let precedence = Precedence::new(graph, setup.machine().rules == RuleSet::Strict);
    let worked: Vec<_> = graph
        .tasks
        .ids()
        .filter(|&task| graph.needs_work(task))
        .collect();
    let affordable = VISITS_MAX / (precedence.constraints.len() + graph.tasks.len()) as u64;
    let draws = options.runs.min(DRAWS_MAX).min(affordable).max(1);
    let mut random = Random::new(options.seed);
    let mut times_critical = graph.tasks.map(|_| 0_u64);
    for _ in 0..draws {
        let mut lengths = precedence.table(0);
        for &task in &worked {
            let own = setup.tasks[task];
            let millis = match graph.tasks[task].definition.takes {
                Some(whole) => random.millis(whole),
                None => (0..own.work_periods).map(|_| random.millis(own.work)).sum(),
            };
            lengths[EventId::work(task)] = millis.max(1);
        }
        for task in Schedule::new(&precedence, lengths).critical_path(&worked) {
            times_critical[task] += 1;
        }
    }
    let mut critical = Vec::new();
    for _ in 0..count {
        let rank = |&&task: &&TaskId| (times_critical[task], setup.tasks[task].work.longest);
        let most = worked.iter().rev().max_by_key(rank);
        if let Some(&task) = most.filter(|&&task| times_critical[task] > 0) {
            let times = std::mem::take(&mut times_critical[task]);
            critical.push((task, times as f64 / draws as f64));
        }
    }
    critical
}
