//! Runs that a careless reduction would lose, and the states that a good one spares.

use super::verified::Verified;
use crate::support::Folder;

/// While the flag is set, the shortest route leads through `slow`.
const DETOUR: &str = "workflow detour {
  var flag
  state open initial -> quick, slow
  state quick active -> completed
  state slow active -> checked
  state checked -> completed
  state completed done
  gate quick -> completed only if not flag
  action raise { may in open and not flag 50%; set flag }
}
scenario detour { workflow detour; tasks chains:1x1; agents 1 }";

const REVIEWED_CHANGE: &str = include_str!("../../../benches/peers/reviewed-change.wf");

fn with_and_without_reductions(source: &str, arguments: &str) -> [Verified; 2] {
    ["all", "none"].map(|it| Verified::of(source, &format!("{arguments} --reduce {it}")))
}

#[test]
fn a_claim_that_only_an_outdated_look_leads_to_is_found() {
    let [reduced, plain] = with_and_without_reductions(DETOUR, "detour");
    assert_eq!(reduced.violated(), ["finishes"]);
    assert_eq!(reduced.findings(), plain.findings());

    let guarded = DETOUR.replace(
        "gate quick",
        "gate entering quick only if not flag; gate quick",
    );
    let [reduced, plain] = with_and_without_reductions(&guarded, "detour");
    assert_eq!((reduced.violated(), plain.violated()), (vec![], vec![]));
}

#[test]
fn what_idle_agents_have_seen_adds_no_states() {
    let states = |agents| {
        let arguments = format!("reviewed-change --tasks chains:1x1 --agents {agents}");
        Verified::of(REVIEWED_CHANGE, &arguments).states()
    };
    assert_eq!(states(3), states(6));
}

#[test]
fn a_refusal_that_is_left_out_is_not_said_to_be_impossible() {
    let says_so = |agents| {
        let arguments = format!("--tasks chains:1x1 --agents {agents}");
        Verified::pool(&arguments)
            .lines("never_fired")
            .contains("refused")
    };
    assert_eq!([1, 2].map(says_so), [true, false]);
}

#[test]
fn a_shortest_counterexample_may_end_inside_a_transaction() {
    let arguments = "--protocol lock-file --faults crash --agents 2 --tasks chains:2x2";
    let [reduced, plain] =
        ["all", "none"].map(|it| Verified::pool(&format!("{arguments} --reduce {it}")));
    assert_eq!(reduced.findings(), [("finishes", 3)]);
    assert_eq!(reduced.findings(), plain.findings());
    assert_eq!(reduced.report["properties"]["finishes"]["shortest"], true);
}

#[test]
fn a_variable_is_cleared_only_where_nothing_reads_it() {
    let source = |more| {
        format!(
            "workflow noted {{
               var author: agent; shared var seen
               state open initial -> writing
               state writing active -> merged
               state merged done
               action note {{ on entering writing; set author = me }}
               {more}
             }}
             scenario noted {{ workflow noted; tasks chains:1x2; agents 2; sometimes audited: seen }}"
        )
    };
    let [reduced, plain] = with_and_without_reductions(&source(""), "noted");
    assert!(
        reduced
            .lines("reductions")
            .contains("`author`, where nothing reads it")
    );
    assert_eq!(reduced.findings(), plain.findings());

    // The action begins in `writing`, so nothing in the workflow shows that it reads in `merged`.
    let audit = "action audit {
                   when in writing; wait 2h; require in merged and author != nobody; set seen
                 }";
    let [reduced, plain] = with_and_without_reductions(&source(audit), "noted");
    assert!(!reduced.lines("reductions").contains("`author`"));
    assert!(reduced.with_verdict("holds").contains(&"audited"));
    assert_eq!(reduced.findings(), plain.findings());
}

#[test]
fn a_file_that_no_other_task_edits_does_not_set_its_task_apart() {
    let source = "
        workflow w {
          state open initial -> draft, triage
          state draft active -> tested 70%, done 30% { limit 1; by dev }
          state tested active -> ready { by dev }
          state ready active -> triage, gone, draft { by dev }
          state triage active -> review, ready { limit 1 }
          state review active -> done, draft, ready { by qa }
          state done done
          state gone dropped
          role dev { limit 1 }
          role qa { limit 1; pulls }
          role lead { assigns to dev }
        }
        tasks both { task plain; task editing { files notes } }
        scenario case { workflow w; tasks both; protocol lease; routes any }";
    let folder = Folder::new().with("case.wf", source);
    for reduce in ["all", "none"] {
        let arguments = format!("case.wf --property limits-respected --reduce {reduce}");
        let verified = Verified::in_folder(&folder, &arguments);
        assert_eq!(verified.violated(), ["limits-respected"]);
    }
}
