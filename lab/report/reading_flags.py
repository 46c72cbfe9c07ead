"""The table reader's options as flags, for every command that reads a table."""

import argparse
import csv

READING_OPTIONS = (
    *("columns", "exclude", "include", "missing", "skip_rows", "keep_rows"),
    *("sheet", "encoding", "decimal", "header"),
)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table, and answers to its questions").add_argument
    for flag, kind, metavar, text in (
        ("--columns", names, "A,B", "analyse only these columns"),
        ("--exclude", names, "A,B", "keep these columns as labels"),
        ("--include", names, "A,B", "analyse these columns as they are"),
        ("--missing", names, "999,-99", "cells that stand for a missing value"),
        ("--skip-rows", row_numbers, "N,M", "leave out these rows, counted as a spreadsheet does"),
        ("--keep-rows", row_numbers, "N,M", "analyse these rows, though they look like totals"),
    ):
        add(flag, type=kind, action="extend", metavar=metavar, help=text)
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as cp1251 or euc-kr")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is names")


def names(text: str) -> list[str]:
    """Split as a CSV row is, so that a name with a comma in it can be quoted."""
    return [name for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]


def row_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]
