import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from matplotlib.backends.backend_agg import FigureCanvasAgg
from sklearn.metrics import adjusted_rand_score

from demarcate.config.checks.findings import Findings
from demarcate.config.checks.spatial import check_spatial
from demarcate.config.load import load_project
from demarcate.core.domains.settings import DomainSettings
from demarcate.errors import InputError
from demarcate.io.sample import Sample
from demarcate.io.spatial.image import TissueImage
from demarcate.io.spatial.slices import Slice
from demarcate.io.spatial.write import write_h5ad
from demarcate.io.viewers import write_viewer_tables
from demarcate.plot.tissue_maps import label_maps
from demarcate.report.summary import Summary
from demarcate.simulate.visium import write_visium
from demarcate.workflow.keys import Keys


def table(path):
    return pd.read_csv(path, sep="\t", dtype={"sample": str, "group": str, "slice": str, "domain": str})


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are built but not saved, which takes most of the time."""
    monkeypatch.setattr(Summary, "figure", lambda *arguments, **options: None)


@pytest.fixture(scope="module")
def sections(tmp_path_factory):
    """Two sections with the same barcodes, each with its truth and a labelling with some errors."""
    folder, made = tmp_path_factory.mktemp("sections"), []
    for seed, name in enumerate(["001", "b"]):
        truth = write_visium(folder / name, n_spots=300, n_genes=40, fold=4, seed=seed, image=False)
        found = truth.map({"layer 1": "1", "layer 2": "2", "layer 3": "3", "layer 4": "4", "lesion": "5"})
        found.iloc[seed::10] = "1"
        labels = {"path": folder / name / "labels.tsv"}
        made.append((Sample(sample=name, path=folder / name, labels=labels), truth, found))
    return made


@pytest.mark.parametrize("joint", [True, False])
def test_given_domains_are_scored_and_described(tmp_path, sections, joint, run_config, undrawn):
    founds = [found for *_, found in sections]
    tables = {sample.sample: found.rename("domain").rename_axis("id") for sample, _, found in sections}
    pd.concat(tables, names=["sample"]).to_csv(tmp_path / "both.csv")
    for name, found in tables.items():
        found.to_csv(tmp_path / f"{name}.csv")
    dataset = {
        "samples": [
            {"sample": one.sample, "path": one.path, "labels": one.labels.path} for one, *_ in sections
        ],
        "analyses": {"external": {"path": tmp_path / ("both.csv" if joint else "{sample}.csv")}},
    }
    results = run_config({"datasets": {"d": dataset}}) / "d/external"

    domains = table(results / "domains.tsv")
    assert list(domains.columns[:5]) == ["sample", "slice", "id", "domain", "confidence"]
    assert domains["domain"].tolist() == pd.concat(founds).tolist()
    ari = table(results / "metrics.tsv").query("metric == 'ARI'").set_index("sample")["value"]
    expected = [adjusted_rand_score(truth, found) for _, truth, found in sections]
    assert ari[["001", "b", "all"]].tolist() == pytest.approx([*expected, np.mean(expected)])
    best = table(results / "markers.tsv").drop_duplicates("domain")
    assert [int(gene[4:]) % 10 + 1 for gene in best["gene"]] == [1, 2, 3, 4, 5]
    contacts = table(results / "enrichment_truth.tsv").groupby(["domain", "neighbour"])["contacts"].sum()
    assert contacts["layer 1", "layer 4"] == 0 < contacts["layer 1", "layer 2"]
    loupe = pd.read_csv(results / "loupe/b.csv", dtype=str).set_index("Barcode")["domain"]
    assert loupe.to_dict() == founds[1].to_dict()


@pytest.mark.filterwarnings("ignore::demarcate.errors.InputConcern")
def test_another_tools_domains_are_scored_on_the_shared_ids(tmp_path, sections, run_config, undrawn):
    sample, truth, found = sections[0]
    found[:60:-1].rename("Domain").to_csv(tmp_path / "theirs.csv")
    dataset = {
        "samples": [{"sample": "a", "path": sample.path, "labels": sample.labels.path}],
        "analyses": {"external": {"path": tmp_path / "theirs.csv"}},
    }
    metrics = table(run_config({"datasets": {"d": dataset}}) / "d/external/metrics.tsv")
    overall = metrics.query("sample == 'all'").set_index("metric")["value"]
    assert overall["ARI"] == pytest.approx(adjusted_rand_score(truth[61:], found[61:]))
    assert overall["coverage"] == pytest.approx(239 / 300)


def test_a_new_number_of_domains_or_a_new_sample_replans_the_least(tmp_path, sections):
    def planned(numbers, joint="false"):
        rows = [
            f"{{sample: s{i}, path: {sections[i][0].path}, n_domains: {n}}}" for i, n in enumerate(numbers)
        ]
        text = f"datasets: {{d: {{samples: [{', '.join(rows)}], analyses: {{mender: {{joint: {joint}}}}}}}}}"
        (tmp_path / "config.yaml").write_text(text)
        keys = Keys(project := load_project([tmp_path / "config.yaml"]))
        analysis, steps = project.analyses["d/mender"], ("preprocess", "embed", "cluster")
        return {keys.work(analysis, part, step).key: step for part in analysis.parts for step in steps}

    assert planned([3]).keys() < planned([3, 4]).keys()
    assert [step for folder, step in planned([3, 5]).items() if folder not in planned([3, 4])] == ["cluster"]
    with pytest.raises(InputError, match=r"different n_domains \(3, 4\).*joint: false"):
        planned([3, 4], joint="true")


@pytest.mark.parametrize(
    ("genes", "transform", "features", "cause"),
    [
        ("vwxyz", np.rint, None, "share only 0 genes"),
        ("abcde", np.log1p, None, "1 has 2D positions and logged values"),
        ("abcde", np.rint, "X", "features_shared: true"),
    ],
)
def test_a_joint_run_on_unlike_samples_is_refused(tmp_path, genes, transform, features, cause):
    counts, samples = np.random.default_rng(0).poisson(9, (20, 5)).astype(float), []
    for index, (names, values) in enumerate([("abcde", counts), (genes, transform(counts))]):
        adata = AnnData(values, var=pd.DataFrame(index=list(names)), obsm={"spatial": counts[:, :2]})
        write_h5ad(adata, tmp_path / f"{index}.h5ad")
        samples.append(Sample(sample=str(index), path=tmp_path / f"{index}.h5ad"))
    check_spatial(samples, DomainSettings(features=features), joint := Findings())
    check_spatial(samples, DomainSettings(features=features, joint=False), alone := Findings())
    [problem] = joint.lines
    assert cause in problem and "joint: false" in problem
    assert alone.lines == []


def test_slices_that_repeat_ids_get_a_viewer_table_each(tmp_path):
    obs = pd.DataFrame({"sample": "s", "slice": ["../a", "b"], "id": "1", "domain": ["2", "3"]})
    write_viewer_tables(tmp_path, obs, "domain", xenium=["s"])
    written = {path.name: path.read_text() for path in (tmp_path / "s").iterdir()}
    assert written == {"..%2Fa.csv": "cell_id,group\n1,2\n", "b.csv": "cell_id,group\n1,3\n"}


@pytest.mark.parametrize(
    ("ours", "in_loupe", "in_xenium_explorer"),
    [
        ("AAACAAGTATCTCCCA-2", "AAACAAGTATCTCCCA-2", None),
        ("151673_AAACAAGTATCTCCCA-1-0", "AAACAAGTATCTCCCA-1", None),
        ("AAACAAGTATCTCCCA.1", "AAACAAGTATCTCCCA-1", None),
        ("AAACAAGTATCTCCCA", "AAACAAGTATCTCCCA-1", None),
        ("s_008um_00301_00321-1", "s_008um_00301_00321-1", None),
        ("left:aaabbcop-1", None, "aaabbcop-1"),
        ("17", None, None),
        ("cell_17", None, None),
    ],
)
def test_a_viewer_gets_only_ids_that_it_knows(tmp_path, ours, in_loupe, in_xenium_explorer):
    obs = pd.DataFrame({"sample": "s", "id": [ours, "left out"], "domain": ["2", None]})
    for name, xenium, known in (("loupe", None, in_loupe), ("xenium", [], in_xenium_explorer)):
        write_viewer_tables(tmp_path / name, obs, "domain", xenium=xenium)
        rows = [path.read_text().splitlines()[1:] for path in (tmp_path / name).glob("*")]
        assert rows == ([[f"{known},2"]] if known else [])


def test_a_viewer_shows_which_transferred_labels_are_doubtful(tmp_path):
    obs = pd.DataFrame({"sample": "s", "id": list("123"), "label": ["B", "B", None], "score": [0.5, 0.4, 0]})
    write_viewer_tables(tmp_path, obs.astype({"label": "category"}), "label", xenium=["s"])
    assert (tmp_path / "s.csv").read_text() == "cell_id,group\n1,B\n2,B (doubtful)\n"


@pytest.mark.parametrize("side", [20, 130], ids=["few", "many"])
def test_a_map_puts_each_colour_where_its_cells_are(side):
    xy = np.indices((side, side)).reshape(2, -1).T * 100 / side
    labels = np.where((xy[:, 0] < 50) & (xy[:, 1] < 25), "corner", "rest")
    image = TissueImage(np.zeros((50, 50, 3), np.uint8), 0.5)
    part = Slice("s", "s", np.arange(len(xy)), "unknown", "square", 1.0, image)
    figure = label_maps([part], xy, labels, {"corner": "#ff0000", "rest": "#0000ff"}, "Domain")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = np.asarray(canvas.buffer_rgba())[::-1]
    for place, colour in (((40, 10), [255, 0, 0]), ((10, 40), [0, 0, 255])):
        x, y = figure.axes[0].transData.transform(place).astype(int)
        assert picture[y, x, :3].tolist() == colour
