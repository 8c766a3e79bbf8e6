use std::sync::Mutex;

use serde_json::{Value, json};

use super::*;

const ISLAND: &str = "workflow team {
  state pending initial -> working
  state working active -> completed
  state island -> completed
  state completed done
  evidence tests
  gate entering completed requires tests
}";

fn request(fields: Value) -> Request {
    serde_json::from_value(fields).unwrap()
}

fn project(text: &str) -> Project {
    let mut project = Project::new();
    project.insert("team.wf", text);
    project
}

fn racing_session() -> Session {
    let fields = json!({
        "protocol": "last-write-wins", "tasks": "chains:1x1", "agents": "2", "faults": "crash",
    });
    Project::new().session(&request(fields)).unwrap()
}

/// Takes the first choice of the agent with that number.
fn advance(session: &mut Session, agent: usize) {
    let moment = session.moment();
    let mut choices = moment["choices"].as_array().unwrap().iter();
    let choice = choices.find(|it| it["agent"] == moment["agents"][agent]["name"]);
    session.step(choice.unwrap()).unwrap();
}

fn length(session: &Session) -> usize {
    session.timeline()["steps"].as_array().unwrap().len()
}

fn race() -> Session {
    let mut session = racing_session();
    for agent in [0, 1, 0, 1, 0, 1] {
        advance(&mut session, agent);
    }
    session
}

#[test]
fn a_finding_stops_compile_unless_it_is_allowed() {
    let project = project(ISLAND);
    let error = project.compile("team.wf", &Combine::default()).unwrap_err();
    let expected = "team.wf:4:9: no task can reach the state `island`";
    assert_eq!(error.to_string(), expected);
    let allowing = Combine {
        allow: vec!["unreachable-state".to_owned()],
        ..Combine::default()
    };
    assert_eq!(
        project.compile("team.wf", &allowing).unwrap()["name"],
        "team"
    );
}

#[test]
fn a_diagram_marks_unreachable_states_and_gates() {
    let diagram = project(ISLAND).diagram(&request(json!({ "workflow": "team.wf" })));
    let diagram = diagram.unwrap();
    assert_eq!(diagram["unreachable"], json!(["island"]));
    let guarded = |from| json!({ "from": from, "to": "completed", "gates": [0] });
    assert_eq!(
        diagram["guarded"],
        json!([guarded("working"), guarded("island")])
    );
}

#[test]
fn a_diagram_has_the_moves_of_actions_from_where_their_tests_allow() {
    let text = "workflow team {
        var late
        state open initial -> busy; state busy active -> shut; state shut done
        action reap { when in open, busy; require not in open; move open; move shut }
        action relook { when in busy; wait 1s; require in shut; move open }
        action reset { may late or in shut; move open }
    }";
    let diagram = project(text).diagram(&request(json!({ "workflow": "team.wf" })));
    assert_eq!(
        diagram.unwrap()["moves"],
        json!([
            { "from": ["busy"], "to": "open", "action": 0 },
            { "from": ["open"], "to": "shut", "action": 0 },
            { "from": ["shut"], "to": "open", "action": 1 },
            { "from": null, "to": "open", "action": 2 },
        ])
    );
}

#[test]
fn an_outline_lists_what_a_broken_file_defines_before_the_standard_names() {
    let outline = project("workflow team {\n stat x\n}").outline(&["team.wf".to_owned()]);
    assert_eq!(outline["workflows"][0]["name"], "team");
    assert_eq!(
        outline["workflows"][1]["file"],
        outline["standard_files"][0]["name"]
    );
}

#[test]
fn wrong_words_and_numbers_are_refused() {
    let project = Project::new();
    let error = project.session(&request(json!({ "pick": "frist" })));
    assert!(error.unwrap_err().to_string().contains("`first`"));
    let none = Sampling {
        runs: 0,
        ..Sampling::default()
    };
    let error = project.simulate(&Request::default(), none, |_, _| {});
    assert!(error.unwrap_err().to_string().starts_with("`runs` must be"));
}

#[test]
fn flags_reach_the_commands_beside_the_fields() {
    let flags = json!({ "max_memory": "16M", "tasks": "chains:1x3000", "runs": 1 });
    let project = Project::new().with_flags(&flags).unwrap();
    let two = request(json!({ "agents": "2", "tasks": "chains:1x1" }));
    let report = project.verify(&two, &Search::default(), |_| true).unwrap();
    assert_eq!(report["limit"], "memory");

    let project = project
        .with_flags(&json!({ "tasks": "chains:1x1" }))
        .unwrap();
    let report = project.simulate(&two, Sampling::default(), |_, _| {});
    assert_eq!(report.unwrap()["runs"], 1);
}

#[test]
fn a_wrong_flag_is_refused_at_once() {
    for (flags, words) in [
        (json!({ "max_memroy": "1G" }), "no flag `max_memroy`"),
        (json!({ "max_memory": "lots" }), "as in `200M`"),
        (json!(["max_memory"]), "JSON object"),
    ] {
        let error = Project::new().with_flags(&flags).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

/// These literals name every field, as a released program may.
#[test]
fn the_public_requests_keep_their_fields_and_each_is_heeded() {
    let text = |text: &str| Some(text.to_owned());
    let full = Request {
        scenario: text("s"),
        uses: vec!["a.wf".to_owned(), "b.wf".to_owned()],
        workflow: text("w"),
        overlays: vec!["o".to_owned()],
        protocol: text("p"),
        rules: text("strict"),
        tasks: text("t"),
        tag: text("g"),
        from_scratch: true,
        agents: text("2"),
        pick: text("first"),
        faults: text("crash"),
        step: text("1s"),
        work: text("2s"),
        poll: text("3s"),
    };
    let (project, threads) = (Project::new(), std::num::NonZeroUsize::MIN);
    let parsed: load::Request = project.parse(&full).unwrap();
    assert_eq!(
        parsed.arguments().join(" "),
        "s --use a.wf --use b.wf --workflow w --overlay o --protocol p --rules strict --tasks t \
         --tag g --agents 2 --pick first --faults crash --step 1s --work 2s --poll 3s --from-scratch"
    );

    let sampling = Sampling {
        seed: u64::MAX,
        runs: 2,
        threads,
    };
    let report = project
        .simulate(&Request::default(), sampling, |_, _| {})
        .unwrap();
    assert!(report["seed"] == u64::MAX && report["runs"] == 2);

    let search = Search {
        properties: vec!["finishes".to_owned()],
        reduce: text("none"),
        max_states: Some(5),
        threads,
    };
    let report = project
        .verify(&Request::default(), &search, |_| true)
        .unwrap();
    assert!(report["states"] == 5 && report["reductions"] == json!([]));
    assert_eq!(report["properties"].as_object().unwrap().len(), 1);
}

#[test]
fn progress_ends_at_the_number_of_runs() {
    let last = Mutex::new((0, 0));
    let note = |ended, all| *last.lock().unwrap() = (ended, all);
    let report = Project::new().simulate(&Request::default(), Sampling::default(), note);
    assert_eq!(report.unwrap()["runs"], 1_000);
    assert_eq!(*last.lock().unwrap(), (1_000, 1_000));
}

#[test]
fn a_search_that_is_stopped_proves_nothing() {
    let report = Project::new().verify(&Request::default(), &Search::default(), |_| false);
    assert_eq!(
        report.unwrap()["properties"]["finishes"]["verdict"],
        "inconclusive"
    );
}

#[test]
fn a_race_by_hand_leaves_a_belief_that_the_store_does_not_share() {
    let session = race();
    let (moment, timeline) = (session.moment(), session.timeline());
    assert_eq!(timeline["steps"][5]["violates"], json!(["exclusive-claim"]));
    let loser = &moment["agents"][0]["beliefs"][0];
    assert_eq!(loser["holds"], true);
    assert_eq!(loser["stored_owner"], moment["agents"][1]["name"]);
    let starts = [0, 1].map(|index| timeline["holdings"][index]["from"].clone());
    assert_eq!(starts, [5, 6]);
}

#[test]
fn seeking_keeps_the_later_steps_and_undoing_does_not() {
    let mut session = race();
    let end = session.moment();
    session.seek(0);
    assert_eq!(session.moment(), racing_session().moment());
    session.seek(usize::MAX);
    assert_eq!(session.moment(), end);
    session.seek(3);
    session.undo();
    assert_eq!(session.moment()["position"], 2);
    assert_eq!(length(&session), 2);
}

#[test]
fn a_step_that_is_not_possible_changes_nothing() {
    let mut session = race();
    let last = session.timeline()["steps"][5].clone();
    session.seek(0);
    assert!(session.step(&last).is_err());
    assert!(session.step(&json!(7)).is_err());
    assert_eq!(length(&session), 6);
}

#[test]
fn a_followed_run_ends_with_every_task_finished() {
    let mut session = Project::new().session(&Request::default()).unwrap();
    session.follow(3);
    assert_eq!(session.moment()["finished"], false);
    session.seek(usize::MAX);
    assert_eq!(session.moment()["finished"], true);
    let holdings = session.timeline()["holdings"].clone();
    assert_eq!(holdings.as_array().unwrap().len(), 15);
    assert!(holdings[14]["to"].is_u64());
}

#[test]
fn completion_offers_the_states_of_the_workflow_after_wide_characters() {
    let text = ISLAND.replace("state island -> completed", "state \"🦀\" -> wor");
    let offer = project(&format!("\u{feff}{text}")).complete("team.wf", 4, 19);
    assert_eq!([&offer["column"], &offer["end_column"]], [16, 19]);
    let items = offer["items"].as_array().unwrap();
    let working = items.iter().find(|it| it["label"] == "working").unwrap();
    assert_eq!(working["detail"], "state of workflow team");
    assert!(items.iter().any(|it| it["text"] == "\"🦀\""));
}

#[test]
fn hover_explains_a_name_a_keyword_and_a_standard_definition() {
    let project = project(ISLAND);
    let state = project.hover("team.wf", 3, 28);
    let markdown = |hover: &Value| hover["markdown"].as_str().unwrap().to_owned();
    assert!(markdown(&state).contains("gate entering completed requires tests"));
    assert_eq!(state["range"]["column"], 27);
    assert!(markdown(&project.hover("team.wf", 6, 4)).starts_with("`evidence"));
    let standard = project.hover("standard:protocols/atomic.wf", 1, 11);
    assert!(markdown(&standard).starts_with("Protocol `atomic`"));
}

#[test]
fn no_place_makes_completion_or_hover_panic() {
    let project = project("workflow é {\r\n  state a\r\n");
    for (line, column) in [(0, 0), (1, 11), (2, 99), (3, 1), (usize::MAX, usize::MAX)] {
        project.complete("team.wf", line, column);
        project.hover("team.wf", line, column);
    }
    assert_eq!(project.complete("absent.wf", 1, 1), Value::Null);
    assert_eq!(project.hover("absent.wf", 1, 1), Value::Null);
}

#[test]
fn a_task_graph_says_where_each_task_stands() {
    let text = "tasks plan { task a; task b { after a }; task c { after d }; task d { after c } }";
    let fields = json!({ "tasks": "team.wf" });
    let graph = project(text).task_graph(&request(fields)).unwrap();
    let tasks = graph["tasks"].as_array().unwrap();
    let standings: Vec<_> = tasks.iter().map(|task| &task["standing"]).collect();
    assert_eq!(standings, ["ready", "waiting", "stuck", "stuck"]);
    assert_eq!(tasks[1]["blockers"], json!([0]));
    assert_eq!(graph["summary"]["critical_path"], json!(["a", "b"]));

    let chains = Project::new().task_graph(&request(json!({ "tasks": "chains:2x3" })));
    let summary = &chains.unwrap()["summary"];
    assert_eq!(summary["ready"], json!(["t0", "t3"]));
    assert_eq!(summary["critical_path"], json!(["t0", "t1", "t2"]));
}

#[test]
fn a_log_is_described_judged_and_learnt_from() {
    let mut project = project(ISLAND);
    project.insert("log.csv", "id,time,state\na,1,pending\na,2,completed\n");
    let logs = ["log.csv".to_owned()];
    let options = |fields| serde_json::from_value::<LogOptions>(fields).unwrap();
    let mapped = options(json!({ "map": "task=id" }));

    let alone = project.audit(&logs, &mapped, None).unwrap();
    assert_eq!(alone["events"], 2);
    assert_eq!(alone["diagnostics"], json!([]));
    let against = request(json!({ "workflow": "team.wf" }));
    let judged = project.audit(&logs, &mapped, Some(&against)).unwrap();
    assert_eq!(judged["diagnostics"][0]["rule"], "illegal-move");
    assert_eq!(judged["diagnostics"][0]["file"], "log.csv");
    let learnt = project.learn(&logs, &mapped).unwrap();
    assert!(
        learnt.contains("state pending initial -> completed"),
        "{learnt}"
    );

    let refusal = |fields| project.audit(&logs, &options(fields), None).unwrap_err();
    assert!(refusal(json!({})).to_string().contains("--map task=id,"));
    let message = refusal(json!({ "dates": "day-frist" })).to_string();
    assert!(message.contains("did you mean `day-first`"), "{message}");
}
