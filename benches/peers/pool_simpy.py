#!/usr/bin/env python3
"""A SimPy model of examples/pool.wf under `atomic` and `last-write-wins`, without faults.

It shares no code with flowlock, so it is a check on the simulator's figures as well as a
baseline for its speed. It prints one JSON object.

The tasks are independent chains, numbered chain by chain. All agents start at time 0, and each
repeats:

1. Scan, in one store step. End if every task is completed. If none is ready, sleep 5 s and scan
   again. Otherwise choose one.
2. Claim. `atomic` checks and writes in one store step. `last-write-wins` reads in one, checks its
   copy, and writes in another. A failed check goes straight back to the scan.
3. Work for 30 to 90 s.
4. Complete, in one store step. Under `atomic` only the owner can.

A store step takes 50 to 150 ms and has its effect at the end. A double claim is a claim that is
written while another agent is between its own claim and its completion. The makespan is the time
of the last completion. The speed leaves out Python's start and the statistics.
"""

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import simpy

STORE_STEP = (0.050, 0.150)
WORK = (30.0, 90.0)
POLL = 5.0
PENDING, WORKING, COMPLETED = range(3)


@dataclass(slots=True)
class Task:
    blocker: "Task | None"
    status: int = PENDING
    owner: int | None = None
    holders: int = 0  # Only for counting double claims.


class Pool:
    """One run."""

    def __init__(self, options: argparse.Namespace, seed: int) -> None:
        self.env = simpy.Environment()
        self.rng = random.Random(seed)
        self.atomic = options.protocol == "atomic"
        self.first = options.pick == "first"
        self.tasks: list[Task] = []
        for number in range(options.chains * options.length):
            self.tasks.append(Task(self.tasks[-1] if number % options.length else None))
        self.double_claims = 0
        self.makespan = 0.0
        for me in range(options.agents):
            self.env.process(self.agent(me))

    def store_step(self) -> simpy.Timeout:
        return self.env.timeout(self.rng.uniform(*STORE_STEP))

    def agent(self, me: int) -> Generator[simpy.Event, None, None]:
        while True:
            yield self.store_step()
            ready = [
                task
                for task in self.tasks
                if task.status == PENDING
                and task.owner is None
                and (task.blocker is None or task.blocker.status == COMPLETED)
            ]
            if not ready:
                if all(task.status == COMPLETED for task in self.tasks):
                    return
                yield self.env.timeout(POLL)
                continue
            task = ready[0] if self.first else self.rng.choice(ready)

            yield self.store_step()
            if task.status != PENDING or task.owner is not None:
                continue
            if not self.atomic:
                yield self.store_step()
            task.status, task.owner = WORKING, me
            self.double_claims += task.holders > 0
            task.holders += 1

            yield self.env.timeout(self.rng.uniform(*WORK))

            yield self.store_step()
            task.holders -= 1
            if not self.atomic or task.owner == me:
                task.status, task.owner = COMPLETED, None
                self.makespan = self.env.now

    def run(self) -> tuple[int, float]:
        self.env.run()
        return self.double_claims, self.makespan


def estimate(values: Sequence[float]) -> dict[str, float]:
    """The mean, and half the width of its 95% confidence interval."""
    error = statistics.stdev(values) / math.sqrt(len(values))
    return {"mean": round(statistics.fmean(values), 3), "ci95": round(1.96 * error, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agents", type=int, default=3)
    parser.add_argument("--chains", type=int, default=5)
    parser.add_argument("--length", type=int, default=3)
    parser.add_argument("--protocol", choices=["atomic", "last-write-wins"], default="atomic")
    parser.add_argument("--pick", choices=["first", "random"], default="random")
    parser.add_argument("--runs", type=int, default=10_000)
    options = parser.parse_args()
    if options.runs < 2:
        parser.error("--runs must be at least 2")

    start = time.process_time()
    runs = [Pool(options, seed).run() for seed in range(options.runs)]
    seconds = time.process_time() - start
    double_claims, makespans = zip(*runs, strict=True)
    report = {
        "double_claim_share": sum(count > 0 for count in double_claims) / options.runs,
        "double_claims_per_run": estimate(double_claims),
        "makespan_s": estimate(makespans),
        "runs_per_cpu_s": round(options.runs / seconds),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
