//! The examples in `docs/rules.md` trip their rules.

use super::{diagnostics, text};
use crate::support::{Folder, repository};

#[test]
fn each_example_trips_its_rule() {
    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let sections: Vec<_> = page.split("\n## ").skip(1).collect();
    assert!(sections.len() > 20);
    for section in sections {
        let (rule, manual) = section.split_once('\n').unwrap();
        let (mut folder, mut target) = (Folder::new(), ".");
        for block in manual.split("```").skip(1).step_by(2) {
            let (language, contents) = block.split_once('\n').unwrap();
            let name = match language {
                "yaml" => contents.lines().next().unwrap().trim_start_matches("# "),
                "json" => "tasks.json",
                _ => "example.wf",
            };
            folder = folder.with(name, contents);
            if language != "yaml" {
                target = name;
            }
        }
        let found = diagnostics(&folder.run(&format!("check {target} --format json")));
        assert!(
            found.iter().any(|found| text(found, "rule") == rule),
            "{rule}: {found:#?}"
        );
    }
}
