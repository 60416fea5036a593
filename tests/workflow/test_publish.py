import pytest

from demarcate.workflow.publish import forget_if_incomplete, publishing


def publish(folder, *names):
    with publishing(folder) as out:
        for name in (*names, "provenance.json"):
            (out / name).parent.mkdir(exist_ok=True)
            (out / name).write_text(name)


def visible(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file())


def test_a_rerun_replaces_our_files_and_keeps_the_users(tmp_path):
    publish(tmp_path / "a", "old.bed", "figures/old.png")
    (tmp_path / "a/figures/mine.svg").touch()
    publish(tmp_path / "a", "new.bed")
    assert visible(tmp_path / "a") == ["figures/mine.svg", "new.bed", "provenance.json"]


def test_a_failed_job_leaves_the_earlier_result_and_nothing_else(tmp_path):
    publish(tmp_path / "a", "old.bed")
    with pytest.raises(RuntimeError), publishing(tmp_path / "a") as out:
        (out / "half.bed").touch()
        raise RuntimeError
    assert visible(tmp_path) == ["a/old.bed", "a/provenance.json"]


def test_a_result_that_lost_a_file_counts_as_not_done(tmp_path):
    publish(tmp_path, "s.tads.bed")
    forget_if_incomplete(tmp_path)
    assert (tmp_path / "provenance.json").exists()
    (tmp_path / "s.tads.bed").unlink()
    forget_if_incomplete(tmp_path)
    assert not (tmp_path / "provenance.json").exists()
