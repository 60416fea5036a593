import pytest

from demarcate.simulate.slides import write_cohort


@pytest.fixture(scope="session")
def small():
    """Settings that make encoding quick."""
    return {"encoder": "resnet18.a1_in1k", "resnet_stages": 2, "patch_size": 64, "n_patches": 24}


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """The folder of eight simulated patients' slides, and their planted risks."""
    folder = tmp_path_factory.mktemp("cohort")
    return folder / "slides", write_cohort(folder, 8, 0, side=768).set_index("sample")["risk"]
