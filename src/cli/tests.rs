use clap::{CommandFactory, Parser};

use super::Arguments;

/// The words of each command line in a help text, up to any pipe or redirection.
fn examples(help: &str) -> Vec<Vec<String>> {
    let joined = help.replace("\\\n", " ");
    let lines = joined.lines().filter(|it| it.starts_with("  flowlock "));
    let words = |line: &str| {
        let words = line.split_whitespace();
        let own = words.take_while(|word| !matches!(*word, "|" | ">" | "<" | "#"));
        own.map(str::to_owned).collect()
    };
    lines.map(words).collect()
}

#[test]
fn every_command_has_examples_that_it_accepts() {
    let top = Arguments::command();
    top.clone().debug_assert();
    for command in top.get_subcommands().chain([&top]) {
        let name = command.get_name();
        let help = command.get_after_help().map(ToString::to_string);
        let examples = examples(&help.unwrap_or_default());
        let is_own = |words: &Vec<String>| words[..2].iter().any(|word| word == name);
        assert!(examples.iter().any(is_own), "`{name}` has no example");
        for words in examples {
            let refusal = Arguments::try_parse_from(&words).err();
            assert_eq!(refusal.map(|it| it.to_string()), None, "{words:?}");
        }
    }
}
