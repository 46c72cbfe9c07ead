"""The runs of a sweep, boiled down to medians and quartiles for each setting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

QUARTILES = {"median": 0.5, "q1": 0.25, "q3": 0.75}


def sweep_table(summary: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each solver, component and setting of the keys, in order of appearance."""
    import pandas as pd

    names = ["solver", "component", *keys]
    codes = [summary[name].factorize(use_na_sentinel=False)[0] for name in names]
    setting = summary.groupby(codes).ngroup()

    agrees = summary["verdict"] == "agrees"
    arrived = agrees & (summary["status"] == "converged")
    stable = ~(summary["predicted_rate"] >= 1)
    evaluations = summary["evaluations"] + summary["gradient_evaluations"]
    # A failed run never arrives. Counting the step at which it gave up would make it look fast.
    measured = {
        "steps": summary["steps"].astype(float).where(arrived, np.inf),
        "products": summary["products"].where(arrived, np.inf),
        "steps_to_agree": summary["steps_to_agree"].where(agrees, np.inf),
        "angle_error_rad": summary["angle_error_rad"],
        "measured_rate": summary["measured_rate"],
        "evaluations": evaluations.where(arrived, np.inf),
        "length": summary["length"],
    }
    if "seconds" in summary:
        measured["seconds"] = summary["seconds"].where(agrees, np.inf)
    # Likewise in theory, so that both medians are of the same runs.
    predicted = {
        "predicted_rate": summary["predicted_rate"],
        "predicted_steps": summary["predicted_steps"].where(stable, np.inf),
        "predicted_steps_to_agree": summary["predicted_steps_to_agree"].where(stable, np.inf),
        "gap": summary["gap"],
        "stability_boundary": summary["stability_boundary"],
        "best_step": summary["best_step"],
    }
    groups = pd.DataFrame(measured | predicted, dtype=float).groupby(setting)
    quartiles = {
        part: groups.quantile(share).replace(np.inf, np.nan) for part, share in QUARTILES.items()
    }

    first = summary[[*names, "rate_is_bound"]].groupby(setting).first()
    table = {name: first[name] for name in names}
    table["runs"] = groups.size()
    table["share_agree"] = agrees.groupby(setting).mean()
    table["share_converged"] = arrived.groupby(setting).mean()
    table |= {f"{name}_{part}": quartiles[part][name] for name in measured for part in QUARTILES}
    table |= {name: quartiles["median"][name] for name in predicted}
    table["rate_is_bound"] = first["rate_is_bound"]
    return pd.DataFrame(table).reset_index(drop=True)
