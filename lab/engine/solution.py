"""What some runs found, before anybody has looked at the right answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import SIGN_TIE, fix_signs, unit
from lab.engine.record import Record
from lab.engine.run import Run
from lab.engine.status import ERROR


@dataclass(frozen=True)
class Solution:
    """Each array has a row for each run, and then an entry for each component."""

    runs: Sequence[Run]
    components: Array  # (runs, k, d): unit rows, signed by the rule; NaN after an error
    variances: Array  # in working units
    is_claimed: Array  # whether the solver itself gave the variance, which may then be wrong
    status: Array
    message: Array
    records: Sequence[Record] = ()  # one for each component, unless the solver is direct

    @classmethod
    def of_records(cls, runs: Sequence[Run], records: Sequence[Record]) -> "Solution":
        status = np.column_stack([record.status for record in records])
        message = np.column_stack([record.message for record in records])
        variances = np.column_stack([record.last.variance[0] for record in records])
        claims = np.column_stack([record.claimed_variance for record in records])
        is_claimed = np.not_equal(claims, np.array(None))
        variances[is_claimed] = claims[is_claimed]

        rows = unit(np.stack([record.last.iterates[0].T for record in records], axis=1).copy())
        rows[status == ERROR] = variances[status == ERROR] = np.nan
        # A rougher answer needs a wider tie, or its error would choose the sign.
        residuals = np.column_stack([record.last.residual[0] for record in records])
        roughness = np.fmax.accumulate(np.nan_to_num(residuals), axis=1)  # errors are inherited
        tie = np.maximum(20 * np.minimum(roughness, 2e-3), SIGN_TIE)
        signed = fix_signs(rows, tie[..., np.newaxis])
        return cls(runs, signed, variances, is_claimed, status, message, records)

    @property
    def variances_in_data_units(self) -> Array:
        units = np.array([[run.problem.unit] for run in self.runs])
        return np.asarray(np.maximum(self.variances, 0) * units * units)
