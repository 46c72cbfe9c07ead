import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lab
from lab.analyze import main
from lab.pages import report


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = np.random.default_rng(0).standard_normal((30, 4)) @ np.tri(4)
    frame = pd.DataFrame(X, columns=["<script>", "[red]", "=1+1", "身長"])
    frame.assign(PC1=list("ab") * 15, batch=[1, 2, 3] * 10).to_csv("t.csv", index=False)
    return X


def test_the_report(table, capsys):
    assert main(["t.csv", "--color", "batch", "--biplot", "2,3", "-k", "2"]) == 0
    printed = capsys.readouterr()
    assert "[red]" in printed.out
    assert "correlation matrix, divisor n − 1" in printed.out
    page = Path("results/t/report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert page.count("<figure>") >= 4  # each picture comes in pieces, which stack on a phone
    assert "http" not in page.replace("data:image", "").split("<img")[0]
    assert all(word in page for word in ("prcomp", "cross-validation", "Biplot of PC2 and PC3"))
    scores = pd.read_csv("results/t/scores.csv")
    assert list(scores) == ["PC1_", "batch", "PC1", "PC2"]
    np.testing.assert_allclose(scores[["PC1", "PC2"]], lab.pca(table, 2).scores, atol=1e-12)
    assert pd.read_csv("results/t/loadings.csv")["variable"][2] == "'=1+1"


def test_json_stands_alone_and_writes_nothing(table, capsys):
    assert main(["t.csv", "--json", "--no-scale", "--exclude", "batch", "-k", "99.9%"]) == 0
    document = json.loads(capsys.readouterr().out)
    np.testing.assert_allclose(document["eigenvalues"], np.linalg.eigvalsh(np.cov(table.T))[::-1])
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",a,b\na,1\nb,0.6,1", ["--cov", "--n", "100"]),
        ("x\n1\n2\n4", []),
        ("x,y,z\n1,2,3\n2,5,3", ["--no-scale"]),
        ("x,y\n" + "0,0\n" * 11 + "1,2", []),
    ],
)
def test_a_degenerate_table_still_gets_its_report(text, options):
    Path("m.csv").write_text(text)
    assert main(["m.csv", "--out", "out", "--no-plots", *options]) == 0
    assert pd.read_csv("out/eigenvalues.csv")["cumulative_ratio"].iloc[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-k", "9"], "at most 5"),
        (["--color", "bach"], "Did you mean 'batch'"),
        (["--biplot", "1,9"], "two different components"),
        (["--cov", "--n", "30"], "square"),
        (["--sheet", "a"], "not a workbook"),
    ],
)
def test_bad_input_gives_one_message_and_no_files(options, message, capsys):
    assert main(["t.csv", *options]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out
    assert not Path("results").exists()


def test_a_question_is_answered_by_pasting_a_choice(capsys):
    Path("q.csv").write_text("h,w,year\n1.5,2,2007\n2,-99,2008\n4,7,2007\n3,1,2009\n2,2,2007")
    command = ["q.csv", "--json"]
    for expected in "--exclude year", "--missing=-99":
        assert main(command) == 2
        assert capsys.readouterr().err.splitlines()[1].endswith(f":  {expected}")
        command += expected.split()
    assert main(command) == main([*command[:-1], "--missing", "-99,999"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[1])["rows"] == [0, 2, 3, 4]


def test_a_large_file_gives_the_same_answer_and_the_same_question(monkeypatch, capsys):
    Path("q.csv").write_text("h,w,year\n1.5,2,2007\n2,3,2008\n4,7,2007\n3,1,2009")
    printed = []
    for size in 0, 10**6:
        monkeypatch.setattr("lab.analyze.SLOW_TO_READ_BYTES", size)
        assert [main([name, "--no-plots"]) for name in ("t.csv", "q.csv")] == [0, 2]
        printed.append(capsys.readouterr())
    assert printed[0] == printed[1]


def test_the_headline_holds_a_name_with_a_colon_whole():
    Path("c.csv").write_text("Income: yearly (USD),age\n30000,25\n52000,41\n45000,30")
    assert main(["c.csv", "--no-scale", "--no-plots"]) == 0
    page = unescape(Path("results/c/report.html").read_text(encoding="utf-8"))
    assert page.count("The units of 'Income: yearly (USD)' decide PC1.") == 2


def test_the_table_shows_every_component_that_the_advice_keeps(capsys):
    digits = Path(lab.__file__).parent / "data" / "bundled" / "digits.csv"
    assert main([str(digits), "--exclude", "digit", "--no-plots"]) == 0
    printed = capsys.readouterr().out
    assert "Keep 16 components" in printed
    for text in printed, Path("results/digits/report.html").read_text(encoding="utf-8"):
        assert re.search(r"[\s>]PC17[\s<]", text)
        assert "Variance (the first 17 of 61)" in text


def test_the_input_is_never_overwritten():
    content = Path("t.csv").rename("scores.csv").read_bytes()
    assert main(["scores.csv", "--out", ".", "--no-plots"]) == 2
    assert Path("scores.csv").read_bytes() == content


def test_a_large_table_gets_small_files_unless_k_asks(monkeypatch, capsys):
    monkeypatch.setattr(report, "ROOMY_CELLS", 60)
    main(["t.csv", "--no-plots"])
    assert "hold 2 of the 5 components" in capsys.readouterr().out
    assert list(pd.read_csv("results/t/scores.csv"))[-1] == "PC2"
    main(["t.csv", "--no-plots", "-k", "5"])
    assert list(pd.read_csv("results/t/scores.csv"))[-1] == "PC5"


def test_the_input_is_never_replaced_by_the_results(capsys):
    assert main(["t.csv", "--out", "o", "--no-plots"]) == 0
    before = Path("o/scores.csv").read_bytes()
    assert main(["o/scores.csv", "-k", "1", "--out", "o", "--no-plots"]) == 2
    assert "is your own file" in capsys.readouterr().err
    assert Path("o/scores.csv").read_bytes() == before
