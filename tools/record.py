#!/usr/bin/env python3
"""Record calls to task-graph-mcp 0.5.0, for `flowlock replay`.

Each recording gets its own server process, database and home in a temporary folder.
docs/server.md describes the format.
"""

import argparse
import json
import random
from pathlib import Path

from recorder import samples, shipped  # noqa: F401 (importing them lists their scripts)
from recorder.script import SCRIPTS
from recorder.server import Trace, tracing
from recorder.walk import Walk


def names(config: Path, kind: str) -> list[str]:
    return sorted(path.stem.removeprefix(f"{kind}-") for path in config.glob(f"{kind}-*.yaml"))


def write(path: Path, trace: Trace) -> None:
    lines = (json.dumps(line, separators=(",", ":")) + "\n" for line in trace.lines)
    path.write_text("".join(lines), encoding="utf-8")
    print(path)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the task-graph-mcp 0.5.0 executable")
    parser.add_argument("config", type=Path, help="the folder of workflows and overlays")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the recordings")
    parser.add_argument("--walks", type=int, default=40, help="random walks to make (40)")
    parser.add_argument("--calls", type=int, default=80, help="calls in each walk (80)")
    parser.add_argument("--first-seed", type=int, default=0, help="the first walk's seed (0)")
    parser.add_argument(
        "--scripted",
        action="store_true",
        help="also run each script whose workflow and overlays are in the folder",
    )
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"there is no file {options.binary}")
    if not names(options.config, "workflow"):
        parser.error(f"there is no workflow-NAME.yaml in {options.config}")
    return options


def main() -> None:
    options = parse_options()
    binary, config = options.binary.resolve(), options.config.resolve()
    workflows, overlays = names(config, "workflow"), names(config, "overlay")
    options.out.mkdir(parents=True, exist_ok=True)

    for script, workflow, needed in SCRIPTS if options.scripted else ():
        if workflow in workflows and set(needed) <= set(overlays):
            with tracing(binary, config, workflow, needed) as trace:
                script(trace)
            write(options.out / f"{script.__name__.replace('_', '-')}.jsonl", trace)

    for seed in range(options.first_seed, options.first_seed + options.walks):
        workflow, dice = workflows[seed % len(workflows)], random.Random(seed)
        mix = dice.sample(overlays, dice.randint(0, min(2, len(overlays))))
        with tracing(binary, config, workflow, mix) as trace:
            Walk(trace, seed).run(options.calls)
        write(options.out / f"random-{seed}-{workflow}.jsonl", trace)


if __name__ == "__main__":
    main()
