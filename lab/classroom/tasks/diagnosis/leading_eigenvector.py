"""Which vector a wrong `leading_eigenvector` gives. Routines differ in order and sign, so no one
wrong version would catch these."""

import numpy as np

from lab.classroom.marking.findings import ALREADY_COUNTED, Finding
from lab.classroom.marking.isolation import Probe
from lab.classroom.tasks.comparing import matches, multiple
from lab.classroom.tasks.inputs import MISLEADING, OPPOSED, matrices, rotation, with_spectrum
from lab.classroom.tasks.task import Trial, smallest
from lab.core.arrays import Array
from lab.core.directions import angle_between, unit

WITHIN = 1e-4
ORDINARY, CLOSE, STRUCTURE = "ordinary", "close", "structure"
REORDERED = "reordered"  # not a tag: it is a second way to earn row_for_column
ADVICE = {
    REORDERED: (
        "Your vector has the entries of an eigenvector, but in another order.",
        "Reverse or sort the eigenvectors as whole columns. Look at the `axis` that you give.",
    ),
    "swapped_results": (
        "You take the eigenvalues for the eigenvectors.",
        "`eig` and `eigh` return the values first and the vectors second. Print both shapes.",
    ),
    "row_for_column": (
        "You confuse the rows and the columns of the matrix of eigenvectors.",
        "`eig` and `eigh` give them as columns, and the Vt of `svd` as rows. Test your vector: "
        "S @ v should be a multiple of v. Two variables can hide this slip.",
    ),
    "smallest_component": (
        "You pick the eigenvector of a lesser eigenvalue, and not that of the largest.",
        "Print the eigenvalues. In what order, if any, does your routine promise to return them?",
    ),
    "stops_early": (
        "You iterate, and stop while the vector still leans towards the second component.",
        "The closer the two largest eigenvalues, the more steps it takes. Use a library routine.",
    ),
    "fixed_start": (
        "You iterate from a fixed start, and miss a first component at right angles to it.",
        "No step adds a part that the start lacks. Use a library routine.",
    ),
    "not_normalised": (
        "Your vector does not have length 1.",
        "Print np.linalg.norm of your result. Only the direction should come from S.",
    ),
}


def probes(rng: np.random.Generator) -> list[Probe]:
    # np.linalg.eig sorts nothing, yet mostly puts the largest first. Find a case where it does not.
    for _ in range(200):
        unsorted = np.round(with_spectrum(rotation(rng, 3), [9, 5, 1]), 2)
        if np.argmax(np.linalg.eig(unsorted)[0]) == 1:
            break
    ordinary = matrices(rng) | {"this matrix": unsorted}
    close = with_spectrum(rotation(rng, 4), [4, 3.98, 1, 0.5])
    return [
        *(Probe(label, {"S": S}, ORDINARY) for label, S in ordinary.items()),
        Probe("this matrix with λ₂/λ₁ = 0.995", {"S": close}, CLOSE),
        Probe("this 2 × 2 matrix", {"S": OPPOSED}, STRUCTURE),
        Probe("this matrix with zeros", {"S": MISLEADING}, STRUCTURE),
    ]


def diagnose(trials: list[Trial]) -> list[Finding]:
    shown = _swapped(trials) or _misindexed(trials) or _iterated(trials)
    # A wrong way to normalise, as by the sum of the entries, may divide by zero on some input.
    finite = [trial for trial in trials if np.isfinite(trial.got).all()] or trials
    is_a_direction = bool(shown) or all(_angle(trial) < WITHIN for trial in finite)
    stretched = [trial for trial in finite if abs(np.linalg.norm(trial.got) - 1) > WITHIN]
    if is_a_direction and stretched and "swapped_results" not in shown:
        shown["not_normalised"] = smallest(stretched)
    return [
        Finding("row_for_column" if tag == REORDERED else tag, what, hint, shown[tag].example())
        for tag, (what, hint) in ADVICE.items()
        if tag in shown
    ]


def explain_crash(trials: list[Trial]) -> list[Finding]:
    failed = [trial for trial in trials if trial.reply.error]
    if not all("array is 1-dimensional, but 2 were indexed" in t.reply.message for t in failed):
        return []
    what = "You take a column of what is only a vector, as the eigenvalues are."
    return [Finding("swapped_results", what, ADVICE["swapped_results"][1], extent=ALREADY_COUNTED)]


def _axes(trial: Trial) -> Array:
    """The components as rows, the first on top."""
    return np.asarray(np.linalg.eigh(trial["S"])[1].T[::-1])


def _angle(trial: Trial, component: int = 0) -> float:
    is_vector = trial.got.shape == (len(trial["S"]),)
    return float(angle_between(trial.got, _axes(trial)[component])) if is_vector else np.nan


def _swapped(trials: list[Trial]) -> dict[str, Trial]:
    def gives_eigenvalues(trial: Trial) -> bool:
        values = np.linalg.eigvalsh(trial["S"])
        if trial.got.ndim == 0:
            return any(matches(trial.got, value) for value in values)
        return trial.got.ndim == 1 and bool(multiple(np.sort(trial.got), values))

    return {"swapped_results": trials[0]} if all(map(gives_eigenvalues, trials)) else {}


def _misindexed(trials: list[Trial]) -> dict[str, Trial]:
    wrong = [t for t in trials if t.probe.purpose != STRUCTURE and not _angle(t) < WITHIN]
    slips = [_indexing_slips(trial) for trial in wrong]
    if not any(trial.probe.purpose == ORDINARY for trial in wrong) or not all(slips):
        return {}
    # With rows, a slip must show on every input: one alone could be a coincidence of order.
    tags = set.intersection(*slips) or set.union(*slips)
    pairs = list(zip(wrong, slips, strict=True))
    return {tag: smallest([trial for trial, found in pairs if tag in found]) for tag in tags}


def _indexing_slips(trial: Trial) -> set[str]:
    if np.isnan(_angle(trial)):
        return set()
    if angle_between(trial.got, _axes(trial)).min() < WITHIN:
        return {"smallest_component"}
    # Routines differ in the order and signs of their columns, so compare sizes only.
    sizes, table = np.abs(unit(trial.got)), np.abs(np.linalg.eigh(trial["S"])[1])
    if matches(sizes, table[0]) or matches(sizes, table[-1, ::-1]):
        return {"row_for_column", "smallest_component"}
    if any(matches(sizes, column) for column in table.T):
        return set()  # only the signs are wrong
    for slip, lines in (("row_for_column", table), (REORDERED, table.T)):
        if any(matches(np.sort(sizes), np.sort(line)) for line in lines):
            return {slip}
    return set()


def _iterated(trials: list[Trial]) -> dict[str, Trial]:
    """The marks of an iteration: near on easy matrices, and off towards PC2 on the hard ones."""
    easy = [_angle(trial) for trial in trials if trial.probe.purpose == ORDINARY]
    if not easy or not np.median(easy) < 0.15:
        return {}
    shown = {}
    for trial in trials:
        if not _angle(trial) > WITHIN:
            continue
        along = np.abs(_axes(trial) @ unit(trial.got))
        if trial.probe.purpose == CLOSE and np.linalg.norm(along[2:]) < 0.1 * along[1]:
            shown["stops_early"] = trial
        if (
            trial.probe.purpose == STRUCTURE
            and along[0] < 0.9
            and np.median(easy) < 0.1 * _angle(trial)
        ):
            shown["fixed_start"] = trial
    return shown
