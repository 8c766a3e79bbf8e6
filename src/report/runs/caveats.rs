//! How a verdict depends on the timing, in words.

use crate::model::Verdict;
use crate::timing::TimerKind;
use crate::verify::Caveat;

pub fn phrase(caveat: &Caveat, verdict: Verdict) -> String {
    match caveat {
        Caveat::Doubtful(kinds) => format!(
            "{} rests on a timeout that the durations may rule out ({})",
            if verdict == Verdict::Holds { "the pass" } else { "the counterexample" },
            timeouts(kinds)
        ),
        Caveat::RuledOut(kinds) => format!(
            "an example may rest on a timeout that the durations rule out ({}), which `--timeouts any` allows",
            timeouts(kinds)
        ),
        Caveat::Outlasting => {
            "some steps always outlast their lease, so the pass may rest on an order of steps that the durations rule out".to_owned()
        }
        Caveat::Contended => {
            "waiting for others can cost a healthy agent its lease, and in real time it may do so on every try".to_owned()
        }
        Caveat::Outrun => {
            "the pass rests on work that ends before an action does, and in real time the action may come first on every try".to_owned()
        }
        Caveat::Late => {
            "the counterexample needs an agent or an outcome to be quicker than its declared durations, which outlast a lease or a `for`".to_owned()
        }
    }
}

fn timeouts(kinds: &[TimerKind]) -> String {
    let phrases = kinds.iter().map(|kind| match kind {
        TimerKind::Lease => "the end of a lease",
        TimerKind::StaleLock => "a lock going stale",
        TimerKind::Marker => "giving up on a marker file",
        TimerKind::Guard => "the `for` of an action",
        TimerKind::Timebox => "the end of a time box",
    });
    phrases.collect::<Vec<_>>().join(", or ")
}
