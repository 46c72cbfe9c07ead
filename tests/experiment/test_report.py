"""What a report says, on its page and in a notebook's cell."""

import re
from pathlib import Path

import pytest

import lab
from lab.__main__ import main

LESSON = {
    "title": "A <b>lesson",
    "about": "**Bold**, $x^2$, <i>raw</i>, cost $5 to $9",
    "data": "six_points",
    "solvers": ["power"],
    "show": ["cloud"],
    "expect": {"checks": [{"table": "summary", "column": "variance", "above": 5}]},
    "questions": ["A plain string?", {"text": "Why *this*?", "answer": "Because $y_1$."}],
}


def unfolded(page):
    """The text that shows before anything is clicked."""
    page = re.sub(r"<style>.*?</style>|</summary>.*?</details>", "", page, flags=re.DOTALL)
    return re.sub("<.*?>", "", page)


def saved(tmp_path, experiment, **keys):
    lab.run_experiment(experiment, tmp_path, figures=None, **keys)
    return (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_lesson_leads_with_its_idea_and_hides_answers_and_checks(tmp_path):
    page = saved(tmp_path, LESSON)
    shown = unfolded(page)
    assert "A plain string?" in shown and "Why this?" in shown
    assert "Bold, x2, &lt;i&gt;raw&lt;/i&gt;, cost $5 to $9" in shown
    for hidden in ("Because", "agrees with the SVD", "variance is above 5"):
        assert hidden in page and hidden not in shown
    assert page.count("Show a model answer") == 1


def test_a_comparison_leads_with_its_verdict(tmp_path):
    shown = unfolded(saved(tmp_path, {"data": "six_points", "solvers": ["power", "svd"]}))
    assert shown.index("All 2 solvers agree") < shown.index("Solvers")


def test_the_svd_agreeing_with_itself_is_not_a_headline(tmp_path):
    assert "agrees" not in unfolded(saved(tmp_path, {"data": "six_points", "show": ["cloud"]}))


def test_a_failed_expectation_exits_1_and_the_report_names_the_change(tmp_path):
    changes = ["--set", "data.multiply=[1, 3]", "--set", "scale=false"]
    assert main(["run", "worked_example", *changes, "--no-plots", "--out", str(tmp_path)]) == 1
    shown = unfolded((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "expectations failed" in shown and "is within 1e-06 of 0.792687" in shown
    assert "data.multiply=[1, 3]\nscale=false" in shown
    assert shown.index("--set") < shown.index("What to look for")


def test_a_cell_shows_what_the_page_shows(tmp_path):
    outcome = lab.run_experiment(LESSON, tmp_path)
    page, cell = (tmp_path / "report.html").read_text(encoding="utf-8"), outcome._repr_html_()

    def sections(html):
        without_links = re.sub(r'<p class="aside">Files:.*', "", html)
        return re.findall(r"<section>.*</section>", without_links, re.DOTALL)[0].split()

    assert sections(cell) == sections(page)
    assert "data:image/png" in cell and "<html" not in cell and "href=" not in cell


def test_a_misspelt_key_of_a_question_is_pointed_at(tmp_path):
    path = Path(tmp_path, "e.yaml")
    path.write_text("data: iris\nquestions:\n  - text: Why?\n    anser: So.\n", encoding="utf-8")
    with pytest.raises(lab.InputError, match=r"line 4.*'answer'"):
        lab.run_experiment(path)
