//! The readers of stored traces and of recordings, and their replay.

#![no_main]

use flowlock::Project;

macro_rules! recorded_with {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../tests/recordings/config/", $name)))),+]
    };
}

const CONFIG: [(&str, &str); 4] = recorded_with!(
    "workflow-board.yaml",
    "workflow-desk.yaml",
    "overlay-hold.yaml",
    "overlay-probe.yaml"
);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut project = Project::new();
    for (name, contents) in CONFIG {
        project.insert(name, contents);
    }
    project.exercise_replay(text);
});
