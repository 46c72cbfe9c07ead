"""The first component from a library routine, whose output is easy to index wrongly."""

import numpy as np

from lab.classroom.marking.findings import Finding
from lab.classroom.marking.isolation import Probe
from lab.classroom.marking.task import (
    Task,
    Trial,
    correlation_axis,
    covariance_probes,
    matches,
    rotation,
    unexplained,
    with_spectrum,
)
from lab.core.arrays import Array
from lab.core.directions import angle_between, fix_signs, unit

WITHIN = 1e-4
ADVICE = {
    "row_for_column": (
        "You index the rows of the eigenvector matrix, where each eigenvector is a column.",
        "Test your vector: S @ v should be a multiple of v. Two variables can hide this slip.",
    ),
    "smallest_component": (
        "You pick the eigenvector of a lesser eigenvalue, and not that of the largest.",
        "Print the eigenvalues. In what order, if any, does your routine promise to return them?",
    ),
    "standardised": (
        "You return the first component of the correlation matrix, and not that of S.",
        "Use S as it is given.",
    ),
    "wrong_matrix": (
        "You treat S as data, and return the first component of the covariance of S.",
        "S is a covariance matrix already. Use it as it is given.",
    ),
    "not_normalised": (
        "Your vector does not have length 1.",
        "Print np.linalg.norm of your result. Only the direction should come from S.",
    ),
}


def leading_eigenvector(S: Array) -> Array:
    values, vectors = np.linalg.eigh(S)
    return np.asarray(vectors[:, np.argmax(values)])


def probes(rng: np.random.Generator) -> list[Probe]:
    matrices = covariance_probes(rng)
    # np.linalg.eig sorts nothing, yet mostly puts the largest first. Find a case where it does not.
    for _ in range(200):
        S = np.round(with_spectrum(rotation(rng, 3), [9, 5, 1]), 2)
        if np.argmax(np.linalg.eig(S)[0]) == 1:
            break
    matrices.append(("this matrix", S))
    return [Probe(label, {"S": S}) for label, S in matrices]


def diagnose(trials: list[Trial], ddof: int) -> list[Finding]:
    slips = [(trial, _direction_slips(trial)) for trial in trials]
    wrong = [trial for trial, tags in slips if tags != set()]
    known = [tags for _, tags in slips if tags]
    shown: dict[str, Trial] = {}
    findings = []
    if len(known) < len(wrong):
        hint = "Return one vector v, for which S @ v is v times the largest eigenvalue."
        findings.append(unexplained(wrong, len(trials), _expected(wrong[0]), hint))
    elif known:
        # With rows, a slip must show on every input: one alone could be a coincidence of order.
        tags = set.intersection(*known) or set.union(*known)
        shown = {tag: next(t for t, found in slips if found and tag in found) for tag in tags}
    for trial, found in slips:
        if found is not None and abs(np.linalg.norm(trial.got) - 1) > WITHIN:
            shown.setdefault("not_normalised", trial)
    return findings + [
        Finding(tag, what, hint, shown[tag].example(_expected(shown[tag])))
        for tag, (what, hint) in ADVICE.items()
        if tag in shown
    ]


def _expected(trial: Trial) -> Array:
    return fix_signs(leading_eigenvector(trial["S"]))


def _direction_slips(trial: Trial) -> set[str] | None:
    """No tags for the right direction, and None for a wrong one that has no known cause."""
    S = trial["S"]
    if trial.got.shape != (len(S),):
        return None
    vectors = np.linalg.eigh(S)[1]  # columns, by rising eigenvalue
    angles = angle_between(trial.got, vectors.T)
    if angles[-1] < WITHIN:
        return set()
    if angles.min() < WITHIN:
        return {"smallest_component"}
    if angle_between(trial.got, correlation_axis(S)) < WITHIN:
        return {"standardised"}
    if angle_between(trial.got, leading_eigenvector(np.cov(S))) < WITHIN:
        return {"wrong_matrix"}

    # Routines differ in the order and signs of their columns, so compare sizes only.
    sizes, table = np.abs(unit(trial.got)), np.abs(vectors)
    if matches(sizes, table[0]) or matches(sizes, table[-1, ::-1]):
        return {"row_for_column", "smallest_component"}
    if any(matches(sizes, column) for column in table.T):
        return None  # only the signs are wrong
    if any(matches(np.sort(sizes), np.sort(line)) for line in (*table, *table.T)):
        return {"row_for_column"}
    return None


LEADING_EIGENVECTOR = Task(
    leading_eigenvector,
    order=2,
    requirements=[
        "Return the eigenvector of the largest eigenvalue of the covariance matrix S.",
        "Use a library routine. The vector has length 1, and either sign will do.",
        "S may have any size. Leave it unchanged.",
    ],
    probes=probes,
    diagnose=diagnose,
)
