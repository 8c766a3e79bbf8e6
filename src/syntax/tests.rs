use super::*;

#[test]
fn the_examples_parse() {
    let text = include_str!("../../examples/reviewed.wf");
    let (definitions, errors) = parse(FileId::default(), text);
    assert_eq!(errors, []);
    assert_eq!(definitions.workflows[0].states.len(), 6);
    assert_eq!(definitions.tasks[0].edges.len(), 4);
    assert_eq!(definitions.scenarios[0].agents.len(), 2);
}
