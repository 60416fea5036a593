import json
import shutil

import anndata
import mudata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import demarcate
from demarcate import cli
from demarcate.report.summary import Summary
from demarcate.simulate.multimodal import simulate_cite_seq, write_sample


@pytest.fixture(autouse=True)
def legends(monkeypatch):
    """The texts of each figure, by its name. Saving the figures would take most of the time."""
    from matplotlib.text import Text

    texts = {}

    def note(summary, name, figure, *_, **__):
        texts[name] = {text.get_text() for text in figure.findobj(Text)}

    monkeypatch.setattr(Summary, "figure", note)
    return texts


def table(path):
    return pd.read_csv(path, sep="," if path.suffix == ".csv" else "\t", dtype=str, keep_default_na=False)


def concerns(folder):
    steps = json.loads((folder / "provenance.json").read_text())["steps"]
    return " ".join(text for step in steps for text in step["concerns"])


def test_names_reach_everything_redo_no_fit_and_stay_off_other_domains(
    stripes, run_config, tmp_path, legends
):
    cells, project = stripes(n_cells=700, borders=(0.45, 0.8)), tmp_path / "first"
    cells.obs_names = ["".join("abcdefghij"[int(digit)] for digit in f"{n:08}") + "-1" for n in range(700)]
    counts = cells.X.toarray()
    counts[cells.obs["layer"] != "top"] *= 8
    counts[:5] = 0
    cells.X = sparse.csr_matrix(counts)
    project.mkdir()
    cells.write_h5ad(project / "cells.h5ad")

    def run(project, **given):
        analysis = {"states": "type", "n_domains": [3, 2], "min_counts": 1, "umap": False, **given}
        dataset = {"samples": [{"sample": "s", "path": "cells.h5ad"}], "analyses": {"mender": analysis}}
        return run_config({"datasets": {"d": dataset}}, project) / "d/mender"

    run(project)
    fitted = {path: path.stat().st_mtime_ns for path in project.glob("work/d/**/*.h5ad")}
    given = {"names": {1: "Low", 3: "Top"}, "subcluster": {2: 2}, "genes": ["gene3"]}
    folder = run(project, **given)
    assert fitted == {path: path.stat().st_mtime_ns for path in project.glob("work/d/**/*.h5ad")}
    assert len(fitted) == 4 and "names" not in concerns(folder)

    labels, domains = {"Low", "2a", "2b", "Top"}, table(folder / "domains.tsv")
    assert domains["left_out"].tolist() == ["min_counts"] * 5 + [""] * 695
    assert domains["qc_counts"].astype(int).tolist() == counts.sum(axis=1).tolist()
    assert set(domains["domain"][:5]) == {""} and set(domains["domain_at_2"][5:]) == {"1", "2"}
    for name in ("sizes", "quality", "alternatives", "composition", "tree", "enrichment"):
        rows = table(folder / f"{name}.tsv")
        assert dict(zip(rows["domain"], rows["caution"], strict=True)) == dict.fromkeys(labels, "") | {
            "Top": "few counts"
        }
    own = (
        table(folder / "composition.tsv").query("ring == '0' and domain == '2b'").set_index("state")["share"]
    )
    expected = cells.obs["type"][(domains["domain"] == "2b").to_numpy()].value_counts(normalize=True)
    np.testing.assert_allclose(own[expected.index].astype(float), expected, atol=1e-6)
    assert set(table(folder / "xenium_explorer/s.csv")["group"]) == {"Low", "2a", "2b", "Top (doubtful)"}
    assert not list(folder.glob("loupe/*.csv"))
    assert set(anndata.read_h5ad(folder / "result.h5ad").obs["domain"]) == labels
    assert set(demarcate.mender_map(cells, folder / "reference.h5", copy=True).obs["mender_label"]) == labels
    for name in (
        "domains",
        "sizes",
        "markers",
        "alternatives",
        "crosstab",
        "cell_types",
        "dotplot",
        "borders",
    ):
        assert {"Low", "2b", "Top†"} <= legends[name] and "Top" not in legends[name], name
    assert "gene3" in legends["genes"]
    told = json.loads((folder / "summary.json").read_text())
    assert "into 4 domains" in told["headline"] and "Top (few counts) may be an" in told["headline"]
    assert told["methods"].startswith("Of 700 cells, 5 with fewer than 1 counts were left out.")
    assert "Domain 2 was divided into 2" in told["methods"]

    copy = shutil.copytree(project, tmp_path / "copy", symlinks=True)
    shutil.rmtree(copy / "work")
    cells.obs["type"] = cells.obs["type"].array[np.argsort(cells.obsm["spatial"][:, 1])][
        cells.obsm["spatial"][:, 0].argsort().argsort()
    ]
    cells.write_h5ad(copy / "cells.h5ad")
    folder = run(copy, **given)
    assert set(table(folder / "domains.tsv")["domain"]) == {"", "1", "2", "3"}
    assert "has changed since these were given" in concerns(folder)


def test_another_tools_clusters_are_named_and_judged(run_config, tmp_path, legends):
    cells = simulate_cite_seq(200, n_genes=100)
    kinds = cells.obs["label"].cat.codes.to_numpy().clip(max=2)
    cells.X = sparse.csr_matrix(cells.X.multiply(np.where(kinds == 0, 1, 10)[:, None]))
    write_sample(cells, tmp_path, "s")
    pd.DataFrame({"id": cells.obs_names, "cluster": kinds}).to_csv(tmp_path / "theirs.csv", index=False)
    analyses = {"external": {"path": "theirs.csv", "names": {1: "X", 2: "X"}, "genes": cells.var_names[0]}}
    dataset = {"samples": [{"sample": "s", "path": "s.h5"}], "analyses": analyses}
    quality = table(run_config({"datasets": {"d": dataset}}, tmp_path) / "d/external/quality.tsv")
    assert quality[["cluster", "n", "caution"]].to_numpy().tolist() == [
        ["0", str(sum(kinds == 0)), "few counts"],
        ["X", str(sum(kinds > 0)), ""],
    ]
    assert {"0†", "X"} <= legends["dotplot"]


def test_wnn_has_the_same_filters_names_and_alternatives(run_config, tmp_path, legends):
    write_sample(simulate_cite_seq(400, n_genes=300), tmp_path, "donor_1")
    given = {"resolution": [0.2, 2], "names": {1: "T", 2: "T"}, "subcluster": {3: 2}}
    data = demarcate.read(tmp_path / "donor_1.h5")
    given["min_counts"] = int(np.quantile(data["rna"].X.sum(axis=1).A1, 0.03))
    samples = [{"sample": "s", "path": "donor_1.h5"}]
    analyses = {"wnn": {**given, "genes": [data["rna"].var_names[3], data["prot"].var_names[0]]}}
    folder = run_config({"datasets": {"d": {"samples": samples, "analyses": analyses}}}, tmp_path) / "d/wnn"
    demarcate.wnn(data, umap=False, **given)
    cells = table(folder / "cells.tsv")
    for ours, theirs in (("cluster",) * 2, ("cluster_at_2",) * 2, ("left_out", "cluster_left_out")):
        assert cells[ours].tolist() == data.obs[theirs].astype(object).fillna("").tolist()
    assert (cells["left_out"] == "min_counts").equals(cells["qc_counts"].astype(int) < given["min_counts"])
    labels = set(cells["cluster"]) - {""}
    assert {"T", "3a", "3b"} <= labels and not {"1", "2", "3"} & labels
    for name in ("clusters.tsv", "quality.tsv", "alternatives.tsv", "loupe/s.csv"):
        assert set(table(folder / name)["cluster"]) == labels
    assert set(mudata.read_h5mu(folder / "result.h5mu").obs["cluster"]) == labels
    mapped = demarcate.wnn_map(data, folder / "reference.h5", min_counts=given["min_counts"], copy=True).obs
    assert mapped["label_left_out"].tolist() == cells["left_out"].tolist()
    assert mapped["label"].isna().tolist() == (cells["cluster"] == "").tolist()
    assert "T" in set(mapped["label"].dropna()) <= labels
    assert "applied by number" in concerns(folder)
    for name in ("clusters", "alternatives", "crosstab", "dotplot", "quality"):
        assert labels <= legends[name], name
    assert f"{data['prot'].var_names[0]} (prot)" in legends["genes"]


@pytest.mark.parametrize("method", ["mender", "wnn"])
def test_a_mistyped_gene_is_refused_before_the_fit(stripes, run_config, tmp_path, method):
    if method == "wnn":
        write_sample(cells := simulate_cite_seq(50, n_genes=100), tmp_path, "s")
    else:
        (cells := stripes(n_cells=50)).write_h5ad(tmp_path / "s.h5ad")
    samples = [{"sample": "s", "path": next(tmp_path.glob("s.h5*"))}]
    genes = [cells.var_names[-1].swapcase(), f"{cells.var_names[3]}x"]
    cause = f"`genes` names {genes[1]}, which the input lacks. Did you mean {cells.var_names[3]}"
    with pytest.raises(SystemExit, match=cause):
        run_config(
            {"datasets": {"d": {"samples": samples, "analyses": {method: {"genes": genes}}}}}, tmp_path
        )
    assert not (tmp_path / "work").exists()
    with pytest.raises(SystemExit, match=cause):
        cli.main(["check", str(tmp_path / "config.yaml")])
