//! The stories of violations, as a user reads them. Each case is a scenario in `stories/`.

use crate::support::Folder;

#[test]
fn violations_are_told_in_plain_words() {
    insta::glob!("stories/*.wf", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        let output = Folder::new()
            .with("case.wf", &source)
            .run("simulate case.wf --runs 200");
        let start = output
            .stdout
            .find("\nHow ")
            .unwrap_or_else(|| panic!("{output:#?}"));
        insta::assert_snapshot!(format!("{source}\n=== told ==={}", &output.stdout[start..]));
    });
}
