//! What a compiled workflow says about one name, and which overlay each part comes from.

use crate::compile::{Action, Atom, Effect, Gate, Machine, Occasion, Origin, Test, Trigger};
use crate::export::Notation;
use crate::load::Stack;
use crate::model::{ActionTrigger, Audience, VariableHolder};
use crate::report::prompts::describe_gate;
use crate::report::shortened;
use crate::syntax::editing::Sort;
use crate::syntax::quote;
use crate::table::Id;

const PROMPT_CHARACTERS_MAX: usize = 72;

/// One line in the words of the `.wf` language, and its origin if the machine remembers that.
type Fact = (String, Option<Origin>);

/// The lines about a name that the workflow gives, and then those that each overlay adds.
pub fn by_layer(stack: &Stack, sort: Sort, name: &str) -> Vec<Vec<String>> {
    let with_first = |count: usize| {
        let mut stack = stack.clone();
        stack.overlays.truncate(count);
        let machine = stack.compile(&mut Vec::new()).map(|it| it.machine);
        machine
            .and_then(|it| about(&it, sort, name))
            .unwrap_or_default()
    };
    let stages: Vec<_> = (0..=stack.overlays.len()).map(with_first).collect();
    let mut layers = vec![Vec::new(); stages.len()];
    // The workflow's own lines stay as they are, even if an overlay changes a kind or a limit.
    layers[0].extend(stages[0].iter().map(|(line, _)| line.clone()));
    for (line, origin) in stages.last().into_iter().flatten() {
        let has_it = |facts: &Vec<Fact>| facts.iter().any(|(other, _)| other == line);
        let layer = match origin {
            Some(origin) => origin.overlay.map(|overlay| overlay.index() + 1),
            None => stages.iter().position(has_it),
        };
        if let Some(layer) = layer.filter(|&layer| layer > 0) {
            layers[layer].push(line.clone());
        }
    }
    layers
}

fn about(machine: &Machine, sort: Sort, name: &str) -> Option<Vec<Fact>> {
    let mut facts = Facts {
        machine,
        all: Vec::new(),
    };
    match sort {
        Sort::State => facts.state(name),
        Sort::Phase => facts.phase(name),
        Sort::Role => facts.role(name),
        Sort::Evidence => facts.evidence(name),
        Sort::Variable => facts.variable(name),
        Sort::Action => facts.action(name),
        Sort::Advisory => facts.advisory(name),
        _ => None,
    }?;
    Some(facts.all)
}

struct Facts<'a> {
    machine: &'a Machine,
    all: Vec<Fact>,
}

impl Facts<'_> {
    fn state(&mut self, name: &str) -> Option<()> {
        let machine = self.machine;
        let id = machine.states.find(|it| it.name == name)?;
        let state = &machine.states[id];
        let initial = if id == machine.initial {
            " initial"
        } else {
            ""
        };
        self.note(format!(
            "state {}{initial} {}",
            quote::name(name),
            state.kind
        ));
        if state.unblocks != state.kind.is_finished() {
            self.note(if state.unblocks { "unblocks" } else { "blocks" }.to_owned());
        }
        for exit in &state.exits {
            let line = format!("-> {}", Notation::new(machine).exit(exit));
            // An outcome does not remember which overlay last changed its odds.
            self.all
                .push((line, exit.odds.is_none().then_some(exit.origin)));
        }
        state
            .takes
            .iter()
            .for_each(|it| self.note(format!("takes {}", it.value)));
        self.note_each(
            "by",
            state.holders.iter().map(|&it| &machine.roles[it].name),
        );
        state
            .limit
            .iter()
            .for_each(|it| self.note(format!("limit {}", it.value)));
        let is_named = |trigger: &Trigger| match trigger {
            Trigger::Move {
                from: None,
                to: None,
            } => true,
            Trigger::Back(pairs) => pairs
                .iter()
                .any(|&(from, to)| (from == id || to == id) && machine.states[from].has_exit(to)),
            _ => trigger.ends().any(|states| states.contains(&id)),
        };
        let is_tested = |atom: &Atom| matches!(atom, Atom::In(states) if states.contains(&id));
        self.gates(|gate| is_named(&gate.trigger) || has_atom(&gate.condition, is_tested));
        self.actions(|action| {
            matches!(&action.trigger, ActionTrigger::On(trigger) if is_named(trigger))
                || has_atom(action.tests(), is_tested)
                || action.effects().any(|it| *it == Effect::Move(id))
        });
        self.prompts(|occasion| match *occasion {
            Occasion::State(state, moment) if state == id => Some(format!("on {moment}")),
            Occasion::Combo(state, phase, moment) if state == id => Some(format!(
                "+ {} on {moment}",
                quote::name(&machine.phases[phase].name)
            )),
            _ => None,
        });
        Some(())
    }

    fn phase(&mut self, name: &str) -> Option<()> {
        let machine = self.machine;
        let id = machine.phases.find(|it| it.name == name)?;
        self.add(
            format!("phase {}", quote::name(name)),
            machine.phases[id].origin,
        );
        self.gates(|gate| gate.trigger == Trigger::LeavingPhase(id));
        self.actions(|action| action.trigger == ActionTrigger::On(Trigger::LeavingPhase(id)));
        self.prompts(|occasion| match *occasion {
            Occasion::Phase(phase, moment) if phase == id => Some(format!("on {moment}")),
            Occasion::Combo(state, phase, moment) if phase == id => Some(format!(
                "{} + on {moment}",
                quote::name(&machine.states[state].name)
            )),
            _ => None,
        });
        Some(())
    }

    fn role(&mut self, name: &str) -> Option<()> {
        let machine = self.machine;
        let id = machine.roles.find(|it| it.name == name)?;
        let role = &machine.roles[id];
        self.add(format!("role {}", quote::name(name)), role.origin);
        role.description
            .iter()
            .for_each(|it| self.note(format!("describe {}", excerpt(it))));
        if role.pulls {
            self.note("pulls".to_owned());
        }
        role.limit
            .iter()
            .for_each(|it| self.note(format!("limit {}", it.value)));
        self.note_each(
            "phases",
            role.phases.iter().map(|&it| &machine.phases[it].name),
        );
        self.note_each(
            "assigns to",
            role.duties
                .assigns
                .iter()
                .map(|&it| &machine.roles[it].name),
        );
        for variable in machine.variables.iter() {
            if variable.holder == VariableHolder::Agent(id) {
                self.add(
                    Notation::new(machine).declaration(variable),
                    variable.origin,
                );
            }
        }
        let steps = [Effect::RestartRole(id), Effect::Tell(Audience::Role(id))];
        self.actions(|it| it.role == Some(id) || it.effects().any(|step| steps.contains(step)));
        let held = machine.states.iter().filter(|it| it.holders.contains(&id));
        self.note_each("# holds tasks in", held.map(|it| &it.name));
        let given = machine.evidence.iter().filter(|it| it.givers.contains(&id));
        self.note_each("# gives", given.map(|it| &it.name));
        self.prompts(|occasion| match occasion {
            Occasion::Role(role, key) if *role == id => {
                Some(format!("prompt {}", quote::name(key)))
            }
            _ => None,
        });
        Some(())
    }

    fn evidence(&mut self, name: &str) -> Option<()> {
        let machine = self.machine;
        let id = machine.evidence.find(|it| it.name == name)?;
        let evidence = &machine.evidence[id];
        self.add(format!("evidence {}", quote::name(name)), evidence.origin);
        if evidence.is_external {
            self.note("by nobody".to_owned());
        }
        self.note_each(
            "by",
            evidence.givers.iter().map(|&it| &machine.roles[it].name),
        );
        let states = evidence.states.iter().flatten();
        self.note_each("in", states.map(|&it| &machine.states[it].name));
        for earlier in &evidence.after {
            let name = quote::name(&machine.evidence[earlier.evidence].name);
            self.add(format!("after {name}"), earlier.origin);
        }
        let is_tested = |atom: &Atom| *atom == Atom::Has(id);
        self.gates(|gate| gate.requires.contains(&id) || has_atom(&gate.condition, is_tested));
        let steps = [Effect::Give(id), Effect::Revoke(id)];
        self.actions(|it| {
            has_atom(it.tests(), is_tested) || it.effects().any(|step| steps.contains(step))
        });
        Some(())
    }

    fn variable(&mut self, name: &str) -> Option<()> {
        let machine = self.machine;
        let id = machine.variables.find(|it| it.name == name)?;
        let variable = &machine.variables[id];
        self.add(
            Notation::new(machine).variable_summary(variable),
            variable.origin,
        );
        let is_tested = |atom: &Atom| atom.operands().any(|it| it.variable() == Some(id));
        self.gates(|gate| has_atom(&gate.condition, is_tested));
        let is_used = |step: &Effect| {
            step.target() == Some(id) || step.source().and_then(|it| it.variable()) == Some(id)
        };
        self.actions(|it| has_atom(it.tests(), is_tested) || it.effects().any(is_used));
        Some(())
    }

    fn action(&mut self, name: &str) -> Option<()> {
        self.actions(|action| action.name == name);
        Some(())
    }

    fn actions(&mut self, is_wanted: impl Fn(&Action) -> bool) {
        let machine = self.machine;
        for action in machine.actions.iter().filter(|it| is_wanted(it)) {
            self.add(Notation::new(machine).action_summary(action), action.origin);
        }
    }

    fn advisory(&mut self, name: &str) -> Option<()> {
        let advisory = self.machine.advisories.iter().find(|it| it.name == name)?;
        self.add(format!("advisory {}", quote::name(name)), advisory.origin);
        for (text, origin) in &advisory.texts {
            self.add(format!("text {}", excerpt(text)), *origin);
        }
        Some(())
    }

    fn gates(&mut self, is_wanted: impl Fn(&Gate) -> bool) {
        let machine = self.machine;
        for gate in machine.gates.iter().filter(|gate| is_wanted(gate)) {
            self.add(
                format!("gate {}", describe_gate(machine, gate)),
                gate.origin,
            );
        }
    }

    fn prompts(&mut self, heading: impl Fn(&Occasion) -> Option<String>) {
        let machine = self.machine;
        for prompt in machine.prompts.iter().filter(|it| !it.origin.inherited) {
            if let Some(heading) = heading(&prompt.occasion) {
                self.add(
                    format!("{heading} {}", excerpt(&prompt.text)),
                    prompt.origin,
                );
            }
        }
    }

    fn add(&mut self, line: String, origin: Origin) {
        self.all.push((line, Some(origin)));
    }

    fn note(&mut self, line: String) {
        self.all.push((line, None));
    }

    fn note_each<'n>(&mut self, words: &str, names: impl Iterator<Item = &'n String>) {
        names.for_each(|name| self.note(format!("{words} {}", quote::name(name))));
    }
}

fn has_atom<'a>(
    tests: impl IntoIterator<Item = &'a Test>,
    is_wanted: impl Fn(&Atom) -> bool,
) -> bool {
    tests.into_iter().flat_map(Test::all_atoms).any(is_wanted)
}

fn excerpt(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    quote::string(&shortened(&words.join(" "), PROMPT_CHARACTERS_MAX))
}
