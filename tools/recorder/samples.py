"""Scripts for the workflows and overlays in tests/recordings/config."""

from .script import script_for
from .server import Trace


@script_for("desk")
def gates_and_prompts(t: Trace) -> None:
    t.connect("ann", tags=["worker"])
    t.create("a", phase="design")
    t.create("b")
    t.link("a", "b")
    t.ready()
    t.claim("ann", "b", "blocked")
    t.claim("ann", "a")
    t.update("ann", "a", "gate", phase="test", force=True)
    sketch = [{"type": "gate/sketch", "content": "x"}]
    t.update("ann", "a", "gate", status="completed", attachments=sketch)
    t.update("ann", "a", phase="test")
    t.attach("a", "gate/tests")
    t.call("detach", task="a", type="gate/tests")
    t.update("ann", "a", "gate", status="completed")
    t.update("ann", "a", status="completed", force=True)
    t.ready()


@script_for("desk")
def every_refusal(t: Trace) -> None:
    t.start("ann bo", "a b c")
    t.create("d", needed_tags=["rust"], parent="c")
    t.connect("ann", "exists")
    t.connect("", "invalid-argument")
    t.connect("x" * 65, "invalid-argument")
    t.create("e", "exists", tags=["twice", "twice"])
    t.create("e", "not-found", parent="nowhere")
    t.create("e", "invalid-argument", phase="unheard-of")
    t.update("ann", "nowhere", "invalid-argument", phase="unheard-of")
    t.call("create", "invalid-argument", id="e")
    t.call("claim", "invalid-argument", worker_id="ann")
    t.call("attach", "invalid-argument", task="a", type="note")
    t.claim("ann", "d", "tags")
    t.claim("ghost", "a", "not-found")
    t.claim("ann", "a")
    t.claim("bo", "a", "owned")
    t.claim("ann", "b", "max-claims")
    t.update("ann", "a", "gate", status="completed")
    t.update("ann", "b", "unknown-state", status="bogus")
    t.update("ann", "b", "invalid-transition", status="completed")
    t.update("ann", "b", "exists", status="cancelled", tags=["twice", "twice"])
    t.link("a", "d", "has-parent", kind="contains")
    t.call("link", "cycle", **{"from": "a", "to": ["a", "b"]})
    t.claim("bo", "b", "blocked")
    t.mark("ann", "lock:git")
    t.call("mark_file", "lock", agent="bo", file=["src/a.rs", "lock:build", "lock:git"])
    t.mark("ann", "lock:build", "lock")
    t.mark("ghost", "src/a.rs", "not-found")
    t.mark("ann", "src/a.rs")
    t.mark("ghost", "./src/../src/a.rs")


@script_for("desk")
def roll_up_and_cascade(t: Trace) -> None:
    t.start("ann bo", "top")
    t.create("legal", parent="top", tags=["domain:legal"])
    t.create("leaf", parent="legal")
    t.mark("bo", "lock:git", task="legal")
    t.update("ann", "legal", "gate", status="working")
    t.claim("ann", "leaf")
    t.move("ann", "leaf", "parked")
    t.mark("ann", "lock:git")
    t.create("root")
    for task in ("busy", "idle"):
        t.create(task, parent="root")
    t.claim("bo", "busy")
    t.update("ann", "root", status="cancelled", cascade=True)
    t.create("own", parent="own")
    t.update("ann", "own", status="cancelled", cascade=True)


@script_for("desk", "hold", "probe")
def overlays_belong_to_the_worker(t: Trace) -> None:
    t.connect("ann", tags=["lead"])
    t.start("bo", "a b c")
    t.link("a", "b")
    t.move("ann", "a", "working failed")
    t.ready()
    t.update("ann", "b", "blocked", status="working")
    t.update("ann", "b", "invalid-argument", phase="planning")
    t.move("ann", "c", "working probing")
    t.call("disconnect", worker_id="ann", final_status="probing")
    t.update("ann", "c", "unknown-state", phase="doc")
    t.update("bo", "c", phase="doc")
    t.call("cleanup_stale", timeout=0, final_status="bogus")
    t.update("bo", "c", "invalid-transition", status="pending")


@script_for("board")
def claims_pick_any_timed_state(t: Trace) -> None:
    t.start("ann", "a")
    t.claim("ann", "a", "invalid-transition")
    t.move("ann", "a", "next")
    while not t.claim("ann", "a", None)["ok"]:
        pass
    while t.tasks["a"]["status"] != "checking":
        t.claim("ann", "a", None)
    for n in range(8):
        t.create(f"p{n}")
        t.create(f"c{n}", parent=f"p{n}")
        t.move("ann", f"p{n}", "next")
        t.move("ann", f"c{n}", "cancelled")
