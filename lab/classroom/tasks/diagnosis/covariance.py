"""The covariance matrix. A wrong one is matched against every mix of the usual slips."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from lab.classroom.marking.findings import ALREADY_COUNTED, Finding
from lab.classroom.marking.isolation import Probe
from lab.classroom.tasks.comparing import matches, multiple
from lab.classroom.tasks.inputs import LARGE, MOVED, PLAIN, RESCALED, cloud, clouds
from lab.classroom.tasks.task import Trial, divisor_name
from lab.core.arrays import Array

type Step = Callable[[Array], Array]
GRAND_MEAN = "grand mean"  # not a tag: this one slip earns two


def centred(X: Array) -> Array:
    return np.asarray(X - X.mean(axis=0))


CENTRINGS: list[tuple[str, Step]] = [
    ("", centred),
    ("no_centring", lambda X: X),
    ("wrong_axis", lambda X: X - X.mean(axis=1, keepdims=True)),
    (GRAND_MEAN, lambda X: X - X.mean()),
    ("wrong_axis", lambda X: X - X.mean(axis=1)),  # these two run only on square data
    ("wrong_axis", lambda X: X - X.mean(axis=0)[:, None]),
    ("no_centring", lambda X: X + X.mean(axis=0)),
    ("no_centring", lambda X: X - X.sum(axis=0)),
    ("no_centring", lambda X: X - X[0]),
    ("no_centring", lambda X: X - X.min(axis=0)),
    ("no_centring", lambda X: X - np.median(X, axis=0)),
    ("no_centring", lambda X: X - X[:, 0].mean()),
    ("wrong_divisor", lambda X: X - X.sum(axis=0) / (len(X) - 1)),
    ("wrong_axis", lambda X: X - X.sum(axis=0) / X.shape[1]),
]
SPREADS: list[tuple[str, Step]] = [
    ("", lambda X: np.ones(1)),
    ("standardised", lambda X: X.std(axis=0)),
    ("standardised", lambda X: X.std(axis=0, ddof=1)),
    ("standardised", lambda X: X.var(axis=0)),
    ("standardised", lambda X: X.var(axis=0, ddof=1)),
    ("standardised", lambda X: X.std(keepdims=True)),
    ("standardised", lambda X: np.ptp(X, axis=0)),
    ("standardised", lambda X: np.linalg.norm(X, axis=0)),
    ("standardised", lambda X: np.abs(X).max(axis=0)),
    ("standardised", lambda X: np.linalg.norm(X, axis=1, keepdims=True)),
]
# The rows that a faulty sum may visit.
PARTIAL_SUMS: list[Step] = [
    lambda X: X[1:],
    lambda X: X[:-1],
    lambda X: X[-1:],  # `=` in a loop, where `+=` was meant
    lambda X: X[: X.shape[1]],
]
ADVICE = {
    "no_centring": (
        "Your covariance is not centred on the mean of the data.",
        "Subtract from each column its own mean. The columns that result should have mean 0.",
    ),
    "wrong_axis": (
        "Your covariance takes a mean or a product along the wrong axis, or along both: the rows "
        "are observations, and the columns are variables.",
        "Print each shape for a 4 × 3 input. There is one mean for each variable, and one row "
        "and column of the result.",
    ),
    "standardised": (
        "Your covariance rescales the variables, as a correlation matrix does.",
        "A covariance keeps the data's units: doubling X should make it four times as large.",
    ),
    "incomplete_matrix": (
        "Your covariance leaves out some of its entries.",
        "Every pair of variables has one, a variable with itself too, and S[i, j] = S[j, i].",
    ),
    "rows_left_out": (
        "Your sum of products leaves out some of the observations.",
        "Print the rows that your loop visits, and check that it adds to the sum each time.",
    ),
    "signs_lost": (
        "Your covariance is never negative.",
        "When one variable falls as the other rises, their covariance is below zero.",
    ),
    "elementwise_product": (
        "Your covariance multiplies entry by entry, where it needs the matrix product.",
        "`*` and `**` work on each entry. `@` sums the products over the rows.",
    ),
    "wrong_divisor": (
        "Your covariance does not divide by {divisor}, where n is the number of rows.",
        "Divide one of your entries by the right one, and compare that with the number of rows.",
    ),
}


def judging(ddof: int) -> dict[str, Any]:
    return {
        "diagnose": partial(diagnose, ddof=ddof),
        "explain_crash": explain_crash,
        "hint": "Work out one entry by hand, and print each stage of your code beside it.",
    }


def probes(rng: np.random.Generator) -> list[Probe]:
    inputs = clouds(rng) | {
        "this square input": cloud(rng, 3, 3),
        "this 5 × 5 input": cloud(rng, 5, 5),
        "this input of two variables": cloud(rng, 7, 2),
        "this input with more columns than rows": cloud(rng, 4, 6),
    }
    return [Probe(label, {"X": X}, may_refuse=len(X) <= X.shape[1]) for label, X in inputs.items()]


def covariance(X: Array, ddof: int = 1) -> Array:
    return np.cov(X.T, ddof=ddof)


def diagnose(trials: list[Trial], ddof: int) -> list[Finding]:
    tags = _simplest(trials, ddof) or _symptoms(trials) or _transposed_at_times(trials, ddof)
    shown = next(trial for trial in trials if not matches(trial.got, trial.case.right.value))
    consequences = []
    if GRAND_MEAN in tags:
        tags.add("wrong_axis")
        what = "You subtract one mean of all the entries, so no variable is centred on its own."
        hint = "After centring, each column should have mean 0. Print the means of yours."
        consequences.append(Finding("no_centring", what, hint, extent=ALREADY_COUNTED))
    return [
        Finding(tag, what.format(divisor=divisor_name(ddof)), hint, shown.example())
        for tag, (what, hint) in ADVICE.items()
        if tag in tags
    ] + consequences


def explain_crash(trials: list[Trial]) -> list[Finding]:
    """Code that runs on squares of two sizes, and not on a tall table, needs n to equal d."""
    squares = [trial for trial in trials if len(trial["X"]) == trial["X"].shape[1]]
    if not trials[0].reply.error or any(trial.reply.error for trial in squares):
        return []
    tag = "elementwise_product" if all(map(_is_elementwise, squares)) else "wrong_axis"
    return [Finding(tag, "It runs on square data: rows and columns are confused.", ADVICE[tag][1])]


def _simplest(trials: list[Trial], ddof: int) -> set[str]:
    return min([*_explanations(trials, ddof), *_single_slips(trials, ddof)], key=len, default=set())


def _transposed_at_times(trials: list[Trial], ddof: int) -> set[str]:
    """Code that guesses from the shape which way the table lies fits no single recipe."""
    upright = [trial for trial in trials if not multiple(trial.got, covariance(trial["X"].T))]
    return {"wrong_axis"} | _simplest(upright, ddof) if 0 < len(upright) < len(trials) else set()


def _explanations(trials: list[Trial], ddof: int) -> Iterator[set[str]]:
    """The tags of each wrong recipe that gives the student's result on every input."""
    either = (False, True)
    recipes = itertools.product(CENTRINGS, SPREADS, either, either, either)
    for (centring, centre), (scaling, spread), transposed, outer, spread_first in recipes:
        divisors = []
        for trial in trials:
            X = trial["X"].T if transposed else trial["X"]
            try:
                Z = centre(X) / spread(X if spread_first else centre(X))
            except ValueError:
                break
            if not (factor := multiple(trial.got, Z @ Z.T if outer else Z.T @ Z)):
                break
            divisors.append(1 / factor)
        else:
            tags = {centring, scaling, "wrong_axis" if transposed != outer else ""}
            if transposed and outer:  # the right product, of data centred the other way
                tags = {"no_centring" if centring == "no_centring" else "wrong_axis", scaling}
            verdict = _judge_divisors(trials, divisors, ddof, transposed != outer, bool(scaling))
            if verdict is not None:
                yield (tags | {verdict}) - {""}


def _single_slips(trials: list[Trial], ddof: int) -> Iterator[set[str]]:
    """Those that are not looked for in a mix with others."""
    tables = [trial["X"] for trial in trials]

    def come_from(factors: Iterable[Array]) -> bool:
        return all(multiple(t.got, Z.T @ Z) for t, Z in zip(trials, factors, strict=True))

    for rows in PARTIAL_SUMS:
        if come_from(map(rows, map(centred, tables))) or come_from(map(centred, map(rows, tables))):
            yield {"rows_left_out"}
    if come_from(np.abs(centred(X)) for X in tables):
        yield {"signs_lost"}
    if all(map(_has_gaps, trials)):
        yield {"incomplete_matrix"}
    for tag, recipe in _WHOLE_RECIPES:
        if all(matches(trial.got, recipe(trial["X"], ddof)) for trial in trials):
            yield {tag}


def _judge_divisors(
    trials: list[Trial], divisors: list[float], ddof: int, transposed: bool, scaled: bool
) -> str | None:
    """The tag that the divisors earn, if any. None if they do not follow from the shape alone."""
    shapes = np.array([trial["X"].shape for trial in trials])
    by_shape = dict(zip(map(tuple, shapes), divisors, strict=True))
    if not np.allclose(divisors, [by_shape[tuple(shape)] for shape in shapes], rtol=1e-4, atol=0):
        return None
    counts = shapes.T if transposed else shapes.T[:1]
    fair = [count - ddof for count in counts] + ([np.ones(1)] if scaled else [])
    if any(np.allclose(divisors, each, rtol=1e-4) for each in fair):
        return ""
    return "wrong_divisor" if min(divisors) > 0 else None


def _symptoms(trials: list[Trial]) -> set[str]:
    """Where no recipe fits, what the results themselves show."""
    if all(map(_is_elementwise, trials)):
        return {"elementwise_product"}
    if all(trial.got.shape == (len(trial["X"]),) * 2 for trial in trials):
        return {"wrong_axis"}
    if any(trial.got.shape != trial.case.right.value.shape for trial in trials):
        return set()
    return {"wrong_divisor"} if all(map(_mixes_divisors, trials)) else _broken_laws(trials)


def _broken_laws(trials: list[Trial]) -> set[str]:
    """A covariance stays put when the data is moved, and grows with the square of its units."""
    got = {trial.probe.label: trial.got for trial in trials}
    if not got.keys() >= {PLAIN, RESCALED, MOVED}:
        return set()
    stays_put = matches(got[MOVED], got[PLAIN])
    if not stays_put and matches(got[RESCALED], got[PLAIN] * LARGE**2):
        return {"no_centring"}
    varies = len({trial.got[0, 1] for trial in trials}) > 1
    if stays_put and varies and matches(got[RESCALED], got[PLAIN], 1e-3):
        return {"standardised"}
    return set()


def _mixes_divisors(trial: Trial) -> bool:
    by_n, by_one_less = (np.isclose(trial.got, covariance(trial["X"], k), atol=0) for k in (0, 1))
    return bool((by_n | by_one_less).all())


def _has_gaps(trial: Trial) -> bool:
    """Whether the entries that are not zero are right, up to the divisor."""
    S = covariance(trial["X"])
    if trial.got.shape != S.shape or np.count_nonzero(trial.got) >= np.count_nonzero(S):
        return False
    return bool(multiple(trial.got, S * (trial.got != 0)))


def _is_elementwise(trial: Trial) -> bool:
    Z = centred(trial["X"])
    factors = [Z, Z.T] if len(Z) == len(Z.T) else [Z]
    return any(multiple(trial.got, Z * factor) for factor in factors)


def _one_pass(X: Array, divisor: int, weight: float) -> Array:
    return np.asarray(X.T @ X / divisor - weight * np.outer(X.mean(axis=0), X.mean(axis=0)))


_WHOLE_RECIPES: list[tuple[str, Callable[[Array, int], Array]]] = [
    ("wrong_divisor", lambda X, ddof: _one_pass(X, len(X) - 1, 1)),
    ("no_centring", lambda X, ddof: _one_pass(X, len(X) - ddof, 1 / (len(X) - ddof))),
]
