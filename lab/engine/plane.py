"""The geometry of two variables: what can be drawn on paper and worked out by hand."""

from dataclasses import dataclass, replace

import numpy as np

from lab.core.arrays import EPS, Array, Columns
from lab.core.directions import complete_basis, fix_signs, unit
from lab.core.errors import InputError
from lab.core.problem import Problem

FAIR_SHARE = 0.85


@dataclass(frozen=True)
class Line:
    """A line through the mean, and the residuals whose squares it minimises."""

    name: str
    residuals: str  # "vertical", "perpendicular" or "horizontal"
    direction: Array  # a unit vector
    feet: Array  # (n, 2): where each point's residual meets the line
    error: float  # the sum of squared residuals over the divisor

    @property
    def slope(self) -> float:
        run, rise = self.direction.tolist()
        return float(rise / run) if run else np.inf


@dataclass(frozen=True)
class Step:
    """One line of the hand calculation."""

    title: str
    formula: str
    values: dict[str, float]
    percentages: bool = False  # the values are shares, best read as percentages


class Plane:
    """A two-variable problem and its first component, in the units that a figure shows.

    Those are the data's units, or standard deviations from the mean when standardising.
    """

    def __init__(self, problem: Problem, components: Array) -> None:
        if problem.d != 2:
            raise InputError(f"This needs exactly two variables, and the data has {problem.d}.")
        self.problem = problem
        self.centred: Array = problem.centred * problem.unit
        self.points: Array = self.centred if problem.scale else problem.X.astype(float)
        self.mean: Array = np.zeros(2) if problem.scale else problem.mean
        self.covariance = problem.in_data_units(problem.covariance)
        self.trace = float(np.trace(self.covariance))
        self.components = fix_signs(complete_basis(components[:1], 2))
        self.scores: Array = self.centred @ self.components.T

        variances = self._mean_squares(self.scores)
        # Points on a line still scatter about it by rounding, which is no variance.
        self.variances = np.where(variances > (8 * EPS) ** 2 * self.trace, variances, 0.0)
        self.scores[:, self.variances == 0] = 0
        self.spreads: Array = np.sqrt(self.variances)
        self.shares: Array = self.variances / self.variances.sum()

    @property
    def lost_variance(self) -> float:
        """The share of the variance that keeping only PC1 gives up."""
        return float(self.shares[1])

    @property
    def lost_spread(self) -> float:
        """The spread across PC1 over the spread along it: what the eye sees as lost."""
        return float(self.spreads[1] / self.spreads[0])

    @property
    def fair(self) -> bool:
        return bool(self.shares[0] > FAIR_SHARE)

    @property
    def tied(self) -> bool:
        """Whether every direction has the same variance, so that PC1 is not unique."""
        return bool(self.shares[0] - self.shares[1] < 1e-12)

    @property
    def verdict(self) -> str:
        judgement, side = ("fair", "above") if self.fair else ("not fair", "not above")
        return (
            f"A one-dimensional summary is {judgement}: PC1 keeps {self.shares[0]:.2%} of the "
            f"variance, {side} {FAIR_SHARE:.0%}, and the spread across it is "
            f"{self.lost_spread:.2%} of the spread along it."
        )

    def along(self, direction: Array, name: str = "PC1") -> Line:
        """The line through the mean in any direction, with each point's perpendicular foot."""
        direction = unit(direction)
        return self._line(name, "perpendicular", direction, self.centred @ direction)

    def lines(self) -> list[Line]:
        """y on x, PC1, and x on y. There is no regression on a constant variable."""
        x, y = self.problem.names
        lines = [self.along(self.components[0])]
        if np.ptp(self.points[:, 0]) and self.covariance[0, 0]:
            lines.insert(0, self._regression(f"{y} on {x}", "vertical", predictor=0))
        if np.ptp(self.points[:, 1]) and self.covariance[1, 1]:
            lines.append(self._regression(f"{x} on {y}", "horizontal", predictor=1))
        return lines

    def ellipse(self, deviations: float = 2, count: int = 97) -> Array:
        """A closed outline, so many standard deviations from the mean in every direction."""
        circle = directions_at(np.linspace(0, 360, count))
        return np.asarray(self.mean + (deviations * self.spreads * circle) @ self.components)

    def sweep(self, degrees: Array | None = None) -> Columns:
        """The projected variance and the reconstruction error of each direction.

        `slope` is the variance's derivative per radian, which is zero only at an eigenvector.
        """
        degrees = np.linspace(0, 180, 181) if degrees is None else np.asarray(degrees, float)
        along, across = directions_at(degrees), directions_at(degrees + 90)
        S = self.covariance
        return {
            "angle_deg": degrees,
            "variance": np.maximum(np.sum(along @ S * along, axis=1), 0),
            "error": np.maximum(np.sum(across @ S * across, axis=1), 0),
            "slope": 2 * np.sum(along @ S * across, axis=1),
        }

    def steps(self) -> list[Step]:
        """The hand calculation, from the mean to what a one-dimensional summary loses."""
        problem = self.problem
        (xx, xy), (_, yy) = self.covariance.tolist()
        first, second = self.variances.tolist()
        determinant = first * second  # S_xx·S_yy − S_xy² would cancel for a thin cloud
        if not np.isfinite(determinant) or (second > 0 and determinant < 1e-300):
            raise InputError("The determinant of S does not fit in a float64. Rescale the data.")

        def step(title: str, formula: str, names: str, values: Array | list[float]) -> Step:
            return Step(title, formula, dict(zip(names.split(), map(float, values), strict=True)))

        def share(title: str, formula: str, names: str, values: Array | list[float]) -> Step:
            return replace(step(title, formula, names, values), percentages=True)

        steps = [step("Mean", "Σx / n and Σy / n", "mean_x mean_y", problem.mean)]
        if problem.scale:
            deviations = np.where(problem.constant, 0, problem.scales)
            steps.append(step("Standardise", "divide by the deviations", "sd_x sd_y", deviations))
        products = f"Σ centred products / {problem.divisor}"
        return [
            *steps,
            step("Matrix S", products, "S_xx S_xy S_yy", [xx, xy, yy]),
            step("Trace", "S_xx + S_yy", "tr", [self.trace]),
            step("Determinant", "S_xx·S_yy − S_xy²", "det", [determinant]),
            step("Eigenvalues", "(tr ± √(tr² − 4·det)) / 2", "λ₁ λ₂", self.variances),
            share("Shares", "λ / tr", "PC1 PC2", self.shares),
            step("First direction", "(S − λ₁I)w = 0, ‖w‖ = 1", "w_x w_y", self.components[0]),
            step("Second direction", "at right angles to the first", "v_x v_y", self.components[1]),
            step("Scores of point 1", "(point − mean) · direction", "PC1 PC2", self.scores[0]),
            share("Lost variance", "λ₂ / tr", "share", [self.lost_variance]),
            share("Lost spread", "√(λ₂ / λ₁)", "ratio", [self.lost_spread]),
        ]

    def _regression(self, name: str, residuals: str, predictor: int) -> Line:
        direction = unit(self.covariance[predictor])  # (S_xx, S_xy) has the slope S_xy / S_xx
        distances = self.centred[:, predictor] / direction[predictor]
        return self._line(name, residuals, direction, distances)

    def _line(self, name: str, residuals: str, direction: Array, distances: Array) -> Line:
        offsets = np.outer(distances, direction)
        error = float(self._mean_squares(self.centred - offsets).sum())
        return Line(name, residuals, direction, self.mean + offsets, error)

    def _mean_squares(self, columns: Array) -> Array:
        return np.asarray(np.sum(columns**2 / self.problem.divisor, axis=0))


def directions_at(degrees: Array | float) -> Array:
    """Unit vectors at these angles from the first axis."""
    radians = np.radians(degrees)
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)
