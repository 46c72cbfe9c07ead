"""The right answer, from an SVD of the centred data, and the angle from it to anything else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.directions import fix_signs
from lab.core.problem import Problem
from lab.solvers.svd import svd

TIE = 1e-9  # singular values this close, relative to their size, count as equal
ON_ANOTHER = 0.01  # rad: this near another eigenvector, a run has found that one


@dataclass(frozen=True)
class Reference:
    eigenvalues: Array  # in working units; wide data ends with a zero that stands for the rest
    axes: Array  # rows, of either sign
    rounding: float  # how far rounding in the data and the SVD can move √λ

    @cached_property
    def components(self) -> Array:
        return fix_signs(self.axes)

    def split(self, vectors: Array, component: int) -> tuple[Array, Array]:
        """The part of each column along this component, and its parts along the lesser ones."""
        parts = self.axes @ vectors
        if len(parts) < len(self.eigenvalues):  # what a thin SVD leaves out counts as one part
            rest = np.linalg.norm(vectors - self.axes.T @ parts, axis=0)
            parts = np.vstack([parts, rest])
        lesser = self.eigenvalues < self.eigenvalues[component] * (1 - 2 * TIE)
        return parts[component], parts[lesser]


_known: WeakKeyDictionary[Problem, Reference] = WeakKeyDictionary()


def reference_for(problem: Problem) -> Reference:
    if problem not in _known:
        eigenvalues, axes = svd(problem, problem.d)
        offset = np.abs(problem.mean / problem.scales).max()
        rounding = EPS * (4 * (max(problem.n, problem.d) * eigenvalues[0]) ** 0.5 + offset)
        if len(eigenvalues) < problem.d:
            eigenvalues = np.append(eigenvalues, 0.0)
        _known[problem] = Reference(eigenvalues, axes, rounding)
    return _known[problem]


class Target:
    """Where one component should lie, in each run: a line, or an eigenspace if eigenvalues tie."""

    @np.errstate(all="ignore")
    def __init__(self, problems: Sequence[Problem], component: int) -> None:
        places: dict[Problem, int] = {}
        which = np.array([places.setdefault(problem, len(places)) for problem in problems])
        references = [reference_for(problem) for problem in places]
        eigenvalues = np.array([reference.eigenvalues for reference in references])
        rounding = np.array([[reference.rounding] for reference in references])
        spreads = np.sqrt(eigenvalues)
        own = spreads[:, [min(component, spreads.shape[1] - 1)]]
        tied = np.abs(spreads - own) <= TIE * own + rounding

        # A thin SVD lacks some null directions, so measure those from everything else.
        null = (own <= rounding)[:, 0]
        chosen = np.where(null[:, np.newaxis], ~tied, tied)[:, : len(references[0].axes)]
        basis = np.zeros((chosen.sum(axis=1).max(), problems[0].d, len(references)))
        for place, (reference, rows) in enumerate(zip(references, chosen, strict=True)):
            axes = reference.axes[rows]
            basis[: len(axes), :, place] = axes
        size = np.where(null, problems[0].d - chosen.sum(axis=1), chosen.sum(axis=1))

        # To theory, eigenvalues tied with this one are part of the answer, and not its rivals.
        lower = np.where(tied | (spreads > own), 0, eigenvalues).max(axis=1, keepdims=True)
        rivals = np.where(tied, lower, eigenvalues)[:, component + 1 :]
        self.spectrum: Array = np.hstack([own**2, rivals]).T[:, which]  # (eigenvalues, runs)
        self.share_of_top: Array = (own[:, 0] ** 2 / eigenvalues[:, 0])[which]
        self.unique: Array = (size == 1)[which]
        self.references, self.which = references, which  # each run's place among the references
        self._problems, self._component = problems, component
        self._basis, self._null = basis.take(which, axis=2), null[which]

    def angle_to(self, found: Array) -> Array:
        """For one vector from each run, as rows."""
        return np.asarray(self.angles(found.T[np.newaxis])[0])

    def nearest_to(self, found: Array, error: Array) -> Array:
        """The number of the eigenvector nearest to each row, whose angle is `error`; or NaN."""
        nearest = np.where(np.isnan(error), np.nan, self._component + 1)
        for reference, runs in self.by_reference(np.flatnonzero(error >= np.pi / 4)):
            nearest[runs] = np.abs(found[runs] @ reference.axes.T).argmax(axis=1) + 1
        return nearest

    def rival_at(self, found: Array, error: Array) -> Array:
        """The number of the other eigenvector that each row lies on, or 0 if it lies on none."""
        rival = np.zeros(len(found), dtype=int)
        far = error > np.pi / 2 - ON_ANOTHER
        nearest = self.nearest_to(found, error)
        for number in np.unique(nearest[far]).astype(int).tolist():
            runs = np.flatnonzero(far & (nearest == number))
            other = Target([self._problems[run] for run in runs.tolist()], number - 1)
            rival[runs[other.angle_to(found[runs]) < ON_ANOTHER]] = number
        return rival

    def angles(self, vectors: Array) -> Array:
        """The angle from the target to vectors of shape (steps, d, runs)."""
        return np.asarray(np.arctan(self.tangents(vectors)))  # arccos cannot resolve 1e-8 rad

    @np.errstate(all="ignore")
    def tangents(self, vectors: Array, runs: Array | None = None) -> Array:
        """Each vector's part across the target, over its part along it."""
        basis = self._basis if runs is None else self._basis.take(runs, axis=2)
        coordinates = np.einsum("tdr,mdr->mtr", basis, vectors)
        across = np.einsum("tdr,mtr->mdr", basis, coordinates)
        across -= vectors
        tangents: Array = lengths(across) / lengths(coordinates)
        null = self._null if runs is None else self._null[runs]
        return np.where(null, 1 / tangents, tangents) if null.any() else tangents

    def by_reference(self, runs: Array) -> Iterator[tuple[Reference, Array]]:
        """These runs, in groups that have the same problem."""
        runs = runs[np.argsort(self.which[runs], kind="stable")]
        places, firsts = np.unique(self.which[runs], return_index=True)
        for place, group in zip(places, np.split(runs, firsts[1:]), strict=False):
            yield self.references[place], group


def lengths(vectors: Array) -> Array:
    """Of vectors of shape (steps, d, runs)."""
    return np.asarray(np.sqrt(np.einsum("mdr,mdr->mr", vectors, vectors)))
