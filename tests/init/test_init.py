import shutil
import tarfile
import zipfile

import h5py
import numpy as np
import pytest

import demarcate
from demarcate.config.init.initialise import initialise
from demarcate.config.load import load_project
from demarcate.errors import InputError
from demarcate.simulate.visium import write_visium
from demarcate.simulate.xenium import simulate_cells, write_xenium


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def planned(project, *paths):
    """What init says, and the analyses of the config that it writes."""
    lines = initialise(paths, project)
    return "\n".join(lines), list(load_project([project / "config.yaml"]).analyses.values())


def small_visium(folder, **options):
    write_visium(folder, **{"n_spots": 40, "n_genes": 20, "image": False, **options})


def write_features(folder):
    folder.mkdir()
    for index in range(3):
        with h5py.File(folder / f"slide{index}.h5", "w") as file:
            file["features"] = np.ones((4, 8))
    return folder


def test_a_folder_of_sections_becomes_one_joint_data_set_with_names_kept_as_text(tmp_path, project):
    names = ["001", "1.10", "NO", "é b: #2"]
    for name in names:
        small_visium(tmp_path / "my study" / name / "outs")
    _, [analysis] = planned(project, tmp_path / "my study")
    assert (analysis.dataset.name, analysis.method, analysis.settings.joint) == ("my_study", "stconvm", True)
    assert [sample.sample for sample in analysis.samples] == names


def test_each_technology_gets_its_method_and_labels_are_found(tmp_path, project):
    write_xenium(tmp_path / "in/xenium", n_cells=30)
    simulate_cells(50).to_csv(tmp_path / "in/typed.csv", index=False)
    for size in ("002", "008", "016"):
        small_visium(tmp_path / f"in/hd/outs/binned_outputs/square_{size}um", hd=True)
    said, analyses = planned(project, tmp_path / "in")
    of = {analysis.dataset.name: analysis for analysis in analyses}
    assert {name: of[name].method for name in of} == {"hd": "stconvm", "xenium": "mender", "typed": "mender"}
    assert of["hd"].samples[0].path.name == "square_008um" and "square_008um was taken" in said
    assert of["xenium"].samples[0].labels.path.name == "labels.tsv"
    assert (of["typed"].settings.states, of["typed"].samples[0].labels.column) == ("cell_type", "domain")


def test_tables_of_counts_find_their_own_positions(tmp_path, project):
    for name, x in (("a", 1), ("b", 2)):
        (tmp_path / f"{name}.csv").write_text(",G1,G2\ns1,1,2\ns2,3,5\n")
        (tmp_path / f"{name}_locations.csv").write_text(f"barcode,xcoord,ycoord\ns1,{x},0\ns2,5,5\n")
    _, [analysis] = planned(project, tmp_path)
    pairs = [(sample.path.name, sample.positions.name) for sample in analysis.samples]
    assert pairs == [("a.csv", "a_locations.csv"), ("b.csv", "b_locations.csv")]


def test_a_contact_map_takes_the_peaks_of_its_build(tmp_path, project):
    matrix = tmp_path / "cells_chr19_50kb.hg38.txt"
    np.savetxt(matrix, np.ones((6, 6)))
    for name in ("CTCF.hg38.bed", "RAD21.hg19.bed"):
        (tmp_path / name).write_text("chr19\t1\t2\n")
    said, [analysis] = planned(project, tmp_path)
    [sample] = analysis.samples
    assert (analysis.method, sample.chrom, sample.genome, *sample.peaks) == (
        "atlantic",
        "chr19",
        "hg38",
        "CTCF",
    )
    assert "RAD21.hg19.bed belongs to no contact map" in said


@pytest.mark.parametrize(("inner", "name"), [("features", "lung"), ("h5_files", "lung"), ("uni", "uni")])
def test_a_cohort_is_not_named_after_a_general_folder(tmp_path, project, inner, name):
    (tmp_path / "lung").mkdir()
    folder = write_features(tmp_path / "lung" / inner)
    _, [analysis] = planned(project, folder.parent)
    assert (analysis.dataset.name, analysis.slides) == (name, folder)


def test_features_get_survival_with_a_table_and_are_told_of_its_lack_without(tmp_path, project):
    folder = write_features(tmp_path / "lung")
    said, [analysis] = planned(project, folder)
    assert analysis.method == "slide_features" and "no survival table" in said
    (project / "config.yaml").unlink()
    (tmp_path / "outcomes.csv").write_text("sample,time,event\nslide0,400,1\nslide1,900,0\nslide2,700,1\n")
    _, [analysis] = planned(project, folder, tmp_path / "outcomes.csv")
    assert (analysis.method, analysis.slides, analysis.clinical.path.name) == (
        "hgsurvnet",
        folder,
        "outcomes.csv",
    )
    assert demarcate.read(folder / "slide0.h5").features.shape == (4, 8)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("outcomes.csv", "patient,time,event\na,400,1\nb,900,0\n", "survival table without slides"),
        ("counts.csv", "cell,G1,G2\na,1,2\nb,3,4\n", "one modality and no positions"),
        ("cells.csv", "x,y\n1,2\n3,4\n", "neither counts beside it nor cell types"),
        ("broken.h5ad", "<html>", "cannot be read as an h5ad"),
        ("notes.docx", "words", "not an input that Demarcate recognises"),
    ],
)
def test_what_is_missing_is_named_and_nothing_is_written(tmp_path, project, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        initialise([tmp_path / name], project)
    assert not list(project.iterdir())


@pytest.mark.parametrize("name", ["config.yaml", "samples.tsv"])
def test_nothing_is_overwritten(tmp_path, project, name):
    small_visium(tmp_path / "section")
    (project / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} exists"):
        initialise([tmp_path / "section"], project)
    assert [(path.name, path.read_text()) for path in project.iterdir()] == [(name, "mine")]


def test_a_project_that_holds_its_data_can_be_moved_and_a_looping_link_is_harmless(tmp_path, project):
    small_visium(project / "data/section")
    (project / "data/loop").symlink_to(project / "data")
    initialise([project], project)
    moved = shutil.move(project, tmp_path / "moved")
    [analysis] = load_project([moved / "config.yaml"]).analyses.values()
    assert [sample.path for sample in analysis.samples] == [moved / "data/section"]


def test_a_tar_of_features_that_ends_in_a_zip_file_is_still_a_tar(tmp_path, project):
    # torch saves a tensor as a zip file.
    with zipfile.ZipFile(tmp_path / "slide.pt", "w") as saved:
        saved.writestr("slide/data.pkl", b"")
    with tarfile.open(tmp_path / "cohort.tar", "w") as archive:
        archive.add(tmp_path / "slide.pt", "slide.pt")
    _, [analysis] = planned(project, tmp_path / "cohort.tar")
    assert analysis.method == "slide_features"
