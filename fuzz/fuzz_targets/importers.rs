//! The importers of YAML, task lists, plans and logs, and a run on the tasks that they give.

#![no_main]

use flowlock::{LogOptions, Request, Sampling};
use flowlock_fuzz::Case;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(case) = Case::new(input) else { return };
    case.project.exercise_check(&case.targets, &case.combine);
    let Some(target) = case.targets.first() else {
        return;
    };
    let options = LogOptions::default();
    if case.paths.iter().any(|path| path.ends_with(".yaml")) {
        case.project.exercise_exports(target, &case.combine);
    } else if case.project.audit(&case.targets, &options, None).is_ok() {
        let _ = case.project.learn(&case.targets, &options);
    } else {
        let request = Request {
            tasks: Some(format!("./{target}")),
            ..Request::default()
        };
        let sampling = Sampling {
            runs: 1,
            ..Sampling::default()
        };
        // A refusal is as good an end as a report.
        let _ = case.project.simulate(&request, sampling, |_, _| {});
    }
});
