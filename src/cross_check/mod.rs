//! Holds `verify` against `simulate`, which keeps real time and shares none of its reasoning.

pub mod generator;
mod life_cycles;
mod reductions;

use std::num::NonZeroUsize;
use std::ops::Range;

use crate::compile::Scenario;
use crate::engine::{self, Actor, PropertyId, Setup, World};
use crate::load::{self, Loaded, MemoryFiles};
use crate::model::{DurationRange, Fault, Step, Verdict};
use crate::request::Request;
use crate::simulate;
use crate::timing::{FOR_EVER, PerKind, TimedRun};
use crate::verify::{self, Caveat, End, Verification};

const RUNS: u64 = 8;

/// Gives nothing for a scenario that it has no bearing on.
type Distortion = fn(&mut Scenario) -> Option<()>;

/// What a series of scenarios has put to the test.
#[derive(Debug, Default)]
struct Tally {
    compared: u64,
    too_large: u64,
    timeouts: u64,
    violations: u64,
    /// Those of the violations that the search passes, with a remark on the timing.
    flagged_passes: u64,
    /// All the scenarios whose pass of `finishes` has the remark that waiting may end a lease.
    contended: u64,
}

/// Gives nothing for the few generated scenarios whose parts make no sense together.
pub fn load(source: &str) -> Option<Loaded> {
    let mut files = MemoryFiles::default();
    files.insert("case.wf", source);
    let request = Request {
        scenario: Some("case.wf".to_owned()),
        ..Request::default()
    };
    load::scenario(&files, &request).ok()
}

fn search(setup: &Setup, states_max: u64) -> Verification {
    let options = verify::Options {
        states_max: Some(states_max),
        ..verify::Options::default()
    };
    verify::verify(setup, options, |_| None)
}

/// Plays a simulated run by the search's bounds, and counts its timeouts. `believed` is the
/// scenario as the search takes it to be.
fn check_run(real: &Setup, believed: &Setup, waits: PerKind, seed: u64) -> Result<u64, String> {
    let mut run = TimedRun::with_waits(believed, World::new(believed), waits);
    let mut timeouts = 0;
    for (number, (_, step)) in simulate::timeline(real, seed)
        .into_iter()
        .enumerate()
        .take(400)
    {
        let place = || format!("step {number} of seed {seed}, {step:?}");
        let pick = step.pick(believed, &run.world).ok_or_else(place)?;
        if !run.permit(step.actor).allows() {
            return Err(format!("verify rules out {}: {:?}", place(), run.ages));
        }
        let is_timed = engine::timeouts(believed, &run.world, step.actor)
            .next()
            .is_some();
        timeouts += u64::from(is_timed || matches!(step.actor, Actor::Expiry(_)));
        run.step(step.actor, pick, &mut Vec::new());
        // A race stops the timers' clock, so that even the longest work can end in time.
        if run.ages.is_late && real.budget(Fault::Race) == 0 {
            return Err(format!("verify forces a timeout before {}", place()));
        }
    }
    Ok(timeouts)
}

fn check(real: &Setup, believed: &Setup, states_max: u64, tally: &mut Tally) -> Result<(), String> {
    let verification = search(believed, states_max);
    if matches!(verification.end, End::Limit(_)) {
        tally.too_large += 1;
        return Ok(());
    }
    tally.compared += 1;
    for seed in 0..RUNS {
        tally.timeouts += check_run(real, believed, verification.waits, seed)?;
    }
    let options = simulate::Options {
        seed: 0,
        runs: RUNS,
        threads: NonZeroUsize::MIN,
    };
    let simulation = simulate::simulate(real, options, |_| true);
    let expect = |property: PropertyId, verdict| match verification.conclusions[&property].verdict()
    {
        found if found == verdict => Ok(()),
        found => Err(format!(
            "verify says {} {found}",
            real.property_name(property)
        )),
    };
    tally.violations += simulation.violations.len() as u64;
    // A pass of `finishes` that is flagged as resting on the timing makes no claim about real time.
    let is_flagged = |it| {
        real.is_goal(it)
            && verification.caveats.contains_key(&it)
            && expect(it, Verdict::Holds).is_ok()
    };
    let caveat = verification.caveats.get(&PropertyId::FINISHES);
    tally.contended += u64::from(caveat == Some(&Caveat::Contended));
    let violations = simulation.violations.keys();
    tally.flagged_passes += violations.clone().filter(|&&it| is_flagged(it)).count() as u64;
    let mut violations = violations.filter(|&&it| !is_flagged(it));
    violations.try_for_each(|&it| expect(it, Verdict::Violated))?;
    let mut witnesses = simulation
        .witnesses
        .keys()
        .filter(|_| real.budget(Fault::Race) == 0);
    witnesses.try_for_each(|&it| expect(it, Verdict::Holds))
}

/// The generated scenario, and the same after `distort`.
fn setups(seed: u64, distort: Distortion) -> Option<[Setup; 2]> {
    let real = load(&generator::scenario(seed))?.scenario;
    let mut believed = real.clone();
    distort(&mut believed)?;
    Some([real, believed].map(|it| Setup::new(it).unwrap()))
}

/// Gives each disagreement, when the search goes by a scenario that `distort` has changed.
fn disagreements(
    seeds: impl Iterator<Item = u64>,
    states_max: u64,
    distort: Distortion,
    tally: &mut Tally,
) -> impl Iterator<Item = String> {
    seeds.filter_map(move |seed| {
        let [real, believed] = setups(seed, distort)?;
        let found = check(&real, &believed, states_max, tally).err()?;
        Some(format!(
            "scenario {seed}: {found}\n{}",
            generator::scenario(seed)
        ))
    })
}

fn assert_agreement(seeds: Range<u64>, states_max: u64) -> Tally {
    let mut tally = Tally::default();
    let found: Vec<_> =
        disagreements(seeds.clone(), states_max, |_| Some(()), &mut tally).collect();
    assert!(found.is_empty(), "{}{tally:?}", found.concat());
    let count = seeds.end - seeds.start;
    // A remark on every pass would excuse everything.
    assert!(tally.contended <= count.div_ceil(10), "{tally:?}");
    assert!(tally.compared > count / 2, "{tally:?}");
    assert!(
        tally.timeouts.min(tally.violations) > count / 2,
        "{tally:?}"
    );
    tally
}

#[test]
fn the_search_allows_every_simulated_timeout_and_finds_every_simulated_violation() {
    assert_agreement(0..60, 1_000);
}

/// Each of these once showed a fault, in the bounds or in the simulator.
#[test]
fn they_agree_where_a_wait_for_a_marker_ends_and_where_luck_decides() {
    let seeds = [1176, 1517, 1814, 2263, 2496, 2960, 3388, 3557].into_iter();
    let mut tally = Tally::default();
    let found: String = disagreements(seeds, 5_000, |_| Some(()), &mut tally).collect();
    assert_eq!((found.as_str(), tally.compared), ("", 8));
}

#[test]
fn transactions_keep_the_conflict_of_two_agents_that_work_on_one_file() {
    let mut tally = Tally::default();
    let found: String =
        disagreements([22_123].into_iter(), 20_000, |_| Some(()), &mut tally).collect();
    assert_eq!((found.as_str(), tally.compared), ("", 1));
}

/// Real time keeps ending a lease in these, and some order of the steps would not.
#[test]
fn a_livelock_that_only_waiting_brings_about_is_flagged() {
    let seeds = [18_803, 19_440, 22_917, 24_189].into_iter();
    let mut tally = Tally::default();
    let found: String = disagreements(seeds, 2_000, |_| Some(()), &mut tally).collect();
    assert_eq!((found.as_str(), tally.flagged_passes), ("", 4));
}

/// The seeds to try, and the limit on the states of each search.
#[expect(
    clippy::disallowed_methods,
    reason = "the caller chooses the scenarios"
)]
fn fresh_seeds() -> (Range<u64>, u64) {
    let number = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let first = number("FIRST_SEED").unwrap_or_else(|| {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap();
        now.as_secs() * 100_000
    });
    let seeds = first..first + number("SCENARIOS").unwrap_or(300);
    println!("seeds {seeds:?}");
    (seeds, number("STATES").unwrap_or(2_000))
}

#[test]
#[ignore = "takes long, and has a fresh seed"]
fn they_agree_on_fresh_scenarios() {
    let (seeds, states_max) = fresh_seeds();
    println!("{:?}", assert_agreement(seeds, states_max));
}

/// Each of these takes one term out of the search's bounds, by hiding it from the search alone.
#[test]
fn the_check_fails_without_any_one_term_of_the_bounds() {
    const NONE: DurationRange = DurationRange::from_millis(0, 0);
    let terms: [(&str, Distortion); 5] = [
        ("steps", |it| {
            it.timing.step = NONE;
            it.protocol.lease.map(drop)
        }),
        ("work", |it| {
            it.timing.work = NONE;
            it.protocol.lease.map(drop)
        }),
        ("polls", |it| {
            it.timing.poll = NONE;
            it.protocol.lease.map(drop)
        }),
        ("merge conflicts", |it| {
            let files = it
                .graph
                .tasks
                .iter_mut()
                .flat_map(|task| task.definition.files.drain(..));
            (files.count() > 0 && it.machine.practices.marks.is_none()).then_some(())
        }),
        ("pauses", |it| {
            let steps = it.protocol.claim.iter_mut().chain(&mut it.protocol.update);
            let pauses = steps.filter(|step| matches!(step.value, Step::Wait(_)));
            (pauses.map(|step| step.value = Step::Wait(NONE)).count() > 0).then_some(())
        }),
    ];
    for (term, remove) in terms {
        // A run that breaks the loosest bounds is found without a search.
        let is_suspect = |seed: &u64| {
            setups(*seed, remove).is_some_and(|[real, believed]| {
                (0..RUNS).any(|run| {
                    check_run(&real, &believed, PerKind::default().map(|_| FOR_EVER), run).is_err()
                })
            })
        };
        let mut tally = Tally::default();
        let mut found = disagreements((0..2_000).filter(is_suspect), 1_000, remove, &mut tally);
        assert!(found.any(|it| it.contains("verify rules out")), "{term}");
    }
}
