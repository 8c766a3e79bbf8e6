//! Finds the parts of a task graph that can be swapped.
//!
//! Tasks are coloured by their own properties and their neighbours' colours. Edges that join every
//! task of one colour to every task of another tell none of them apart, so without those the graph
//! falls into parts, and each part may fall apart again. Parts with the same colours are only
//! candidates: each swap is checked against every edge before it is believed.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

use crate::compile::{TaskGraph, TaskId};
use crate::table::Id;

/// Colouring can take a round for each task, so a larger graph is searched as it is.
const TASKS_MAX: usize = 2_000;

/// Each family is a list of parts, and each part a list of tasks. `key` gives
/// all that tells a task apart besides its edges.
pub fn families<K: Ord>(graph: &TaskGraph, key: impl Fn(usize) -> K) -> Vec<Vec<Vec<usize>>> {
    if graph.tasks.len() > TASKS_MAX {
        return Vec::new();
    }
    let edges = graph.tasks.iter().map(|task| {
        let lists = [
            &task.blockers,
            &task.dependents,
            &task.parents,
            &task.children,
        ];
        let of_kind = |(kind, list): (usize, &Vec<TaskId>)| {
            list.iter()
                .map(|other| (kind, other.index()))
                .collect::<Vec<_>>()
        };
        lists.into_iter().enumerate().flat_map(of_kind).collect()
    });
    let mut finder = Finder {
        edges: edges.collect(),
        colours: ranks((0..graph.tasks.len()).map(key).collect()),
        families: Vec::new(),
    };
    finder.refine_colours();
    finder.arrange((0..graph.tasks.len()).collect());
    finder.families
}

struct Finder {
    /// For each task, the kind and the other end of each edge, sorted.
    edges: Vec<Vec<(usize, usize)>>,
    colours: Vec<usize>,
    families: Vec<Vec<Vec<usize>>>,
}

impl Finder {
    fn refine_colours(&mut self) {
        loop {
            let surroundings = self.edges.iter().zip(&self.colours).map(|(edges, &own)| {
                let mut around: Vec<_> = edges
                    .iter()
                    .map(|&(kind, other)| (kind, self.colours[other]))
                    .collect();
                around.sort();
                (own, around)
            });
            let finer = ranks(surroundings.collect());
            if finer == self.colours {
                return;
            }
            self.colours = finer;
        }
    }

    /// Notes the families among these tasks, and lists the tasks in an order that lines up with
    /// that of any like part.
    fn arrange(&mut self, mut tasks: Vec<usize>) -> Vec<usize> {
        let parts = self.parts(&tasks);
        if parts.len() <= 1 {
            tasks.sort_by_key(|&task| self.colours[task]);
            return tasks;
        }
        let mut candidates: BTreeMap<Vec<usize>, Vec<Vec<usize>>> = BTreeMap::new();
        for part in parts {
            let part = self.arrange(part);
            let colours = part.iter().map(|&task| self.colours[task]).collect();
            candidates.entry(colours).or_default().push(part);
        }
        let mut arranged = Vec::new();
        for mut rest in candidates.into_values() {
            while let Some(first) = rest.first().cloned() {
                let alike: Vec<_>;
                (alike, rest) = rest
                    .into_iter()
                    .partition(|part| self.can_swap(&first, part));
                arranged.extend(alike.concat());
                self.families.push(alike);
            }
        }
        arranged
    }

    /// The connected parts, going only by edges that tell some of these tasks apart.
    fn parts(&self, tasks: &[usize]) -> Vec<Vec<usize>> {
        let positions = tasks.iter().copied().zip(0..).collect::<BTreeMap<_, _>>();
        let mut sizes: BTreeMap<usize, usize> = BTreeMap::new();
        for &task in tasks {
            *sizes.entry(self.colours[task]).or_default() += 1;
        }
        let mut joined = UnionFind::<usize>::new(tasks.len());
        for (position, &task) in tasks.iter().enumerate() {
            let mut neighbours: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            for &(kind, other) in &self.edges[task] {
                let bundle = neighbours.entry((kind, self.colours[other])).or_default();
                bundle.extend(positions.get(&other));
            }
            for ((_, colour), bundle) in neighbours {
                if sizes.get(&colour) != Some(&bundle.len()) {
                    for other in bundle {
                        joined.union(position, other);
                    }
                }
            }
        }
        let mut parts: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (label, &task) in joined.into_labeling().into_iter().zip(tasks) {
            parts.entry(label).or_default().push(task);
        }
        let ordered = parts.into_values().collect::<BTreeSet<_>>();
        ordered.into_iter().collect()
    }

    /// Whether swapping two lists of tasks, one for one, leaves every edge as it was.
    fn can_swap(&self, one: &[usize], other: &[usize]) -> bool {
        let pairs = one.iter().zip(other);
        let swap = pairs
            .flat_map(|(&a, &b)| [(a, b), (b, a)])
            .collect::<BTreeMap<_, _>>();
        swap.iter().all(|(&task, &image)| {
            let moved = |&(kind, end): &(usize, usize)| (kind, *swap.get(&end).unwrap_or(&end));
            let mut edges: Vec<_> = self.edges[task].iter().map(moved).collect();
            edges.sort();
            edges == self.edges[image]
        })
    }
}

/// Numbers the distinct values in their order.
fn ranks<K: Ord>(values: Vec<K>) -> Vec<usize> {
    let distinct = values.iter().collect::<BTreeSet<_>>();
    let ranks = distinct.into_iter().zip(0..).collect::<BTreeMap<_, _>>();
    values.iter().map(|value| ranks[value]).collect()
}
