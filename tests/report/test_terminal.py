import io
import sys
import time

import pytest

import lab
from lab.__main__ import COMMANDS, main
from lab.report import terminal


def redirected(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    return stream.buffer


@pytest.mark.parametrize("command", ["--version", "list", "new", *COMMANDS])
def test_help_can_be_redirected_in_any_encoding(monkeypatch, command):
    written = redirected(monkeypatch, "ascii")
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert b"pca-lab" in written.getvalue()


@pytest.mark.parametrize("encoding", ["cp1252", "cp932", "ascii"])
def test_results_can_be_printed_in_any_encoding(monkeypatch, six_points, encoding):
    written = redirected(monkeypatch, encoding)
    print(lab.compare(six_points, [{"name": "power", "label": "λ₁ 山田 é", "max_steps": 1}]))
    print(lab.solve(six_points))
    print(lab.pca(six_points))
    text = written.getvalue().decode(encoding)
    assert text.count("divisor n － 1" if encoding == "cp932" else "divisor n - 1") == 3
    assert ("λ1 山田" if encoding == "cp932" else "lambda1 ") in text


@pytest.mark.parametrize("is_terminal", [False, True])
def test_code_that_does_not_return_is_named(monkeypatch, is_terminal):
    stream = io.StringIO()
    monkeypatch.setattr(stream, "isatty", lambda: is_terminal)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(terminal, "QUICK_SECONDS", 0)
    with terminal.progress_bar("Runs") as line:
        line.announce("[red]mine.py:f")
        for _ in range(1000):
            if "[red]mine.py:f" in stream.getvalue():
                return
            time.sleep(0.01)
    pytest.fail("It was never named.")
