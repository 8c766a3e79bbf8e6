//! How names, paths and flags become a scenario.

use super::{Bundle, Failure, Loaded, MemoryFiles, Request, scenario};
use crate::model::{Fault, PickPolicy};

const TEAM: &str = "workflow team {
  state pending initial -> working
  state working active -> checking { by worker }
  state checking active -> completed { by checker }
  state completed done
  role checker { pulls }
  role worker { pulls }
}
scenario small {
  workflow team
  protocol lock-file
  agents 2 worker
  expect finishes holds
}";

/// Loads what the flags ask for. They are given as in `agents=2 pick=first`.
fn load(files: &[(&str, &str)], flags: &str) -> Result<Loaded, Failure> {
    let mut memory = MemoryFiles::default();
    files
        .iter()
        .for_each(|(path, text)| memory.insert(path, *text));
    let mut request = serde_json::Map::new();
    for (name, value) in flags.split_whitespace().filter_map(|it| it.split_once('=')) {
        let is_list = matches!(name, "uses" | "overlays");
        request.insert(
            name.into(),
            if is_list {
                vec![value].into()
            } else {
                value.into()
            },
        );
    }
    scenario(&memory, &serde_json::from_value(request.into()).unwrap())
}

fn team(flags: &str) -> Vec<(String, usize)> {
    let scenario = load(&[("team.wf", TEAM)], flags).unwrap().scenario;
    let groups = scenario.team.iter();
    groups
        .map(|group| (scenario.machine.roles[group.role].name.clone(), group.count))
        .collect()
}

fn usage(files: &[(&str, &str)], flags: &str) -> String {
    match load(files, flags) {
        Err(Failure::Usage(message)) => message,
        other => panic!("{flags}: {other:?}"),
    }
}

fn errors(files: &[(&str, &str)], flags: &str) -> Vec<String> {
    match load(files, flags) {
        Ok(_) => Vec::new(),
        Err(Failure::Input { diagnostics, .. }) => {
            diagnostics.into_iter().map(|it| it.message).collect()
        }
        Err(Failure::Usage(message)) => panic!("{message}"),
    }
}

#[test]
fn an_empty_request_has_the_defaults() {
    let scenario = load(&[], "").unwrap().scenario;
    assert_eq!(scenario.machine.name.value, "swarm");
    assert_eq!(scenario.protocol.name.value, "atomic");
    assert_eq!(
        scenario.team.iter().map(|group| group.count).sum::<usize>(),
        3
    );
    assert_eq!(scenario.pick, PickPolicy::Random);
    let tasks = scenario.graph.tasks.iter();
    let roots: Vec<_> = tasks
        .filter(|it| it.blockers.is_empty())
        .map(|it| it.name())
        .collect();
    assert_eq!(roots, ["t0", "t3", "t6", "t9", "t12"]);
}

#[test]
fn extra_agents_go_to_the_roles_that_start_tasks() {
    let group = |role: &str, count| (role.to_owned(), count);
    assert_eq!(
        team("workflow=team.wf"),
        [group("checker", 1), group("worker", 2)]
    );
    assert_eq!(
        team("workflow=team.wf agents=1"),
        [group("checker", 1), group("worker", 1)]
    );
    assert_eq!(
        team("workflow=team.wf agents=checker=4,worker=0"),
        [group("checker", 4)]
    );
}

#[test]
fn a_workflow_without_roles_gets_one() {
    let bare = [(
        "w.wf",
        "workflow w { state a initial -> b; state b active -> c; state c done }",
    )];
    let scenario = load(&bare, "workflow=w.wf agents=agent=2")
        .unwrap()
        .scenario;
    assert!(scenario.machine.roles[scenario.team[0].role].pulls);
}

#[test]
fn another_workflow_keeps_the_size_of_the_team() {
    let groups = team("scenario=team.wf workflow=push");
    assert_eq!(groups.iter().map(|(_, count)| count).sum::<usize>(), 2);
}

#[test]
fn expectations_go_only_when_a_flag_changes_something() {
    let count = |flags| {
        let loaded = load(&[("team.wf", TEAM)], &format!("scenario=team.wf {flags}"));
        let scenario = loaded.unwrap().scenario;
        (
            scenario.expectations.len(),
            scenario.unjudged_expectations.len(),
        )
    };
    for same in [
        "",
        "protocol=lock-file",
        "agents=worker=2",
        "rules=strict",
        "poll=5s",
        "faults=none",
    ] {
        assert_eq!(count(same), (1, 0), "{same}");
    }
    for other in [
        "protocol=atomic",
        "agents=2",
        "overlays=git",
        "tasks=chains:1x1",
        "faults=race",
    ] {
        assert_eq!(count(other), (0, 1), "{other}");
    }
}

#[test]
fn a_scenario_inherits_expectations_only_with_the_setup() {
    let derived = |body: &str| {
        let text = format!("use \"team.wf\"\nscenario s from small {{ {body} }}");
        load(&[("team.wf", TEAM), ("s.wf", &text)], "scenario=s.wf")
            .unwrap()
            .scenario
    };
    assert_eq!(derived("expect complete-once holds").expectations.len(), 2);
    assert_eq!(derived("expect finishes violated").expectations.len(), 1);
    let crashing = derived("faults crash=2");
    assert!(crashing.expectations.is_empty());
    assert_eq!(crashing.protocol.name.value, "lock-file");
    assert_eq!(
        (crashing.faults[0].fault, crashing.faults[0].count),
        (Fault::Crash, 2)
    );
}

#[test]
fn names_are_found_in_given_then_used_then_standard_files() {
    let protocol = |lease| format!("protocol atomic from lease {{ lease {lease} }}\n");
    let (given, used) = (
        protocol("1s") + "use \"lib/used.wf\"",
        protocol("2s") + "use \"../a.wf\"",
    );
    let lease = |given: &str| {
        let files = [("a.wf", given), ("lib/used.wf", &used)];
        let loaded = load(&files, "uses=a.wf protocol=atomic").unwrap();
        loaded.scenario.protocol.lease.map(|lease| lease.millis)
    };
    assert_eq!(lease(&given), Some(1_000));
    assert_eq!(lease("use \"lib/used.wf\""), Some(2_000));
    assert_eq!(lease(""), None);
}

#[test]
fn the_standard_library_does_not_see_a_users_names() {
    let shadow = [("a.wf", "protocol last-write-wins from lease {}")];
    let scenario = load(&shadow, "scenario=dag-race uses=a.wf")
        .unwrap()
        .scenario;
    assert_eq!(scenario.protocol.lease, None);
}

#[test]
fn from_passes_over_the_definition_itself_and_refuses_a_circle() {
    assert!(errors(&[("w.wf", "workflow swarm from swarm {}")], "workflow=w.wf").is_empty());
    let circle = [("w.wf", "workflow a from b {}\nworkflow b from a {}")];
    assert_eq!(
        errors(&circle, "uses=w.wf workflow=b"),
        ["workflow `a` starts from itself"]
    );
}

#[test]
fn of_several_definitions_a_path_means_the_one_named_like_the_file() {
    let both = "scenario broken { agents 1 }\nscenario cured { agents 2 }";
    let files = [("cured.wf", both), ("both.wf", both)];
    let loaded = load(&files, "scenario=cured.wf").unwrap();
    assert_eq!(loaded.scenario.team[0].count, 2);
    assert!(usage(&files, "scenario=both.wf").contains("more than one scenario"));
}

#[test]
fn wrong_flags_are_usage_errors() {
    for (flags, expected) in [
        ("workflow=swrm", "did you mean `swarm`?"),
        ("workflow=git", "is an overlay"),
        ("workflow=absent.wf", "cannot open `absent.wf`"),
        ("protocol=team.wf", "has no protocol"),
        ("workflow=two.wf", "more than one workflow"),
        ("agents=0", "no agents"),
        ("agents=10001", "limit of 10000"),
        ("agents=99999999999999999999999", "limit of 10000"),
        ("agents=1,000", "not a team"),
        ("agents=wroker=1", "did you mean `worker`?"),
        ("tasks=chains:99999999x99999999", "limit of 1000000"),
        ("tasks=chains:0x3", "no tasks"),
        ("tasks=chains:5", "chains:5x3"),
        ("poll=0s", "cannot be zero"),
        ("work=30", "--work"),
        ("faults=crsh", "did you mean `crash`?"),
        ("faults=race,race", "twice"),
    ] {
        let files = [
            ("team.wf", TEAM),
            ("two.wf", "workflow a {}\nworkflow b {}"),
        ];
        let message = usage(&files, flags);
        assert!(message.contains(expected), "{flags}: {message}");
    }
}

#[test]
fn one_run_reports_every_error_of_a_scenario() {
    let text = "scenario s { workflow swrm; protocol atomc; tasks t; expect finished holds }
    tasks t { task a { after b } }";
    assert_eq!(errors(&[("s.wf", text)], "scenario=s.wf").len(), 4);
}

#[test]
fn a_protocol_needs_steps_that_make_sense() {
    for (claim, expected) in [
        (
            "lock task; read task; wait 1s; check; write task in place",
            None,
        ),
        ("read all; write all if unchanged", None),
        (
            "check; require mine; write task",
            Some("`check` needs a copy"),
        ),
        (
            "write task if unchanged",
            Some("`if unchanged` needs a copy"),
        ),
        ("read task; write all", Some("`write all` needs a copy")),
        ("read task", Some("never writes")),
        ("write task; write task", Some("writes twice")),
        ("atomic {}; write task", Some("is empty")),
        ("atomic { wait 1s; write task }", Some("cannot hold `wait`")),
        (
            "atomic { write task in place }",
            Some("cannot hold a write in place"),
        ),
        (
            "atomic { atomic { write task } }",
            Some("cannot hold another"),
        ),
    ] {
        let text = format!("protocol p from atomic {{ claim {{ {claim} }} }}");
        let errors = errors(&[("p.wf", &text)], "protocol=p.wf");
        assert_eq!(
            errors.len(),
            usize::from(expected.is_some()),
            "{claim}: {errors:?}"
        );
        assert!(
            errors.concat().contains(expected.unwrap_or("")),
            "{claim}: {errors:?}"
        );
    }
}

#[test]
fn the_servers_settings_reach_the_scenario() {
    let config = "auto_advance: { enabled: true, target_state: assigned, auto_rollup: false }";
    let files = [("workflow-w.yaml", ""), ("config.yaml", config)];
    let bundle = load(&files, "workflow=workflow-w.yaml").unwrap().bundle;
    let scenario = bundle.load().unwrap().scenario;
    assert!(!scenario.auto_rollup);
    assert_eq!(
        scenario.machine.states[scenario.auto_advance.unwrap()].name,
        "assigned"
    );
    let plain = load(&files[..1], "workflow=workflow-w.yaml")
        .unwrap()
        .scenario;
    assert_eq!((plain.auto_rollup, plain.auto_advance), (true, None));
}

#[test]
fn a_bundle_carries_just_the_files_that_were_used() {
    let files = [
        ("in/s.wf", "use \"../team.wf\"\nscenario s from small {}"),
        ("team.wf", TEAM),
        ("x.wf", ""),
    ];
    let bundle = load(&files, "scenario=in/s.wf overlays=git")
        .unwrap()
        .bundle;
    let mut bundle: Bundle =
        serde_json::from_str(&serde_json::to_string(&bundle).unwrap()).unwrap();
    assert_eq!((bundle.files.len(), bundle.standard.len()), (2, 2));
    assert_eq!(bundle.load().unwrap().bundle, bundle);

    // It is the bundle's copy of the standard library that counts.
    let git = bundle.standard.get_mut("overlays/git.wf").unwrap();
    *git = "overlay git {}".to_owned();
    assert!(bundle.load().unwrap().scenario.machine.gates.is_empty());
}

#[test]
fn a_request_gives_the_words_that_rebuild_it() {
    let request = Request {
        scenario: Some("my race.wf".into()),
        overlays: vec!["git".into(), "reasoning".into()],
        pick: Some(PickPolicy::First),
        ..Request::default()
    };
    let words = [
        "my race.wf",
        "--overlay",
        "git",
        "--overlay",
        "reasoning",
        "--pick",
        "first",
    ];
    assert_eq!(request.arguments(), words);
}
