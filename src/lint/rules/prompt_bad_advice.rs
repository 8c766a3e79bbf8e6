use std::cell::LazyCell;

use crate::compile::{Occasion, Prompt, StateId};
use crate::diagnostic::Severity;
use crate::lint::prompt_text::Finder;
use crate::lint::wording::any_of;
use crate::lint::{Context, Outcome, Rule};
use crate::model::Moment;

pub const RULE: Rule = Rule {
    name: "prompt-bad-advice",
    severity: Severity::Warning,
    summary: "a prompt that advises a move which the workflow refuses",
    manual: r#"
A prompt on entering a state tells the agent to move the task to another, and no exit leads there.
The rule reads English phrases such as "move it to `review`" and calls such as `update(status="review")`.
It passes over advice that is negated, that is about another task, or that follows on from an earlier
move on the same line. On the server it also reports `update(state=…)`, which succeeds and moves nothing.

```wf
workflow team {
  state pending initial -> working
  state working active -> completed, failed, consult
  state failed -> pending { on enter "If you need a decision, move to `consult`." }
  state consult -> working
  state completed done
}
```

Add the exit, or change the advice.
"#,
    server_only: false,
    check: Some(check),
};

const VERBS: [&str; 8] = [
    "change",
    "move",
    "put",
    "return",
    "send",
    "set",
    "switch",
    "transition",
];
/// Words that may stand between the verb and the state.
const FILLERS: [&str; 11] = [
    "back", "into", "it", "item", "its", "state", "status", "task", "the", "this", "to",
];
const NEGATIONS: [&str; 5] = ["cannot", "can't", "don't", "never", "not"];

fn check(context: &Context<'_>, outcome: &mut Outcome) {
    let machine = context.machine;
    for prompt in &machine.prompts {
        if let Occasion::State(state, Moment::Enter) | Occasion::Combo(state, _, Moment::Enter) =
            prompt.occasion
            && context.flow.is_reachable(state)
        {
            missing_exits(context, prompt, state, outcome);
        }
    }
    let prompts = machine
        .prompts
        .iter()
        .map(|prompt| (&prompt.text, prompt.origin));
    let advisories = machine
        .advisories
        .iter()
        .flat_map(|advisory| &advisory.texts);
    for (text, origin) in prompts
        .chain(advisories.map(|(text, origin)| (text, *origin)))
        .filter(|_| context.on_server())
    {
        let mut finder = Finder::new(context, origin.span);
        for call in update_calls(text).filter(|call| argument(call, "state").is_some()) {
            let message =
                "`update` has no argument `state`, so the advised call succeeds and moves nothing";
            outcome.add(
                RULE.finding(finder.next(call), "state", message)
                    .help("write `status`"),
            );
        }
    }
}

fn missing_exits(context: &Context<'_>, prompt: &Prompt, state: StateId, outcome: &mut Outcome) {
    let states = &context.machine.states;
    let mut finder = Finder::new(context, prompt.origin.span);
    for line in prompt.text.lines() {
        let mut advised: Vec<_> = in_words(line).chain(in_calls(line)).collect();
        advised.sort_by_key(|name| name.as_ptr());
        // A line may give a route, in which each move starts where an earlier one ended.
        let mut starts = vec![state];
        for (name, to) in advised
            .into_iter()
            .filter_map(|name| Some((name, context.state(name)?)))
        {
            if starts.contains(&to) {
                continue;
            }
            if starts.iter().any(|&from| states[from].has_exit(to)) {
                starts.push(to);
                continue;
            }
            let from = context.name(state);
            let message = format!(
                "a prompt for `{from}` advises a move to `{name}`, and there is no such exit"
            );
            let help = match any_of(context.exits(state).map(|exit| context.name(exit))) {
                exits if exits.is_empty() => "add the exit, or remove the advice".to_owned(),
                exits => format!("add the exit, or advise {exits}"),
            };
            outcome.add(
                RULE.finding(finder.next(line.trim()), name, message)
                    .help(help),
            );
            break;
        }
    }
}

/// The names in phrases such as "move it back to `pending`".
fn in_words(line: &str) -> impl Iterator<Item = &str> {
    let is_one_of =
        |word: &str, list: &[&str]| list.iter().any(|one| one.eq_ignore_ascii_case(word));
    let (mut negated, mut after_to, mut verb) = (false, false, None);
    line.split_whitespace().filter_map(move |written| {
        let word = bare(written);
        let is_quoted = written.starts_with(['`', '"', '\'']);
        let is_filler = !is_quoted && is_one_of(word, &FILLERS) || written.contains("{{task_id}}");
        // "Switch to working on the tests" and "return `failed`" are not about states.
        let is_target = verb.is_some_and(|verb| match (after_to, is_quoted) {
            (true, true) => true,
            (true, false) => !is_filler && is_one_of(verb, &["move", "set", "transition"]),
            (false, _) => is_quoted && !is_filler && is_one_of(verb, &["set"]),
        });
        let ends_clause = written.ends_with(['.', ',', ';', ':']);
        negated = (negated || is_one_of(word, &NEGATIONS)) && !ends_clause;
        let new_verb = (!is_quoted && is_one_of(word, &VERBS)).then_some(word);
        verb = new_verb
            .or(verb.filter(|_| is_filler))
            .filter(|_| !negated && !ends_clause);
        after_to = is_one_of(word, &["to", "into"]);
        is_target.then_some(word)
    })
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && c != '_')
}

/// The statuses in calls of `update` that are not for some other task.
fn in_calls(line: &str) -> impl Iterator<Item = &str> {
    let is_this_task = |task: &str| ["id", "task_id", ""].contains(&task);
    let is_negated = LazyCell::new(move || {
        line.split_whitespace()
            .any(|word| NEGATIONS.contains(&&*bare(word).to_lowercase()))
    });
    let calls = update_calls(line)
        .filter(move |call| !*is_negated && argument(call, "task").is_none_or(is_this_task));
    calls.filter_map(|call| argument(call, "status"))
}

/// What stands between the brackets of each call of `update`.
fn update_calls(text: &str) -> impl Iterator<Item = &str> {
    text.split("update(")
        .skip(1)
        .filter_map(|rest| rest.split([')', '\n']).next())
}

fn argument<'a>(call: &'a str, name: &str) -> Option<&'a str> {
    let mut arguments = call
        .split(',')
        .filter_map(|argument| argument.split_once('='));
    arguments
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| bare(value))
}
