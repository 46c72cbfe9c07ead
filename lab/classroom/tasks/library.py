"""The built-in tasks. Their code is the lab's own, so it is run here and not in a child."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from lab.classroom.child.calls import Report, call
from lab.classroom.marking.isolation import Probe, Reply
from lab.classroom.tasks.definition import Definition
from lab.classroom.tasks.task import Case, Task

BUILT_IN = ("covariance", "leading_eigenvector", "variance_gradient", "iterate", "deflate")
SEED = 0  # every student meets the same inputs, so that a mark owes nothing to luck


@cache
def built_in(name: str, ddof: int) -> Task:
    definition = _definition(name, ddof)
    versions = [each.function for each in definition.wrong_versions]
    cases = [
        Case(probe, _run(definition.worked, probe), [_run(wrong, probe) for wrong in versions])
        for probe in definition.probes(SEED)
    ]
    return Task(
        name,
        definition.signature,
        inspect.getdoc(definition.worked) or "",
        inspect.isgeneratorfunction(definition.worked),
        cases,
        definition.mistakes,
        worked=definition.solution(),
        is_built_in=True,
        **definition.members["JUDGING"],
    )


def with_twins(task: Task, ddof: int, seed: int) -> Task:
    """Adds the same cases in slightly other units. Only pasted results can tell the difference."""
    if not task.is_built_in or task.takes_any_route:
        return task
    factor = np.random.default_rng(seed).uniform(1.02, 1.05)
    worked = _definition(task.name, ddof).worked
    probes = [
        replace(probe, inputs=probe.inputs | {name: probe.inputs[name] * factor})
        for probe in (case.probe for case in task.cases)
        for name in probe.inputs.keys() & {"S", "X"}
    ]
    return replace(task, unseen=[Case(probe, _run(worked, probe)) for probe in probes])


@cache
def _definition(name: str, ddof: int) -> Definition:
    file = "covariance_by_n" if (name, ddof) == ("covariance", 0) else name
    module = import_module(f"lab.classroom.tasks.builtin.{file}")
    return Definition(name, vars(module), inspect.getsource(module), ddof)


def _run(function: Callable[..., Any], probe: Probe) -> Reply:
    report: Report = {}
    if not probe.until_at_rest:  # there, no one path is the right one
        with np.errstate(all="ignore"):
            call(function, probe.packed(), report)
    return Reply.unpacked(report)
