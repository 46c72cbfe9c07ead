"""`pca-lab analyze`: the whole PCA of a table, in the terminal and as a report."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lab.core.errors import InputError
from lab.report.reading_flags import READING_OPTIONS, add_reading_options
from lab.report.terminal import DONE, Parser, exit_status, harmless, say

if TYPE_CHECKING:
    from lab.analysis.result import Analysis

ANALYSIS_OPTIONS = ("k", "scale", "solver", "n", "ddof", "whiten")
SLOW_TO_READ_BYTES = 2_000_000


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.cov != (arguments.n is not None):
        parser.error("--cov and --n go together: N is the number of rows the matrix was made from")
    if arguments.cov and (arguments.color or arguments.whiten):
        parser.error("a matrix has no rows to colour or whiten")
    return exit_status(lambda: _analyze(arguments))


def _analyze(arguments: argparse.Namespace) -> int:
    writes = arguments.out or not arguments.json
    table = arguments.table.expanduser()
    if writes and table.is_file() and table.stat().st_size > SLOW_TO_READ_BYTES:
        analysis = _analysis_while_loading(arguments)
    else:
        analysis = _analysis(arguments)

    chosen = arguments.k is not None
    notes: list[str] = []
    folder = arguments.out or Path("results", arguments.table.stem.strip(". ") or "table")
    if writes:
        from lab.pages.report import write_report
        from lab.report.folder import Destination

        folder, notes = write_report(
            analysis,
            Destination(folder, "analyze", source=arguments.table, is_default=not arguments.out),
            arguments.table,
            chosen=chosen,
            color=arguments.color,
            pairs=arguments.biplot,
            plots=not arguments.no_plots,
        )
    if arguments.json:
        print(json.dumps(analysis.to_dict(), allow_nan=False))
        for note in notes:
            print(harmless(note), file=sys.stderr)
        return DONE

    from lab.pages.report import PAGE
    from lab.pages.summary import print_summary

    print_summary(analysis, chosen)
    say("\n".join(["", *notes, f"Report: {folder / PAGE}"]))
    return DONE


def _analysis(arguments: argparse.Namespace) -> Analysis:
    from lab.analysis.api import pca
    from lab.data.reader import Question

    options = {name: getattr(arguments, name) for name in (*ANALYSIS_OPTIONS, *READING_OPTIONS)}
    options["cov" if arguments.cov else "table"] = arguments.table
    try:
        return pca(**options, label=arguments.color)
    except Question as question:
        raise InputError(question.worded("flags")) from None


def _analysis_while_loading(arguments: argparse.Namespace) -> Analysis:
    """A second core analyses a large file in about the time that the report's libraries load."""
    from lab.core.second_core import meanwhile

    def analyse_and_advise() -> Analysis:
        from lab.analysis.advice import rules

        analysis = _analysis(arguments)
        rules(analysis)  # the analysis keeps what this finds
        return analysis

    with meanwhile(analyse_and_advise) as analysis:
        for module in ("pandas", "rich.table", "lab.pages.report"):
            import_module(module)
        if not arguments.no_plots:
            canvas = import_module("lab.report.canvas")
            canvas.pixels(canvas.LabFigure().subplots().figure)  # the first figure loads the fonts
        return analysis()


def _parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="pca-lab analyze",
        description="The PCA of a table: variances, loadings, scores, how many components to "
        "keep, and a page of figures. Variables are standardised unless you give --no-scale.",
    )
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a CSV, TSV or xlsx file, a row per observation")

    add = parser.add_argument_group("the analysis").add_argument
    add("-k", type=count_or_share, metavar="N", help="components to keep, or a share such as 0.9")
    add("--no-scale", dest="scale", action="store_false", help="keep the variables' units")
    add("--cov", action="store_true", help="TABLE is a covariance or correlation matrix")
    add("--n", type=int, help="with --cov, the number of rows behind the matrix")
    add("--whiten", action="store_true", help="give each score a variance of 1")
    add("--solver", default="auto", metavar="NAME", help="see `pca-lab list` (default: auto)")
    add("--ddof", type=int, default=1, metavar="N", help="the divisor is rows − N (default: 1)")

    add = parser.add_argument_group("the output").add_argument
    add("--out", type=Path, metavar="DIR", help="the report's folder (default: results/<name>)")
    add("--json", action="store_true", help="print JSON alone; files are written only with --out")
    add("--color", metavar="COLUMN", help="colour the biplot by it; it is then not analysed")
    add(
        "--biplot",
        type=pair,
        action="append",
        default=[],
        metavar="I,J",
        help="its components (default: 1,2); may be repeated",
    )
    add("--no-plots", action="store_true", help="draw no figures")

    add_reading_options(parser)
    return parser


def count_or_share(text: str) -> float:
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return int(text) if text.isdecimal() else float(text)


def pair(text: str) -> tuple[int, int]:
    first, second = map(int, text.split(","))
    return first, second


if __name__ == "__main__":
    raise SystemExit(main())
