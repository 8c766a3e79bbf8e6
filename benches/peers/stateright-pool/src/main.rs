//! The pool model's lock-file protocol, without faults, for Stateright.
//! Checks all four properties in one search. It is the pool of examples/pool.wf.
//!
//! Usage: stateright-pool A C L [--threads N] [--symmetry] [--literal] [--bfs]
//!
//! As in pool.pml, the two local steps (check, work) are merged into a
//! neighbour unless `--literal` is given.

use stateright::{Checker, Model, Property};
use std::process::exit;

const MAX_AGENTS: usize = 7;
const MAX_TASKS: usize = 16;

const PENDING: u8 = 0;
const WORKING: u8 = 1;
const COMPLETED: u8 = 2;

/// Bits 0-1 status, 2-4 owner, 5-7 lock holder. Agents count from 1; 0 is nobody.
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
struct Task(u8);

impl Task {
    fn new(status: u8, owner: u8, lock: u8) -> Self {
        Task(status | owner << 2 | lock << 5)
    }
    fn status(self) -> u8 {
        self.0 & 3
    }
    fn owner(self) -> u8 {
        self.0 >> 2 & 7
    }
    fn lock(self) -> u8 {
        self.0 >> 5
    }
    fn unclaimed(self) -> bool {
        self.status() == PENDING && self.owner() == 0
    }
    fn with_lock(self, lock: u8) -> Self {
        Task::new(self.status(), self.owner(), lock)
    }
}

// The step an agent takes next.
const CHOOSE: u8 = 0;
const LOCK: u8 = 1;
const READ: u8 = 2;
const CHECK_FREE: u8 = 3;
const CHECK_TAKEN: u8 = 4;
const WRITE: u8 = 5;
const UNLOCK_WON: u8 = 6;
const UNLOCK_LOST: u8 = 7;
const WORK: u8 = 8;
const COMPLETE: u8 = 9;

/// Bits 4-7 next step, 0-3 chosen task (0 while choosing).
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
struct Agent(u8);

impl Agent {
    fn new(step: u8, task: usize) -> Self {
        Agent(step << 4 | task as u8)
    }
    fn step(self) -> u8 {
        self.0 >> 4
    }
    fn task(self) -> usize {
        usize::from(self.0 & 15)
    }
    fn holds_claim(self) -> bool {
        self.step() >= WORK
    }
}

/// 26 bytes, nothing on the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct State {
    tasks: [Task; MAX_TASKS],
    agents: [Agent; MAX_AGENTS],
    /// Ghosts for the properties.
    ever_completed: u16,
    completed_twice: bool,
}

/// Three words, where the derived version would feed the hasher byte by byte.
impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, h: &mut H) {
        let mut rest = [u8::from(self.completed_twice); 8];
        rest[..MAX_AGENTS].copy_from_slice(&self.agents.map(|a| a.0));
        h.write_u128(u128::from_le_bytes(self.tasks.map(|t| t.0)));
        h.write_u64(u64::from_le_bytes(rest));
        h.write_u16(self.ever_completed);
    }
}

/// Sorts the agents and renames owners and lock holders to match. Agents that
/// tie own and lock nothing, so this is a canonical form. Unused slots look like
/// idle agents and stay last.
fn representative(s: &State) -> State {
    let mut order: [usize; MAX_AGENTS] = std::array::from_fn(|i| i);
    order.sort_unstable_by_key(|&i| std::cmp::Reverse(s.agents[i].0));
    let mut name = [0; MAX_AGENTS + 1];
    for (new, &old) in order.iter().enumerate() {
        name[old + 1] = new as u8 + 1;
    }
    let rename = |t: Task| {
        Task::new(
            t.status(),
            name[t.owner() as usize],
            name[t.lock() as usize],
        )
    };
    State {
        tasks: s.tasks.map(rename),
        agents: order.map(|i| s.agents[i]),
        ..*s
    }
}

struct Pool {
    agents: usize,
    tasks: usize,
    /// Bit t is set if task t is the first of its chain.
    heads: u16,
    literal: bool,
}

impl Pool {
    fn is_head(&self, t: usize) -> bool {
        self.heads >> t & 1 == 1
    }
    fn ready(&self, s: &State, t: usize) -> bool {
        s.tasks[t].unclaimed() && (self.is_head(t) || s.tasks[t - 1].status() == COMPLETED)
    }
    fn can_move(&self, s: &State, a: Agent) -> bool {
        match a.step() {
            CHOOSE => (0..self.tasks).any(|t| self.ready(s, t)),
            LOCK => s.tasks[a.task()].lock() == 0,
            _ => true,
        }
    }
}

impl Model for Pool {
    type State = State;
    /// (agent index, task): that agent takes its next step, on that task.
    type Action = (u8, u8);

    fn init_states(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, s: &State, out: &mut Vec<Self::Action>) {
        for (i, &a) in s.agents[..self.agents].iter().enumerate() {
            if a.step() == CHOOSE {
                out.extend(
                    (0..self.tasks)
                        .filter(|&t| self.ready(s, t))
                        .map(|t| (i as u8, t as u8)),
                );
            } else if self.can_move(s, a) {
                out.push((i as u8, a.task() as u8));
            }
        }
    }

    fn next_state(&self, s: &State, (i, t): Self::Action) -> Option<State> {
        let (me, i, t) = (i + 1, usize::from(i), usize::from(t));
        let mut s = *s;
        let task = &mut s.tasks[t];
        let next = match s.agents[i].step() {
            CHOOSE => LOCK,
            LOCK => {
                *task = task.with_lock(me);
                READ
            }
            READ => match (self.literal, task.unclaimed()) {
                (true, true) => CHECK_FREE,
                (true, false) => CHECK_TAKEN,
                (false, true) => WRITE,
                (false, false) => UNLOCK_LOST,
            },
            CHECK_FREE => WRITE,
            CHECK_TAKEN => UNLOCK_LOST,
            WRITE => {
                *task = Task::new(WORKING, me, task.lock());
                UNLOCK_WON
            }
            UNLOCK_WON => {
                *task = task.with_lock(0);
                WORK
            }
            UNLOCK_LOST => {
                *task = task.with_lock(0);
                CHOOSE
            }
            WORK if self.literal => COMPLETE,
            WORK | COMPLETE => {
                *task = Task::new(COMPLETED, 0, task.lock());
                s.completed_twice |= s.ever_completed >> t & 1 == 1;
                s.ever_completed |= 1 << t;
                CHOOSE
            }
            _ => unreachable!(),
        };
        s.agents[i] = Agent::new(next, if next == CHOOSE { 0 } else { t });
        Some(s)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("exclusive-claim", |_, s| {
                let mut held = 0u16;
                s.agents.iter().filter(|a| a.holds_claim()).all(|a| {
                    let first = held >> a.task() & 1 == 0;
                    held |= 1 << a.task();
                    first
                })
            }),
            Property::<Self>::always("complete-once", |_, s| !s.completed_twice),
            Property::<Self>::always("dependency-order", |m, s| {
                let mut starting = s.agents.iter().filter(|a| a.step() == WORK);
                starting.all(|a| m.is_head(a.task()) || s.ever_completed >> (a.task() - 1) & 1 == 1)
            }),
            Property::<Self>::always("finishes", |m, s| {
                s.agents[..m.agents].iter().any(|&a| m.can_move(s, a))
                    || s.tasks[..m.tasks].iter().all(|t| t.status() == COMPLETED)
            }),
        ]
    }
}

fn usage() -> ! {
    eprintln!("usage: stateright-pool A C L [--threads N] [--symmetry] [--literal] [--bfs]");
    eprintln!(
        "with A <= {MAX_AGENTS} and C*L <= {MAX_TASKS}; --symmetry cannot be used with --bfs"
    );
    exit(2)
}

fn report(checker: impl Checker<Pool>) -> ! {
    let broken: Vec<_> = checker.discoveries().into_keys().collect();
    let verdict = if broken.is_empty() {
        "holds".into()
    } else {
        format!("violated({})", broken.join(","))
    };
    println!(
        "{verdict} states={} generated={}",
        checker.unique_state_count(),
        checker.state_count()
    );
    exit(i32::from(!broken.is_empty()))
}

fn main() {
    let number = |s: Option<String>| match s.and_then(|s| s.parse::<u8>().ok()) {
        Some(n) if n > 0 => usize::from(n),
        _ => usage(),
    };
    let mut args = std::env::args().skip(1);
    let (agents, chains, length) = (
        number(args.next()),
        number(args.next()),
        number(args.next()),
    );
    let (mut threads, mut symmetry, mut literal, mut bfs) = (1, false, false, false);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--threads" => threads = number(args.next()),
            "--symmetry" => symmetry = true,
            "--literal" => literal = true,
            "--bfs" => bfs = true,
            _ => usage(),
        }
    }
    let tasks = chains * length;
    if agents > MAX_AGENTS || tasks > MAX_TASKS || (symmetry && bfs) {
        usage()
    }
    let heads = (0..chains).map(|c| 1 << (c * length)).sum();
    let mut checker = Pool {
        agents,
        tasks,
        heads,
        literal,
    }
    .checker()
    .threads(threads);
    if symmetry {
        checker = checker.symmetry_fn(representative);
    }
    if bfs {
        report(checker.spawn_bfs().join())
    }
    report(checker.spawn_dfs().join())
}
