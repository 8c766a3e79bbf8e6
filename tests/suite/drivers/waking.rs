//! An idle agent is woken by each thing that can give it an assignment. In a debug build the
//! simulator also checks after every turn that it has left nobody waiting who could go on.

use super::simulated::Simulated;

#[track_caller]
fn assert_finishes(source: &str, arguments: &str) {
    let arguments = format!("{arguments} --tasks chains:1x2 --agents 2 --runs 40");
    let simulated = Simulated::of(source, &arguments);
    assert_eq!(simulated.assert_clean().mean("tasks_done"), 2.0);
}

#[test]
fn by_a_write_that_makes_it_the_owner() {
    assert_finishes("", "--workflow push");
}

#[test]
fn by_a_message_alone() {
    assert_finishes(
        "protocol told from atomic { assign { tell assignee }; update { write task } }",
        "--workflow push --protocol told",
    );
}

#[test]
fn when_its_own_claim_has_lost_to_the_assignment() {
    assert_finishes(
        "workflow both from push { extend role worker { pulls; limit 2 } }
         protocol slow from atomic { claim { wait 1s..20s; atomic { read task; check; write task } } }",
        "--workflow both --protocol slow",
    );
}

#[test]
fn at_the_end_of_an_action_during_which_it_was_given_the_task() {
    assert_finishes(
        "workflow slow-start from push {
           var is-ready
           action get-ready { by worker; when not is-ready; wait 1m; set is-ready }
         }",
        "--workflow slow-start",
    );
}
