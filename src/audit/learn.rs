//! Workflows that are learnt from a log: a new one, or an old one with new figures.

use std::cmp::Reverse;

use super::log::{Event, Log, StateName, arrivals};
use super::measure::{self, Measured, Samples};
use super::statistics::Statistics;
use crate::compile::{Machine, StateId};
use crate::model::Kind;
use crate::report::{counted, plain};
use crate::source::Spanned;
use crate::syntax::quote;
use crate::table::Table;

/// Why [`workflow`] gave nothing.
pub const NO_MOVES: &str = "no task in the log changes its state, so there is no workflow to learn";

/// The beginnings of the names that trackers give to a task that was given up.
const DROPPED_NAMES: [&str; 7] = [
    "cancel", "drop", "abandon", "abort", "fail", "reject", "wont",
];

/// Names for work. The agents may not show it, as when a merge queue ends a worker's stay.
const ACTIVE_NAMES: [&str; 6] = [
    "in_progress",
    "working",
    "doing",
    "running",
    "in_review",
    "reviewing",
];

/// The same machine, with the measured odds and durations wherever the log has any.
pub fn recalibrated(machine: &Machine, measured: &Table<StateId, Measured>) -> Machine {
    let mut machine = machine.clone();
    for (state, measured) in machine.states.iter_mut().zip(measured.iter()) {
        let span = state.origin.span;
        if let Some(value) = measured.takes {
            state.takes = Some(Spanned { value, span });
        }
        if measured.total() > 0 && measured.outcomes.len() > 1 {
            let (targets, counts): (Vec<_>, Vec<_>) = measured.outcomes.iter().copied().unzip();
            let exits = state.exits.iter_mut().filter(|it| targets.contains(&it.to));
            for (exit, odds) in exits.zip(measure::odds(&counts)) {
                exit.odds = odds;
            }
        }
    }
    machine
}

/// The comment above a recalibrated workflow. It has the counts, since odds hide how few there were.
pub fn provenance(machine: &Machine, measured: &Table<StateId, Measured>) -> String {
    let mut text = "# With the odds and durations of a log, wherever it has any.\n".to_owned();
    let name = |id: StateId| quote::name(&machine.states[id].name);
    for (id, measured) in measured.entries().filter(|(_, it)| it.total() > 0) {
        let counts = measured.outcomes.iter();
        let counts: Vec<_> = counts
            .map(|&(to, count)| format!("{count} to {}", name(to)))
            .collect();
        let stays = counted(measured.total() as usize, "stay");
        text += &format!("# {}, from {stays}: {}\n", name(id), counts.join(", "));
    }
    text
}

/// The same workflow, with escapes for the characters that would reorder its text on a screen.
pub fn escaped(workflow: &str) -> String {
    workflow
        .lines()
        .map(|it| plain(it).into_owned() + "\n")
        .collect()
}

/// The text of a workflow with the log's states and moves, unless no task moves.
pub fn workflow(log: &Log, statistics: &Statistics) -> Option<String> {
    let learner = Learner::new(log, statistics)?;
    let mut text = format!(
        "# Learnt from {} of {}. The exits, odds and durations are measured.\n\
         # Which states are initial, active, done or dropped is inferred: see that it is right.\n",
        counted(log.events.len(), "event"),
        counted(log.tasks.len(), "task"),
    );
    if statistics.reworked_tasks > 0 {
        text +=
            "# flowlock: allow-file unbounded-retry -- a log does not show the limits on retries\n";
    }
    text += "\nworkflow observed {\n";
    let is_reachable = spread(&learner.exits, [learner.initial]);
    let mut states: Vec<_> = statistics.visited().map(|(id, _)| id).collect();
    states.sort_by_key(|&id| (id != learner.initial, learner.kinds[id].is_finished()));
    for id in states {
        if !is_reachable[id] {
            text += "  # flowlock: allow unreachable-state -- the log shows no way here from the start\n";
        }
        text += &format!("  {}\n", learner.declaration(id));
    }
    Some(text + "}\n")
}

struct Learner<'a> {
    log: &'a Log,
    statistics: &'a Statistics,
    samples: Samples,
    exits: Table<StateName, Vec<StateName>>,
    tallies: Table<StateName, Tally>,
    initial: StateName,
    kinds: Table<StateName, Kind>,
}

/// Counts of the stays in one state that ended.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// Those that were their task's first.
    first: usize,
    /// Those that look like one agent's work.
    held: usize,
    /// Those that no agent ended.
    unattended: usize,
}

impl<'a> Learner<'a> {
    fn new(log: &'a Log, statistics: &'a Statistics) -> Option<Self> {
        let mut samples = measure::samples(log, |_| false);
        // A move that was imported, or made across a gap, is an exit too.
        for &(from, to) in statistics.moves.keys() {
            samples[from].entry(to).or_default();
        }
        let exits = samples.map(|lengths| {
            let mut exits: Vec<_> = lengths.keys().copied().collect();
            exits.sort_by_key(|to| Reverse(lengths[to].len()));
            exits
        });
        let tallies = tallies(log);
        let starts = tallies.entries().filter(|(_, tally)| tally.first > 0);
        let (initial, _) = starts.min_by_key(|(_, tally)| Reverse(tally.first))?;
        let mut learner = Self {
            log,
            statistics,
            samples,
            exits,
            tallies,
            initial,
            kinds: log.states.map(|_| Kind::Waiting),
        };
        learner.find_ends();
        learner.find_active();
        Some(learner)
    }

    /// A state is an end if most tasks stay in it, or if it is the likeliest end of a closed loop.
    fn find_ends(&mut self) {
        let mut entrances = self.log.states.map(|_| Vec::new());
        for (from, exits) in self.exits.entries() {
            exits.iter().for_each(|&to| entrances[to].push(from));
        }
        let others = self.statistics.visited().filter(|it| it.0 != self.initial);
        let mut others: Vec<_> = others.collect();
        others.sort_by_key(|(_, stays)| Reverse(stays.remaining));
        let ends = others
            .iter()
            .filter(|(_, it)| it.remaining > it.lengths.len() as u64);
        let crowded: Vec<_> = ends.map(|it| it.0).collect();
        let ends = crowded.iter().copied();
        let ends: Vec<_> = ends
            .filter(|&id| !self.leads_on(id, &crowded, &entrances))
            .collect();
        for &id in &ends {
            self.kinds[id] = Kind::Done;
        }
        let mut can_end = spread(&entrances, ends);
        for &(id, _) in &others {
            if !can_end[id] {
                self.kinds[id] = Kind::Done;
                spread_from(&entrances, vec![id], &mut can_end);
            }
        }
        let ends = self.kinds.ids().filter(|&id| self.kinds[id] == Kind::Done);
        let (dropped, done): (Vec<_>, Vec<_>) = ends.partition(|&id| self.is_dropped(id));
        // `check` refuses a workflow in which a task can only be given up.
        let can_be_done = spread(&entrances, done);
        for id in dropped {
            if entrances[id].iter().all(|&from| can_be_done[from]) {
                self.kinds[id] = Kind::Dropped;
            }
        }
    }

    fn is_dropped(&self, id: StateName) -> bool {
        let name = self.log.states[id].to_lowercase();
        self.exits[id].is_empty() && DROPPED_NAMES.iter().any(|it| name.starts_with(it))
    }

    /// Whether its exits lead to another of the `ends` without going back, as a long queue's do.
    /// A task that is reopened does go back, and one that is given up gets no further.
    fn leads_on(
        &self,
        id: StateName,
        ends: &[StateName],
        entrances: &Table<StateName, Vec<StateName>>,
    ) -> bool {
        if self.exits[id].is_empty() {
            return false;
        }
        let mut is_reached_without = self.exits.map(|_| false);
        is_reached_without[id] = true;
        spread_from(&self.exits, vec![self.initial], &mut is_reached_without);
        let leads_here = spread(entrances, [id]);
        let is_earlier = |it: StateName| is_reached_without[it] && leads_here[it];
        let mut seen: Table<StateName, _> = self.exits.ids().map(is_earlier).collect();
        spread_from(&self.exits, self.exits[id].clone(), &mut seen);
        ends.iter()
            .any(|&end| seen[end] && !is_earlier(end) && !self.is_dropped(end))
    }

    /// If no state shows work by its name or its agents, all between the start and the ends are active.
    fn find_active(&mut self) {
        let open = self.statistics.visited().map(|it| it.0);
        let open: Vec<_> = open.filter(|&id| self.kinds[id] == Kind::Waiting).collect();
        let is_held = |id: StateName| {
            let name = self.log.states[id].to_lowercase().replace([' ', '-'], "_");
            ACTIVE_NAMES.contains(&&*name) || self.is_mostly(id, self.tallies[id].held)
        };
        let shows_work = open.iter().any(|&id| is_held(id));
        let active = open.into_iter().filter(|&id| match shows_work {
            true => is_held(id),
            false => id != self.initial,
        });
        for id in active.collect::<Vec<_>>() {
            self.kinds[id] = Kind::Active;
        }
    }

    fn is_mostly(&self, id: StateName, count: usize) -> bool {
        2 * count > self.statistics.states[id].lengths.len()
    }

    fn declaration(&self, id: StateName) -> String {
        let (kind, exits) = (self.kinds[id], &self.exits[id]);
        let mut text = format!("state {}", quote::name(&self.log.states[id]));
        if id == self.initial {
            text += " initial";
        }
        if kind != Kind::Waiting {
            text += &format!(" {kind}");
        }
        // The time in a queue follows from the size of the team, which `simulate` is to vary.
        let is_queue = kind == Kind::Waiting
            && matches!(exits[..], [to] if self.kinds[to] == Kind::Active)
            && (id == self.initial || !self.is_mostly(id, self.tallies[id].unattended));
        let is_timed = !kind.is_finished() && !is_queue;
        let has_odds = is_timed && (kind == Kind::Waiting || exits.len() > 1);
        let counts = exits.iter().map(|to| self.samples[id][to].len() as u64);
        let odds = measure::odds(&counts.collect::<Vec<_>>());
        for (position, (&to, odds)) in exits.iter().zip(odds).enumerate() {
            text += if position == 0 { " -> " } else { ", " };
            text += &quote::name(&self.log.states[to]);
            text.extend(odds.filter(|_| has_odds).map(|odds| format!(" {odds}%")));
        }
        let takes = measure::range(self.samples[id].values().flatten().copied());
        text.extend(
            takes
                .filter(|_| is_timed)
                .map(|it| format!(" {{ takes {it} }}")),
        );
        text
    }
}

fn tallies(log: &Log) -> Table<StateName, Tally> {
    let mut tallies = log.states.map(|_| Tally::default());
    for history in log.histories() {
        let mut before: Option<&Event> = None;
        for (start, end) in arrivals(history).zip(arrivals(history).skip(1)) {
            // Some logs name the agent only in its claim.
            let is_claim = before.is_none_or(|it| it.agent != start.agent);
            let is_held = end.agent.map_or(is_claim, |_| end.agent == start.agent);
            let tally = &mut tallies[start.state];
            tally.first += usize::from(before.is_none());
            tally.held += usize::from(start.agent.is_some() && is_held);
            tally.unattended += usize::from(end.agent.is_none());
            before = Some(start);
        }
    }
    tallies
}

/// Whether the edges lead to each state from one of the `starts`.
fn spread(
    edges: &Table<StateName, Vec<StateName>>,
    starts: impl IntoIterator<Item = StateName>,
) -> Table<StateName, bool> {
    let mut seen = edges.map(|_| false);
    spread_from(edges, starts.into_iter().collect(), &mut seen);
    seen
}

fn spread_from(
    edges: &Table<StateName, Vec<StateName>>,
    mut stack: Vec<StateName>,
    seen: &mut Table<StateName, bool>,
) {
    while let Some(id) = stack.pop() {
        if !std::mem::replace(&mut seen[id], true) {
            stack.extend(&edges[id]);
        }
    }
}
