"""The check of the headline figures, and their agreement with the README."""

import re

import pandas as pd
import pytest

from benchmarks.bench import COLUMNS, ROOT
from benchmarks.headline import check, read_headlines, report, wording

FIGURES = """method section dataset tool metric peer value below above
mender accuracy 007,b demarcate NMI  0.7 0.02 0.02
mender speed 007 demarcate cpu_seconds banksy 4 25% 
wnn atlas a demarcate peak_mb  100  10%
"""  # noqa: W291
GOOD = {
    "accuracy": [("007", "demarcate", "NMI", [0.5, 0.6, 0.7]), ("b", "demarcate", "NMI", [0.8])],
    "speed": [("007", "demarcate", "cpu_seconds", [2]), ("007", "banksy", "cpu_seconds", [6, 10])],
}


def checked(folder, **changes):
    (table := folder / "headline.tsv").write_text(FIGURES.replace(" ", "\t"))
    (folder / "mender").mkdir()
    for name, figures in (GOOD | changes).items():
        rows = [("mender", *keys, value, 0, "") for *keys, values in figures for value in values]
        pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / f"mender/{name}.tsv", sep="\t", index=False)
    return check(list(folder.glob("mender/*.tsv")), read_headlines(table))


def test_figures_that_hold_pass_and_sections_that_were_not_asked_for_are_left_out(tmp_path, capsys):
    report(found := checked(tmp_path))
    assert found["measured"].tolist() == pytest.approx([0.7, 4])
    assert capsys.readouterr().out.count("holds") == 2


@pytest.mark.parametrize(("seconds", "holds"), [(5.9, False), (6.1, True), (1000, True)])
def test_a_ratio_may_fall_by_its_percentage_and_rise_freely(tmp_path, seconds, holds):
    found = checked(tmp_path, speed=[GOOD["speed"][0], ("007", "banksy", "cpu_seconds", [seconds])])
    assert found["holds"].tolist() == [True, holds]


@pytest.mark.parametrize(
    ("values", "said"),
    [([0.75], "is 0.675"), ([0.85], "is 0.725"), ([], "was not measured"), ([0.8, None], "was not measured")],
)
def test_a_figure_that_is_off_or_missing_fails_and_is_named(tmp_path, values, said):
    with pytest.raises(SystemExit, match=f"1 of 2 .*\n  mender/accuracy: NMI .* {said};.* 0.68 to 0.72"):
        report(checked(tmp_path, accuracy=[GOOD["accuracy"][0], ("b", "demarcate", "NMI", values)]))


def test_a_missing_peer_fails(tmp_path):
    assert checked(tmp_path, speed=GOOD["speed"][:1])["holds"].tolist() == [True, False]


def test_the_readme_words_the_table_and_has_no_other_figure():
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    for method, rows in read_headlines().groupby("method"):
        (line,) = (line for line in lines if re.match(rf"\| \[\w+\]\(docs/{method}\.md\) \|", line))
        measured = line.split("|")[-2]
        for _, row in rows.iterrows():
            assert wording(row) in measured
            measured = measured.replace(wording(row), "")
        assert not re.search(r"\b\d", measured)


def test_the_quick_benchmark_has_a_score_and_a_ratio_of_every_method():
    table = read_headlines()
    assert all((ROOT / f"benchmarks/{row.method}/{row.section}.py").exists() for row in table.itertuples())
    assert (table["below"] + table["above"] != "").all() and set(table["quick"]) == {"yes", "no"}
    for _, rows in table.groupby("method"):
        quick = rows[rows["quick"] == "yes"]
        assert "accuracy" in set(quick["section"]) and (quick["peer"] != "").any()
