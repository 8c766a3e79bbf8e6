//! `init`.

use crate::support::{Folder, repository, run, shared};

#[track_caller]
fn starts_well(folder: &Folder, flags: &str, check: &str) {
    let output = folder.run(&format!("init {flags}"));
    assert_eq!(output.status, 0, "{flags}: {}", output.stderr);
    for command in [check, "fmt --check team.wf", "test team.wf"] {
        let output = folder.run(command);
        assert_eq!(output.status, 0, "{flags}, {command}: {output:#?}");
    }
}

const CLEAN: &str = "check team.wf --deny warnings";

#[test]
fn what_it_says_to_run_next_works() {
    let folder = Folder::new();
    let advice = folder.run("init").stdout;
    let commands = advice
        .lines()
        .filter_map(|it| it.strip_prefix("  flowlock "));
    let statuses = commands.map(|it| folder.run(it.split('#').next().unwrap()).status);
    // The last is meant to find a race.
    assert_eq!(statuses.collect::<Vec<_>>(), [0, 0, 0, 1]);
    starts_well(&Folder::new(), "", CLEAN);
}

#[test]
fn every_standard_workflow_is_a_sound_start() {
    let list = run("list --format json").json();
    let workflows = list["workflows"].as_array().unwrap();
    assert!(workflows.len() >= 7);
    for workflow in workflows {
        let (folder, name) = (Folder::new(), workflow["name"].as_str().unwrap());
        starts_well(&folder, &format!("--from {name}"), CLEAN);
        let text = folder.read("team.wf");
        assert!(text.contains(workflow["description"].as_str().unwrap()));
        assert!(text.contains("\n  expect finishes holds"), "{text}");
    }
}

#[test]
fn a_path_is_copied_with_what_it_starts_from() {
    let own = "workflow small from kanban { extend state working { limit 7 } }";
    let folder = Folder::new().with("old/own.wf", own);
    starts_well(&folder, "--from old/own.wf", CLEAN);
    let text = folder.read("team.wf");
    assert!(text.contains("limit 7") && text.contains("state reviewing"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_servers_workflows_are_a_start_that_owns_up_to_its_warnings() {
    for name in [
        "solo",
        "swarm",
        "push",
        "hierarchical",
        "relay",
        "sprint",
        "kanban",
    ] {
        let yaml = std::fs::read(shared(&format!(
            "task-graph-mcp/config/workflow-{name}.yaml"
        )));
        let folder = Folder::new().with("workflow-a.yaml", yaml.unwrap());
        starts_well(&folder, "--from workflow-a.yaml", "check team.wf");
        let again = folder.run("init --from workflow-a.yaml --name other");
        assert!(
            again
                .stdout
                .contains("warnings that came with the workflow")
        );
    }
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new().with("team.wf", "mine");
    let output = folder.run("init");
    assert!(output.status == 2 && output.stderr.contains("--name"));
    assert_eq!(folder.run("init --name 開発").status, 0);
    assert_eq!(folder.run("test 開発.wf").status, 0);
    assert_eq!(folder.read("team.wf"), "mine");
}

#[test]
fn nothing_is_written_for_a_faulty_request() {
    let broken = std::fs::read(repository().join("examples/deadlock-behind-gate.wf")).unwrap();
    let folder = Folder::new().with("broken.wf", broken);
    for (flags, status) in [
        ("--from broken.wf", 1),
        ("--from swrm", 2),
        ("--name a/b", 2),
    ] {
        assert_eq!(
            folder.run(&format!("init {flags}")).status,
            status,
            "{flags}"
        );
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_workflow_that_is_given_for_a_scenario_gets_the_right_flag() {
    let folder = Folder::new().with("mine.wf", "workflow mine from solo");
    let output = folder.run("simulate mine.wf");
    assert!(output.status == 2 && output.stderr.contains("`--workflow mine.wf`"));
}

#[test]
fn a_name_that_is_given_for_a_file_gets_the_right_path() {
    let folder = Folder::new().with("mine.wf", "protocol other from atomic");
    for command in ["check mine", "simulate mine", "simulate --protocol mine"] {
        let output = folder.run(command);
        assert_eq!(output.status, 2);
        assert!(
            output.stderr.ends_with("the file `mine.wf`?\n"),
            "{output:?}"
        );
    }
    let output = folder.run("simulate --protocol other");
    assert!(output.stderr.ends_with("give its file\n"), "{output:?}");
}

#[test]
fn a_copy_keeps_what_is_allowed_about_a_state() {
    let staged = "workflow staged from solo {
  state imported -> pending, cancelled # flowlock: allow unreachable-state
}";
    let folder = Folder::new().with("staged.wf", staged);
    starts_well(&folder, "--from staged.wf", CLEAN);
}

#[test]
fn the_steps_for_ci_pass_over_other_peoples_files() {
    let folder = Folder::new()
        .with("node_modules/theirs/a.wf", "not ours")
        .with("target/a.wf", "not ours");
    for command in ["init", "check .", "fmt --check", "test ."] {
        assert_eq!(folder.run(command).status, 0, "{command}");
    }
}
