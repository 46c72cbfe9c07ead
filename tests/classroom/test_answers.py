import pytest

from lab.classroom.assignment import Assignment
from lab.classroom.downloads.answers import mark_answers, read_answers
from lab.classroom.setting.key import Record

ASSIGNMENT = Assignment(
    data={"n": 6},
    answers={name: {"points": 10} for name in ("angle_deg", "component", "eigenvalues", "steps")},
)
# The six points of the docs, worked by hand.
RECORD = Record(
    "007",
    "",
    "007",
    [4.5, 2.883333],
    [[3.5, 2.67], [2.67, 2.081667]],
    {
        "angle_deg": 37.5627,
        "component": [0.792687, 0.609629],
        "eigenvalues": [5.553408, 0.028259],
        "steps": {"power": 30, "momentum": 20},
    },
)


def marked(text):
    return {mark.name: mark for mark in mark_answers(ASSIGNMENT, RECORD, read_answers(text))}


@pytest.mark.parametrize(
    "text",
    [
        "angle_deg: 37.56",
        "angle_deg: -142.44",
        "angle_deg:37,56°",
        "angle_deg：３７．５６",
        "angle_deg: 601/16",
        "eigenvalues: [5.553, 13 / 460]",
        "steps: {power: 60/2, momentum: 20}",
        "component: [-0.793, −0.610]",
        "eigenvalues: [0.02826 5.553]",
        "eigenvalues: 5,553; 0,02826",
        "eigenvalues: [np.float64(5.5534), np.float64(2.826e-2)]",
        "steps: [30, 20]",
        "steps:\r\n\tpower:31\r\n\tmomentum: 20 steps",
    ],
)
def test_a_right_answer_as_students_type_it(text):
    name = next(name for name in ASSIGNMENT.asked if text.startswith(name))
    assert marked(text)[name].score == 10


@pytest.mark.parametrize(
    ("text", "tag", "score"),
    [
        ("angle_deg: 127.56", "smallest_component", 4),
        ("angle_deg: 45", "standardised", 5),
        ("angle_deg: 37.6", "unknown", 0),
        ("angle_deg: 0.6556", "wrong_unit", 0),
        ("angle_deg: 1/0", "unknown", 0),
        ("angle_deg: 601/4/4", "unknown", 0),
        ("angle_deg: .nan", "unknown", 0),
        ("angle_deg: [37.56, 10]", "unknown", 0),
        ("angle_deg:", "missing", 0),
        ("component: [0, 0]", "unknown", 0),
        ("eigenvalues: [4.62784, 0.023549]", "wrong_divisor", 7.5),
        ("eigenvalues: [5.5534, 1]", "unknown", 5),
        ("steps: {power: 30}", "missing", 5),
        ("steps: {power: 33, momentum: 20}", "unknown", 5),
    ],
)
def test_a_wrong_answer_is_named_without_giving_the_right_one(text, tag, score):
    mark = marked(text)[text.split(":")[0]]
    assert (mark.tags, mark.score) == ([tag], score)
    assert not any(right in mark.text for right in ("37.5627", "0.028", "0.79", "30"))


def test_a_rounded_answer_is_told_from_a_wrong_one():
    assert "round" in marked("angle_deg: 37.6")["angle_deg"].text
    assert "round" not in marked("angle_deg: 20")["angle_deg"].text


@pytest.mark.parametrize("id_", ["007", "1e5", "2024_01", "2024-01-02", "1.10", "山田", "1 a"])
def test_an_id_without_quotes_is_kept_as_typed(id_):
    assert read_answers(f"student: {id_}  # me\r\nangle_deg: 1")["student"] == id_


def test_one_unreadable_entry_costs_only_itself():
    marks = marked("eigenvalues: [5.553, 0.028\nangle_deg: 37.56\n")
    assert (marks["eigenvalues"].tags, marks["angle_deg"].score) == (["crash"], 10)
