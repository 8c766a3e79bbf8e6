//! What an editor shows beside the text: the names that are known, and a workflow's shape.

use serde_json::{Value, json};

use super::{Error, Project, Request, machine_json};
use crate::compile::{self, Expectation, GateIndex, Machine, StateId, moves_of};
use crate::engine::Setup;
use crate::export;
use crate::lint::Flow;
use crate::load::{
    self, Content, Files, Library, Overlay, Protocol, Scenario, Stack, Tasks, Workflow,
};
use crate::report::runs::assumptions;
use crate::source::{Name, Sources};
use crate::table::Id;

impl Project {
    /// The definitions in these files and in the standard library, in the order in which a name
    /// is looked up, and the text of the standard library. Broken files give what can be read.
    pub fn outline(&self, paths: &[String]) -> Value {
        let mut library = Library::new(&self.files);
        for path in paths {
            let is_folder = self.files.is_folder(path);
            library.give(
                path,
                if is_folder {
                    Content::Tasks
                } else {
                    Content::of(path, None)
                },
            );
        }
        let entry = |name: &Name, description: &Option<String>| {
            let at = library.documents.sources.position(name.span);
            json!({
                "name": name.value,
                "description": description,
                "file": library.documents.sources[name.span.file].name,
                "line": at.line,
                "column": at.column,
            })
        };
        macro_rules! all {
            ($wanted:ty) => {
                (library.all::<$wanted>())
                    .map(|it| entry(&it.name, &it.description))
                    .collect::<Value>()
            };
        }
        let standard = library.documents.sources.entries();
        let standard = standard.filter(|&(id, _)| library.documents.is_standard(id));
        let standard = standard.map(|(_, file)| json!({ "name": file.name, "text": file.text }));
        json!({
            "workflows": all!(Workflow),
            "overlays": all!(Overlay),
            "protocols": all!(Protocol),
            "task_lists": all!(Tasks),
            "scenarios": all!(Scenario),
            "standard_files": standard.collect::<Value>(),
        })
    }

    /// The request's machine as `compile` has it, even if a lint would stop that, with what a
    /// drawing needs besides: the `unreachable` states, the `guarded` exits, the `moves` of
    /// actions, the machine as `mermaid`, the scenario's expected `bounds` on metrics, and the
    /// `setup` of the reports, which is null if the scenario is too large to run.
    pub fn diagram(&self, request: &Request) -> Result<Value, Error> {
        let loaded = load::scenario(&self.files, &self.parse(request)?)?;
        let machine = &loaded.scenario.machine;
        let mut diagram = json!({
            "machine": machine_json(machine, &loaded.sources),
            "unreachable": self.unreachable(machine, &loaded.sources),
            "guarded": guarded_exits(machine),
            "moves": action_moves(machine),
            "mermaid": export::mermaid(machine),
            "bounds": bounds(&loaded.scenario),
        });
        let setup = Setup::new(loaded.scenario).ok();
        diagram["setup"] = json!(setup.as_ref().map(assumptions::json));
        Ok(diagram)
    }

    fn unreachable<'a>(&self, machine: &'a Machine, sources: &Sources) -> Vec<&'a str> {
        // The server's settings can move a task where no exit leads.
        let path = &sources[machine.name.span.file].name;
        let stack = load::is_named_for_the_server(path)
            .then(|| Stack::requested(&mut Library::new(&self.files), path, &[], None));
        let config = stack.flatten().and_then(|stack| stack.config);
        let flow = Flow::new(machine, config.as_deref());
        let states = machine.states.entries();
        states
            .filter(|&(id, _)| !flow.is_reachable(id))
            .map(|(_, state)| state.name.as_str())
            .collect()
    }
}

/// The `expect` lines about metrics, which `verify` cannot judge.
fn bounds(scenario: &compile::Scenario) -> Vec<String> {
    let bound = |expectation: &Expectation| match expectation {
        Expectation::Bound(metric, comparison, bound) => {
            Some(format!("{metric} {comparison} {bound}"))
        }
        Expectation::Verdict(..) => None,
    };
    let expectations = scenario.expectations.iter();
    expectations.filter_map(|it| bound(&it.value)).collect()
}

/// Each `move` step, with its action's place in the machine's list.
fn action_moves(machine: &Machine) -> Vec<Value> {
    let name = |&state: &StateId| &machine.states[state].name;
    let mut moves = Vec::new();
    for (id, action) in machine.actions.entries() {
        for step in moves_of(machine, action) {
            let from = step.from.map(|from| Vec::from_iter(from.iter().map(name)));
            moves.push(json!({ "from": from, "to": name(&step.to), "action": id.index() }));
        }
    }
    moves
}

/// Each exit that has gates, with their places in the machine's list.
fn guarded_exits(machine: &Machine) -> Vec<Value> {
    let index = GateIndex::new(machine);
    let mut guarded = Vec::new();
    for (from, state) in machine.states.entries() {
        for exit in &state.exits {
            let mut gates: Vec<_> = index
                .on_move(machine, from, exit.to)
                .map(Id::index)
                .collect();
            gates.sort_unstable();
            if !gates.is_empty() {
                let to = &machine.states[exit.to].name;
                guarded.push(json!({ "from": state.name, "to": to, "gates": gates }));
            }
        }
    }
    guarded
}
