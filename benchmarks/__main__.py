"""Runs the benchmarks, all or those named, and prints a Markdown table of ratios."""

import argparse
from importlib import import_module

from benchmarks.harness import Result, duration

SUITES = (
    "main_job",
    "sweeps",
    "own_solvers",
    "optimisers",
    "lessons",
    "analysis",
    "classroom",
    "explorer",
)


def standing(result: Result) -> str:
    if result.must is not None and result.ratio < result.must:
        return f"**missed** {result.must:g}×"
    if result.aim is not None:
        met = f"meets {result.must:g}×; " if result.must else ""
        return (
            f"meets aim {result.aim:g}×"
            if result.ratio >= result.aim
            else f"{met}misses aim {result.aim:g}×"
        )
    return f"meets {result.must:g}×" if result.must else ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    names = parser.parse_args().suites or SUITES
    print("| Work | pca-lab | Against | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|")
    for name in names:
        for result in import_module(f"benchmarks.{name}").measure():
            times = f"{duration(result.ours)} | {result.peer} | {duration(result.theirs)}"
            print(
                f"| {result.work} | {times} | {result.ratio:.3g}× | {standing(result)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
