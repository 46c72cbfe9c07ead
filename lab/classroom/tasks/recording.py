"""Makes a task from a lecturer's file, by running each version on the inputs."""

import inspect
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lab.classroom.child.calls import EIGENSOLVERS
from lab.classroom.child.values import pack
from lab.classroom.marking.fence import TRUSTED
from lab.classroom.marking.isolation import Isolation, Limits, Probe, Reply, Target
from lab.classroom.marking.source import Source, decode_script, from_script
from lab.classroom.tasks.comparing import Comparison, numbers_in
from lab.classroom.tasks.definition import Definition
from lab.classroom.tasks.refusals import failure_in_words, refuse_failures, refuse_unfair
from lab.classroom.tasks.signs import has_free_sign
from lab.classroom.tasks.task import Case, Task
from lab.core.errors import InputError, listed
from lab.core.user_code import UserCode

SEEN, UNSEEN = 1, 2  # the seeds of the handout's inputs, and of those that only the key has
TELLING_STEPS = 4
NUDGE = 1 + 3 * 2.0**-46  # changes how every product rounds, and keeps ties and symmetry


@dataclass(frozen=True)
class Request:
    """What the assignment's file says about one of the lecturer's own tasks."""

    name: str
    file: Path
    steps: int
    within: float
    either_sign: bool | None
    given: Sequence[str]


def record(request: Request, tasks: Collection[str], ddof: int, limits: Limits) -> Task:
    definition = _read(request, ddof)
    worked, name = definition.worked, request.name
    is_generator = inspect.isgeneratorfunction(worked)
    steps = request.steps if is_generator else 0
    seen, unseen = definition.probes(SEEN, steps), definition.probes(UNSEEN, steps)
    probes = [*seen, *unseen]

    source = from_script(
        request.file.name, definition.code, _mentioned(definition.code, request.file)
    )
    calls = {Target(name, place): seen for place in range(len(definition.mistakes))}
    flipped = replace(seen[0], watch=EIGENSOLVERS, flip=True)
    calls[Target(name)] = [*probes, *map(_nudged, probes), flipped]
    replies = _run(source, calls, limits)
    right = replies.pop(Target(name))
    refuse_failures(name, source, probes, right)

    wrong = [_filled(each, len(seen)) for each in replies.values()]
    cases = [
        Case(probe, reply, [each[place] for each in wrong] if place < len(seen) else ())
        for place, (probe, reply) in enumerate(zip(probes, right, strict=False))
    ]
    task = Task(
        name,
        definition.signature,
        inspect.getdoc(worked) or "",
        is_generator,
        cases,
        definition.mistakes,
        _given(definition, request, tasks),
        has_free_sign=has_free_sign(cases, right[-1]),
        worked=definition.solution(),
        companions=_mentioned("\n".join(definition.solution()), request.file),
        within=request.within,
        either_sign=request.either_sign,
    )
    again = _filled(right[len(probes) : 2 * len(probes)], len(probes))
    steady = [_steady_part(task, case, reply) for case, reply in zip(cases, again, strict=True)]
    kept = [list(filter(None, part)) for part in (steady[: len(seen)], steady[len(seen) :])]
    task = replace(task, cases=[_shortened(task, case) for case in kept[0]], unseen=kept[1])
    refuse_unfair(task)
    return task


def _read(request: Request, ddof: int) -> Definition:
    if not request.file.is_file():
        message = f"There is no file {request.file}. Paths start from the assignment's folder."
        raise InputError(message, ("from",))
    code = UserCode(request.name, request.file, request.file.read_bytes())
    worked = code.load()
    if not inspect.isfunction(worked):
        raise InputError(f"{request.name} in {request.file.name} is not a function. Use `def`.")
    definition = Definition(request.name, code.members(), decode_script(code.code), ddof)
    if not inspect.getdoc(worked):
        raise InputError(
            f"{request.name} has no docstring, and that is all that students are told."
        )
    for each in definition.wrong_versions:
        if not each.feedback:
            raise InputError(f"The mistake {each.tag} has no docstring, which is its feedback.")
    return definition


def _given(definition: Definition, request: Request, tasks: Collection[str]) -> list[str]:
    statements = definition.given(request.given, tasks)
    if files := _mentioned("\n".join(statements), request.file):
        raise InputError(
            f"What you give needs {listed(list(files))}, which students do not get. "
            f"Put the numbers or the function into {request.file.name} itself.",
            ("given",),
        )
    starter: dict[str, Any] = {"__file__": str(request.file)}
    exec("\n".join(statements), starter)
    for name, value in starter.items():
        if not name.startswith("__") and str(pack(value)) != str(pack(definition.members[name])):
            raise InputError(
                f"`{name}` would have another value in the starter, since it is random or is "
                f"changed later in {request.file.name}. Give it its value in one statement.",
                ("given",),
            )
    return statements


def _mentioned(code: str, file: Path) -> dict[str, bytes]:
    """The modules beside the file that the code imports, and the other files that it names."""
    found: dict[str, bytes] = {}
    texts = [code]
    for text in texts:  # it grows, as modules are found
        imported = re.findall(r"^\s*(?:lazy +)?(?:from|import) (\w+)", text, re.M)
        modules = {f"{name}.py" for name in imported}
        for path in sorted(file.parent.iterdir()):
            named = path.name in modules or re.search(f"['\"]{re.escape(path.name)}['\"]", text)
            if named and path.is_file() and path != file and path.name not in found:
                found[path.name] = path.read_bytes()
                texts += [decode_script(found[path.name])] if path.suffix == ".py" else []
    return found


def _run(
    source: Source, calls: dict[Target, list[Probe]], limits: Limits
) -> dict[Target, list[Reply]]:
    transcript = Isolation(limits, TRUSTED).run(replace(source, has_scratch=False), calls)
    for reply in transcript.loading.values():
        raise InputError(
            f"{source.name} must run as a student's file does, alone in a folder with the files "
            f"that it names. There it gives {failure_in_words(reply, source)}."
        )
    return transcript.replies


def _nudged(probe: Probe) -> Probe:
    def nudged(value: Any) -> Any:
        is_real = isinstance(value, float) or getattr(value, "dtype", None) == np.float64
        return value * NUDGE if is_real else value

    return replace(
        probe, inputs={name: nudged(each) for name, each in probe.inputs.items()}, seed=1
    )


def _filled(replies: list[Reply], count: int) -> list[Reply]:
    """Nothing is run after a fatal call, so that reply stands for the rest."""
    return replies + (replies[-1:] or [Reply()]) * (count - len(replies))


@np.errstate(all="ignore")
def _steady_part(task: Task, case: Case, again: Reply) -> Case | None:
    """As much of the case as rounding does not decide: a right answer rounds in its own way."""
    tight = replace(Comparison.lenient(task), within=task.within / 10, may_yield_start=False)
    if not case.right.iterated or again.error:
        return case if tight.agree(again, case.right, case.probe) else None
    steps = case.right.value
    finite = [bool(np.isfinite(numbers_in(value)).all()) for value in steps]
    parting = tight.parting(again, case.right, case.probe)
    if parting is None and all(finite):
        return case
    count = min([*finite, False].index(False), parting.step if parting else len(steps))
    if count < 2:  # a student's first value may be the start
        return None
    right, *wrong = (_first_steps(reply, count) for reply in (case.right, *case.wrong))
    return Case(replace(case.probe, steps=count), right, wrong)


@np.errstate(all="ignore")
def _shortened(task: Task, case: Case) -> Case:
    """A mistake is known by its first wrong steps. Later ones only swell the handout."""
    wrong = []
    for reply in case.wrong:
        parting = Comparison.strict(task).parting(reply, case.right, case.probe)
        wrong.append(_first_steps(reply, parting.step + TELLING_STEPS) if parting else reply)
    return replace(case, wrong=wrong)


def _first_steps(reply: Reply, count: int) -> Reply:
    if not reply.iterated or len(reply.value) < count:
        return reply
    return replace(reply, value=reply.value[:count], ended=False, error="")
