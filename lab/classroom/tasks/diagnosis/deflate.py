"""What a wrong deflation does to S, where it is no named mistake."""

import numpy as np

from lab.classroom.marking.findings import Finding
from lab.classroom.tasks.comparing import matches, multiple
from lab.classroom.tasks.task import Trial, smallest

HINT = "Your result should send w to zero, and treat the other eigenvectors just as S does."


def diagnose(trials: list[Trial]) -> list[Finding]:
    shown = smallest([t for t in trials if not matches(t.got, t.case.right.value)])
    return [Finding("wrong_deflation", f"Your deflation {_fault(shown)}.", HINT, shown.example())]


def _fault(trial: Trial) -> str:
    S, w, got = trial["S"], trial["w"], trial.got
    variance = w @ S @ w
    if got.shape != S.shape or not np.isfinite(got).all():
        return "is no matrix of finite numbers"
    if amount := multiple(S - got, np.outer(w, w)):
        change = f"removes {amount:.4g}" if amount > 0 else f"adds {-amount:.4g}"
        return f"{change} along w, where the variance to remove is {variance:.4g}"
    if multiple(S - got, np.eye(len(S))):
        return "lowers the variance in every direction, and not only along w"
    if not matches(got, got.T):
        return "is not symmetric, as a covariance matrix must be: check how NumPy broadcasts w"
    if abs(w @ got @ w) > 1e-4 * variance:
        return f"leaves a variance of {w @ got @ w:.4g} along w"
    return "also changes the other components"
