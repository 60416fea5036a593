"""The benchmark's own arithmetic and plumbing. Its sections run on demand."""

import sys
from importlib import import_module

import pandas as pd
import pytest

from benchmarks.bench import COLUMNS, ROOT, Bench
from benchmarks.interfaces import profile
from benchmarks.summary import KEYS, write_summary
from demarcate.simulate.contacts import plant_tads, write_cool


def summary_of(folder, **sections):
    (folder / "mender").mkdir()
    for name, rows in sections.items():
        table = pd.DataFrame([("mender", *row, 0, "") for row in rows], columns=COLUMNS)
        table.to_csv(folder / "mender" / f"{name}.tsv", sep="\t", index=False)
    write_summary(folder)
    return pd.read_csv(folder / "summary.tsv", sep="\t", dtype={"dataset": str})


def test_the_summary_has_each_figure_once_with_its_spread_and_exponent(tmp_path):
    summary = summary_of(
        tmp_path,
        accuracy=[("007", "demarcate", "NMI", value) for value in (0.5, 0.6, 1.0)],
        speed=[("007", "demarcate", "NMI", 0.5), ("007", "demarcate", "cpu_seconds", 2)],
        speed_peers=[("007", "banksy", "cpu_seconds", 30)],
        scaling=[
            *((f"simulated_{n}", "demarcate", "cpu_seconds", 3 * n**1.5) for n in (1, 100, 10_000)),
        ],
    )
    assert list(summary.columns[:5]) == [*KEYS, "value"] and not summary.duplicated(KEYS).any()
    figures = summary.set_index(["tool", "metric"]).sort_index()
    assert figures.loc[[("demarcate", "NMI")], ["value", "low", "high", "runs"]].to_numpy().tolist() == [
        [0.7, 0.5, 1.0, 3]
    ]
    values = figures["value"].to_dict()
    assert values["demarcate", "cpu_seconds_exponent"] == pytest.approx(1.5)
    assert {path.stem for path in tmp_path.glob("mender/*.png")} == {"accuracy", "speed", "scaling"}


def test_a_run_gets_its_threads_and_is_charged_for_the_memory_of_its_children(tmp_path):
    child = "import os; held = b'x' * 200 * 2**20; print(os.environ['OMP_NUM_THREADS'])"
    bench = Bench("mender", tmp_path)
    finished = bench.run(
        "cells", "peer", ["sh", "-c", '"$0" -c "$1"; true', sys.executable, child], threads=2
    )
    assert finished.last_number == 2 and finished.peak_mb > 200
    assert [row[3] for row in bench.rows] == ["cpu_seconds", "wall_seconds", "peak_mb"]


def test_every_section_loads_and_is_listed_and_none_hides_a_standard_module_from_the_peers():
    modules = list(ROOT.glob("benchmarks/*/*.py"))
    assert not {path.stem for path in [*modules, *ROOT.glob("benchmarks/*.py")]} & sys.stdlib_module_names
    sections = [path for path in modules if "\ndef measure(" in path.read_text()]
    loaded = [import_module(f"benchmarks.{path.parent.name}.{path.stem}").measure for path in sections]
    listed = pd.read_csv(ROOT / "benchmarks/sections.tsv", sep="\t")
    assert sorted(zip(listed["method"], listed["section"], strict=True)) == sorted(
        tuple(measure.__module__.split(".")[1:]) for measure in loaded
    )


def test_the_second_core_is_timed_up_to_the_method_and_a_run_that_compiles_is_made_again(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    note = "print('{}', os.environ['OMP_NUM_THREADS'], file=open('runs', 'a'), flush=True)"
    python = {
        "imports": "import os; open('kernel.nbc', 'w')",
        "method": note.format("method"),
        "later": note.format("later"),
    }
    profile(bench := Bench("mender", tmp_path), "small", {}, launchers=[], second_core=True, **python)
    on_two = ["method 2", "later 2"]
    assert (tmp_path / "runs").read_text().splitlines() == on_two + [*on_two, "method 1"] * 3
    figures = pd.DataFrame(bench.rows, columns=COLUMNS).groupby(["tool", "metric"])["value"].agg(list)
    one, two = (figures[f"demarcate:{tool}", "method_seconds"] for tool in ("python_1_thread", "python"))
    assert figures["demarcate", "second_core_gain"] == [a / b for a, b in zip(one, two, strict=True)]
    assert set(map(len, figures)) == {3}


@pytest.mark.slow
def test_a_profile_covers_every_step_through_every_interface(tmp_path):
    write_cool(tmp_path / "map.cool", {"chr1": plant_tads(10_000_000, 0)}, 50_000, 50_000, 0)
    bench = Bench("mender", tmp_path)
    block = {"samples": [{"sample": "map", "path": "map.cool"}], "analyses": {"atlantic": {}}}
    python = {"imports": "from demarcate import atlantic", "method": "atlantic('map.cool')"}
    profile(bench, "small", block, **python)
    summary = summary_of(tmp_path, steps=[row[1:5] for row in bench.rows])
    metrics = summary.groupby("tool")["metric"].agg(set)
    steps = {f"{name}_seconds" for name in ("preprocess", "embed", "cluster", "evaluate", "around_method")}
    assert steps < metrics["demarcate:cli"] == metrics["demarcate:snakemake"]
    assert {"imports_seconds", "method_seconds"} < metrics["demarcate:python"]
