"""Random walks, which suit any workflow."""

import random
import re

from .server import Json, Trace

WORKERS = ("w1", "w2", "w3")
SKILLS = ("rust", "go")
ROLE_TAGS = ("worker", "worker", "lead", "implementer", "reviewer", "integrator")
TASK_TAGS = ("level:epic", "level:initiative", "domain:legal", "worktree-isolated", "misc")
PHASES = ("design", "implement", "test", "review", "explore", "triage", "planning", "unheard-of")
FILES = ("lock:git", "lock:git", "lock:build", "src/a.rs")
ENDS = ("completed", "done")


def steps_to_an_end(exits: dict[str, list[str]]) -> dict[str, int]:
    """How far each state is from a finished one, if it leads to one."""
    steps = {state: 0 for state in ENDS if state in exits}
    nearest_first = list(steps)
    for state in nearest_first:
        for earlier, targets in exits.items():
            if state in targets and earlier not in steps:
                steps[earlier] = steps[state] + 1
                nearest_first.append(earlier)
    return steps


class Walk:
    """Mostly plausible work on a few tasks, mixed with mistakes."""

    def __init__(self, trace: Trace, seed: int) -> None:
        self.t = trace
        self.rng = random.Random(seed)
        states = trace.server.resource("config://states")["states"]
        self.exits: dict[str, list[str]] = {s["name"]: s["exits"] for s in states}
        self.timed = {s["name"] for s in states if s["timed"]}
        self.steps_left = steps_to_an_end(self.exits)
        self.attached: list[tuple[str, str]] = []
        self.online: set[str] = set()

    def run(self, calls: int) -> None:
        for step in (self.connect,) * 3 + (self.create,) * 5 + (self.link,) * 2:
            step()
        weights = {
            self.advance: 38, self.claim: 9, self.wander: 7, self.phase: 6, self.assign: 6,
            self.cancel: 2, self.create: 7, self.link: 5, self.ready: 6, self.mark: 5,
            self.unmark: 2, self.leave: 2, self.connect: 1, self.retag: 2, self.detach: 2,
        }  # fmt: skip
        while len(self.t.lines) <= calls:
            if len(self.online) < len(WORKERS) and self.chance(0.4):
                self.connect()
            else:
                self.rng.choices(list(weights), list(weights.values()))[0]()

    def chance(self, p: float) -> bool:
        return self.rng.random() < p

    def maybe(self, p: float, **args: object) -> Json:
        return args if self.chance(p) else {}

    def task(self, unfinished: bool = False) -> str:
        if self.chance(0.02) or not self.t.tasks:
            return "nowhere"
        ends = (*ENDS, "cancelled") if unfinished else ()
        pool = [i for i, task in self.t.tasks.items() if task["status"] not in ends]
        return self.rng.choice(pool or list(self.t.tasks))

    def actor(self, task: str = "") -> str:
        owner = self.t.tasks.get(task, {}).get("owner")
        return str(owner) if owner and self.chance(0.85) else self.rng.choice(WORKERS)

    def status(self, task: str) -> str:
        return str(self.t.tasks.get(task, {}).get("status"))

    def update(self, task: str, **args: object) -> None:
        """Update; when a gate refuses, usually supply what it names and try again."""
        worker = self.actor(task)
        args |= self.maybe(0.06, prompts=self.rng.choice(("none", "caller")))
        line = self.t.update(worker, task, None, **args, **self.maybe(0.12, force=True))
        if line.get("error") != "gate" or self.chance(0.15):
            return
        gates = list(dict.fromkeys(re.findall(r"[:,] (\S+) \(", self.t.message)))
        self.attached += [(task, gate) for gate in gates]
        way = self.rng.choice(("attach", "inline", "force"))
        if way == "attach":
            for gate in gates:
                self.t.attach(task, gate)
        elif way == "inline":
            args["attachments"] = [{"type": gate, "content": "x"} for gate in gates]
        else:
            args["force"] = True
        self.t.update(worker, task, None, **args)

    def advance(self) -> None:
        owned = [i for i, task in self.t.tasks.items() if task["owner"]]
        task = self.rng.choice(owned) if owned and self.chance(0.6) else self.task(True)
        status = self.status(task)
        exits = self.exits.get(status) or ["pending"]
        timed = [e for e in exits if e in self.timed]
        if timed and status not in self.timed and self.chance(0.6 / len(self.timed)):
            self.t.claim(self.actor(task), task, None)
            return
        nearer = self.steps_left.get(status, 0) - 1
        forward = [e for e in exits if self.steps_left.get(e) == nearer] or timed or exits[:1]
        self.update(task, status=self.rng.choice(forward if self.chance(0.85) else exits))

    def claim(self) -> None:
        extra = self.maybe(0.3, force=True) | self.maybe(0.3, files=[self.rng.choice(FILES)])
        startable = [i for i in self.t.tasks if self.status(i) in ("pending", "todo", "planned")]
        task = self.rng.choice(startable) if startable and self.chance(0.6) else self.task(True)
        busy = [row["owner"] for row in self.t.tasks.values() if row["owner"]]
        worker = self.rng.choice(busy) if busy and self.chance(0.5) else self.actor()
        self.t.claim(worker, task, None, **extra)

    def wander(self) -> None:
        task = self.task()
        anywhere = [*sorted(self.exits), "diagnosing", "patching", "bogus"]
        legal = self.exits.get(self.status(task))
        status = self.rng.choice(legal if legal and self.chance(0.6) else anywhere)
        self.update(task, status=status, **self.maybe(0.25, phase=self.rng.choice(PHASES)))

    def phase(self) -> None:
        self.update(self.task(True), phase=self.rng.choice(PHASES))

    def retag(self) -> None:
        key = self.rng.choice(("tags", "tags", "needed_tags", "wanted_tags"))
        tags = self.rng.choices(TASK_TAGS if key == "tags" else SKILLS, k=self.rng.randint(0, 2))
        self.update(self.task(True), **{key: tags})

    def detach(self) -> None:
        task, gate = self.rng.choice(self.attached or [(self.task(), "note")])
        self.t.call("detach", None, task=task, type=gate)

    def assign(self) -> None:
        task = self.task(True)
        legal = self.exits.get(self.status(task)) or ["pending"]
        status = self.maybe(0.2 if "assigned" in legal else 0.7, status=self.rng.choice(legal))
        self.update(task, assignee=self.actor(), **status)

    def cancel(self) -> None:
        task = self.rng.choice(("t1", "t2", self.task(True)))
        self.update(task, status="cancelled", **self.maybe(0.8, cascade=True))

    def create(self) -> None:
        args = (
            self.maybe(0.45 if self.t.tasks else 0, parent=self.task(True))
            | self.maybe(0.35, phase=self.rng.choice(PHASES))
            | self.maybe(0.3, tags=[self.rng.choice(TASK_TAGS)])
            | self.maybe(0.12, needed_tags=self.rng.sample(SKILLS, self.rng.randint(1, 2)))
            | self.maybe(0.12, wanted_tags=self.rng.sample(SKILLS, self.rng.randint(1, 2)))
        )
        self.t.create(f"t{len(self.t.tasks) + (0 if self.chance(0.03) else 1)}", None, **args)

    def link(self) -> None:
        kind = self.rng.choice(("blocks", "blocks", "blocks", "follows", "contains", "see-also"))
        source, to = self.task(True), self.task(True)
        self.t.link(source, self.task() if to == source else to, None, kind)

    def ready(self) -> None:
        self.t.ready(**self.maybe(0.5, agent=self.actor()))

    def mark(self) -> None:
        file = self.rng.choice(FILES)
        self.t.mark(self.actor(), file, None, **self.maybe(0.5, task=self.task(True)))

    def unmark(self) -> None:
        what = self.maybe(0.3, task=self.task()) or {"file": self.rng.choice((*FILES, "*"))}
        self.t.call("unmark_file", agent=self.actor(), **what)

    def connect(self) -> None:
        worker = self.rng.choice([w for w in WORKERS if w not in self.online] or WORKERS)
        tags = [self.rng.choice(ROLE_TAGS)] + [s for s in SKILLS if self.chance(0.6)]
        limit = self.maybe(0.6, max_claims=self.rng.choice((0, 2, 3)))
        self.t.connect(worker, None, tags=tags, **limit, **self.maybe(0.4, force=True))
        self.online.add(worker)

    def leave(self) -> None:
        final = self.maybe(0.25, final_status=self.rng.choice([*sorted(self.exits), "bogus"]))
        if self.chance(0.15):
            if self.t.call("cleanup_stale", None, timeout=0, **final)["ok"]:
                self.online.clear()
            return
        worker = self.actor()
        tool = self.rng.choice(("disconnect", "disconnect", "cleanup_stale"))
        if self.t.call(tool, None, worker_id=worker, **final)["ok"]:
            self.online.discard(worker)
