"""The rows of summary.csv and trajectories.csv, with `run` counted from 0."""

from collections.abc import Sequence

import numpy as np

from lab.core.arrays import Array, Columns
from lab.core.directions import heading_degrees
from lab.engine.judge import Judgement
from lab.engine.rates.bowls import totals_left
from lab.engine.reasons.explanation import reason_texts
from lab.engine.record import Stretch
from lab.engine.reference import lengths
from lab.engine.run import option_columns
from lab.engine.status import STATUSES
from lab.engine.surface import surface_plane

MAX_LISTED_VARIABLES = 16  # past this, tables leave out the entries w1, w2, …
WORK = ("products", "evaluations", "gradient_evaluations")


def summary_table(judgements: Sequence[Judgement]) -> Columns:
    return by_run([_summary(judgement) for judgement in judgements])


def trajectory_table(judgements: Sequence[Judgement], steps: Array | None = None) -> Columns:
    """The recorded iterates, or only those at these steps and the last."""
    return by_run([_trajectories(judgement, steps) for judgement in judgements])


def by_run(tables: Sequence[Columns]) -> Columns:
    """One table in the order of the runs. Where a table lacks a column, its cells are empty."""
    if len(tables) == 1:
        return tables[0]
    order = np.argsort(np.concatenate([table["run"] for table in tables]), kind="stable")

    def column(name: str) -> Array:
        parts = (table.get(name, np.full(len(table["run"]), np.nan)) for table in tables)
        return np.asarray(np.concatenate(list(parts))[order])

    return {name: column(name) for name in dict.fromkeys(n for table in tables for n in table)}


@np.errstate(all="ignore")
def _summary(judgement: Judgement) -> Columns:
    settings, convergence = judgement.settings, judgement.convergence
    count, last = len(judgement.error), convergence.record.last
    table = {
        "run": np.arange(count),
        "component": np.full(count, judgement.component + 1),
        "status": np.array(STATUSES, dtype=object)[judgement.status],
        "verdict": judgement.verdict,
        "steps": convergence.record.ends,
        **_work(judgement, last.work[0].T, np.arange(count)),
        "variance": judgement.solution.variances_in_data_units[:, judgement.component],
        "angle_error_rad": judgement.error,
        "residual": last.residual[0],
        "gap": convergence.gap,
        "unique": judgement.target.unique,
        "objective": np.full(count, settings.objective.name if settings.objective else "", object),
        "length": np.where(np.isnan(judgement.error), np.nan, convergence.length),
        "nearest_component": judgement.target.nearest_to(judgement.found, judgement.error),
        "predicted_rate": convergence.prediction.rate,
        "rate_is_bound": np.full(count, settings.solver.rate_is_bound),
        "stability_boundary": convergence.prediction.stable_below,
        "best_step": convergence.prediction.best_step,
        "measured_rate": convergence.measured_rate,
        "measured_order": np.where(convergence.measured_rate < 1, 1, convergence.fit.order),
        "predicted_steps": convergence.predicted_steps,
        "steps_to_agree": judgement.steps_to_agree,
        "predicted_steps_to_agree": convergence.predicted_steps_to(settings.agree_within_rad),
    }
    if judgement.found.shape[1] == 2:
        table["angle_deg"] = heading_degrees(judgement.found)
    table["reason"] = reason_texts(judgement)
    return table | _entries(judgement.found)


@np.errstate(all="ignore")
def _trajectories(judgement: Judgement, steps: Array | None) -> Columns:
    convergence, runs = judgement.convergence, judgement.solution.runs
    sample, exists = convergence.record.sample(steps)
    run, slot = np.nonzero(exists.T)
    step = sample.steps[slot, run]
    units = np.array([each.problem.unit for each in runs])[run]
    table = {
        "run": run,
        "component": np.full(len(run), judgement.component + 1),
        "step": step,
        **_work(judgement, sample.work[slot, :, run], run),
        "variance": sample.variance[slot, run] * units * units,
        "objective_value": _objective_values(judgement, sample, exists)[slot, run],
        "angle_error_rad": judgement.target.angles(sample.iterates)[slot, run],
        "predicted_error_rad": convergence.predicted_error(run, step),
        "residual": sample.residual[slot, run],
    }
    if runs[0].problem.d > 2:  # where the iterate lies on the error surface's plane
        planes = np.stack([surface_plane(each.problem) for each in runs], axis=-1)
        table["a"], table["b"] = np.einsum("pdr,mdr->pmr", planes, sample.iterates)[:, slot, run]
    return table | _entries(sample.iterates[slot, : MAX_LISTED_VARIABLES + 1, run])


def _work(judgement: Judgement, work: Array, runs: Array) -> Columns:
    """From rows of the tally. A count is empty where it cannot be trusted, or means nothing."""
    products = np.where(judgement.convergence.is_counted[runs], work[:, 0].round(6), np.nan)
    is_optimiser = judgement.settings.objective is not None
    evaluations = work[:, 1:].T if is_optimiser else np.full((2, len(runs)), np.nan)
    return dict(zip(WORK, (products, *evaluations), strict=True))


def _objective_values(judgement: Judgement, sample: Stretch, exists: Array) -> Array:
    """What the optimiser was minimising, which after deflation is made from what is left of S."""
    objective, runs, target = (
        judgement.settings.objective,
        judgement.solution.runs,
        judgement.target,
    )
    values = np.full(exists.shape, np.nan)
    if objective and objective.is_built_in:
        totals = totals_left(target, judgement.component)
        varying = {n: v for n, v in option_columns(runs).items() if n in objective.options}
        return objective.values_from(sample.variance, lengths(sample.iterates), totals, **varying)
    for place, run in enumerate(runs):
        if run.settings.objective:
            earlier = judgement.solution.components[place, : judgement.component]
            across = np.eye(run.problem.d) - earlier.T @ earlier
            points = sample.iterates[exists[:, place], :, place]
            S = across @ run.problem.covariance @ across
            values[exists[:, place], place] = run.settings.objective.values(S, points)
    return values


def _entries(rows: Array) -> Columns:
    if rows.shape[1] > MAX_LISTED_VARIABLES:
        return {}
    return {f"w{place + 1}": values for place, values in enumerate(rows.T)}
