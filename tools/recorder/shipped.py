"""Scripts for the workflows and overlays that come with the server."""

from .script import script_for
from .server import Trace


@script_for("solo")
def warn_gates_need_attachments_or_force(t: Trace) -> None:
    t.start("w1", "a b")
    t.update("w1", "a", "invalid-transition", status="completed")
    t.claim("w1", "a")
    for gate in ("gate/tests", "gate/commit", "gate/build"):
        t.update("w1", "a", "gate", status="completed")
        t.attach("a", gate)
    t.update("w1", "a", status="completed")
    t.move("w1", "a", "pending")
    t.claim("w1", "a")
    t.update("w1", "a", status="completed")
    t.claim("w1", "b")
    t.update("w1", "b", "gate", status="failed")
    t.update("w1", "b", status="failed", force=True)


@script_for("swarm")
def update_check_order(t: Trace) -> None:
    t.start("w1 w2", "a b d")
    t.create("c", needed_tags=["rust"])
    t.link("b", "c")
    t.claim("w1", "a")
    t.update("w2", "nowhere", "not-found", status="bogus")
    t.update("w2", "a", "gate", status="bogus")
    gate = [{"type": "gate/build", "content": "x"}]
    t.update("w2", "a", "owned", status="bogus", attachments=gate)
    t.update("w1", "a", "unknown-state", status="bogus")
    t.update("w1", "a", "invalid-transition", status="cancelled", force=True)
    t.claim("ghost", "c", "blocked")
    t.claim("ghost", "d", "not-found")
    t.claim("w1", "c", "blocked")
    t.update("ghost", "b", status="cancelled")
    t.claim("w1", "c", "tags")
    t.claim("w1", "d", "max-claims")


@script_for("relay")
def force_skips_owner_blockers_limit_but_not_tags(t: Trace) -> None:
    t.start("w1 w2", "a b")
    t.create("c", needed_tags=["rust"])
    t.create("d", wanted_tags=["rust", "go"])
    t.link("a", "b")
    t.claim("w1", "a")
    t.claim("w2", "a", "owned")
    t.claim("w2", "a", force=True)
    t.claim("w2", "b", "blocked")
    t.claim("w2", "b", force=True)
    t.claim("w2", "c", "tags", force=True)
    t.claim("w2", "d", "tags", force=True)
    t.update("w1", "b", phase="doc", force=True)


@script_for("hierarchical")
def role_limits_are_not_enforced(t: Trace) -> None:
    t.connect("lead", tags=["lead"])
    t.connect("w1", tags=["worker"], max_claims=0)
    t.start("", "a b c d e")
    t.claim("lead", "a")
    t.claim("lead", "b", "max-claims")
    for task in "bcd":
        t.claim("w1", task)
    t.update("w1", "e", assignee="lead")


@script_for("push")
def assignment_skips_blockers_and_claim_limit(t: Trace) -> None:
    t.start("lead w1", "a b")
    t.create("c", needed_tags=["rust"])
    t.link("a", "b")
    t.claim("w1", "a")
    t.claim("w1", "b", "blocked")
    t.update("lead", "b", assignee="w1")
    t.claim("w1", "b")
    t.update("lead", "c", "tags", assignee="w1")
    t.update("lead", "c", "not-found", assignee="ghost")


@script_for("push")
def reassignment_drops_the_owner(t: Trace) -> None:
    t.start("lead w1 w2", "a b")
    t.update("lead", "a", assignee="w1")
    t.update("lead", "a", "owned", assignee="w2")
    t.update("lead", "a", assignee="w2", force=True)
    t.ready()
    t.claim("w1", "a")
    t.update("lead", "a", "invalid-transition", assignee="w2", force=True)
    t.move("w1", "a", "failed")
    t.update("lead", "a", "invalid-transition", assignee="w2", force=True)
    t.update("lead", "b", assignee="w1")
    t.update("w1", "b", phase="plan")


@script_for("relay")
def assignee_with_explicit_status(t: Trace) -> None:
    t.start("lead w1", "a b")
    t.update("lead", "a", assignee="w1", status="working")
    t.update("lead", "a", assignee="w1", status="working")
    t.update("lead", "b", assignee="w1", status="pending")
    t.ready()


@script_for("hierarchical")
def claim_skips_the_assigned_gate(t: Trace) -> None:
    t.start("lead w1", "a")
    t.update("lead", "a", assignee="w1")
    t.update("w1", "a", "gate", status="working")
    t.update("w1", "a", "gate", status="pending")
    t.claim("w1", "a")


@script_for("solo")
def solo_and_assignment(t: Trace) -> None:
    t.start("w1 w2", "a")
    t.update("w1", "a", "invalid-transition", assignee="w2")
    t.claim("w1", "a")
    t.call("disconnect", worker_id="w1", final_status="assigned")
    t.claim("w2", "a")


@script_for("kanban")
def kanban_claim_target_is_arbitrary(t: Trace) -> None:
    t.start("w1", "a")
    t.ready()
    t.claim("w1", "a", "invalid-transition")
    t.update("w1", "a", "invalid-transition", assignee="w1")
    t.move("w1", "a", "todo")
    t.ready()
    for _ in range(24):
        t.claim("w1", "a", None)
        t.claim("w1", "a", None)
        t.move("w1", "a", "todo")


@script_for("swarm", "troubleshooting", "git-worktree")
def overlay_timed_states_break_claim(t: Trace) -> None:
    t.start("w1", "a")
    for _ in range(18):
        if t.claim("w1", "a", None)["ok"]:
            t.move("w1", "a", "pending")


@script_for("relay", "troubleshooting", "git-worktree")
def diagnosing_and_patching_have_no_way_in(t: Trace) -> None:
    t.start("w1 w2", "a")
    for status in ("pending", "working", "failed"):
        t.move("w1", "a", status)
        t.update("w1", "a", "invalid-transition", status="diagnosing", force=True)
        t.update("w1", "a", "invalid-transition", status="patching", force=True)
    t.move("w1", "a", "pending working")
    t.call("disconnect", worker_id="w1", final_status="diagnosing")
    t.update("w2", "a", phase="diagnose")
    t.update("w2", "a", status="working")


@script_for("relay", "git", "reasoning", "troubleshooting", "git-worktree")
def completed_gates_guard_only_reopening(t: Trace) -> None:
    t.start("w1", "a b")
    for task, end in (("a", "completed"), ("b", "failed")):
        t.update("w1", task, status="working")
        t.update("w1", task, status=end)
        t.update("w1", task, "gate", status="pending")


@script_for("sprint")
def board_gates_fire_one_step_late(t: Trace) -> None:
    t.start("w1", "a")
    t.update("w1", "a", status="planned")
    t.update("w1", "a", status="active")
    t.update("w1", "a", "gate", status="blocked")
    t.attach("a", "gate/sprint-commitment")
    t.attach("a", "gate/acceptance-criteria")
    t.update("w1", "a", status="review")
    t.update("w1", "a", "gate", status="active")
    t.attach("a", "gate/tests")
    t.attach("a", "gate/commit")
    t.update("w1", "a", status="done")
    t.update("w1", "a", "gate", status="backlog")


@script_for("relay")
def phase_gates_are_skipped_by_completing(t: Trace) -> None:
    t.start("w1", "")
    t.create("a", phase="design")
    t.create("b", phase="implement")
    t.claim("w1", "a")
    t.update("w1", "a", "gate", phase="implement", force=True)
    t.update("w1", "a", status="completed")
    t.attach("b", "commit")
    t.update("w1", "b", "gate", phase="review", force=True)
    t.attach("b", "gate/commit")
    t.update("w1", "b", "gate", phase="review")
    t.update("w1", "b", phase="review", force=True)


@script_for("relay", "governance")
def tag_gates_block_start_and_cancel(t: Trace) -> None:
    t.start("w1 w2", "")
    for task in "abc":
        t.create(task, tags=["domain:legal"])
    t.update("w1", "a", "gate", status="working", force=True)
    t.update("w1", "a", "gate", status="cancelled", force=True)
    t.claim("w1", "a")
    t.update("w1", "a", "gate", status="failed", force=True)
    t.update("w1", "a", "gate", status="completed", tags=[])
    t.update("w1", "a", tags=[])
    t.update("w1", "a", status="completed")
    t.update("w1", "b", assignee="w2")
    t.claim("w1", "c")
    t.call("disconnect", worker_id="w1", final_status="completed")


@script_for("relay", "governance")
def rollup_skips_reject_gates_blockers_and_owner(t: Trace) -> None:
    t.start("w1 w2", "x")
    t.create("top", tags=["level:vision"], needed_tags=["boss"])
    t.create("mid", parent="top")
    t.create("leaf", parent="mid")
    t.link("x", "top")
    t.claim("w2", "mid")
    t.claim("w1", "leaf")
    t.update("w1", "leaf", status="completed")
    t.update("w1", "leaf", status="pending")


@script_for("relay")
def consult_and_failed_count_as_done(t: Trace) -> None:
    t.start("w1", "")
    for end in ("consult", "failed"):
        t.start("", f"{end}-parent {end}-next")
        t.create(end, parent=f"{end}-parent")
        t.link(end, f"{end}-next")
        t.claim("w1", end)
        t.ready()
        t.update("w1", end, status=end)
        t.ready()
        t.claim("w1", f"{end}-next")
        t.update("w1", f"{end}-next", status="completed")


@script_for("kanban")
def blocked_column_frees_dependents(t: Trace) -> None:
    t.start("w1", "a b")
    t.link("a", "b")
    t.move("w1", "a", "todo in_progress")
    t.update("w1", "b", status="todo")
    t.update("w1", "b", "blocked", status="in_progress")
    t.move("w1", "a", "blocked")
    t.update("w1", "b", status="in_progress")


@script_for("kanban")
def kanban_rollup_strands_the_parent(t: Trace) -> None:
    t.start("w1", "")
    for n in range(10):
        t.create(f"p{n}")
        t.create(f"c{n}", parent=f"p{n}")
        t.update("w1", f"p{n}", status="todo")
        t.update("w1", f"c{n}", status="cancelled")


@script_for("kanban", "git", "reasoning")
def working_overlays_do_nothing_on_a_board(t: Trace) -> None:
    t.start("w1 w2", "a b")
    t.move("w1", "a", "todo in_progress review done")
    t.move("w1", "b", "todo in_progress")
    t.call("disconnect", worker_id="w1", final_status="pending")
    t.ready()
    t.update("w2", "b", "invalid-transition", status="backlog")
    t.update("w2", "b", status="working")
    t.update("w2", "b", status="completed")


@script_for("relay")
def contains_blocks_nothing(t: Trace) -> None:
    t.start("w1", "x p")
    t.create("c", parent="p")
    t.link("x", "p")
    t.ready()
    t.claim("w1", "c")
    t.update("w1", "c", status="pending")
    t.update("w1", "x", status="cancelled")
    t.ready()
    t.claim("w1", "p")
    t.update("w1", "p", status="completed")


@script_for("swarm")
def link_and_create_refusals(t: Trace) -> None:
    t.start("w1", "a b c")
    t.create("a", "exists")
    t.create("d", "not-found", parent="nowhere")
    t.link("a", "b")
    t.link("a", "b")
    t.link("b", "c", kind="follows")
    t.link("c", "a", "cycle")
    t.link("c", "a", "cycle", kind="see-also")
    t.link("a", "a", "cycle")
    t.link("a", "nowhere")
    t.link("a", "b", "invalid-argument", kind="bogus")
    t.link("c", "a", kind="contains")
    t.link("b", "a", "has-parent", kind="contains")
    t.link("a", "c", "cycle", kind="contains")
    t.attach("nowhere", "note", "not-found")
    t.ready()


@script_for("relay")
def cascade_leaves_working_children(t: Trace) -> None:
    t.start("w1 w2", "p")
    for task in ("busy", "given", "mid"):
        t.create(task, parent="p")
    t.create("leaf", parent="mid")
    t.claim("w1", "busy")
    t.update("w1", "given", assignee="w2")
    t.update("w1", "p", status="cancelled", cascade=True)
    t.update("w1", "busy", status="pending")
    t.update("w1", "p", cascade=True)
    t.create("q")
    t.create("started", parent="q")
    t.create("step", parent="started")
    t.claim("w2", "started")
    t.update("w1", "q", status="cancelled", cascade=True)


@script_for("swarm")
def disconnect_and_eviction_write_status_directly(t: Trace) -> None:
    t.start("w1 w2 w3 w4 w5", "p b c d e")
    t.create("a", parent="p")
    for worker, task in zip(("w1", "w2", "w3", "w4", "w5"), "abcde", strict=True):
        t.claim(worker, task)
    t.call("disconnect", "invalid-argument", worker_id="w1", final_status="working")
    t.call("disconnect", worker_id="w1", final_status="completed")
    t.call("disconnect", worker_id="w1")
    t.call("disconnect", worker_id="w2", final_status="bogus")
    t.update("w3", "b", "invalid-transition", status="pending", force=True)
    t.update("w3", "b", "unknown-state", phase="doc")
    t.connect("w3", "exists")
    t.connect("w3", force=True)
    t.call("cleanup_stale", timeout=300)
    t.call("cleanup_stale", worker_id="w4", final_status="failed")
    t.call("cleanup_stale", timeout=0)
    t.claim("w5", "e", "not-found")


@script_for("relay")
def locks_survive_completion(t: Trace) -> None:
    t.start("w1 w2", "a b")
    t.claim("w1", "a", files=["src/a.rs", "lock:build"])
    t.mark("w2", "src/a.rs")
    t.mark("w2", "lock:build")
    t.mark("w1", "lock:git", task="a")
    t.update("w1", "a", status="completed")
    t.mark("w2", "lock:git", "lock")
    t.call("unmark_file", agent="w2", file="lock:git")
    t.mark("w2", "lock:git", "lock")
    t.call("unmark_file", agent="w2", task="a")
    t.mark("w2", "lock:git", task="b")
    t.update("w1", "b", status="cancelled")
    t.call("mark_file", "lock", agent="w1", file=["lock:git", "lock:build"])
    t.mark("w2", "lock:git", "lock")
    t.mark("ghost", "lock:free", "not-found")
    t.call("disconnect", worker_id="w1")
    t.mark("w2", "lock:git")


@script_for("swarm")
def git_lock_task_advice_fails(t: Trace) -> None:
    lock = "_lock:git-commit"
    t.connect("w1", tags=["worker"])
    t.connect("w2", tags=["worker"], max_claims=2)
    t.create("a")
    t.claim("w1", "a")
    t.claim("w1", lock, "not-found")
    t.create(lock)
    t.ready()
    t.claim("w1", lock, "max-claims")
    t.claim("w2", lock)
    t.update("w2", lock, "gate", status="pending")


@script_for("hierarchical", "git")
def prompts_follow_the_worker_not_the_task(t: Trace) -> None:
    t.connect("lead", tags=["lead", "worker"])
    t.connect("w1", tags=["worker"], max_claims=0)
    t.create("a", phase="implement")
    t.start("", "b c d")
    t.update("lead", "a", assignee="w1")
    t.claim("w1", "a")
    t.claim("w1", "a")
    t.update("w1", "a", phase="test")
    t.claim("w1", "b")
    t.move("w1", "a", "completed")
    t.move("w1", "b", "completed")
    t.update("w1", "b", phase="doc")
    t.update("lead", "c", assignee="w1", prompts="caller")
    t.update("lead", "d", assignee="w1")
    t.update("w1", "c", status="working", force=True, prompts="none")


@script_for("relay")
def ready_filters_by_agent_tags(t: Trace) -> None:
    t.connect("w1", tags=["rust"])
    t.connect("w2", tags=["rust", "go"])
    t.create("plain")
    t.create("both", needed_tags=["rust", "go"])
    t.create("either", wanted_tags=["rust", "go"])
    t.ready()
    for worker in ("w1", "w2", "ghost"):
        t.ready(agent=worker)
    t.claim("w1", "both", "tags")
    t.claim("w1", "either")
    t.claim("w2", "both")
