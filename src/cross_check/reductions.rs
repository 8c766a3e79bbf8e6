//! Holds the reduced search against the plain one.

use std::ops::Range;

use super::{generator, load};
use crate::engine::Setup;
use crate::model::Verdict;
use crate::replay::Playback;
use crate::timing::Timeouts;
use crate::trace::{Trace, write_trace};
use crate::verify::{
    self, Conclusion, End, Options, Reduce, Unfired, Verification, self_checks::stores_reached,
};

/// What a series of scenarios has put to the test.
#[derive(Debug, Default)]
struct Tally {
    compared: u64,
    too_large: u64,
    /// Those in which transactions alone spare some states.
    reduced: u64,
    counterexamples: u64,
    /// Those of which only the plain search says that none is shorter.
    not_called_shortest: u64,
}

/// The verdicts must be the same, and a counterexample that one calls shortest must be so.
fn agree(ours: &Conclusion, theirs: &Conclusion) -> bool {
    let is_undercut = |one: &Conclusion, other: &Conclusion| {
        let steps = other.counterexample().map(|it| it.steps.len());
        steps.is_some() && one.fewest_steps() > steps
    };
    ours.verdict() == theirs.verdict() && !is_undercut(ours, theirs) && !is_undercut(theirs, ours)
}

fn check(source: &str, options: Options, tally: &mut Tally) -> Result<(), String> {
    let Some(loaded) = load(source) else {
        return Ok(());
    };
    let setup = &Setup::new(loaded.scenario).unwrap();
    let Some((plain_stores, plain_states)) = stores_reached(setup, &options, false) else {
        tally.too_large += 1;
        return Ok(());
    };
    let (stores, states) = stores_reached(setup, &options, true).ok_or("it has more states")?;
    if stores != plain_stores {
        let counts = [stores.len(), plain_stores.len()];
        return Err(format!("they reach different stores: {counts:?}"));
    }
    tally.reduced += u64::from(states < plain_states);
    let [reduced, plain] = [Reduce::All, Reduce::None].map(|reduce| {
        let options = options.clone();
        verify::verify(setup, Options { reduce, ..options }, |_| None)
    });
    for example in reduced.counterexamples() {
        let playback = Playback::of(setup, example.all_steps());
        let text = write_trace(&playback, Some(example.property), &loaded.bundle);
        let divergence = Trace::parse(&text).map_err(|it| it.message)?.play(setup).1;
        if divergence.is_some() || playback.played.len() != example.all_steps().count() {
            let property = example.property;
            return Err(format!("{property:?} does not replay: {divergence:?}"));
        }
        tally.counterexamples += 1;
    }
    if plain.end != End::Complete {
        return Ok(());
    }
    tally.compared += 1;
    for (property, ours) in &reduced.conclusions {
        let theirs = &plain.conclusions[property];
        if !agree(ours, theirs) {
            return Err(format!("{property:?}: reduced {ours:?}, plain {theirs:?}"));
        }
        let is_flagged = |it: &Verification| it.caveats.contains_key(property);
        if ours.verdict() == Verdict::Holds
            && setup.is_goal(*property)
            && is_flagged(&plain)
            && !is_flagged(&reduced)
        {
            return Err(format!("{property:?} has lost its caveat"));
        }
        tally.not_called_shortest += u64::from(ours.fewest_steps() < theirs.fewest_steps());
    }
    compare_coverage(&reduced, &plain)
}

/// The reduced search may be unable to say that a gate was always met. All else must be the same.
fn compare_coverage(reduced: &Verification, plain: &Verification) -> Result<(), String> {
    let (Some(ours), Some(theirs)) = (&reduced.unfired, &plain.unfired) else {
        return Ok(());
    };
    let is_kept = |it: &&Unfired| ours.contains(it) || !matches!(it, Unfired::GateAlwaysMet(_));
    match ours.iter().eq(theirs.iter().filter(is_kept)) && reduced.untaken == plain.untaken {
        true => Ok(()),
        false => Err(format!("unfired: reduced {ours:?}, plain {theirs:?}")),
    }
}

/// The seeds take turns between the two kinds of scenario, and the two ways to treat timeouts.
fn disagreements(seeds: impl Iterator<Item = u64>, states_max: u64) -> (String, Tally) {
    let (mut tally, mut found) = (Tally::default(), String::new());
    for seed in seeds {
        let source = match seed % 2 {
            0 => generator::scenario(seed),
            _ => generator::seeded(seed).life_cycle(),
        };
        let options = Options {
            timeouts: [Timeouts::Declared, Timeouts::Any][usize::from(seed % 4 >= 2)],
            states_max: Some(states_max),
            ..Options::default()
        };
        if let Err(difference) = check(&source, options, &mut tally) {
            found += &format!("scenario {seed}: {difference}\n{source}");
        }
    }
    (found, tally)
}

fn assert_agreement(seeds: Range<u64>, states_max: u64) -> Tally {
    let (found, tally) = disagreements(seeds.clone(), states_max);
    assert!(found.is_empty(), "{found}{tally:?}");
    let least = tally.compared.min(tally.reduced).min(tally.counterexamples);
    assert!(least > (seeds.end - seeds.start) / 10, "{tally:?}");
    assert!(
        tally.not_called_shortest <= tally.counterexamples.div_ceil(20),
        "{tally:?}"
    );
    tally
}

#[test]
fn the_reductions_change_no_verdict_and_lose_no_store() {
    assert_agreement(0..48, 800);
}

/// In each of these, a transaction leads from the end of one wait to the start of the next.
#[test]
fn they_agree_on_how_long_timers_wait() {
    let (found, tally) = disagreements([104_108, 109_657, 112_553, 115_313].into_iter(), 2_000);
    assert_eq!((found.as_str(), tally.compared), ("", 4));
}

#[test]
#[ignore = "takes long, and has a fresh seed"]
fn they_agree_on_fresh_scenarios() {
    let (seeds, states_max) = super::fresh_seeds();
    println!("{:?}", assert_agreement(seeds, states_max));
}
