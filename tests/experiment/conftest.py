import textwrap
from dataclasses import dataclass

import pytest

from lab.run import main


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def run_file(tmp_path, monkeypatch, capsys):
    """Writes e.yaml in an empty folder, and runs it there as the command does."""
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments, plots=False):
        (tmp_path / "e.yaml").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        status = main(["e.yaml", *([] if plots else ["--no-plots"]), *arguments])
        return Ran(status, *capsys.readouterr())

    return run
