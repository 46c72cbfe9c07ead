"""The script that runs a student's code. It knows no right answer, and imports nothing of the lab.

It reads one request from standard input and appends its replies to a file, a line of JSON each.
It announces each step before taking it, so that if it dies the parent knows what killed it.
"""

import __future__

import ast
import base64
import contextlib
import faulthandler
import io
import itertools
import json
import os
import signal
import sys
import time
import traceback
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

REPLIES, LAST_WORDS = ".replies", ".last-words"
MODULE = "submission"
MAX_NUMBERS = 2_000  # in one array; no probe's answer has more than 900
WALL_CLOCK_FACTOR = 3  # waiting uses no processor time, and a busy machine must not fail anyone
IMPORT_FACTOR = 10  # importing a large library is slow, and no fault of the student's
SYSTEM_FOLDERS = ("/usr/lib", "/usr/share", "/dev", "/sys", "/proc/self", "/System", "/Library")
CHANGES_FILES = {"os.remove", "os.rename", "os.rmdir", "os.truncate", "os.chmod", "os.link"}
REACHES_OUT = {
    *("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"),
    *("os.fork", "os.forkpty", "os.kill", "os.killpg", "socket.connect", "socket.sendto"),
}


class Refused(BaseException):
    """Not an Exception, so that a student's `except Exception` does not swallow it."""


class Terminal(io.RawIOBase):
    """Counts what is printed and keeps none of it. Nobody sits at its keyboard."""

    def __init__(self, megabytes: float) -> None:
        self.megabytes, self.printed = megabytes, 0

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.printed += len(content)
        if self.printed > self.megabytes * 1e6:
            raise Refused(f"printed more than the output limit of {self.megabytes:g} MB")
        return len(content)

    def readinto(self, buffer: Any) -> int:
        raise Refused("asked for keyboard input, as input() does, and nobody is there to type")

    def close(self) -> None:
        """Stay open for the next call, whatever this one did."""


class Runner:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request, self.seconds = request, request["seconds"]
        self.replies = Path(REPLIES).open("w", encoding="ascii")  # noqa: SIM115
        self.last_words = Path(LAST_WORDS).open("w", encoding="ascii")  # noqa: SIM115
        self.terminal: Any = Terminal(request["output_mb"])
        self.module = sys.modules[MODULE] = types.ModuleType(MODULE)
        self.module.__file__ = str(Path(request["file"]).resolve())
        if sys.platform != "win32":
            # The signal then kills the process: no `except` and no long C call can delay that.
            faulthandler.register(signal.SIGPROF, self.last_words, chain=True)

    def send(self, **reply: Any) -> None:
        self.replies.write(json.dumps(reply) + "\n")
        self.replies.flush()

    @contextlib.contextmanager
    def attempt(self, step: str, seconds: float) -> Iterator[dict[str, Any]]:
        """Run the block against the clock, then send what it put in the reply, or its error."""
        self.send(begin=step)
        self.terminal.printed = 0
        screen = io.TextIOWrapper(self.terminal, "utf-8", "replace", write_through=True)
        sys.stdin = sys.stdout = sys.stderr = screen
        faulthandler.dump_traceback_later(
            WALL_CLOCK_FACTOR * seconds, exit=True, file=self.last_words
        )
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, seconds)
        reply: dict[str, Any] = {}
        try:
            yield reply
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.request["file"]]
            reply |= {"error": type(error).__name__, "message": str(error)[:300]}
            reply["line"] = lines[-1] if lines else 0
        self.send(end=step, **reply)

    def load(self) -> None:
        """Run the file a statement at a time, so that one failure spares the rest."""
        flags = 0
        for index, statement in enumerate(ast.parse(self.request["source"]).body):
            step = f"statement {index} {statement.lineno}"
            if step in self.request["skip"]:
                continue
            imports = [
                node for node in ast.walk(statement) if type(node) in (ast.Import, ast.ImportFrom)
            ]
            with self.attempt(step, self.seconds * (IMPORT_FACTOR if imports else 1)):
                code = self.compiled(statement, flags)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(self.module))
                if isinstance(statement, ast.FunctionDef):
                    for node in imports:  # now, so that the function's own time does not pay
                        with contextlib.suppress(Exception):
                            exec(self.compiled(node, 0), {})

    def compiled(self, statement: Any, flags: int) -> types.CodeType:
        module = ast.Module([statement], [])
        code: types.CodeType = compile(module, self.request["file"], "exec", flags)
        return code

    def call(self, step: str, function: str, given: list[Any], steps: int) -> None:
        import numpy as np

        arguments = [np.array(values, dtype=float) for values in given]
        with self.attempt(step, self.seconds) as reply:
            if not callable(vars(self.module).get(function)):
                reply["absent"] = True
                return
            np.random.seed(0)
            result = vars(self.module)[function](*arguments)
            if steps and isinstance(result, Iterable) and not is_vector(result):
                self.follow(result, np.array(given[0]), steps, reply)
            else:
                reply |= packed(result)
            reply["changed"] = [
                (place, packed(arguments[place]))
                for place, values in enumerate(given)
                if not np.array_equal(arguments[place], values)
            ]

    def follow(self, iterates: Iterable[Any], S: Any, steps: int, reply: dict[str, Any]) -> None:
        """Collect vectors until, as in the lab's own driver, the residual is small."""
        import numpy as np

        path: list[Any] = []
        # A slow iteration is not cut off as a timeout: it is judged on the steps that it made.
        processor_deadline = time.process_time() + self.seconds / 2
        clock_deadline = time.perf_counter() + WALL_CLOCK_FACTOR * self.seconds / 2
        reply |= {"iterated": True, "ended": False}
        try:
            for step, value in enumerate(itertools.islice(iterates, steps)):
                w = as_numbers(value)
                if w is None or w.size != len(S):
                    reply["kind"] = describe(value)
                    return
                path.append(w := w.ravel())
                if time.process_time() > processor_deadline or time.perf_counter() > clock_deadline:
                    return
                if step < 200 or step % 20 == 0:  # the test costs more than most steps do
                    with np.errstate(all="ignore"):
                        w = w / np.abs(w).max()
                        Sw = S @ w
                        residual = np.abs(Sw - (w @ Sw) / (w @ w) * w).max() / S.trace()
                    if not residual > 1e-10:
                        return
            reply["ended"] = len(path) < steps
        finally:
            reply |= encoded(np.reshape(path, (-1, len(S))))


def as_numbers(value: Any) -> Any:
    """A new array of real numbers, or None if the value is anything else."""
    import numpy as np

    try:
        array = np.asarray(value)
        if value is None or array.size > MAX_NUMBERS or array.dtype.kind not in "fiucO":
            return None
        if array.dtype.kind == "c":  # np.linalg.eig may return real numbers in a complex type
            return array.real.astype(float) if np.allclose(array.imag, 0) else None
        return array.astype(float)
    except (ValueError, TypeError):
        return None


def is_vector(value: Any) -> bool:
    array = as_numbers(value) if hasattr(value, "__len__") else None
    return array is not None and array.size > 0 and array.squeeze().ndim < 2


def describe(value: Any) -> str:
    if hasattr(value, "shape"):
        shape = tuple(value.shape)
        return f"an array of shape {shape}" if shape else "a single number"
    size = f" of {len(value)} items" if isinstance(value, tuple | list | dict) else ""
    return "None" if value is None else f"a {type(value).__name__}{size}"


def packed(value: Any) -> dict[str, Any]:
    array = as_numbers(value)
    return {"kind": describe(value)} if array is None else encoded(array)


def encoded(array: Any) -> dict[str, Any]:
    return {"shape": array.shape, "numbers": base64.b64encode(array.tobytes()).decode()}


def limit_resources(memory_mb: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_AS: memory_mb, resource.RLIMIT_FSIZE: 32, resource.RLIMIT_CORE: 0}
    for kind, megabytes in limits.items():
        with contextlib.suppress(ValueError, OSError):  # macOS refuses the limit on memory
            resource.setrlimit(kind, (megabytes << 20, megabytes << 20))


def fence_in(libraries: list[str]) -> None:
    """Keep plain Python to the scratch folder. This stops slips and idle tries, not an attack."""
    scratch = [Path.cwd().resolve(), Path(os.devnull).resolve()]
    readable = [*scratch, *(Path(folder).resolve() for folder in (*libraries, *SYSTEM_FOLDERS))]

    def require(path: Any, folders: list[Path]) -> None:
        if not isinstance(path, int):
            real = Path(os.fsdecode(path)).resolve()
            if not any(real.is_relative_to(folder) for folder in folders):
                raise PermissionError("the checker keeps a submission to its own folder")

    def audit(event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            writes = details[2] & (os.O_WRONLY | os.O_RDWR)
            require(details[0], scratch if writes else readable)
        elif event in CHANGES_FILES:
            for path in details[: 2 if event in ("os.rename", "os.link") else 1]:
                require(path, scratch)
        elif event in REACHES_OUT:
            raise PermissionError("the checker allows no other programs and no network")

    sys.addaudithook(audit)


def main() -> None:
    request = json.load(sys.stdin)
    sys.path += [folder for folder in request["path"] if folder not in sys.path]
    import numpy as np

    runner = Runner(request)
    limit_resources(request["memory_mb"])
    fence_in(request["libraries"])
    sys.path.append(str(Path.cwd()))  # last, so that a student's random.py hides no library
    sys.modules["lab.classroom"] = None  # type: ignore[assignment]  # it holds the solutions
    runner.send(ready=True)
    runner.load()
    for name, source in request["stand_ins"].items():
        exec(source, namespace := {"np": np})
        setattr(runner.module, name, namespace[name])
    for call in request["calls"]:
        runner.call(**call)
    os._exit(0)  # without waiting for any thread that the student's code left running


if __name__ == "__main__":
    main()
