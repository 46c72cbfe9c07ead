"""Runs a student's functions in a child process, and brings back plain arrays."""

import base64
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lab.classroom.marking import child
from lab.classroom.marking.source import Source
from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.options import Count, Positive, Strict

TIMEOUT, DIED = "Timeout", "Died"
MAX_FATAL_STATEMENTS = 2
MAX_REPLY_BYTES = 32 << 20


class Limits(Strict):
    seconds: Annotated[Positive, Field(le=600)] = 2  # of processor time, for each call
    memory_mb: Annotated[Count, Field(ge=512, le=1 << 20)] = 2048
    output_mb: Positive = 10  # for each call


@dataclass(frozen=True)
class Probe:
    """One call of a student's function."""

    label: str  # completes "On ..."
    inputs: dict[str, Array]
    steps: int = 0  # for a generator, the most vectors to ask of it
    may_refuse: bool = False  # a careful student might reject this input on purpose


@dataclass(frozen=True)
class Reply:
    value: Array | None = None  # from a generator, a row for each vector
    kind: str = ""  # what came instead of numbers
    changed: Mapping[int, Array | None] = field(default_factory=dict)  # what arguments became
    iterated: bool = False
    ended: bool = False  # the generator stopped by itself
    absent: bool = False
    error: str = ""
    message: str = ""
    line: int = 0


@dataclass
class Transcript:
    loading: list[Reply] = field(default_factory=list)  # top-level statements that failed
    replies: dict[str, list[Reply]] = field(default_factory=dict)  # cut short by a fatal call


def run_isolated(
    source: Source,
    probes: Mapping[str, Sequence[Probe]],
    limits: Limits,
    stand_ins: Mapping[str, str] | None = None,
) -> Transcript:
    """Call each function on its probes. After a fatal step, a new process does what is left."""
    transcript = Transcript(replies={function: [] for function in probes})
    waiting, fatal = list(probes), dict[str, Reply]()
    while waiting:
        calls = [
            {
                "step": f"{function} {place}",
                "function": function,
                "given": [values.tolist() for values in probe.inputs.values()],
                "steps": probe.steps,
            }
            for function in waiting
            for place, probe in enumerate(probes[function])
        ]
        request = {"calls": calls, "skip": list(fatal), "stand_ins": stand_ins or {}}
        replies, last_step, death = _run_child(source, request, limits)
        if last_step.startswith("statement") and len(fatal) < MAX_FATAL_STATEMENTS:
            fatal[last_step] = death
            continue
        transcript.loading = list(fatal.values()) + [
            reply for step, reply in replies.items() if step.startswith("statement") and reply.error
        ]
        while waiting:
            function = waiting.pop(0)
            steps = [f"{function} {place}" for place in range(len(probes[function]))]
            transcript.replies[function] = [replies[step] for step in steps if step in replies]
            if len(transcript.replies[function]) < len(steps):
                transcript.replies[function].append(death)
                if last_step in steps:
                    break
    return transcript


def _run_child(
    source: Source, request: dict[str, Any], limits: Limits
) -> tuple[dict[str, Reply], str, Reply]:
    """The replies by step, the step that never finished, and the reply that stands for it."""
    path, libraries = _libraries()
    request |= {"source": source.runnable, "file": "submission.py", **limits.model_dump()}
    request |= {"path": path, "libraries": libraries}
    # The child times each step itself. This is for code that has switched those timers off.
    patience = 10 + limits.seconds * child.WALL_CLOCK_FACTOR * child.IMPORT_FACTOR
    with tempfile.TemporaryDirectory(prefix="pca-lab-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        for companion, content in source.companions.items():
            (scratch / companion).write_bytes(content)
        if "matplotlib" in source.text:
            _lend_font_list(scratch)
        process = subprocess.Popen(
            [sys.executable, "-I", "-B", "-X", "utf8", child.__file__],
            cwd=scratch,
            env=_bare_environment(scratch),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(json.dumps(request).encode(), timeout=patience)
            status = process.poll()
        finally:
            _end(process)
        lines = _read(scratch / child.REPLIES).splitlines()
        last_words = _read(scratch / child.LAST_WORDS)
    if status == 1 and not lines and not last_words:
        raise InputError(f"{sys.executable} could not start with NumPy, so nothing was marked.")

    replies, last_step = _parse(lines)
    stuck_at = re.search(r'File "submission.py", line (\d{1,9})', last_words)
    line = int(stuck_at[1]) if stuck_at else 0
    if not line and (statement := re.fullmatch(r"statement \d+ (\d{1,9})", last_step)):
        line = int(statement[1])
    if status is None or last_words:
        return replies, last_step, Reply(error=TIMEOUT, message=f"{limits.seconds:g} s", line=line)
    return replies, last_step, Reply(error=DIED, message=f"status {status}", line=line)


def _parse(lines: list[str]) -> tuple[dict[str, Reply], str]:
    """The student's code could have written these lines, so nothing in them is trusted."""
    replies, unfinished = {}, ""
    for line in lines:
        with contextlib.suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
            sent = dict(json.loads(line))
            if "begin" in sent:
                unfinished = str(sent["begin"])
                continue
            fields: dict[str, Any] = {
                **{key: str(sent.get(key, ""))[:300] for key in ("kind", "error", "message")},
                **{key: bool(sent.get(key)) for key in ("iterated", "ended", "absent")},
            }
            changed = {int(place): _decoded(after) for place, after in sent.get("changed", ())}
            replies[str(sent["end"])] = Reply(
                _decoded(sent), changed=changed, line=int(sent.get("line", 0)), **fields
            )
            unfinished = ""
    return replies, unfinished


def _decoded(sent: Mapping[str, Any]) -> Array | None:
    if "numbers" not in sent:
        return None
    return np.frombuffer(base64.b64decode(sent["numbers"])).reshape(sent["shape"])


def _read(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open(encoding="ascii", errors="replace") as file:
        return file.read(MAX_REPLY_BYTES)


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # the group that the child leads
    process.kill()
    process.wait()


def _libraries() -> tuple[list[str], list[str]]:
    """Where the child imports from, and the folders that it may read."""
    lab = Path(__file__).parents[2]
    installed = [folder for folder in sys.path if folder.endswith("-packages")]
    installed.append(str(Path(np.__file__).parents[1]))
    standard = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    return [*installed, str(lab.parent)], [*installed, *standard, str(lab)]


def _bare_environment(scratch: Path) -> dict[str, str]:
    homes = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR")
    threads = ("OMP", "OPENBLAS", "MKL")
    windows = sys.platform == "win32"
    needed_to_start = (
        ("SYSTEMROOT", "PATH") if windows else ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
    )
    return {
        **dict.fromkeys(homes, str(scratch)),
        **{f"{library}_NUM_THREADS": "1" for library in threads},
        **{name: os.environ[name] for name in needed_to_start if name in os.environ},
        "MPLBACKEND": "Agg",  # so that plt.show() returns at once
    }


def _lend_font_list(scratch: Path) -> None:
    """Without its cache, importing matplotlib would index every font on the machine."""
    import matplotlib

    for font_list in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(font_list, scratch)
