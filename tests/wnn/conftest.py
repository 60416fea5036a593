import pytest

from demarcate.simulate.multimodal import simulate_cite_seq


@pytest.fixture(scope="session")
def _blood():
    return simulate_cite_seq(700, n_genes=400)


@pytest.fixture
def blood(_blood):
    """Simulated CITE-seq, with the truth in `obs["label"]`."""
    return _blood.copy()
