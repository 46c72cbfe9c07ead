"""Why a run ended as it did: what was seen, the cause if it is known, and then what to change."""

from functools import partial
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.reason import Evidence, Reason, Remedy
from lab.engine.judge import Judgement
from lab.engine.reasons.causes import angle_text, find_cause
from lab.engine.reasons.mistakes import slip_in_direction, slip_in_variance
from lab.engine.reasons.objective_causes import flaw_in_objective
from lab.engine.settings import Settings
from lab.engine.status import ANSWERED, ENDED, NOT_FINITE, STATUSES

REMARKABLE_LENGTH = 1e6  # times the start's, or its reciprocal
SETTLING_STEPS = 50  # before which ups and downs say nothing
TIE = "Eigenvalues tie here, so the direction is not unique: any in their eigenspace is right."


@np.errstate(all="ignore")
def reason_texts(judgement: Judgement) -> Array:
    """Each run's reason. Those that simply converged share theirs."""
    convergence = judgement.convergence
    growth = convergence.growth
    is_plain = ~judgement.is_troubled & judgement.target.unique & (convergence.record.ends > 0)
    is_plain &= (growth < REMARKABLE_LENGTH) & (growth > 1 / REMARKABLE_LENGTH)
    is_plain &= (convergence.record.message == "") & ~convergence.has_unstable_length
    texts = np.full(len(growth), _converged(judgement.settings), dtype=object)
    for run in np.flatnonzero(~is_plain).tolist():
        reason = explain(judgement, run)
        options = judgement.solution.runs[run].settings
        texts[run] = " ".join(filter(None, [reason.cause, advice(reason.remedy, options)]))
    return texts


@np.errstate(all="ignore")
def explain(judgement: Judgement, run: int) -> Reason:
    if not judgement.is_troubled[run]:
        return Reason(_success(judgement, run))
    settings, evidence = judgement.solution.runs[run].settings, _evidence(judgement, run)
    has_vanished = settings.objective and evidence.growth < 1 / REMARKABLE_LENGTH
    has_other_cause = evidence.start_variance < 1e-14 or evidence.flaw_in_objective or has_vanished
    if evidence.status in ("error", "skipped") and not has_other_cause:
        return Reason(evidence.message)
    is_an_answer = settings.solver.kind == "direct" or evidence.message == ANSWERED
    if is_an_answer and (mistake := _mistake(judgement, run)):
        return Reason(" ".join([mistake, *_keywords_withheld(settings)]))
    cause = find_cause(evidence, settings)
    return Reason(f"{_what_happened(evidence)} {cause.cause}".rstrip(), cause.remedy)


def advice(remedy: Remedy, settings: Settings) -> str:
    """The remedy as a sentence."""
    now = {**settings.options, "tol": settings.tol, "max_steps": settings.max_steps}
    steps = [_instruction(option, value, now.get(option)) for option, value in remedy.items()]
    sentence = ", and ".join(steps)
    return f"{sentence[0].upper()}{sentence[1:]}." if sentence else ""


def _instruction(option: str, value: Any, was: Any) -> str:
    if option == "solver":
        return f"use {value}"
    if value is None:
        return f"leave {option} out"
    if isinstance(value, bool | str):
        return f"set {option} to {str(value).lower() if isinstance(value, bool) else value}"
    verb = "set" if was is None else "raise" if value > was else "lower"
    return f"{verb} {option} to {value if isinstance(value, int) else format(value, 'g')}"


def _converged(settings: Settings) -> str:
    return f"The residual fell below {settings.tol:g}."


def _success(judgement: Judgement, run: int) -> str:
    record = judgement.record
    if record is None or record.message[run] == ANSWERED:
        sentences = ["Solved directly."]
    elif record.ends[run] == 0:
        sentences = ["No step was needed."]
    else:
        sentences = [_converged(judgement.settings)]
        if not 1 / REMARKABLE_LENGTH < judgement.convergence.growth[run] < REMARKABLE_LENGTH:
            length = judgement.convergence.length[run]
            sentences.append(f"The direction is right, but w ended with a length of {length:.1e}.")
        elif judgement.convergence.has_unstable_length[run]:
            limit = judgement.convergence.prediction.stable_below[run]
            sentences.append(
                "The direction is right, but the length of w is unstable: theory says that it "
                f"settles only with a step_size below {limit:.3g}."
            )
    return " ".join(sentences if judgement.target.unique[run] else [*sentences, TIE])


def _what_happened(run: Evidence) -> str:
    off = f"{angle_text(run.error)} from the SVD"
    if run.message == NOT_FINITE:
        fate = "shrank to nothing" if run.growth < 1e-50 else "stopped being finite"
        return f"The iterate {fate} at step {run.steps + 1:,}."
    if run.status == "error":
        return run.message
    if run.message.startswith(ENDED):
        words = run.message.removeprefix(ENDED)
        steps = "one step" if run.steps == 1 else f"{run.steps:,} steps"
        return f"The solver ended by itself after {steps}, {off}.{words}"
    if run.status == "diverged":
        return f"After {run.steps:,} steps it keeps jumping, {off}."
    if run.status == "stalled" and run.is_erratic:
        return f"After {run.steps:,} steps it only jitters, {off}."
    if run.status == "stalled":
        return f"It stopped moving {off}."
    if run.status == "max_steps":
        return f"After all {run.steps:,} steps it is {off}."
    return f"It ended {off}."


def _mistake(judgement: Judgement, place: int) -> str | None:
    """What is wrong with an answer that was returned whole, if more can be said than its angle."""
    run, component = judgement.solution.runs[place], judgement.component
    error = judgement.error[place]
    if error > run.settings.agree_within_rad:
        is_users = run.settings.solver.form.first != "problem"
        slip = is_users and slip_in_direction(run, component, judgement.found[place])
        return f"It ended {angle_text(error)} from the SVD. {slip}" if slip else None
    if judgement.is_repeat[place]:
        return "It lies in the right eigenspace, but not at right angles to the earlier components."
    claimed = judgement.solution.variances[place, component]
    eigenvalue = judgement.target.spectrum[0, place]
    given, true = run.problem.in_data_units(np.array([claimed, eigenvalue]))
    seen = f"The direction is right, but it gives the variance as {given:.8g}, not {true:.8g}."
    return f"{seen} {slip_in_variance(run, component, claimed, eigenvalue) or ''}".rstrip()


def _keywords_withheld(settings: Settings) -> list[str]:
    """`scale` and `ddof` define the problem, so they never reach an option of the same name."""
    return [
        f"It ran with its own {name}={settings.options[name]!r}. The lab's keyword {name} does not "
        "change that, but functools.partial does."
        for name in ("scale", "ddof")
        if name in settings.options
    ]


def _flaw_in_objective(judgement: Judgement, run: int) -> str:
    if judgement.agrees[run]:
        return ""
    last_iterate = judgement.convergence.record.last.iterates[0, :, run]
    return flaw_in_objective(judgement.solution.runs[run], judgement.component, last_iterate)


def _largest_earlier_error(judgement: Judgement, run: int) -> float:
    errors = [earlier.error[run] for earlier in judgement.earlier]
    return float(np.fmax.reduce(errors, initial=0))


def _evidence(judgement: Judgement, run: int) -> Evidence:
    convergence, target = judgement.convergence, judgement.target
    prediction, start = convergence.prediction, convergence.start
    rises, falls = convergence.rises_and_falls[:, run]
    late_fall = convergence.late_fall[run]
    steps = int(convergence.record.ends[run])
    has_trend = rises >= 2 and steps >= SETTLING_STEPS
    is_quiet = bool(convergence.last_turn[run] < judgement.error[run] / 300)
    is_worse = judgement.error[run] > convergence.errors[0, run]
    return Evidence(
        component=judgement.component + 1,
        status=STATUSES[judgement.status[run]],
        agrees=bool(judgement.agrees[run]),
        message=judgement.solution.message[run, judgement.component],
        steps=steps,
        error=judgement.error[run],
        start_error=convergence.errors[0, run],
        inherited_error=_largest_earlier_error(judgement, run),
        late_fall=late_fall,
        is_falling=bool(late_fall < (1 - 1e-13 if rises == 0 or steps < SETTLING_STEPS else 0.25)),
        is_erratic=bool(has_trend and falls and not late_fall < 0.25),
        is_receding=bool(has_trend and not falls and is_worse and is_quiet),
        is_quiet=is_quiet,
        residual=convergence.record.last.residual[0, run],
        start_residual=start.residual[0, run],
        start_variance=start.variance[0, run] / target.spectrum[0, run],
        length=convergence.length[run],
        growth=convergence.growth[run],
        rival=int(judgement.rival[run]),
        eigenvalue=target.spectrum[0, run],
        share_of_top=target.share_of_top[run],
        gap=convergence.gap[run],
        rate=prediction.rate[run],
        measured_rate=convergence.measured_rate[run],
        predicted_steps=convergence.predicted_steps[run],
        stable_below=prediction.stable_below[run],
        flaw_in_objective=_flaw_in_objective(judgement, run),
        rate_if=partial(prediction.rate_if, run),
    )
