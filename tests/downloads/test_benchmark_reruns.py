"""The benchmark's way from pinned commits to a section's table, with a loopback mirror in GitHub's place."""

import hashlib
import io
import os
import shutil
import signal
import subprocess
import sys
import tarfile

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from benchmarks.bench import ROOT
from benchmarks.data import FOLDERS
from benchmarks.data.origins import Origin, catalogue
from demarcate.errors import InputError
from demarcate.io.download_record import Download
from demarcate.io.downloads import fetch_all

COMMIT = "c0" * 20
SECTION = """
import os
from benchmarks.hgsurvnet.cohorts import cohort_files

def measure(bench):
    features, outcomes = cohort_files(bench, "tcga_gbm_hipt")
    assert outcomes.is_relative_to(os.environ["DEMARCATE_DATA"])
    bench.record("gbm", "demarcate", "slides", len(list(features.glob("*/*.h5"))))
    bench.not_covered("private", "demarcate", "c_index", "no public origin")
"""


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def written(write):
    write(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture
def publish(host, monkeypatch):
    """Put files on the mirror, one by one or in a commit's archive, and give their entry of a catalogue."""
    monkeypatch.setenv("DEMARCATE_MIRROR", f"{host.url}/")
    # A request that missed the mirror must not leave the machine.
    monkeypatch.setenv("https_proxy", host.url)
    monkeypatch.delenv("DEMARCATE_DATA", raising=False)

    def entry(name, files, archive=False):
        about = {"repository": f"lab/{name}", "commit": COMMIT, "folder": "data", "citation": "A study"}
        about["licence"] = f"the terms of {name}"
        if not archive:
            for path, content in files.items():
                address = f"/raw.githubusercontent.com/lab/{name}/{COMMIT}/data/{path}"
                host.files[address.replace(" ", "%20").replace("=", "%3D")] = content
            return about | {"files": {path: sha256(content) for path, content in files.items()}}
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
            for path, content in {
                "README": b"not data",
                **{f"data/{k}": v for k, v in files.items()},
            }.items():
                member = tarfile.TarInfo(f"{name}-{COMMIT}/{path}")
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        host.files[f"/github.com/lab/{name}/archive/{COMMIT}.tar.gz"] = packed.getvalue()
        listing = "".join(f"{sha256(files[path])}  {path}\n" for path in sorted(files))
        return about | {"archive": ["*"], "contents": sha256(listing.encode())}

    return entry


def test_every_origin_is_pinned_and_stands_in_the_manual_with_its_licence():
    rows = (ROOT / "docs/benchmark-data.md").read_text(encoding="utf-8").splitlines()
    for folder in {folder for folders in FOLDERS.values() for folder in folders}:
        for origin in catalogue(folder).values():
            assert any(f"| {origin.repository} | {origin.licence} |" in row for row in rows), origin


def test_a_file_with_a_wrong_checksum_is_refused_and_the_others_are_kept(publish, host, tmp_path):
    entry = publish("tables", {"a b.csv": b"1,2", "c.csv": b"3,4"})
    with pytest.raises(InputError, match=f"c.csv.*SHA256 is {sha256(b'3,4')}, not 000"):
        Origin(**entry | {"files": entry["files"] | {"c.csv": "0" * 64}}).fetch()
    assert [path.name for path in tmp_path.rglob("*.csv")] == ["a b.csv"]
    host.requests.clear()
    assert (Origin(**entry).fetch() / "c.csv").read_bytes() == b"3,4" and len(host.requests) == 1


@pytest.mark.parametrize("served", [{"a": b"1", "b": b"3"}, {"a": b"1"}, {"a": b"2", "b": b"1"}])
def test_an_archive_is_checked_by_its_contents(publish, served):
    origin = Origin(**publish("many", {"a": b"1", "b": b"2"}, archive=True))
    publish("many", served, archive=True)
    with pytest.raises(InputError, match=f"not {origin.contents}, and were deleted"):
        origin.fetch()
    publish("many", {"b": b"2", "a": b"1"}, archive=True)
    assert (origin.fetch() / "b").read_bytes() == b"2"


def test_a_mirror_must_be_an_address(monkeypatch, tmp_path):
    monkeypatch.setenv("DEMARCATE_MIRROR", "/srv/mirror")
    with pytest.raises(InputError, match="DEMARCATE_MIRROR is '/srv/mirror'"):
        fetch_all([Download(path="a", url="http://127.0.0.1:9/a")], tmp_path)


def tiny_slides(publish):
    import torch

    patients = pd.DataFrame(
        [
            ("TCGA-01-0001", "GBM", 1, 100, 50, "MALE"),
            ("TCGA-01-0002", "GBM", 0, 0, 60, "MALE"),
            ("TCGA-02-0003", "LUSC", 0, 300, 70, "FEMALE"),
            ("TCGA-03-0004", "KIRC", 1, 400, None, "MALE"),
            ("TCGA-04-0005", "BRCA", 0, 500, 40, "FEMALE"),
        ],
        columns=[
            "bcr_patient_barcode",
            "type",
            "OS",
            "OS_time",
            "age_at_initial_pathologic_diagnosis",
            "gender",
        ],
    )
    slides = [f"{name}-01Z-00-DX1.a.pt" for name in patients["bcr_patient_barcode"]]
    bag = written(lambda file: torch.save(torch.ones(3, 4), file))
    tissue = written(lambda file: Image.fromarray(np.full((40, 40, 3), 255, np.uint8)).save(file, "png"))
    return {
        "hipt": publish("hipt", dict.fromkeys([*slides, "TCGA-01-0001-01Z-00-DX2.b.pt"], bag), archive=True),
        "maps": publish("maps", {"TCGA-04-0005-01Z-00-DX1.png": tissue}, archive=True),
        "outcomes": publish("outcomes", {"TCGA-CDR-SupplementalTableS1.xlsx": written(patients.to_excel)}),
        "panther": publish("panther", {"KIRC_k=0/test.csv": b"case_id,slide_id\nTCGA-03-0004,one\n"}),
        "histolab": publish("histolab", {"tcga-cr-7395-01a-01-ts1.svs": b"a slide"}),
    }


@pytest.mark.slow
def test_snakemake_fetches_converts_and_measures_and_keeps_what_is_finished(publish, host, tmp_path):
    # `python -m benchmarks` finds the working folder's copy first.
    copy = shutil.copytree(
        ROOT / "benchmarks", tmp_path / "benchmarks", ignore=shutil.ignore_patterns("*.pyc")
    )
    origins = tiny_slides(publish)
    (copy / "data/slides.yaml").write_text(yaml.safe_dump(origins, sort_keys=False))
    for name in ("speed", "scaling"):
        (copy / f"hgsurvnet/{name}.py").write_text(SECTION)
    first, second = (tmp_path / f"results/benchmark/hgsurvnet/{name}.tsv" for name in ("speed", "scaling"))

    def snakemake(*targets, **variables):
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
        command += [target.relative_to(tmp_path) for target in targets]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            start_new_session=True,
        )

    address = f"/github.com/lab/maps/archive/{COMMIT}.tar.gz"
    right = host.files[address]
    publish("maps", {"TCGA-04-0005-01Z-00-DX1.png": b"another map"}, archive=True)
    refused = snakemake(first)
    assert refused.returncode and f"not {origins['maps']['contents']}" in refused.stderr
    assert all(f"Licence: the terms of {name}." in refused.stderr for name in origins)
    assert not first.exists() and not list(tmp_path.glob("cache/benchmark/converted-*/slides"))

    host.files[address], host.requests = right, []
    done = snakemake(first)
    assert done.returncode == 0, done.stderr
    assert len(host.requests) == 4, "all but the archive that the first run brought"
    rows = pd.read_csv(first, sep="\t")
    assert rows["value"][0] == 2 and np.isnan(rows["value"][1])
    (folder,) = tmp_path.glob("cache/benchmark/converted-*/slides")
    assert (folder / "cohorts/tcga_gbm_hipt.survival.tsv").read_text().splitlines()[1:] == [
        f"TCGA-01-0001-01Z-00-{slide}\tTCGA-01-0001\t100\t1\t01\t50\tMALE\t3" for slide in ("DX1.a", "DX2.b")
    ]

    # Another section is measured from a given folder, also after a kill, and the finished one stays.
    finished, host.requests = first.stat().st_mtime_ns, []
    given = folder.parent.rename(tmp_path / "given")
    shutil.rmtree(tmp_path / "cache")
    (copy / "hgsurvnet/scaling.py").write_text("import os, signal; os.killpg(0, signal.SIGKILL)")
    assert snakemake(first, second, DEMARCATE_DATA=str(given)).returncode == -signal.SIGKILL
    assert list(tmp_path.glob(".snakemake/locks/*"))
    (copy / "hgsurvnet/scaling.py").write_text(SECTION)
    done = snakemake(first, second, DEMARCATE_DATA=str(given))
    assert done.returncode == 0, done.stderr
    assert second.read_text() == first.read_text()
    assert snakemake(first, second).returncode == 0
    assert first.stat().st_mtime_ns == finished and not host.requests and not (tmp_path / "cache").exists()
