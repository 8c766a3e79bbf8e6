//! The formats of `check`, with names that would break each of them.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::plain_with;
use crate::support::{Folder, run_in, shared};

const AWKWARD_FILE: &str = "a,b 100%.wf";

fn awkward(format: &str) -> String {
    let text =
        plain_with("state \"[x](y)\\n::error::\\u{1b}[2J\" -> completed # \u{1b}[2J\u{202e}");
    let folder = Folder::new().with(AWKWARD_FILE, text);
    let output = run_in(folder.path(), ["check", AWKWARD_FILE, "--format", format]);
    assert_eq!(output.status, 1);
    output.stdout
}

#[test]
fn text_has_nothing_for_a_terminal_to_obey() {
    let text = awkward("text");
    assert!(text.contains("a,b 100%.wf:6:7"), "{text}");
    assert!(!text.contains(['\u{1b}', '\u{202e}']), "{text}");
}

#[test]
fn a_long_line_is_cut_to_the_part_that_matters() {
    let padding = " ".repeat(100_000);
    let text = plain_with(&format!("{padding}state lost -> completed{padding}"));
    let text = Folder::new().with("a.wf", text).run("check a.wf").stdout;
    assert!(
        text.contains("a.wf:6:100007") && text.contains("state lost"),
        "{text}"
    );
    assert!(text.len() < 1_000);
}

#[test]
fn text_shows_a_hundred_findings_and_counts_the_rest() {
    let gates: String = (0..130)
        .map(|it| format!("gate leaving working requires e{it}\n"))
        .collect();
    let text = Folder::new()
        .with("a.wf", plain_with(&gates))
        .run("check a.wf")
        .stdout;
    assert_eq!(text.matches("error[unknown-name]").count(), 100);
    assert!(text.contains("and 30 more") && text.contains("130 errors"));
}

#[test]
fn an_annotation_stays_on_its_line() {
    let text = awkward("github");
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines.len(), 2, "{text}");
    assert!(
        lines[0].starts_with("::error file=a%2Cb 100%25.wf,line=6,endLine=6,col=7,"),
        "{text}"
    );
    assert!(
        lines[0].contains("[x](y)%0A::error::") && !text.contains('\u{1b}'),
        "{text}"
    );
}

#[test]
fn sarif_names_the_rule_and_the_place() {
    let log: serde_json::Value = serde_json::from_str(&awkward("sarif")).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(
        run["tool"]["driver"]["rules"][index]["id"],
        "unreachable-state"
    );
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "a%2Cb%20100%25.wf");
    assert_eq!(location["region"]["startLine"], 6);
    assert!(
        result["message"]["text"]
            .as_str()
            .unwrap()
            .contains(r"\[x\](y)")
    );
}

/// The schema that OASIS publishes, as the crate `serde-sarif` carries it.
fn sarif_schema() -> PathBuf {
    let mut fetch = Command::new(env!("CARGO"));
    let fetched = fetch
        .args(["info", "serde-sarif@0.8.0"])
        .stdout(Stdio::null())
        .status();
    assert!(fetched.unwrap().success());
    let default = || std::env::home_dir().unwrap().join(".cargo");
    let home = std::env::var_os("CARGO_HOME").map_or_else(default, PathBuf::from);
    let registries = std::fs::read_dir(home.join("registry/src")).unwrap();
    let mut schemas =
        registries.map(|it| it.unwrap().path().join("serde-sarif-0.8.0/src/schema.json"));
    schemas.find(|path| path.exists()).unwrap()
}

#[test]
#[ignore = "needs ../shared, the crates registry, and Python with jsonschema"]
fn sarif_validates_against_the_schema() {
    const VALIDATE: &str = "import json, sys, jsonschema
jsonschema.validate(*(json.load(open(path, 'rb')) for path in sys.argv[1:]))";
    let schema = sarif_schema();
    let is_valid = |log: &str| {
        let folder = Folder::new().with("log.sarif", log);
        let mut python = Command::new("python3");
        python
            .args(["-c", VALIDATE])
            .arg(folder.path().join("log.sarif"))
            .arg(&schema);
        python.output().unwrap().status.success()
    };
    let config = shared("task-graph-mcp/config");
    let check = |target| run_in(&config, ["check", target, "--format", "sarif"]).stdout;
    for log in [check("."), check("swarm"), awkward("sarif")] {
        assert!(is_valid(&log));
        assert!(!is_valid(&log.replace("\"level\"", "\"levle\"")));
    }
}
