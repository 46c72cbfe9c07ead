"""The loop of `lab.engine.loop`, for many searches at once. It is tested against that loop.

Iterates are taken a stretch at a time and measured together. A run still ends at the very step
that met the rule, and its later steps are ignored.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.tally import Tally
from lab.engine.blocks import measure_block, with_steady_signs
from lab.engine.counting import Counted, price_of
from lab.engine.driver import first_steps
from lab.engine.lockstep.arrays import Convoy, Refusal, Runs, teach_autograd
from lab.engine.lockstep.functions import Generators
from lab.engine.loop import SHORTEST
from lab.engine.record import MARKS, Path, Record, Stretch
from lab.engine.run import Search, option_columns
from lab.engine.status import CONVERGED, DIVERGED, ERROR, MAX_STEPS, NOT_FINITE, RUNNING, STALLED
from lab.engine.stepper import call, ending
from lab.engine.stopping import REVIEW_EVERY, StoppingRule, is_review

FEWEST_RUNS = 6  # below this, going together is no quicker
MOST_VARIABLES = 64  # above this, one run's products dwarf the overhead that a batch saves
MOST_NUMBERS = 20_000_000  # in the record of a batch
FIRST_STEPS = 8  # of a run that is checked only briefly


class Crowded(Exception):
    """The record would outgrow its memory, so these runs must go in smaller batches."""


class Scattered(Exception):
    """Too many of the runs would have to go one at a time."""


class _Ended(Exception):
    """The solver's generator ended, for all the runs that are still together."""


def in_lockstep(
    searches: Sequence[Search],
    places: Array,
    record: Record,
    *,
    every_step: bool,
    room: int,
    most_alone: float,
) -> None:
    """Carry out as many of these searches as can go together, and leave the rest RUNNING.

    `room` is the number of runs that is sure to fit in memory, however long they take.
    """
    if len(places) >= FEWEST_RUNS and len(searches[0].start) <= MOST_VARIABLES:
        opening = first_steps(searches[places[0]], FIRST_STEPS)  # this also loads its imports
        if opening.status != ERROR:
            budget = MOST_NUMBERS // searches[0].run.k if len(searches) > room else np.inf
            Lockstep([searches[place] for place in places], places, record, every_step).run(budget)
            if not _matches_lone_runs(searches, record, {places[0]: opening}):
                record.status[:] = RUNNING
    finished = record.status != RUNNING
    alone = np.count_nonzero(~finished[places])
    if alone > min(room, most_alone):
        raise Scattered if alone > most_alone else Crowded
    kept = (stretch.of_runs(finished[stretch.runs]) for stretch in record.stretches)
    record.stretches = [stretch for stretch in kept if len(stretch.runs)]


class Lockstep:
    def __init__(
        self, searches: Sequence[Search], places: Array, record: Record, every_step: bool
    ) -> None:
        self.searches, self.places, self.record = searches, places, record
        self.settings = searches[0].run.settings
        # With an estimated gradient, an optimiser's rate is read from early steps in a row.
        is_rough = self.settings.by_differences and self.settings.solver.form.first == "objective"
        self.every_step = every_step or is_rough
        self.convoy, self.tally = Convoy(len(searches)), Tally()
        self.S = self._gather([search.space.matrix for search in searches])
        self.start = self._gather([search.start for search in searches])
        self.rule = StoppingRule(self.settings, self.start)  # type: ignore[arg-type]
        self.numbers_kept = 0

    def run(self, budget: float) -> None:
        iterates, step = self._iterates(), 0
        while self.numbers_kept <= budget:
            live = self.convoy.live
            last = min(_end_of_stretch(step, len(live)), self.settings.max_steps)
            stretch, taken_by, interruption = self._take(iterates, np.arange(step, last + 1))
            if len(stretch.steps):
                self._absorb(stretch, taken_by, live)
            running = self.record.status[self.places[self.convoy.live]] == RUNNING
            if isinstance(interruption, _Ended) and step + len(stretch.steps) > 1:
                ended = self.places[self.convoy.live[running]]
                self.record.status[ended] = STALLED
                self.record.message[ended] = str(interruption)
            if interruption or not running.any():
                return
            self.convoy.keep(running)
            step = last + 1
        raise Crowded

    def _gather(self, arrays: Sequence[Array]) -> Runs:
        """The runs' arrays as one. Most runs share theirs with others, so each is read once."""
        distinct = {id(array): array for array in arrays}
        places = {key: place for place, key in enumerate(distinct)}
        stack = np.moveaxis(np.array(list(distinct.values())), 0, -1)
        return Runs(stack.take([places[id(array)] for array in arrays], axis=-1), self.convoy)

    def _iterates(self) -> Iterator[Any]:
        yield self.start
        wants_rows = self.settings.solver.form.first == "X"
        data = (
            self._gather([search.data for search in self.searches]) if wants_rows else self.S.copy()
        )
        columns = option_columns([search.run for search in self.searches])
        options = {**self.settings.options}
        options |= {name: Runs(values, self.convoy) for name, values in columns.items()}
        teach_autograd(Runs)
        given = Counted(data, self.tally, price_of(data, wants_rows))
        returned = call(self.settings, given, self.start, options, self._new_rng)
        if not isinstance(returned, Iterator):
            self.convoy.refuse()
        if self.start.ndim == 2:
            returned = with_steady_signs(returned, self.start)  # type: ignore[arg-type]
        last_words = yield from returned
        raise _Ended(ending(last_words))

    def _new_rng(self) -> Any:
        streams = {(search.run.seed, search.run.repeat): search.run for search in self.searches}
        generators = [run.new_rng() for run in streams.values()]
        if len(generators) == 1:
            return generators[0]
        places = {stream: place for place, stream in enumerate(streams)}
        owners = [places[search.run.seed, search.run.repeat] for search in self.searches]
        return Generators(generators, np.array(owners), self.convoy)

    def _take(self, iterates: Iterator[Any], steps: Array) -> tuple[Stretch, Array, Any]:
        """A measured stretch, how many of its steps each run took, and what cut it short."""
        live, shape, S = self.convoy.live, self.start.shape, self.S.data
        taken = np.empty((len(steps), *shape, len(live)))
        taken_by, work, interruption = np.full(len(live), len(steps)), [], None
        try:
            for row, w in zip(range(len(steps)), iterates, strict=False):
                data = self._checked(w, shape)
                if self.convoy.live is live:
                    taken[row] = data
                else:  # some runs have left at a branch
                    columns = np.searchsorted(live, self.convoy.live)
                    taken[row] = np.nan
                    taken[row][..., columns] = data
                    taken_by[np.isin(live, self.convoy.live, invert=True) & (taken_by > row)] = row
                work.append(self.tally.read())
                if self.convoy.deserters > len(self.searches) / 2:
                    self.convoy.refuse()  # the few that are left are quicker alone
        except (Refusal, Exception, SystemExit) as error:
            interruption = error

        count = len(work)
        taken = taken[:count].reshape(count, self.start.size, len(live))
        measured = _measure(S, taken) if len(shape) == 1 else _measure_blocks(S, taken, shape)
        shared = np.broadcast_to(np.reshape(work, (count, 3, 1)), (count, 3, len(live)))
        stretch = Stretch(self.places[live], steps[:count], taken, *measured, shared)
        return stretch, taken_by, Refusal() if self.convoy.has_refused else interruption

    def _checked(self, w: Any, shape: tuple[int, ...]) -> Array:
        if type(w) is not Runs or self.convoy.has_refused or (data := w.data).dtype.kind != "f":
            self.convoy.refuse()
        if data.shape[:-1] == shape:
            return data
        if w.shape not in ((*shape, 1), (1, *shape)):
            self.convoy.refuse()
        return data.reshape(*shape, -1)

    def _absorb(self, stretch: Stretch, taken_by: Array, live: Array) -> None:
        """End the runs that this stretch finishes, and keep what the judge will need."""
        steps, record = stretch.steps, self.record
        status = self._status_at_end(stretch, live)
        tolerances = np.array([self.rule.tolerance(step) for step in steps.tolist()])
        broken = ~np.isfinite(stretch.variance)
        stops = broken | (stretch.residual <= tolerances[:, np.newaxis])
        stopped = np.flatnonzero(stops.any(axis=0))
        first = stops[:, stopped].argmax(axis=0)
        blew_up = broken[first, stopped]
        status[stopped] = np.where(blew_up, DIVERGED, CONVERGED)
        # Some endings are for the lone loop: at the start, at a branch, or on a vector of zeros.
        has_iterate = (first < taken_by[stopped]) & stretch.iterates[first, :, stopped].any(axis=1)
        leaving = stopped[~has_iterate | (steps[first] == 0)]
        status[leaving] = RUNNING
        self.convoy.keep(~np.isin(self.convoy.live, live[leaving]))
        record.status[stretch.runs] = status
        record.message[stretch.runs[stopped[blew_up]]] = NOT_FINITE

        last = np.full(len(live), len(steps) - 1)
        last[stopped] = first - blew_up  # the last finite iterate is kept as the answer
        moved = np.flatnonzero(last >= 0)
        record.last.copy_from(stretch, last[moved], moved, 0)
        record.ends[stretch.runs[moved]] = steps[last[moved]]
        self._keep(stretch)

    def _status_at_end(self, stretch: Stretch, live: Array) -> Array:
        step, status = int(stretch.steps[-1]), np.full(len(live), RUNNING)
        if is_review(step) and not self.convoy.has_refused:
            status[np.searchsorted(live, self.convoy.live)] = self._review(step, stretch, live)
        if step == self.settings.max_steps:
            status[status == RUNNING] = MAX_STEPS
        return status

    def _review(self, step: int, stretch: Stretch, live: Array) -> Any:
        previous, w = stretch.iterates[-2:].reshape(2, *self.start.shape, -1)
        recent = slice(-REVIEW_EVERY // 2, None)
        seen = previous, w.copy(), stretch.variance[recent], stretch.residual[recent]
        given: Any = (Runs(values, self.convoy, live) for values in seen)
        previous, w, variances, residuals = given
        if self.rule.review(step, w, variances, residuals).data.all():
            return RUNNING
        return self.rule.status_without_progress(step, previous, residuals[-1]).data

    def _keep(self, stretch: Stretch) -> None:
        steps, is_mark = (
            stretch.steps,
            MARKS[np.searchsorted(MARKS, stretch.steps)] == stretch.steps,
        )
        if steps[-1] > self.record.in_full_until:
            parts = [stretch.of_steps(is_mark | (steps <= self.record.in_full_until))]
        elif self.every_step or self.start.ndim == 2 or is_mark.all():
            parts = [stretch]
        else:
            # An iterate's residual is at most about its angle, so where all the residuals are
            # large the judge will find no step that agrees, and the last will tell it as much.
            lowest = np.fmin.reduce(stretch.residual, axis=0)
            may_agree = lowest <= 3 * self.settings.agree_within_rad
            may_agree |= self.record.status[stretch.runs] != RUNNING
            is_mark[-1] = True
            parts = [stretch.of_runs(may_agree), stretch.of_steps(is_mark).of_runs(~may_agree)]
        for part in parts:
            if part.variance.size:
                self.record.stretches.append(part)
                self.numbers_kept += part.iterates.size + 2 * part.variance.size


def _end_of_stretch(first: int, runs: int) -> int:
    """Short at first, or while many runs could overshoot. Each review falls on the end of one."""
    if first <= REVIEW_EVERY:
        return max(4, 2 * (first - 1))
    length = REVIEW_EVERY // 2 if runs > 500 else REVIEW_EVERY
    return (first // length + 1) * length


def _measure(S: Array, iterates: Array) -> tuple[Array, Array]:
    """`loop.measure` for iterates of shape (steps, d, runs)."""
    squared_length = np.einsum("mdr,mdr->mr", iterates, iterates)
    squared_length[(squared_length <= SHORTEST**2) | (squared_length == np.inf)] = np.nan
    if len(S) <= 12:
        images = np.einsum("ijr,mjr->mir", S, iterates)
    else:  # from here on BLAS wins, although it needs the runs first
        images = (np.ascontiguousarray(S.T) @ np.ascontiguousarray(iterates.T)).T.copy()
    variance = np.einsum("mdr,mdr->mr", iterates, images) / squared_length
    images /= variance[:, np.newaxis]
    images -= iterates
    return variance, np.sqrt(np.einsum("mdr,mdr->mr", images, images) / squared_length)


def _measure_blocks(S: Array, iterates: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
    convoy = Convoy(S.shape[-1])
    variance, residual = np.empty((2, len(iterates), S.shape[-1]))
    for row, flat in enumerate(iterates):
        W: Any = Runs(flat.reshape(*shape, -1), convoy)
        total, worst = measure_block(Runs(S, convoy), W)  # type: ignore[arg-type]
        variance[row], residual[row] = total.data, worst.data
    return variance, residual


def _matches_lone_runs(searches: Sequence[Search], record: Record, paths: dict[int, Path]) -> bool:
    """Hidden state, such as `np.random` or a global, does not announce itself. So try some runs.

    A run that wanders magnifies its rounding errors, so only one that converged is followed far.
    """
    finished = np.flatnonzero(record.status != RUNNING)
    if not len(finished):
        return True
    last = int(finished[-1])
    paths[last] = first_steps(searches[last], FIRST_STEPS)
    converged = np.flatnonzero(record.status == CONVERGED)
    if len(converged):
        typical = converged[np.argsort(record.ends[converged])[len(converged) // 2]]
        paths[typical] = first_steps(searches[typical], int(record.ends[typical]))

    tolerance = 1e-4 if searches[0].run.settings.by_differences else 1e-7
    for place, path in paths.items():
        alone = {row[0]: row[1].ravel() for row in path.rows if row[0] <= record.ends[place]}
        for step, w in _iterates_of(record, place):
            if step in alone and not _is_close(w, alone[step], tolerance):
                return False
    return True


def _iterates_of(record: Record, place: int) -> Iterator[tuple[int, Array]]:
    """The last of each stretch that is not past the run's end, and all of the first steps."""
    for stretch in record.stretches:
        for column in np.flatnonzero(stretch.runs == place):
            rows = np.flatnonzero(stretch.steps <= record.ends[place])
            for row in rows if stretch.steps[0] <= FIRST_STEPS else rows[-1:]:
                yield int(stretch.steps[row]), stretch.iterates[row, :, column]


def _is_close(a: Array, b: Array, tolerance: float) -> bool:
    return not np.abs(a - b).max() > tolerance * np.abs(b).max()
