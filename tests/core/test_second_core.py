import os
import sys

import pytest

from lab.core import second_core
from lab.core.errors import InputError
from lab.core.second_core import meanwhile

needs_fork = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")


@pytest.fixture(params=[False, pytest.param(True, marks=needs_fork)])
def forks(request, monkeypatch):
    monkeypatch.setattr(second_core, "_can_fork", lambda: request.param)
    return request.param


def test_the_work_is_done_in_another_process_only_if_that_is_safe(forks):
    with meanwhile(os.getpid) as wait:
        assert (wait() != os.getpid()) == forks


def test_an_error_arrives_whole_and_the_work_is_not_tried_again(forks, tmp_path):
    def fail():
        with (tmp_path / "tries").open("a") as tries:
            tries.write("x")
        raise InputError("No such column.", ("show", 1))

    with meanwhile(fail) as wait, pytest.raises(InputError, match="No such column") as caught:
        wait()
    assert caught.value.at == ("show", 1)
    assert (tmp_path / "tries").read_text() == "x"


@needs_fork
def test_the_death_of_the_other_process_is_an_error(monkeypatch):
    monkeypatch.setattr(second_core, "_can_fork", lambda: True)
    with meanwhile(lambda: os._exit(7)) as wait, pytest.raises(ChildProcessError, match="status 7"):
        wait()
