"""The evidence on a run that went wrong, and the reason that is drawn from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

type Remedy = Mapping[str, Any]  # keywords of `lab.solve` and their new values; None leaves one out


@dataclass(frozen=True)
class Reason:
    """A cause, in whole sentences. Advice is data, so that a test can follow it."""

    cause: str
    remedy: Remedy = field(default_factory=dict)


@dataclass(slots=True)
class Evidence:
    """What is known about one component of one run. Angles are in radians; NaN is unknown."""

    component: int  # counted from 1
    status: str
    agrees: bool
    message: str  # what the loop saw, if the run ended oddly
    steps: int
    error: float  # the angle to the SVD
    start_error: float
    inherited_error: float  # the largest error among the earlier components
    late_fall: float  # the error in the last quarter of the steps, over that in the middle half
    is_falling: bool  # whether that is a steady fall
    is_erratic: bool  # whether it was going up and down
    is_receding: bool  # whether it rose throughout, in short steps
    is_quiet: bool  # whether its last steps each turned it by far less than its error
    residual: float
    start_residual: float
    start_variance: float  # as a share of the eigenvalue
    length: float  # of the last iterate
    growth: float  # the last iterate's length over the first's
    rival: int  # the component that was found instead, or 0
    eigenvalue: float  # in working units
    share_of_top: float  # the eigenvalue over λ₁
    gap: float  # to the next eigenvalue, as a share of this one
    rate: float  # theory's
    predicted_steps: float
    measured_rate: float
    stable_below: float  # theory's largest stable step size
    flaw_in_objective: str  # why a user's objective is not least at this component, if it is not
    rate_if: Callable[[Remedy], float]  # theory's rate, had these options been changed
