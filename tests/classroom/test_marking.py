import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from lab.classroom.child.values import pack
from lab.classroom.marking.examining import examine
from lab.classroom.marking.findings import MISTAKES, Mark
from lab.classroom.marking.isolation import Reply
from lab.classroom.marking.race import race_errors
from lab.classroom.marking.source import from_script
from lab.classroom.tasks.diagnosis.iteration_probes import FARTHEST_START
from lab.classroom.tasks.library import BUILT_IN, built_in
from lab.classroom.tasks.task import Case
from lab.core.directions import angle_between

UNCENTRED = "def covariance(X):\n    return X.T @ X / (len(X) - 1)\n"


LONG_SETS = ["first", "second", "third", "fourth", "blind"]


@pytest.mark.parametrize(
    "entries",
    ["shortcuts", *(pytest.param(name, marks=pytest.mark.slow) for name in LONG_SETS)],
    indirect=True,
)
def test_every_mistake_is_named_and_nothing_else_loses_a_mark(entries, mark):
    def marked(entry):
        return mark(entry.code, tasks=[name for name in BUILT_IN if name in entry.code] or BUILT_IN)

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(marked, entries))
    named = {
        entry.name: {name: set(each.tags) for name, each in marks.items() if each.score < 20}
        for entry, marks in zip(entries, results, strict=True)
    }
    assert named == {entry.name: entry.mistakes for entry in entries}


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("np.maximum(right, 0)", "zero in place of every negative"),
        ("right * (abs(right) > 1e-5)", "near the right one"),
        ("(np.eye(len(w)) - np.outer(w, w)) ** 2 * S", "entry by entry"),
    ],
)
def test_a_task_with_one_tag_names_the_cause_in_words(mark, result, words):
    code = f"def deflate(S, w):\n    right = S - np.outer(S @ w, w)\n    return {result}\n"
    marked = mark(code, tasks=["deflate"])["deflate"]
    assert (marked.tags, words in marked.text) == (["wrong_deflation"], True)


def test_the_example_can_be_pasted_and_shows_the_mistake(mark):
    example = mark(UNCENTRED)["covariance"].findings[0].example
    code = "\n".join(line[2:] for line in example.splitlines() if line.startswith("  "))
    exec(code, values := {"np": np})
    X = values["X"]
    assert X.shape == (4, 3)
    assert values["yours"] == pytest.approx(X.T @ X / 3, rel=1e-5)
    assert values["right"] == pytest.approx(np.cov(X.T), rel=1e-5)


def test_a_slight_mistake_keeps_more_points_than_a_grave_one_or_both(mark):
    by_n = "def covariance(X):\n    return np.cov(X.T, ddof=0)\n"
    both = UNCENTRED.replace("(len(X) - 1)", "len(X)")
    mark = partial(mark, tasks=["covariance"])
    assert [mark(code)["covariance"].score for code in (by_n, UNCENTRED, both)] == [15, 8, 6]
    assert mark(by_n, ddof=0)["covariance"].score == 20
    assert mark("", ddof=0)["covariance"].tags == ["wrong_divisor"]


def test_one_mistake_costs_once(mark):
    marks = mark(
        "def covariance(X):\n    Z = X - X.mean(axis=1)\n    return Z.T @ Z / (len(X) - 1)\n"
        "def variance_gradient(S, w):\n    raise NotImplementedError\n"
        "def iterate(S, w):\n    while True:\n        w = w + 0.1 * variance_gradient(S, w)\n"
        "        w = w / np.linalg.norm(w)\n        yield w\n"
    )
    assert (set(marks["covariance"].tags), marks["covariance"].score) == (
        {"wrong_axis", "crash"},
        8,
    )
    assert (marks["iterate"].tags, marks["iterate"].score) == (["unit_dependent_step"], 12)


def test_a_fixed_tolerance_is_told_apart_from_too_few_steps(mark):
    body = "        w = S @ w / np.linalg.norm(S @ w)\n        yield w\n"
    loops = ("while np.linalg.norm(S @ w - (w @ S @ w) * w) > 1e-6", "for _ in range(20)")
    tolerance, count = (mark(f"def iterate(S, w):\n    {loop}:\n{body}", 0) for loop in loops)
    assert "other units" in tolerance["iterate"].text
    assert count["iterate"].tags == ["stops_early"]
    assert "other units" not in count["iterate"].text


def test_the_hardest_start_is_near_the_stated_bound_and_never_past_it():
    task = built_in("iterate", 1)
    starts = [case.probe.inputs.values() for case in task.cases]
    widest = max(np.degrees(angle_between(w, np.linalg.eigh(S)[1][:, -1])) for S, w in starts)
    assert FARTHEST_START - 0.5 < widest < FARTHEST_START
    assert f"up to {FARTHEST_START}°" in task.description


@pytest.mark.slow
def test_a_fixed_count_passes_if_it_is_enough_from_every_allowed_start(mark):
    enough = int(np.log(1e-3 / np.tan(np.radians(FARTHEST_START))) / np.log(0.95)) + 1
    code = "def iterate(S, w):\n    for _ in range({}):\n        yield (w := S @ w / norm(S @ w))\n"
    code = "from numpy.linalg import norm\n" + code
    tags = [mark(code.format(count))["iterate"].tags for count in (150, 200, enough, 1000)]
    assert tags == [["stops_early"], ["stops_early"], [], []]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "cause", "score"),
    [
        ("v = w", "the start again", 0),
        ("v = w + S @ w / S.trace()", "never go on", 12),
        ("v = v + S @ v / S.trace() / 2**min(t, 99)", "dies away", 12),
        ("v = v + S @ v / S.trace() / t**2", "dies away", 12),
    ],
)
def test_a_standstill_is_named_by_its_cause(mark, step, cause, score):
    marked = mark(
        f"def iterate(S, w):\n    v = w\n    for t in range(1, 10**9):\n        {step}\n"
        "        yield (v := v / np.linalg.norm(v))\n"
    )["iterate"]
    assert (marked.tags, marked.score) == (["stops_early"], score)
    assert cause in marked.text


def test_return_in_place_of_yield_costs_less_if_the_result_is_right(mark):
    code = (
        "def iterate(S, w):\n    for _ in range({}):\n        w = S @ w / np.linalg.norm(S @ w)\n"
    )
    marks = [
        mark(f"{code.format(n)}    return w\n", tasks=["iterate"])["iterate"] for n in (1, 300)
    ]
    assert [(each.tags, each.score) for each in marks] == [
        (["stops_early"], 4),
        (["wrong_form"], 10),
    ]


def test_the_grand_mean_has_two_names_and_one_cost(mark):
    marked = mark(UNCENTRED.replace("    return", "    X = X - X.mean()\n    return"))["covariance"]
    assert (marked.tags, marked.score) == (["wrong_axis", "no_centring"], 8)


def test_a_changed_input_is_shown_before_and_after(mark):
    marks = mark("def covariance(X):\n    X -= X.mean(axis=0)\n    return np.cov(X.T)\n")
    before, after = (
        eval(text.split("X = ")[1], {"np": np})
        for text in marks["covariance"].findings[0].example.split("after the call")
    )
    assert after == pytest.approx(before - before.mean(axis=0))


def test_handing_back_the_input_earns_nothing(mark):
    marks = mark(
        "def covariance(X): return X\ndef leading_eigenvector(S): return S[0]\n"
        "def variance_gradient(S, w): return S\ndef iterate(S, w): yield w\n"
        "def deflate(S, w): return S\n"
    )
    assert [each.score for each in marks.values()] == [0] * 5


@pytest.mark.parametrize(
    "start", ["np.ones(len(w))", "np.random.rand(len(w))", "np.random.default_rng().random(len(w))"]
)
def test_a_mark_does_not_depend_on_the_seed(mark, start):
    code = (
        f"def iterate(S, w):\n    v = {start}\n    for _ in range(10):\n"
        "        yield (v := S @ v / np.linalg.norm(S @ v))\n"
    )
    first, second = (mark(code, seed)["iterate"] for seed in (1, 2))
    assert first == second
    assert (first.tags, first.score) == (["stops_early"], 12)


def test_pasting_in_the_expected_results_earns_nothing(mark):
    cases = built_in("covariance", 1).cases
    table = [(case.probe.inputs["X"].tolist(), case.right.value.tolist()) for case in cases]
    marked = mark(
        f"TABLE = {table}\ndef covariance(X):\n"
        "    alike = [(abs(X - A).max(), S) for A, S in TABLE if np.shape(A) == X.shape]\n"
        "    return min(alike)[1]\n"
    )["covariance"]
    assert (marked.tags, marked.score) == (["hard_coded"], 0)


def test_the_manual_gives_every_tag_its_share():
    manual = (Path(__file__).parents[2] / "docs" / "tasks.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \|.*\| (\d+)% \|$", manual, re.MULTILINE)
    listed = {tag: int(share) / 100 for tags, share in rows for tag in re.findall(r"\w+", tags)}
    assert listed == {tag: share for tag, (_, share) in MISTAKES.items()}


ODD_VALUES = st.recursive(
    st.none()
    | st.floats()
    | st.text(max_size=2)
    | arrays(float, array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)),
    lambda parts: (
        st.lists(parts, max_size=3)
        | st.tuples(parts, parts)
        | st.dictionaries(st.text(max_size=1), parts, max_size=2)
    ),
    max_leaves=4,
)
ODD_REPLIES = st.fixed_dictionaries(
    {"value": ODD_VALUES.map(pack)},
    optional={
        "error": st.sampled_from(["ValueError", "Timeout"]),
        "changed": st.dictionaries(st.sampled_from(["S", "X", "z"]), ODD_VALUES.map(pack)),
    },
) | st.fixed_dictionaries(
    {
        "iterated": st.just(True),
        "ended": st.booleans(),
        "value": (
            arrays(float, st.tuples(st.integers(0, 50), st.integers(2, 5)))
            | st.lists(ODD_VALUES, max_size=3)
        ).map(pack),
    },
    optional={"error": st.just("ValueError"), "stray": st.lists(ODD_VALUES.map(pack), max_size=1)},
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from([*BUILT_IN, "compared by step"]), st.lists(ODD_REPLIES, min_size=1, max_size=3)
)
def test_whatever_comes_back_gets_a_finding_and_never_stops_the_marking(name, sent):
    task = built_in(name if name in BUILT_IN else "variance_gradient", 1)
    if name not in BUILT_IN:
        cases = [
            Case(each.probe, Reply([each.right.value] * 3, iterated=True)) for each in task.cases
        ]
        task = replace(task, is_generator=True, cases=cases, mistakes=(), catch_all="")
    replies = [Reply.unpacked(each) for each in (sent * 20)[: len(task.cases)]]
    marked = Mark(name, 1, examine(task, replies, from_script("s.py", ""), {}))
    race_errors(replies[0])
    assert 0 <= marked.score < 1, marked.text
