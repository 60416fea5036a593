"""A first run over the results of version 0.1.0, which listed its files in .files.json."""

import json

from demarcate.simulate.contacts import plant_tads, write_cool


def test_its_results_are_replaced_and_every_file_of_the_users_stays(run_config, tmp_path):
    write_cool(tmp_path / "a.cool", {"chr1": plant_tads(6_000_000, 0)}, 50_000, 30_000, 0)
    folder, theirs = tmp_path / "results/d/topdom", ["a.tads.bed", "metrics.tsv", "figures/chromosome.png"]
    mine = {
        "notes.txt": "notes.txt",
        "figures/poster.svg": "figures/poster.svg",
        # Version 0.1.0 had no such results for one sample.
        "agreement.tsv": "agreement.yours.tsv",
        "figures/viewer.zip": "figures/viewer.yours.zip",
    }
    (folder / "figures").mkdir(parents=True)
    for name in (*theirs, *mine):
        (folder / name).write_text(name)
    (folder / ".files.json").write_text(json.dumps(theirs))
    dataset = {"samples": [{"sample": "a", "path": "a.cool"}], "analyses": {"topdom": {}}}
    run_config({"datasets": {"d": dataset}}, tmp_path)
    assert {name: (folder / now).read_text() for name, now in mine.items()} == {name: name for name in mine}
    assert (folder / "a.tads.bed").read_text().startswith("chr1")
    assert not (folder / "figures/chromosome.png").exists()
    assert len(list(folder.rglob("*.yours.*"))) == 2

    (folder / ".files.json").write_text(json.dumps(theirs))
    (folder / "summary.json").unlink()
    written = (folder / "a.tads.bed").stat().st_mtime_ns
    run_config({"datasets": {"d": dataset}}, tmp_path)
    assert (folder / "a.tads.bed").stat().st_mtime_ns == written
    assert len(list(folder.rglob("*.yours.*"))) == 2
