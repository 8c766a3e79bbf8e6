//! The `.wf` parser, the compiler, the lints, the exports and the formatter.

#![no_main]

use flowlock_fuzz::Case;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(case) = Case::new(input) else { return };
    case.project.exercise_check(&case.targets, &case.combine);
    if let Some(workflow) = case.targets.first() {
        case.project.exercise_exports(workflow, &case.combine);
    }
    for path in &case.paths {
        case.project.exercise_format(path);
    }
});
