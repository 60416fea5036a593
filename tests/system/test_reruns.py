import os
import shutil

import pytest
from system.running import ROOT, rules_run, run

from demarcate.simulate.contacts import write_demo

pytestmark = pytest.mark.slow
CHAIN = ["atlantic_cluster", "atlantic_embed", "atlantic_evaluate", "atlantic_preprocess"]
CONFIG = """
datasets:
  my data:
    samples: [{{sample: 001, path: "in put {{1}}/control_1.mcool"}}{more}]
    analyses: {{atlantic: {{chromosomes: [chr2]{parameters}}}}}
"""


def configure(folder, more="", parameters=""):
    (folder / "config.yaml").write_text(CONFIG.format(more=more, parameters=parameters))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reruns")
    (folder / "in put {1}").mkdir()
    write_demo(folder / "in put {1}", 0)
    configure(folder)
    assert rules_run(run(folder)) == CHAIN
    return folder


@pytest.fixture
def project(finished, tmp_path):
    """A copy in another place, in which nothing is left to do."""
    return shutil.copytree(finished, tmp_path / "moved")


def would_run(folder, **keywords):
    return rules_run(run(folder, "--dry-run", **keywords))


def test_a_moved_project_reruns_nothing(project):
    assert (project / "results/my data/atlantic/001.tads.bed").stat().st_size > 0
    assert would_run(project) == []


def test_a_new_sample_reruns_its_own_steps_and_the_scoring(project):
    configure(project, more=', {sample: NO, path: "in put {1}/mutant.mcool"}')
    assert would_run(project) == CHAIN


def test_a_changed_parameter_reruns_from_its_step_on(project):
    configure(project, parameters=", min_size: 300000")
    assert would_run(project) == ["atlantic_cluster", "atlantic_evaluate"]


def test_an_input_replaced_by_an_older_file_reruns_everything(project):
    replaced = shutil.copy(project / "in put {1}/mutant.mcool", project / "in put {1}/control_1.mcool")
    os.utime(replaced, (1e9, 1e9))
    assert would_run(project) == CHAIN


def test_changed_code_reruns_from_its_step_on(project, tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "checkout/src")
    for name in ("Snakefile", "rules", "scripts", "envs", "config", "profiles", "resources"):
        (tmp_path / "checkout" / name).symlink_to(ROOT / name)
    with (tmp_path / "checkout/src/demarcate/workflow/chains/atlantic/cluster.py").open("a") as step:
        step.write("# changed\n")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "checkout/src")}
    assert would_run(project, env=environment) == ["atlantic_cluster", "atlantic_evaluate"]


def test_a_deleted_result_is_made_again(project):
    bed = project / "results/my data/atlantic/001.tads.bed"
    before = bed.read_text()
    bed.unlink()
    assert rules_run(run(project)) == ["atlantic_evaluate"]
    assert bed.read_text() == before


def test_a_users_mistake_ends_the_run_with_its_cause_and_no_traceback(project):
    configure(project, parameters=", bin_size: 12345")
    printed = run(project, succeeds=False)
    assert "control_1.mcool" in printed.split("preprocess failed:")[1]
    assert "Traceback" not in printed
