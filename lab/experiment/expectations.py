"""Holds results to what the experiment's `expect` says."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from lab.core.arrays import Array
from lab.core.errors import InputError, unknown
from lab.engine.study import Study
from lab.experiment.plan import Plan
from lab.experiment.schema import Check
from lab.report.cells import cell_text


@dataclass(frozen=True)
class CheckedClaim:
    claim: str
    holds: bool
    seen: str


def check_solvers(plan: Plan, study: Study) -> Iterator[CheckedClaim]:
    summary = study.summary
    for contender in plan.contenders:
        expect = contender.expect or plan.experiment.expect
        wanted = {"status": expect.status, "verdict": expect.verdict}
        claims = [f"has the {name} {value}" for name, value in wanted.items() if value]
        if expect.agree_within_rad and not expect.verdict:
            wanted["verdict"] = "agrees"
            claims.append(f"agrees with the SVD within {expect.agree_within_rad:g} rad")
        rows = summary["solver"] == contender.label
        # What is asked of all solvers spares one that does not apply, if another was tested.
        of_all = expect is plan.experiment.expect and expect.status != "skipped"
        if of_all and (summary["status"] != "skipped").any():
            rows &= summary["status"] != "skipped"
        if not claims or not rows.any():
            continue
        misses = [summary[name] != value for name, value in wanted.items() if value]
        broken = summary[rows & np.any(misses, axis=0)]
        seen = f"largest error {summary['angle_error_rad'][rows].max():.1e} rad"
        if len(broken):
            status, verdict, reason = broken[["status", "verdict", "reason"]].iloc[0]
            count = (
                f"in {len(broken):,} of {rows.sum():,} rows, such as: " if rows.sum() > 1 else ""
            )
            seen = f"{count}{', '.join(filter(None, (status, verdict)))}. {reason}"
        case = f"{plan.case.label}: " if plan.case.label else ""
        yield CheckedClaim(f"{case}{contender.label} {' and '.join(claims)}", not len(broken), seen)


def check_table(check: Check, table: pd.DataFrame) -> CheckedClaim:
    for at, name in [
        *((("where", name), name) for name in check.where),
        (("column",), check.column),
    ]:
        if name not in table:
            raise unknown(f"column of {check.table}:", name, table.columns, at)
    rows = np.ones(len(table), dtype=bool)
    for name, value in check.where.items():
        rows &= _matches(table[name].to_numpy(), value)
    values = table[check.column].to_numpy()[rows]

    tests: dict[str, Array] = {}
    if check.equals is not None:
        tests[f"equals {check.equals}"] = _matches(values, check.equals)
    if any(limit is not None for limit in (check.near, check.below, check.above)):
        try:
            values = values.astype(float)
        except ValueError:
            raise InputError(f"{check.column} holds text. Use equals.", ("column",)) from None
    if check.near is not None and check.within is not None:
        close = np.abs(values - check.near) <= check.within
        tests[f"is within {check.within:g} of {check.near:.10g}"] = close
    if check.above is not None:
        tests[f"is above {check.above:g}"] = values > check.above
    if check.below is not None:
        tests[f"is below {check.below:g}"] = values < check.below

    passed = np.all(list(tests.values()), axis=0)
    holds = len(values) > 0 and bool(passed.all())
    claim = f"{check.table}: {check.column} {' and '.join(tests)}{_where_text(check.where)}"
    return CheckedClaim(claim, holds, _values_text(values if holds else values[~passed]))


def _matches(values: Array, wanted: Any) -> Array:
    """Which cells equal the wanted value, or any of a list of them."""
    if isinstance(wanted, list):
        return reduce(
            np.logical_or, (_matches(values, each) for each in wanted), np.zeros(len(values), bool)
        )
    if values.dtype.kind in "fiub" and isinstance(wanted, int | float):
        return np.isclose(values, wanted, rtol=1e-9, atol=0)
    return np.array([str(value) == str(wanted) for value in values.tolist()], dtype=bool)


def _where_text(where: Mapping[str, Any]) -> str:
    parts = [
        f"{name} is {' or '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in where.items()
    ]
    return f", where {' and '.join(parts)}" if parts else ""


def _values_text(values: Array) -> str:
    if not len(values):
        return "no row matches"
    if len(values) > 3 and values.dtype.kind in "fiu" and not np.isnan(values).any():
        return f"{cell_text(values.min())} to {cell_text(values.max())}, in {len(values):,} rows"
    distinct = list(dict.fromkeys(cell_text(value) or "an empty cell" for value in values[:1000]))
    return ", ".join(distinct[:3]) + (", …" if len(distinct) > 3 else "")
