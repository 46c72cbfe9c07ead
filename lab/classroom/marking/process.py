"""Starts the child behind its fence, and collects one report for each step that it survives."""

import contextlib
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from lab.classroom.child.runner import MODULE, READY
from lab.classroom.marking.fence import LAB, Fence, MachineError, import_path

START_SECONDS = 120
MAX_REPLY_BYTES = 64 << 20
_PYTHON = (sys.executable, "-I", "-B", "-X", "utf8")
# The lab is imported first, from this copy's folder: another version may be installed too.
_START = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); import lab; del sys.path[0]; "
    "sys.path += sys.argv[1:]; del sys.argv[1:]; "
    "from lab.classroom.child.runner import main; main()"
)


@dataclass
class Session:
    reports: list[str] = field(default_factory=list)  # fewer than the steps, if one was fatal
    timed_out: bool = False
    status: int | None = None
    line: int = 0  # where the student's code was when it was stopped


def run_child(request: dict[str, Any], companions: Mapping[str, bytes], fence: Fence) -> Session:
    try:
        with _scratch(companions, fence, "matplotlib" in request["source"]) as scratch:
            process = subprocess.Popen(
                [*_PYTHON, "-c", _START, str(LAB.parent), *import_path()],
                cwd=scratch,
                env=_bare_environment(scratch),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                return _Conversation(process).hold(request)
            finally:
                _end(process)
    except OSError as error:
        raise MachineError(f"The code could not be started: {error}.") from None


class _Conversation:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        self.chatter: list[str] = []  # what came that was no report: a traceback
        self.closed = False
        threading.Thread(target=self._listen, args=(process.stdout,), daemon=True).start()

    def hold(self, request: dict[str, Any]) -> Session:
        assert self.process.stdin
        with contextlib.suppress(OSError), self.process.stdin as pipe:  # it may have died already
            pipe.write(json.dumps(request).encode())
        if not self._await(READY, START_SECONDS):
            cause = self.chatter[-1].strip() if self.chatter else "it gave no answer"
            raise MachineError(f"The process that runs the code could not start: {cause}.")
        reports: list[str] = []
        for step in request["steps"]:
            self.chatter.clear()
            if not (report := self._await("{", step["clock_seconds"])):
                return self._cut_short(reports)
            reports.append(report)
        return Session(reports)

    def _cut_short(self, reports: list[str]) -> Session:
        timed_out = not self.closed
        if sys.platform != "win32" and timed_out:
            self.process.send_signal(signal.SIGPROF)  # it answers with the line that it is on
            self._await("never", 1)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        status = self.process.poll()
        if sys.platform != "win32" and status == -signal.SIGPROF:
            timed_out = True
        stuck_at = re.search(rf'{MODULE}\.py", line (\d{{1,9}})', "".join(self.chatter))
        return Session(reports, timed_out, status, int(stuck_at[1]) if stuck_at else 0)

    def _await(self, beginning: str, seconds: float) -> str:
        """The next line that begins so, or nothing if the time or the process ends first."""
        deadline = self._clock() + seconds
        while not self.closed:
            left = deadline - self._clock()
            try:
                line = self.lines.get(timeout=min(max(left, 0.01), 1))  # Ctrl-C waits on Windows
            except queue.Empty:
                if left <= 0:
                    break
                continue
            if line.startswith(beginning) and line.endswith("\n"):
                return line
            self.closed = not line
            if line and len(self.chatter) < 200:
                self.chatter.append(line[:500])
        return ""

    def _clock(self) -> float:
        """Stands still while the child queues for a processor, so a busy machine fails nobody."""
        try:
            queueing = int(Path(f"/proc/{self.process.pid}/schedstat").read_bytes().split()[1])
        except OSError:
            queueing = 0
        return time.monotonic() - queueing / 1e9

    def _listen(self, pipe: IO[bytes]) -> None:
        room = MAX_REPLY_BYTES
        with pipe:
            while line := pipe.readline(max(room, 0)):
                room -= len(line) + 100  # so that a flood of empty lines ends too
                self.lines.put(line.decode("ascii", "replace"))
        self.lines.put("")


@contextlib.contextmanager
def _scratch(companions: Mapping[str, bytes], fence: Fence, draws: bool) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="pca-lab-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        for companion, content in companions.items():
            (scratch / Path(companion).name).write_bytes(content)
        if draws:
            _lend_font_list(scratch)
        if account := fence.account():
            for path in (scratch, *scratch.iterdir()):
                shutil.chown(path, *account)
        yield scratch


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # the group that the child leads
    process.kill()
    process.wait()


def _bare_environment(scratch: Path) -> dict[str, str]:
    homes = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR")
    threads = ("OMP", "OPENBLAS", "MKL")  # one thread also lets the fence cover the whole process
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
