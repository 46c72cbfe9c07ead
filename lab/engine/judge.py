"""Compares a solution with the reference, and sets theory beside what was measured."""

from collections.abc import Mapping
from functools import cached_property
from numbers import Real
from time import perf_counter
from typing import Any

import numpy as np

from lab.core.arrays import Array, Columns, concatenate, select
from lab.core.directions import heading_degrees
from lab.engine import rates
from lab.engine.driver import run_batch, takes_batches
from lab.engine.reasons import Evidence, explain, explain_success
from lab.engine.reference import Target, reference_for
from lab.engine.settings import IN_DATA_UNITS
from lab.engine.solution import Batch, Solution
from lab.engine.surface import surface_plane
from lab.engine.trace import CONVERGED, DIVERGED, ERROR, MARKS, SKIPPED, STATUSES, Trace
from lab.solvers.toolkit import Theory, norm

VERDICTS = ("agrees", "inaccurate", "wrong_component")
MAX_LISTED_VARIABLES = 16  # past this, tables leave out the entries w1, w2, …


def run_and_judge(batch: Batch) -> "Judgement":
    targets = [Target(batch.problems, j) for j in range(batch.k)]
    within = batch.settings.agree_within_rad
    began = perf_counter()
    solution = run_batch(batch, lambda j, runs, w: targets[j].angles(w, runs) <= within)
    return Judgement(solution, targets, perf_counter() - began)


class Judgement:
    """The rows of summary.csv and trajectories.csv for a batch, with `run` counted from 0."""

    def __init__(
        self, solution: Solution, targets: list[Target] | None = None, seconds: float = 0.0
    ) -> None:
        self.solution, self.seconds = solution, seconds
        batch = solution.batch
        targets = targets or [Target(batch.problems, j) for j in range(batch.k)]
        with np.errstate(all="ignore"):
            self._parts = [_Component(solution, j, target) for j, target in enumerate(targets)]

    @cached_property
    def summary(self) -> Columns:
        inherited = np.zeros(len(self.solution.batch.problems))
        tables = []
        for part in self._parts:
            tables.append(part.summary(inherited))
            inherited = np.fmax(inherited, part.errors[-1])
        return _by_run(tables)

    def history(self, steps: Array | None = None) -> Columns:
        """The recorded iterates, or only those at these steps and the last."""
        return _by_run([part.history(steps) for part in self._parts])


def _by_run(tables: list[Columns]) -> Columns:
    if len(tables) == 1:
        return tables[0]
    table = concatenate(tables)
    return select(table, np.argsort(table["run"], kind="stable"))


class _Component:
    def __init__(self, solution: Solution, index: int, target: Target) -> None:
        self.solution, self.index, self.target = solution, index, target
        self.settings, self.trace = solution.batch.settings, solution.traces[index]
        self.errors = target.angles(self.trace.iterate)
        self.length = norm(self.trace.iterate[:, [0, -1]])  # at the start and at the end
        self.gap = 1 - target.spectrum[1:].max(axis=0, initial=0) / target.spectrum[0]
        self.rate = self._predict(self.settings.options)
        # Rounding in S turns a component by about 1e-16 over its gap, as a share of λ₁.
        rounding = rates.ROUNDING_FLOOR / np.fmin(self.gap * target.share_of_top * 3, 1)
        if self.settings.solver.finite_differences:
            rounding = np.fmax(rounding, rates.DIFFERENCE_FLOOR)
        if self.settings.solver.sublinear:  # it can look straight for a while, but has no rate
            rounding[:] = np.inf
        alone = not takes_batches(self.settings.solver, solution.batch.problems[0].d)
        self.measured = rates.measure(*_at_marks(self.trace, self.errors, alone), rounding)

    def _predict(self, options: Mapping[str, Any]) -> Array:
        solver, spectrum = self.settings.solver, self.target.spectrum
        if solver.rate is None or len(spectrum) < 2:
            return np.full(spectrum.shape[1], np.nan)
        theory = Theory(spectrum, self.length[1], self.solution.batch.k - self.index)
        return np.asarray(solver.rate(theory, **options), dtype=float)

    def _steps_to(self, angle: Array | float) -> Array:
        """Theory's steps from the start until the error is this small."""
        start = np.tan(self.errors[0]) * (2 if self.settings.solver.rate_is_bound else 1)
        steps = np.ceil(np.log(angle / start) / np.log(self.rate))
        reachable = (self.rate < 1 - 1e-14) & (np.asarray(angle) > 0) & (start < 1e12)
        return np.where(reachable, np.maximum(steps, start > angle), np.nan)

    @np.errstate(all="ignore")
    def summary(self, inherited: Array) -> Columns:
        trace, settings, error = self.trace, self.settings, self.errors[-1]
        vectors, runs = self.solution.components[:, self.index], len(error)
        agrees = (error <= settings.agree_within_rad) & (trace.status < DIVERGED)
        verdict = np.where(agrees, VERDICTS[0], VERDICTS[1]).astype(object)
        verdict[trace.status == SKIPPED] = ""
        rival = np.zeros(runs, dtype=int)
        for run in np.flatnonzero((error > 1.5) & (trace.status <= DIVERGED)).tolist():
            rival[run] = self._component_along(run, vectors[run])
        verdict[rival > 0] = VERDICTS[2]

        table = {
            "run": np.arange(runs),
            "component": np.full(runs, self.index + 1),
            "status": np.array(STATUSES, dtype=object)[trace.status],
            "verdict": verdict,
            "steps": trace.step[-1],
            "products": trace.products[-1],
            "variance": self.solution.variances[:, self.index],
            "angle_error_rad": np.where(trace.status == ERROR, np.nan, error),
            "residual": trace.residual[-1],
            "gap": self.gap,
            "unique": self.target.unique,
            "predicted_rate": self.rate,
            "rate_is_bound": np.full(runs, settings.solver.rate_is_bound),
            "measured_rate": self._measured_rate(),
            "measured_order": self.measured.order,
            # Near the answer the residual is the angle times the gap.
            "predicted_steps": self._steps_to(settings.tol / self.gap),
            "steps_to_agree": self._steps_to_agree(),
            "predicted_steps_to_agree": self._steps_to(settings.agree_within_rad),
        }
        if vectors.shape[1] == 2:
            table["angle_deg"] = heading_degrees(vectors)
        table["reason"] = self._reasons(table, agrees, rival, inherited)
        return table | _entries(vectors.T)

    def _measured_rate(self) -> Array:
        trace, measured = self.trace, self.measured
        if not self.settings.solver.memoryless or len(self.target.spectrum) <= 2:
            return measured.rate
        rate = measured.rate.copy()
        for run in np.flatnonzero(~np.isnan(rate)).tolist():
            reference = reference_for(self.solution.batch.problems[run])
            slots = (trace.step[:, run, np.newaxis] == measured.span[:, run]).argmax(axis=0)
            along, across = reference.split(trace.iterate[:, slots, run], self.index)
            steps = np.ptp(measured.span[:, run])
            rate[run] = rates.slowest_part(along, across, steps, measured.floor[run] / 3)
        return np.where(rate < 1, rate, measured.rate)

    def _steps_to_agree(self) -> Array:
        """Steps until the error is within the tolerance and stays there."""
        trace, last_far = self.trace, self.trace.last_far
        if np.isnan(last_far).any():  # the run went unwatched, so read it from the record
            far = trace.filled & ~(self.errors <= self.settings.agree_within_rad)
            last_far = np.where(far, trace.step, -1).max(axis=0)
        return np.where(last_far < trace.step[-1], last_far + 1, np.nan)

    def _component_along(self, run: int, vector: Array) -> int:
        """The number of the component that this vector lies along, or 0 if it is a mixture."""
        problem = self.solution.batch.problems[run]
        overlaps = np.abs(reference_for(problem).axes @ vector)
        nearest = int(overlaps.argmax())
        angle = Target([problem], nearest).angles(vector[:, np.newaxis, np.newaxis])
        return nearest + 1 if angle[0, 0] < 0.01 else 0

    def _reasons(self, table: Columns, agrees: Array, rival: Array, inherited: Array) -> Array:
        trace, settings, target = self.trace, self.settings, self.target
        stepped = trace.step[-1] > 0
        kinds = [explain_success(settings, u, s) for u in (False, True) for s in (False, True)]
        reasons: Array = np.array(kinds, dtype=object)[2 * target.unique + stepped]
        troubled = np.flatnonzero(~agrees | (trace.status != CONVERGED))
        if not len(troubled):
            return reasons

        options = settings.options
        # A user's option of the same name may hold anything.
        number = Real | np.ndarray if settings.solver.batched else Real
        knob = next((name for name in IN_DATA_UNITS if isinstance(options.get(name), number)), None)
        facts = {
            "status": table["status"],
            "agrees": agrees,
            "message": trace.message,
            "steps": trace.step[-1],
            "error": self.errors[-1],
            "start_error": self.errors[0],
            "lowest_error": np.fmin.reduce(np.where(trace.filled, self.errors, np.nan)),
            "inherited_error": inherited,
            "residual": trace.residual[-1],
            "start_residual": trace.residual[0],
            "start_variance": trace.variance[0] / target.spectrum[0],
            "growth": self.length[1] / self.length[0],
            "rival": rival,
            "eigenvalue": target.spectrum[0],
            "share_of_top": target.share_of_top,
            "gap": self.gap,
            "rate": self.rate,
            "default_rate": self._predict({**options, knob: None}) if knob else self.rate,
            "gentler_rate": self._predict({**options, knob: options[knob] * 0.9})
            if knob
            else self.rate,
            "measured_rate": table["measured_rate"],
            "predicted_steps": table["predicted_steps"],
            "knob_value": options[knob] if knob else np.nan,
        }
        columns = [np.broadcast_to(fact, len(agrees))[troubled].tolist() for fact in facts.values()]
        for run, row in zip(troubled, zip(*columns, strict=True), strict=True):
            evidence = dict(zip(facts, row, strict=True))
            reasons[run] = explain(Evidence(settings, self.index + 1, knob, **evidence))
        return reasons

    @np.errstate(all="ignore")
    def history(self, steps: Array | None) -> Columns:
        trace, measured = self.trace, self.measured
        kept = trace.filled & (trace.status != SKIPPED) & (self.settings.solver.kind != "direct")
        if steps is not None:
            kept[:-1] &= np.isin(trace.step[:-1, :1], steps)
        run, slot = np.nonzero(kept.T)
        step = trace.step[slot, run]

        # Theory gives a slope. Its line is pinned to the fitted stretch, or else to the start.
        bound = self.settings.solver.rate_is_bound
        pinned = ~np.isnan(measured.anchor_step) & (not bound)
        anchor_step = np.where(pinned, measured.anchor_step, 0)
        anchor = np.where(pinned, measured.anchor_error, np.tan(self.errors[0]) * (1 + bound))
        predicted = np.arctan(anchor[run] * self.rate[run] ** (step - anchor_step[run]))
        problems = self.solution.batch.problems
        units = np.array([problem.unit for problem in problems])[run]
        table = {
            "run": run,
            "component": np.full(len(run), self.index + 1),
            "step": step,
            "products": trace.products[slot, run],
            "variance": trace.variance[slot, run] * units * units,
            "angle_error_rad": self.errors[slot, run],
            "predicted_error_rad": np.where(np.isnan(self.rate[run]), np.nan, predicted),
            "residual": trace.residual[slot, run],
        }
        if problems[0].d > 2:  # where the iterate lies on the error surface's plane
            planes = np.stack([surface_plane(problem) for problem in problems], axis=-1)
            table["a"], table["b"] = np.einsum("pdr,dmr->pmr", planes, trace.iterate)[:, slot, run]
        return table | _entries(trace.iterate[: MAX_LISTED_VARIABLES + 1, slot, run])


def _at_marks(trace: Trace, errors: Array, alone: bool) -> tuple[Array, Array]:
    """Steps and errors at the marks, with each run's last step straight after its last mark."""
    slots = np.append(np.isin(trace.step[:-1, 0], MARKS), True)
    if alone:  # such a run is always recorded in full, and a higher order shows in its last steps
        slots |= trace.step[:, 0] >= trace.step[-1, 0] - 3
    steps, filled = trace.step[slots].astype(float), trace.filled[slots]
    marked = np.where(filled, errors[slots], np.nan)
    marked[-1] = np.nan
    end, runs = filled.sum(axis=0) - 1, np.arange(errors.shape[1])
    steps[end, runs], marked[end, runs] = trace.step[-1], errors[-1]
    return steps, marked


def _entries(vectors: Array) -> Columns:
    if len(vectors) > MAX_LISTED_VARIABLES:
        return {}
    return {f"w{place + 1}": values for place, values in enumerate(vectors)}
