"""The reasons why a lecturer's task could not be marked fairly."""

from collections.abc import Sequence

import numpy as np

from lab.classroom.child.values import describe
from lab.classroom.marking.isolation import TIMEOUT, Probe, Reply
from lab.classroom.marking.source import Source
from lab.classroom.tasks.comparing import Comparison, numbers_in
from lab.classroom.tasks.definition import is_plain
from lab.classroom.tasks.task import Case, Task, Trial
from lab.core.errors import InputError

MIN_CASES = 4


def failure_in_words(reply: Reply, source: Source) -> str:
    what = f"{reply.error}: {reply.message}"
    if reply.error == TIMEOUT:
        what = f"no result within the limit of {reply.message}"
    return f"{what} ({source.quote(reply.line)})" if reply.line else what


def refuse_failures(
    name: str, source: Source, probes: Sequence[Probe], replies: Sequence[Reply]
) -> None:
    for probe, reply in zip(probes, replies, strict=False):
        values = reply.value if reply.iterated else [reply.value]
        if reply.error:
            what = failure_in_words(reply, source)
        elif not values or any(value is None for value in values):
            what = "no result"
        elif not is_plain(values):
            what = f"{describe(values[0])}, and a result must be made of numbers, arrays and text"
        elif not np.isfinite(numbers_in(values[0])).all():
            what = "NaN or infinity"
        else:
            continue
        inputs = Trial(Case(probe, reply), reply).inputs_shown()
        raise InputError(
            f"The worked {name} fails: it gives {what}.\n{inputs}\n"
            f"Mend it or, if it is not meant for such inputs, return your own from {name}_inputs."
        )


@np.errstate(all="ignore")
def refuse_unfair(task: Task) -> None:
    if len(task.cases) < MIN_CASES:
        raise InputError(
            f"The worked {task.name} gives other results when its inputs change in the last "
            "digits, or it draws random numbers, so no other code could match it. Pass "
            "anything random in as an input, or loosen `within`."
        )
    lenient, first = Comparison.lenient(task), task.cases[0].right
    if all(lenient.agree(first, case.right, case.probe) for case in task.cases):
        raise InputError(
            f"The worked {task.name} gives the same result on all {len(task.cases)} inputs, so a "
            f"constant would get full marks. Have {task.name}_inputs return some that give another."
        )
    _refuse_unclear_mistakes(task)


def _refuse_unclear_mistakes(task: Task) -> None:
    strict = Comparison.strict(task)
    for place, mistake in enumerate(task.mistakes):
        if all(case.wrong[place].error for case in task.cases):
            reply = task.cases[0].wrong[place]
            raise InputError(
                f"The mistake {mistake.tag} fails on every input ({reply.error}: {reply.message}), "
                "so it cannot be told from any other failure. Mend it, or remove it."
            )
        others = {f"the worked {task.name}": [case.right for case in task.cases]} | {
            f"the mistake {other.tag}": [case.wrong[before] for case in task.cases]
            for before, other in enumerate(task.mistakes[:place])
        }
        for other, replies in others.items():
            pairs = zip(task.cases, replies, strict=True)
            if all(strict.agree(case.wrong[place], reply, case.probe) for case, reply in pairs):
                longer = ", raise `steps`" if task.is_generator else ""
                raise InputError(
                    f"The mistake {mistake.tag} cannot be told from {other}: they give the same "
                    f"results on all {len(task.cases)} inputs. Have {task.name}_inputs return some "
                    f"on which they differ{longer}, or remove the mistake."
                )
