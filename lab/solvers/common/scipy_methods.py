"""The methods of `scipy.optimize.minimize`."""

from typing import Annotated

from pydantic import AfterValidator

MANY = 10**9
# How many derivatives each method uses, and the options that leave the stopping to the lab.
METHODS: dict[str, tuple[int, dict[str, float]]] = {
    "Nelder-Mead": (0, {"maxfev": MANY}),
    "Powell": (0, {"maxfev": MANY}),
    "COBYLA": (0, {"maxiter": 100_000}),
    "COBYQA": (0, {"maxfev": 100_000}),
    "CG": (1, {}),
    "BFGS": (1, {}),
    "L-BFGS-B": (1, {"maxfun": MANY}),
    "TNC": (1, {"maxfun": MANY}),
    "SLSQP": (1, {}),
    "Newton-CG": (2, {}),
    "dogleg": (2, {}),
    "trust-ncg": (2, {}),
    "trust-krylov": (2, {"inexact": False}),
    "trust-exact": (2, {}),
    "trust-constr": (2, {}),
}


def _known_method(name: str) -> str:
    """As SciPy spells it. Like SciPy, we ignore the case."""
    for known in METHODS:
        if known.lower() == name.lower():
            return known
    raise ValueError(f"Input should be one of {', '.join(METHODS)}")


Method = Annotated[str, AfterValidator(_known_method)]
