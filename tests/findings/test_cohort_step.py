import json
from unittest.mock import patch

import anndata
import mudata
import numpy as np
import pandas as pd
import pytest

import demarcate
from demarcate.config.load import load_project
from demarcate.config.methods.cohort import _names_patients, has_cohort
from demarcate.io.counts.tenx_h5 import write_10x_h5
from demarcate.report.summary import Summary
from demarcate.simulate.cohort import simulate_cohort
from demarcate.workflow.keys import Keys
from demarcate.workflow.run import Run

pytestmark = pytest.mark.filterwarnings("ignore::demarcate.errors.InputConcern")
PATIENTS = [f"P{number:02}" for number in range(1, 11)]


def table(path):
    return pd.read_csv(path, sep="\t", dtype={"domain": str, "cluster": str, "versus": str})


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Figures are built but not saved, which takes most of the time."""
    monkeypatch.setattr(Summary, "figure", lambda *arguments, **options: None)


@pytest.fixture(scope="module")
def cells():
    return simulate_cohort(5, n_cells=250, share_fold=2.4, gene_fold=3)


@pytest.fixture
def dataset(cells, tmp_path):
    """A file for each patient. Those of the treated lack the last gene."""
    samples = []
    for number, name in enumerate(PATIENTS):
        own = cells[cells.obs["patient"] == name, : 64 - (number > 4)]
        anndata.AnnData(own.X, own.obs[[]], own.var, obsm=own.obsm).write_h5ad(tmp_path / f"{name}.h5ad")
        condition = own.obs["condition"].iloc[0]
        samples.append(f"{name}\t{name}.h5ad\t{name}\t{condition}\t{'fm'[number % 2]}")
    (tmp_path / "samples.tsv").write_text("\n".join(["sample\tpath\tpatient\tcondition\tsex", *samples]))
    clinical = {"patient": PATIENTS, "time_days": [900, 300, 700, 650, 100, 200, 800, 400, 500, 600]}
    pd.DataFrame(clinical).assign(status=["Alive"] + ["Dead"] * 9, weight=np.arange(10) * 3 % 10).to_csv(
        tmp_path / "clinical.csv", index=False
    )
    return {"samples": "samples.tsv", "clinical": "clinical.csv"}


@pytest.mark.parametrize("kind", ["domain", "cluster"])
def test_another_tools_groups_get_what_python_gives(cells, dataset, run_config, tmp_path, kind):
    cells.obs["layer"].rename(kind).rename_axis("id").to_csv(tmp_path / "groups.csv")
    settings = {
        "path": "groups.csv",
        "compare": "weight",
        "covariates": "sex",
        "versus": ["layer 1", "layer 2"],
    }
    results = run_config({"datasets": {"d": dataset | {"analyses": {"external": settings}}}}, tmp_path)
    results /= "d/external"
    ours = cells.copy()
    ours.obs["sex"] = np.array(["f", "m"])[ours.obs["patient"].cat.codes % 2]
    tests, found = table(results / "cohort_tests.tsv"), demarcate.compare(ours, "layer", covariates="sex")
    np.testing.assert_allclose(tests.query("variable == 'condition'")["p"], found.tests["p"], rtol=1e-6)
    assert tests.query("p_adjusted < 0.05")[kind].tolist() == ["layer 1", "layer 2"]
    assert set(tests["variable"]) == {"condition", "weight"}
    risks = demarcate.survival(ours, "layer", tmp_path / "clinical.csv", covariates="sex")
    np.testing.assert_allclose(table(results / "hazards.tsv")["p"], risks.hazards["p"], rtol=1e-6)

    genes = table(results / "differential.tsv").query("variable == 'condition'")
    assert sorted(genes.query("p_adjusted < 0.05")["gene"]) == ["Gene5", "Gene6"]
    assert "Gene63" not in {*genes["gene"], *table(results / "markers.tsv").to_numpy().ravel()}
    assert set(table(results / "markers_versus.tsv")["versus"]) == {"layer 1", "layer 2"}
    counts = table(results / "pseudobulk_counts.tsv").set_index("gene").T
    design, bulk = table(results / "pseudobulk_design.tsv"), anndata.read_h5ad(results / "pseudobulk.h5ad")
    assert counts.index.tolist() == design["row"].tolist() == bulk.obs_names.tolist()
    np.testing.assert_array_equal(counts, np.where(bulk.layers["measured"], bulk.X, np.nan))
    if kind == "domain":
        assert counts["Gene63"].isna().tolist() == (design["condition"] == "treated").tolist()
    headline = json.loads((results / "summary.json").read_text())["headline"]
    assert f"2 of 4 {kind}s differ in share" in headline and "nan" not in headline


def test_clusters_of_cells_are_compared_and_keep_the_sheets_columns(dataset, run_config, tmp_path):
    analyses = {"rna_only": {"resolution": 0.3, "save_reference": False}}
    results = run_config({"datasets": {"d": {"samples": "samples.tsv", "analyses": analyses}}}, tmp_path)
    obs = mudata.read_h5mu(results / "d/rna_only/result.h5mu").obs
    shares = table(results / "d/rna_only/proportions.tsv").filter(like="cluster_")
    np.testing.assert_allclose(shares, pd.crosstab(obs["patient"], obs["cluster"], normalize="index"))
    metadata = obs.groupby("patient")[["condition", "sex"]].first()
    assert metadata.loc[["P01", "P10"]].to_numpy().tolist() == [["control", "f"], ["treated", "m"]]
    assert (table(results / "d/rna_only/cohort_tests.tsv")["p_adjusted"] < 0.05).sum() == 2


@pytest.mark.parametrize("method", ["stconvm", "leiden", "mender", "wnn"])
def test_new_conditions_and_outcomes_refit_nothing(dataset, tmp_path, method):
    def keys(**settings):
        config = {"datasets": {"d": dataset | {"analyses": {method: settings}}}}
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        planned = Keys(project := load_project([tmp_path / "config.yaml"]))
        return [planned.result(project.analyses[f"d/{method}"], step).key for step in ("reference", "cohort")]

    before = keys()
    for name, old, new in (("samples.tsv", "control\tf", "treated\tm"), ("clinical.csv", "900", "90")):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        after = keys()
        assert after[0] == before[0] and after[1] != before[1]
        before = after
    assert keys(compare="sex")[0] == before[0]


@pytest.mark.parametrize("suffix", ["h5ad", "csv"])
@pytest.mark.parametrize(("columns", "expected"), [(["layer"], False), (["layer", "patient"], True)])
def test_only_an_input_with_patients_gets_the_job(cells, tmp_path, suffix, columns, expected):
    obs = cells.obs[columns].head(5).assign(x=1, y=2)
    anndata.AnnData(obs=obs).write_h5ad(tmp_path / "a.h5ad"), obs.to_csv(tmp_path / "a.csv")
    obs[["x", "y"]].to_csv(tmp_path / "first.csv")
    samples = [{"sample": "first", "path": "first.csv"}, {"sample": "a", "path": f"a.{suffix}"}]
    dataset = {"samples": samples, "analyses": {"mender": {}}}
    (tmp_path / "config.yaml").write_text(json.dumps({"datasets": {"d": dataset}}))
    assert has_cohort(load_project([tmp_path / "config.yaml"]).analyses["d/mender"]) == expected


@pytest.mark.parametrize("layout", ["zarr", "aggr", "merscope"])
@pytest.mark.parametrize(("column", "expected"), [("note", False), ("donor", True)])
def test_patients_are_also_found_inside_a_folder(tmp_path, layout, column, expected):
    folder, obs = tmp_path / "a", pd.DataFrame({column: ["p", "q"]}, ["AAAC-1", "AAAG-2"])
    folder.mkdir()
    if layout == "zarr":
        anndata.AnnData(obs=obs).write_zarr(folder)
    elif layout == "aggr":
        write_10x_h5(anndata.AnnData(np.ones((2, 3)), obs=obs), folder / "filtered_feature_bc_matrix.h5")
        obs.assign(sample_id=["s", "t"]).to_csv(folder / "aggregation.csv", index=False)
    else:
        obs[[]].assign(Actb=1).to_csv(folder / "cell_by_gene.csv")
        obs.assign(center_x=1, center_y=2).to_csv(folder / "cell_metadata.csv")
    method = "wnn" if layout == "aggr" else "mender"
    dataset = {"samples": [{"sample": "a", "path": "a"}], "analyses": {method: {}}}
    (tmp_path / "config.yaml").write_text(json.dumps({"datasets": {"d": dataset}}))
    assert has_cohort(load_project([tmp_path / "config.yaml"]).analyses[f"d/{method}"]) == expected


def test_the_inputs_are_searched_for_patients_again_only_when_they_change(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = {"samples": [{"sample": "a", "path": "a.csv"}], "analyses": {"mender": {}}}
    (config := tmp_path / "config.yaml").write_text(json.dumps({"datasets": {"d": dataset}}))
    searched = []
    monkeypatch.setattr(
        "demarcate.workflow.run.has_cohort", lambda one: searched.append(one) or has_cohort(one)
    )

    def start(header):
        (tmp_path / "a.csv").write_text(f"x,y,{header}\n1,2,p\n")
        _names_patients.cache_clear()
        run = Run(project := load_project([config]), is_main=False, dry_run=True)
        return run.has_cohort(project.analyses["d/mender"]), len(searched)

    with patch.dict("os.environ"):
        assert [start(header) for header in ("kind", "kind", "patient")] == [
            (False, 1),
            (False, 1),
            (True, 2),
        ]
