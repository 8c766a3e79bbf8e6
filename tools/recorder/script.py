"""The list of scripted recordings. A script's name becomes the name of its file."""

from collections.abc import Callable

from .server import Trace

Script = Callable[[Trace], None]
SCRIPTS: list[tuple[Script, str, tuple[str, ...]]] = []


def script_for(workflow: str, *overlays: str) -> Callable[[Script], Script]:
    def register(script: Script) -> Script:
        SCRIPTS.append((script, workflow, overlays))
        return script

    return register
