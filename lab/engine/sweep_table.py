"""The runs of a sweep, boiled down to medians and quartiles for each setting."""

from collections.abc import Sequence

import numpy as np

from lab.core.arrays import Array, Columns


def sweep_table(summary: Columns, keys: Sequence[str]) -> Columns:
    """A row for each solver, component and setting of the keys, in order of appearance."""
    names = ["solver", "component", *keys]
    code = np.zeros(len(summary["run"]), dtype=int)
    for name in names:
        codes, count = _codes(summary[name])
        code = code * count + codes
    _, first, group = np.unique(code, return_index=True, return_inverse=True)
    runs = np.bincount(group)
    agrees = summary["verdict"] == "agrees"
    arrived = agrees & (summary["status"] == "converged")

    table = {name: summary[name][first] for name in names}
    table |= {"runs": runs, "share_agree": np.bincount(group, agrees) / runs}
    table["share_converged"] = np.bincount(group, arrived) / runs
    # A failed run never arrives. Counting the step at which it gave up would make it look fast.
    measures = {
        "steps": np.where(arrived, summary["steps"], np.inf),
        "products": np.where(arrived, summary["products"], np.inf),
        "steps_to_agree": np.where(agrees, summary["steps_to_agree"], np.inf),
        "angle_error_rad": summary["angle_error_rad"],
        "measured_rate": summary["measured_rate"],
    }
    for name, values in measures.items():
        low, median, high = _quantiles(values, group, (0.25, 0.5, 0.75))
        table |= {f"{name}_median": median, f"{name}_q1": low, f"{name}_q3": high}
    # Likewise in theory, so that both medians are of the same runs.
    unstable = summary["predicted_rate"] >= 1
    predictions = {
        "predicted_rate": summary["predicted_rate"],
        "predicted_steps": np.where(unstable, np.inf, summary["predicted_steps"]),
        "predicted_steps_to_agree": np.where(unstable, np.inf, summary["predicted_steps_to_agree"]),
        "gap": summary["gap"],
    }
    table |= {name: _quantiles(values, group, (0.5,))[0] for name, values in predictions.items()}
    return table | {"rate_is_bound": summary["rate_is_bound"][first]}


def _codes(values: Array) -> tuple[Array, int]:
    seen: dict[object, int] = {}
    codes = [seen.setdefault(value, len(seen)) for value in values.tolist()]
    return np.array(codes), len(seen)


@np.errstate(invalid="ignore")
def _quantiles(values: Array, group: Array, shares: Sequence[float]) -> list[Array]:
    """Each group's quantiles, ignoring NaN. One that is infinite is left empty."""
    ordered = values[np.lexsort((values, group))]  # NaN sorts last
    sizes = np.bincount(group)
    top, known = np.cumsum(sizes) - sizes, np.bincount(group, ~np.isnan(values))
    quantiles = []
    for share in shares:
        place = share * np.maximum(known - 1, 0)
        below, above = (ordered[top + edge(place).astype(int)] for edge in (np.floor, np.ceil))
        between = below + (above - below) * (place % 1)
        quantiles.append(np.where(np.isfinite(between), between, np.nan))
    return quantiles
