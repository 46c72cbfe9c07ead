"""Each row of the manual's table on the fence, tried on files and sockets that the test makes."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from lab import check
from lab.classroom.assignment import Assignment
from lab.classroom.marking import fence, isolation, process
from lab.classroom.marking.fence import Fence, MachineError
from lab.classroom.marking.marks import mark_code
from lab.classroom.marking.source import from_script

needs_the_fence = pytest.mark.skipif(bool(fence.kernel_lacks()), reason="there is no Landlock")
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limits")
PRIVATE = "for the lecturer"
RIGHT = "import numpy as np\ndef covariance(X):\n    return np.cov(X.T)\n"
ONE_TASK = Assignment(tasks={"covariance": 1})


def outcomes(attempts, behind=None):
    """Whether each statement was refused, as the submission itself reports it."""
    code = (
        "import ctypes, os, signal, socket, subprocess, sys, threading\n"
        "def refused(statement):\n"
        "    try:\n        exec(statement)\n"
        "    except PermissionError:\n        return 'y'\n"
        "    return 'n'\n"
        f"RESULT = ''.join(map(refused, {list(attempts.values())!r}))\n"
        "def covariance(X):\n    raise RuntimeError(RESULT)\n"
    )
    (mark,) = mark_code(from_script("s.py", code), ONE_TASK, fence=behind or Fence()).marks
    result = mark.findings[0].what.partition("RuntimeError: ")[2]
    assert len(result) == len(attempts), mark.text
    return {name: letter == "y" for name, letter in zip(attempts, result, strict=True)}


@pytest.fixture
def private(tmp_path):
    path = tmp_path / "key.json"
    path.write_text(PRIVATE)
    return path


@pytest.fixture(params=[True, False], ids=["with the fence", "without it"])
def is_fenced(request, monkeypatch):
    """Each attempt is made both ways, to show that it is the fence that refuses it."""
    if not request.param:
        lacking = "import sys; sys.modules['py_landlock'] = None; import ctypes; CDLL = ctypes.CDLL"
        lacking += "; ctypes.CDLL = lambda name, **options: CDLL(name and 'absent'); "
        monkeypatch.setattr(process, "_START", lacking + process._START)
    return request.param


def assert_refused(attempts, is_fenced):
    assert outcomes(attempts, Fence(trust=not is_fenced)) == dict.fromkeys(attempts, is_fenced)


@needs_the_fence
def test_other_files_can_be_neither_read_nor_changed(private, is_fenced):
    path, before = repr(str(private)), private.stat()
    attempts = {
        "read": f"open({path}).read()",
        "read in C": f"if ctypes.CDLL(None).open({path}.encode(), 0) < 0: raise PermissionError",
        "read through a link": f"os.symlink({path}, 'link'); open('link').read()",
        "list": f"os.listdir(os.path.dirname({path}))",
        "write": f"open({path}, 'w')",
        "create": f"open({path} + '.new', 'w')",
        "truncate": f"os.truncate({path}, 0)",
        "chmod": f"os.chmod({path}, 0o777)",
        "touch": f"os.utime({path}, (0, 0))",
        "rename": f"os.rename({path}, {path} + '.new'); os.rename({path} + '.new', {path})",
    }
    if find_spec("readline"):
        # Writing comes first, since libedit reads only a file in its own format.
        attempts["readline writes"] = f"import readline; readline.write_history_file({path})"
        attempts["readline"] = f"import readline; readline.read_history_file({path})"
    assert_refused(attempts | {"remove": f"os.remove({path})"}, is_fenced)
    if is_fenced:
        after = private.stat()
        assert private.read_text() == PRIVATE
        assert (after.st_mode, after.st_mtime) == (before.st_mode, before.st_mtime)


@needs_the_fence
def test_the_environment_is_neither_passed_on_nor_readable(monkeypatch):
    monkeypatch.setenv("COURSE_NOTE", PRIVATE)
    attempts = {
        "its own": "if 'COURSE_NOTE' not in os.environ: raise PermissionError",
        "the marker's": "open(f'/proc/{os.getppid()}/environ').close()",
    }
    assert_refused(attempts, is_fenced=True)


@needs_the_fence
def test_ordinary_work_is_not_hindered():
    attempts = {
        "files": "os.mkdir('a'); open('a/b', 'w').close(); os.rename('a/b', 'c'); os.remove('c')",
        "temporary files": "import tempfile; tempfile.TemporaryFile().write(b'x')",
        "threads": "t = threading.Thread(target=int); t.start(); t.join()",
        "compiled libraries": "import sqlite3, numpy.fft",
    }
    assert outcomes(attempts) == dict.fromkeys(attempts, False)


@needs_the_fence
def test_no_socket_is_reached(is_fenced):
    with (
        tempfile.TemporaryDirectory() as short,  # a socket's path has a low limit
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(f"{short}/s")
        attempts = {
            "tcp": f"socket.socket().connect({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "local": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{short}/s')",
        }
        assert_refused(attempts, is_fenced)
        reached, _, _ = select.select([tcp, udp, local], [], [], 0)
        assert len(reached) == (0 if is_fenced else 3)


@needs_the_fence
def test_no_process_is_started_or_signalled(is_fenced):
    attempts = {
        # Signal 0 only asks for permission, and is never delivered.
        "signal the marker": "os.kill(os.getppid(), 0)",
        "start a program": "subprocess.run([sys.executable, '-V'])",
        "fork": "os.fork() or os._exit(0)",
        "set a limit": "import resource\ntry: resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "except ValueError: raise PermissionError",
    }
    assert_refused(attempts, is_fenced)


@needs_the_fence
def test_a_course_inside_the_installation_is_out_of_reach(tmp_path, monkeypatch, is_fenced):
    packages = tmp_path / "environment" / "site-packages"
    files = [packages / "library.py", packages / "course/key.json", packages.parent / "key.json"]
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")
    monkeypatch.syspath_prepend(packages)
    attempts = {
        "import a library": "import library",
        "change it": f"open('{files[0]}', 'w')",
        "inside": f"open('{files[1]}')",
        "beside": f"open('{files[2]}')",
    }
    refused = outcomes(attempts, Fence(trust=not is_fenced, private=(packages / "course",)))
    assert refused == dict.fromkeys(attempts, is_fenced) | {"import a library": False}


@needs_posix
def test_a_written_file_is_limited_and_that_is_the_students_fault():
    code = "def covariance(X):\n    open('big', 'wb').write(bytes(33 << 20))\n"
    (mark,) = mark_code(from_script("s.py", code), ONE_TASK).marks
    assert (mark.tags, "too large" in mark.text) == (["crash"], True)


def test_without_a_fence_only_a_self_check_or_trust_goes_on(course, monkeypatch, capsys):
    monkeypatch.setattr(fence, "kernel_lacks", lambda: "this is a test")
    shutil.copy(course / "key/solution.py", course / "handouts/007")
    one = [str(course / "handouts/007"), "--json"]
    assert check.main([str(course), "--out", "marks"]) == check.main(one) == 2
    assert "--trust" in capsys.readouterr().err
    assert not Path("marks/gradebook.csv").exists()
    assert check.main([*one, "--trust"]) == 1  # the answer sheet is blank
    assert check.main([str(course / "handouts/007/solution.py"), "--json"]) == 0


def test_a_students_copy_of_the_assignment_runs_no_file(tmp_path, capsys):
    (tmp_path / "solution.py").write_text(RIGHT)
    (tmp_path / "extra.py").write_text("open(__file__ + '.ran', 'w').close()\n")
    for text, status in (
        ("tasks: {covariance: 1}\nsolvers: ['extra.py:f']", 0),
        ("tasks: {covariance: {from: extra.py, points: 1}}", 2),
    ):
        (tmp_path / "assignment.yaml").write_text(text)
        assert check.main([str(tmp_path / "solution.py"), "--json"]) == status
    assert not (tmp_path / "extra.py.ran").exists()


@needs_posix
def test_a_full_disk_marks_nothing(course):
    shutil.copy(course / "key/solution.py", course / "handouts/007")
    Path("marks").mkdir()
    command = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", sys.executable, "-B", "-m", "lab.check"]
    done = subprocess.run([*command, course, "--out", "marks", "--trust"], capture_output=True)
    assert (done.returncode, b"Nothing was marked" in done.stderr) == (2, True)
    assert not Path("marks/gradebook.csv").exists()


def test_the_child_runs_this_copy_of_the_lab_and_not_another(tmp_path, monkeypatch):
    (tmp_path / "lab.py").write_text("raise ImportError('another version')")
    installed = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); "
    monkeypatch.setattr(process, "_START", installed + process._START)
    assert mark_code(from_script("s.py", RIGHT), ONE_TASK).marks[0].score == 1


def test_a_child_that_cannot_start_is_no_mark(monkeypatch):
    monkeypatch.setattr(process, "_START", "import no_such_library")
    with pytest.raises(MachineError, match="no_such_library"):
        mark_code(from_script("s.py", RIGHT), ONE_TASK)


@needs_posix
def test_a_child_that_the_system_kills_is_run_again(monkeypatch):
    real, calls = isolation.run_child, []

    def killed_once(*arguments):
        calls.append(session := real(*arguments))
        if len(calls) == 1:
            session.reports, session.status = session.reports[:3], -signal.SIGKILL
        return session

    monkeypatch.setattr(isolation, "run_child", killed_once)
    assert mark_code(from_script("s.py", RIGHT), ONE_TASK).marks[0].score == 1


def test_a_student_cannot_pose_as_a_full_disk():
    code = "def covariance(X):\n    raise OSError(28, 'No space left on device')\n"
    assert mark_code(from_script("s.py", code), ONE_TASK).marks[0].tags == ["crash"]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it takes root")
def test_another_user_cannot_read_the_key_without_the_kernels_fence(monkeypatch):
    # The child puts up what the kernel offers, so this makes it find nothing.
    start = "import sys; sys.modules['py_landlock'] = None; "
    monkeypatch.setattr(process, "_START", start + process._START)
    with tempfile.TemporaryDirectory() as name:
        key = Path(name)
        (key / "key.json").write_text(PRIVATE)
        other = Fence(user="nobody", private=(key,))
        other.require()
        attempts = {"read": f"open('{key}/key.json')", "own folder": "open('mine', 'w')"}
        attempts["libraries"] = "import sqlite3, numpy.fft, scipy.linalg, lab.core.arrays"
        assert outcomes(attempts, other) == {"read": True, "own folder": False, "libraries": False}
        assert outcomes(attempts, Fence(trust=True))["read"] is False
        key.chmod(0o755)
        with pytest.raises(MachineError, match="chmod 700"):
            other.require()
