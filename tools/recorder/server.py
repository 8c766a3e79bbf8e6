"""Runs the server, makes calls to it and keeps a line for each."""

import json
import re
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SERVER = "task-graph-mcp 0.5.0"

# Most refusals share one error code, so the class comes from the message. First match wins.
ERROR_CLASSES = (
    (r"^Cannot exit ", "gate"),
    (r"^Invalid transition", "invalid-transition"),
    (r"^Invalid state", "unknown-state"),
    (r"^Task is claimed by", "owned"),
    (r"^Task blocked by", "blocked"),
    (r"missing required tag|none of the wanted tags", "tags"),
    (r"reached max_claims", "max-claims"),
    (r"not found$|^FOREIGN KEY", "not-found"),
    (r"already registered|^UNIQUE constraint", "exists"),
    (r"exclusively held", "lock"),
    (r"would create a cycle", "cycle"),
    (r"already has parent", "has-parent"),
    (r"^Invalid dependency type|must be an untimed| is required$", "invalid-argument"),
    (r"^Unknown phase|^Worker ID (must|cannot)|must be provided$|^mode must", "invalid-argument"),
)


def classify(message: str) -> str:
    for pattern, name in ERROR_CLASSES:
        if re.search(pattern, message):
            return name
    raise ValueError(f"no error class for: {message}")


class Server:
    """One server process, spoken to over stdio."""

    def __init__(self, binary: Path, config_dir: Path, root: Path) -> None:
        self.database = root / "data" / "tasks.db"
        self.process = subprocess.Popen(
            [str(binary), "--stdio", "--ui", "none", "--log", "off"],
            cwd=root,
            env={
                "HOME": str(root / "home"),
                "TASK_GRAPH_PROJECT_DIR": str(root / "project"),
                "TASK_GRAPH_INSTALL_DIR": str(config_dir),
                "TASK_GRAPH_DB_PATH": str(self.database),
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            encoding="utf-8",
        )
        self.last_id = 0

    def initialize(self) -> None:
        client = {"name": "record", "version": "1"}
        params = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client}
        info = self.request("initialize", params)["serverInfo"]
        if f"{info['name']} {info['version']}" != SERVER:
            raise RuntimeError(f"expected {SERVER}, got {info}")
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout:
            reply = json.loads(line)
            if reply.get("id") == self.last_id:
                return dict(reply["result"])
        raise RuntimeError("the server exited")

    def call(self, tool: str, args: Json) -> tuple[str | None, Json]:
        """Return the refusal message, if any, and the reply body."""
        result = self.request("tools/call", {"name": tool, "arguments": args})
        body = json.loads(result["content"][0]["text"])
        if result.get("isError"):
            return body["message"], body
        if tool == "link" and not body["success"]:  # link refuses inside a normal reply
            return body["errors"][0]["error"], body
        return None, body

    def resource(self, uri: str) -> Json:
        return dict(json.loads(self.request("resources/read", {"uri": uri})["contents"][0]["text"]))

    def tasks(self) -> dict[str, Json]:
        with closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True)) as db:
            rows = db.execute("SELECT id, status, phase, worker_id FROM tasks ORDER BY id")
            return {i: {"status": s, "phase": p, "owner": o} for i, s, p, o in rows}

    def close(self) -> None:
        self.process.terminate()  # it keeps running after its input closes
        self.process.communicate()


class Trace:
    """Makes calls and keeps one line for each. `expect` is "ok", an error class or None."""

    def __init__(self, server: Server, workflow: str, overlays: Sequence[str]) -> None:
        self.server = server
        self.setup: Json = {"workflow": workflow, "overlays": list(overlays)}
        self.lines: list[Json] = [{"trace": 1, "server": SERVER, **self.setup}]
        self.tasks: dict[str, Json] = {}
        self.message = ""

    def call(self, tool: str, expect: str | None = "ok", /, **args: object) -> Json:
        if tool == "cleanup_stale":
            time.sleep(0.005)  # makes every heartbeat older than a timeout of zero
        message, body = self.server.call(tool, args)
        self.message = message or ""
        line: Json = {"tool": tool, "args": args, "ok": message is None}
        if message is not None:
            line["error"] = classify(message)
        elif "prompts" in body:
            line["prompts"] = [prompt["source"] for prompt in body["prompts"]]
        elif tool == "list_tasks":
            line["ready"] = sorted(task["id"] for task in body["tasks"])
        before, self.tasks = self.tasks, self.server.tasks()
        line["tasks"] = {i: task for i, task in self.tasks.items() if before.get(i) != task}
        self.lines.append(line)
        if expect not in (None, line.get("error", "ok")):
            raise AssertionError(f"expected {expect}: {line} {self.message}")
        return line

    def connect(self, worker: str, expect: str | None = "ok", **args: object) -> Json:
        return self.call("connect", expect, worker_id=worker, **self.setup, **args)

    def create(self, task: str, expect: str | None = "ok", **args: object) -> Json:
        return self.call("create", expect, id=task, title=task, **args)

    def claim(self, worker: str, task: str, expect: str | None = "ok", **args: object) -> Json:
        return self.call("claim", expect, worker_id=worker, task=task, **args)

    def update(self, worker: str, task: str, expect: str | None = "ok", **args: object) -> Json:
        return self.call("update", expect, worker_id=worker, task=task, **args)

    def link(self, source: str, to: str, expect: str | None = "ok", kind: str = "blocks") -> Json:
        return self.call("link", expect, **{"from": source, "to": to, "type": kind})

    def attach(self, task: str, kind: str, expect: str | None = "ok") -> Json:
        return self.call("attach", expect, task=task, type=kind, content="x")

    def mark(self, worker: str, file: str, expect: str | None = "ok", **args: object) -> Json:
        return self.call("mark_file", expect, agent=worker, file=file, **args)

    def ready(self, **args: object) -> Json:
        return self.call("list_tasks", ready=True, **args)

    def start(self, workers: str, tasks: str) -> None:
        """Connect untagged workers and create plain tasks, both given as words."""
        for worker in workers.split():
            self.connect(worker)
        for task in tasks.split():
            self.create(task)

    def move(self, worker: str, task: str, path: str) -> None:
        """Force a task through the states in `path`."""
        for status in path.split():
            self.update(worker, task, status=status, force=True)


@contextmanager
def tracing(binary: Path, config: Path, workflow: str, overlays: Sequence[str]) -> Iterator[Trace]:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        (root / "home").mkdir()
        (root / "project").mkdir()
        settings = {"server": {"default_workflow": workflow, "default_format": "json"}}
        (root / "project" / "config.yaml").write_text(json.dumps(settings))
        with closing(Server(binary, config, root)) as server:
            server.initialize()
            yield Trace(server, workflow, overlays)
