//! The exported standard library on the real task-graph-mcp, whose binary `TASK_GRAPH_MCP` names.

use std::collections::{BTreeSet, VecDeque};
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{OVERLAYS, WORKFLOWS, fields};
use crate::support::{Folder, run};

struct Server {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    _folder: Folder,
}

impl Server {
    /// Starts it with `workflow-exported.yaml` as its default, which is the one that it validates.
    /// The server has built-in files of the standard names, so the exports take other names.
    fn start(folder: Folder) -> Self {
        let binary = std::env::var_os("TASK_GRAPH_MCP").expect("TASK_GRAPH_MCP is not set");
        let settings = "server: { default_workflow: exported, default_format: json }";
        let folder = folder.with("project/config.yaml", settings);
        let mut process = Command::new(binary)
            .args(["--stdio", "--ui", "none", "--log", "off"])
            .current_dir(folder.path())
            .env_clear()
            .env("HOME", folder.path().join("home"))
            .env("TASK_GRAPH_USER_DIR", folder.path().join("user"))
            .env("TASK_GRAPH_PROJECT_DIR", folder.path().join("project"))
            .env("TASK_GRAPH_INSTALL_DIR", folder.path().join("install"))
            .env("TASK_GRAPH_DB_PATH", folder.path().join("data/tasks.db"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut server = Self {
            replies: BufReader::new(process.stdout.take().unwrap()).lines(),
            process,
            last_id: 0,
            _folder: folder,
        };
        let client = json!({ "name": "flowlock", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client });
        assert_eq!(
            server.request("initialize", hello)["serverInfo"]["version"],
            "0.5.0"
        );
        server.send(json!({ "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        let mut replies = self
            .replies
            .by_ref()
            .map(|line| line.unwrap().parse::<Value>().unwrap());
        let reply = replies.find(|reply| reply["id"] == self.last_id);
        reply.expect("the server exited")["result"].take()
    }

    /// The body of the reply, or the message of the refusal.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let result = self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        );
        let body: Value = result["content"][0]["text"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        match result["isError"] == true {
            true => Err(body["message"].to_string()),
            false => Ok(body),
        }
    }

    /// Connects the worker `w`, and creates the task `t`.
    fn begin(&mut self, overlays: &[String], tags: &[&str]) {
        let worker = json!({ "worker_id": "w", "workflow": "exported", "overlays": overlays });
        self.call("connect", worker).unwrap();
        self.call("create", json!({ "id": "t", "title": "t", "tags": tags }))
            .unwrap();
    }

    fn update(&mut self, status: &str, force: bool) -> Result<Value, String> {
        self.call(
            "update",
            json!({ "worker_id": "w", "task": "t", "status": status, "force": force }),
        )
    }

    fn claim(&mut self) -> Result<Value, String> {
        self.call("claim", json!({ "worker_id": "w", "task": "t" }))
    }

    fn attach(&mut self, evidence: &str) {
        self.call(
            "attach",
            json!({ "task": "t", "type": evidence, "content": "x" }),
        )
        .unwrap();
    }

    fn status(&mut self) -> Value {
        self.call("get", json!({ "task": "t" })).unwrap()["status"].take()
    }
}

// It keeps running after its input closes.
impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn export(arguments: &str) -> String {
    let output = run(&format!("compile {arguments} --emit yaml"));
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

fn serving(yaml: String) -> Folder {
    Folder::new().with("project/workflow-exported.yaml", yaml)
}

/// The states after the initial one on a shortest route to a done state.
fn route(machine: &Value) -> Vec<String> {
    let states = machine["states"].as_array().unwrap();
    let mut routes = VecDeque::from([vec![machine["initial"].as_str().unwrap().to_owned()]]);
    loop {
        let route = routes.pop_front().unwrap();
        let state = states
            .iter()
            .find(|it| it["name"] == *route.last().unwrap())
            .unwrap();
        if state["kind"] == "done" {
            return route[1..].to_vec();
        }
        let exits = fields(&state["exits"], "to").into_iter();
        routes.extend(exits.map(|exit| [&route[..], &[exit]].concat()));
    }
}

/// Takes a task to its done state, and attaches only what the server asks for. Every gate of the
/// machine must have been asked for, and every prompt on the way delivered.
fn walk(server: &mut Server, machine: &Value) {
    let mut missing = BTreeSet::from_iter(fields(&machine["evidence"], "name"));
    for state in route(machine) {
        let reply = loop {
            match server.update(&state, false) {
                Ok(reply) => break reply,
                Err(refusal) => {
                    let asked = missing
                        .iter()
                        .find(|it| refusal.contains(&format!("{it} (")));
                    let asked = asked.unwrap_or_else(|| panic!("{refusal}")).clone();
                    server.attach(&asked);
                    missing.remove(&asked);
                }
            }
        };
        let prompts = machine["prompts"].as_array().unwrap().iter();
        for prompt in
            prompts.filter(|it| it["occasion"] == json!({ "state": state, "on": "enter" }))
        {
            let last_words = prompt["text"]
                .as_str()
                .unwrap()
                .rsplit("}}")
                .next()
                .unwrap();
            assert!(
                fields(&reply["prompts"], "text")
                    .concat()
                    .contains(last_words),
                "{reply}"
            );
        }
    }
    assert_eq!(server.status(), "completed");
    assert_eq!(missing, BTreeSet::new());
}

const GATED_TAGS: [&str; 5] = [
    "bug",
    "level:initiative",
    "level:epic",
    "domain:security",
    "domain:legal",
];

#[test]
#[ignore = "needs task-graph-mcp"]
fn a_task_goes_through_each_workflow() {
    for workflow in WORKFLOWS {
        let mut server = Server::start(serving(export(workflow)));
        server.begin(&[], &[]);
        walk(
            &mut server,
            &run(&format!("compile {workflow} --emit json")).json(),
        );
    }
}

#[test]
#[ignore = "needs task-graph-mcp"]
fn a_task_goes_through_each_workflow_with_every_overlay() {
    let flags = OVERLAYS
        .map(|overlay| format!("--overlay {overlay}"))
        .join(" ");
    for workflow in WORKFLOWS {
        let machine = run(&format!("compile {workflow} {flags} --emit json")).json();
        let mut server = Server::start(serving(export(&format!("{workflow} {flags}"))));
        server.begin(&[], &GATED_TAGS);
        walk(&mut server, &machine);

        let mut folder = serving(export(workflow));
        for overlay in OVERLAYS {
            let yaml = export(&format!("{overlay} --workflow {workflow}"));
            folder = folder.with(&format!("project/overlay-exported-{overlay}.yaml"), yaml);
        }
        let mut server = Server::start(folder);
        server.begin(
            &OVERLAYS.map(|overlay| format!("exported-{overlay}")),
            &GATED_TAGS,
        );
        walk(&mut server, &machine);
    }
}

#[test]
#[ignore = "needs task-graph-mcp"]
fn a_gate_on_the_way_forward_lets_a_forced_retreat_through() {
    let mut server = Server::start(serving(export("push")));
    server.begin(&[], &[]);
    server.claim().unwrap();
    assert!(
        server
            .update("pending", false)
            .unwrap_err()
            .contains("Use force")
    );
    server.update("pending", true).unwrap();
}

#[test]
#[ignore = "needs task-graph-mcp"]
fn a_workflow_with_none_of_the_default_names_is_claimed_every_time() {
    let text = "workflow odd { state new initial -> busy; state busy active -> new, over; \
                state over done; evidence e; gate leaving busy requires e }";
    let yaml = Folder::new()
        .with("odd.wf", text)
        .run("compile odd.wf --emit yaml")
        .stdout;
    let mut server = Server::start(serving(yaml));
    server.begin(&[], &[]);
    server.claim().unwrap();
    server.update("over", true).unwrap_err();
    server.attach("e");
    for _ in 0..20 {
        server.update("new", false).unwrap();
        server.claim().unwrap();
    }
}

#[test]
#[ignore = "needs task-graph-mcp"]
fn it_starts_on_a_workflow_with_an_active_start_and_no_end() {
    let text =
        "workflow odd { state busy initial active -> cancelled; state cancelled done -> busy }";
    let yaml = Folder::new()
        .with("odd.wf", text)
        .run("compile odd.wf --emit yaml")
        .stdout;
    let mut server = Server::start(serving(yaml));
    server.begin(&[], &[]);
    assert_eq!(server.status(), "busy");
}
