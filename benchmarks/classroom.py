"""One student's self-check, and a class of 200 with its gradebook and feedback pages."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, process, seconds, side_by_side

STUDENTS = 200
# Edits to the worked solution, dealt round the class.
SLIPS = [
    ("", ""),
    ("X - X.mean(axis=0)", "X"),
    ("(len(X) - 1)", "len(X)"),
    ("vectors[:, np.argmax(values)]", "vectors[-1]"),
    ("1 / np.trace(S)", "0.1"),
    ("w + step_size", "w - 0.2 * step_size"),
    ("while True", "for _ in range(20)"),
    ("variance * np.outer", "np.outer"),
    ("def deflate(S, w):", "def deflate(S, w)"),
    ("        yield w", "        print(w[0])\n        yield w"),
]
ENDLESS = ("        yield w", "    yield w")  # for one student in fifty


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        roster, course, out = (Path(scratch, name) for name in ("roster.csv", "course", "out"))
        roster.write_text("id\n" + "".join(f"s{number:03}\n" for number in range(STUDENTS)))
        process("-m", "lab.assign", "write_a_solver", roster, "--out", course)()
        worked = course / "key" / "solution.py"
        for number, folder in enumerate(sorted((course / "handouts").iterdir())):
            right, wrong = ENDLESS if number % 50 == 49 else SLIPS[number % len(SLIPS)]
            code = worked.read_text(encoding="utf-8")
            assert right in code
            # A step of their own, so that no two students' curves are the same.
            code = code.replace(right, wrong).replace(
                "1 / np.trace", f"{1 + number / 100} / np.trace"
            )
            (folder / "solution.py").write_text(code, encoding="utf-8")
            answers = course / "key" / "worked" / f"{folder.name}.yaml"
            (folder / "answers.yaml").write_bytes(answers.read_bytes())

        (one,) = side_by_side(process("-m", "lab.check", worked, "--out", out))
        yield Result("Check one file, with its feedback page", one, "the limit", 2.0, must=1)
        whole = process("-m", "lab.check", course, "--out", out, "--jobs", 2, status=1)
        yield Result(
            f"Check {STUDENTS} students on two cores", seconds(whole), "the limit", 60.0, must=1
        )
