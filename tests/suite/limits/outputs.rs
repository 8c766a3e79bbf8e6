//! Output that nobody reads, or that cannot be written.

use std::process::{Command, Stdio};

use super::assert_brief;
use crate::support::{Folder, Output};

/// Each with the exit status that it has when its output is read.
const PRINTERS: [(&str, i32); 12] = [
    ("--help", 0),
    ("check broken.wf", 1),
    ("check swarm --format sarif", 0),
    ("compile swarm", 0),
    ("prompts swarm", 0),
    ("simulate --runs 1 --format json", 0),
    ("verify double-claim", 0),
    ("compare swarm --runs 1", 0),
    ("test double-claim", 0),
    ("replay run.jsonl", 0),
    ("explain", 0),
    ("list", 0),
];

fn folder() -> Folder {
    let folder = Folder::new().with("broken.wf", "?");
    assert_eq!(folder.run("simulate --runs 1 --trace run.jsonl").status, 0);
    folder
}

fn command(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flowlock"));
    command.args(arguments.split_whitespace());
    command.current_dir(folder.path());
    command
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_verdict() {
    let folder = folder();
    for (arguments, status) in PRINTERS {
        let output = Output::of(command(&folder, arguments).stdout(closed_pipe()));
        assert_eq!(
            (output.status, &*output.stderr),
            (status, ""),
            "{arguments}"
        );
    }
    for (arguments, status) in [("compile broken.wf", 1), ("check absent.wf", 2), ("?", 2)] {
        let output = Output::of(command(&folder, arguments).stderr(closed_pipe()));
        assert_eq!(output.status, status, "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let folder = folder();
    for (arguments, _) in PRINTERS {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = Output::of(command(&folder, arguments).stdout(full));
        assert_brief(arguments, &output, 2, "cannot write the output");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_reported() {
    let folder = Folder::new().with("taken/file", "kept");
    for writer in [
        "simulate --runs 1 --trace",
        "simulate --runs 1 --report",
        "verify double-claim --trace",
        "compare swarm --runs 1 --report",
    ] {
        for path in ["absent/out", "taken", "taken/file/out"] {
            let output = folder.run(&format!("{writer} {path}"));
            let is_named = output.stderr.contains(&format!("cannot write `{path}`"));
            assert!(output.status == 2 && is_named, "{writer}: {output:#?}");
        }
    }
    assert_eq!(folder.read("taken/file"), "kept");
}
