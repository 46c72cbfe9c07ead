"""What running an experiment returns: its tables, its figures, and whether it went as expected."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from lab.core.errors import InputError, inside, unknown
from lab.core.options import validate
from lab.core.printing import printable
from lab.engine.study import Study
from lab.experiment.expectations import CheckedClaim, check_solvers, check_table
from lab.experiment.headline import overview, troubles, verdict_line
from lab.experiment.plan import Plan
from lab.experiment.report import report_in_a_cell
from lab.experiment.schema import ShowEntry
from lab.report.tables import by_case
from lab.views.exhibit import Exhibit
from lab.views.registry import find_view

MAX_DATA_CELLS = 200_000  # past this, data.csv is not written


class Outcome:
    def __init__(
        self, plans: Sequence[Plan], studies: Mapping[str, Study], interruption: str
    ) -> None:
        self.plans = {plan.case.label: plan for plan in plans if plan.case.label in studies}
        self.studies = studies
        self.interruption = interruption  # what cut a sweep short, if anything did
        self.partial = bool(interruption)  # these are then the runs that had finished
        self.experiment = plans[0].experiment
        self.folder: Path | None = None  # where its files were written
        self.name = "Experiment"  # or its file's, without .yaml
        self.changes: Mapping[str, Any] = {}  # what --set changed
        self._analyses: dict[str, Any] = {}

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.table("summary")

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        return self.table("trajectories")

    @cached_property
    def agreement(self) -> pd.DataFrame:
        return self.table("agreement")

    @cached_property
    def sweep(self) -> pd.DataFrame:
        return self.table("sweep")

    def table(self, name: str) -> pd.DataFrame:
        """Any table of the run, by its file's name without .csv."""
        if name == "timings" and any(plan.is_timed for plan in self.plans.values()):
            return by_case({case: study.run_timings for case, study in self.studies.items()})
        if name in ("summary", "trajectories", "agreement", "sweep", "timings", "data"):
            return by_case({case: getattr(study, name) for case, study in self.studies.items()})
        drawn = {name: table for each in self.exhibits for name, table in each.tables().items()}
        if name not in drawn:
            raise unknown("table", name, [*self.own_tables, *drawn], ("table",))
        return drawn[name]

    def plot(self, view: str = "convergence", ax: Any = None, **options: Any) -> Any:
        """Draw a view into a new pyplot figure and return it, or into `ax` and return that."""
        entry = validate(ShowEntry, {**options, "name": view})
        return self._exhibit(entry, view).plot(ax)

    @property
    def ok(self) -> bool:
        """Whether every expectation holds."""
        return all(finding.holds for finding in self.findings)

    @cached_property
    def verdict(self) -> str:
        line = verdict_line(self.table("summary"))
        if self.partial:
            return f"Partial results: the sweep was interrupted. {line}"
        if failed := sum(not finding.holds for finding in self.findings):
            return f"{failed} of {len(self.findings)} expectations failed. {line}"
        return line + (" Every expectation holds." if self.findings else "")

    @cached_property
    def findings(self) -> list[CheckedClaim]:
        if self.partial:
            return []
        findings: list[CheckedClaim] = []
        checked = []
        for case, plan in self.plans.items():
            findings += check_solvers(plan, self.studies[case])
            for place, check in enumerate(plan.experiment.expect.checks):
                if ("expect",) in plan.case.changed or ("expect", "checks") in plan.case.changed:
                    check = check.model_copy(update={"where": {"case": case, **check.where}})
                if check not in checked:  # every case inherits the top level's
                    checked.append(check)
                    with plan.case.blamed(), inside("expect", "checks", place):
                        findings.append(check_table(check, self.table(check.table)))
        return findings

    @cached_property
    def troubles(self) -> list[str]:
        return troubles(self.studies)

    @property
    def notes(self) -> list[str]:
        """What was left out of the data or assumed about it, and what cut the work short."""
        notes = [self.interruption, *(note for plan in self.plans.values() for note in plan.notes)]
        return list(dict.fromkeys(filter(None, notes)))

    @cached_property
    def overview(self) -> pd.DataFrame:
        return by_case(overview(self.studies))

    @cached_property
    def exhibits(self) -> list[Exhibit]:
        entries = self.experiment.show
        if entries is None:
            entries = [ShowEntry(name=name) for name in suitable_views(list(self.studies.values()))]
        seen: Counter[str] = Counter()
        exhibits = []
        for place, entry in enumerate(entries):
            seen[entry.name] += 1
            stem = entry.name if seen[entry.name] == 1 else f"{entry.name}_{seen[entry.name]}"
            try:
                with inside("show", place):
                    exhibits.append(self._exhibit(entry, stem))
            except InputError:
                if not self.partial:  # there, the runs that it needs may simply be missing
                    raise
        return exhibits

    @property
    def own_tables(self) -> list[str]:
        """The tables that a run writes whatever it shows."""
        studies = self.studies.values()
        names = ["summary", "trajectories", "agreement", "timings"]
        if any(study.is_sweep for study in studies):
            names.append("sweep")
        one_set = all(plan.problems.is_one_data_set for plan in self.plans.values())
        small = sum(study.problem.X.size for study in studies) <= MAX_DATA_CELLS
        return [*names, "data"] if one_set and small else names

    def _exhibit(self, entry: ShowEntry, stem: str) -> Exhibit:
        view = find_view(entry.name)
        cases = entry.cases or list(self.studies)
        for case in cases:
            if case not in self.studies:
                raise unknown("case", case, filter(None, self.studies), ("cases",))
        subjects = {c: self.studies[c] if view.of == "study" else self._analysis(c) for c in cases}
        return Exhibit(stem, entry.title or view.title, view.panels(subjects, entry.options))

    def _analysis(self, case: str) -> Any:
        from lab.analysis.api import analyse

        if case not in self._analyses:
            table, first = self.plans[case].problems.table, self.studies[case].problem
            table = replace(table, values=first.X)  # the caller's array may have changed since
            self._analyses[case] = analyse(table, scale=first.scale, ddof=first.ddof)
        return self._analyses[case]

    @property
    def basis(self) -> str:
        """Which matrix and divisor the solvers worked on."""
        plans = self.plans.values()
        matrices = dict.fromkeys(text for plan in plans for text in plan.problems.descriptions())
        return f"PCA of {'; and of '.join(matrices)}."

    def __repr__(self) -> str:
        table = self.overview.to_string(index=False, max_rows=60)
        return printable("\n".join([table, self.verdict, *self.troubles, self.basis]))

    def _repr_html_(self) -> str:
        return report_in_a_cell(self)


def suitable_views(studies: Sequence[Study]) -> list[str]:
    if any(study.is_sweep for study in studies):
        return ["sweep", "convergence"]
    stepping = any(s.solver.kind != "direct" for study in studies for s in study.solvers.values())
    planar = all(study.problem.d >= 2 for study in studies)
    return [
        *(["convergence", "variance"] if stepping else []),
        *(["surface", "cloud", "rotated"] if planar else []),
        *(["agreement"] if all(len(study.solvers) > 1 for study in studies) else []),
    ]
