import pytest
from system.running import run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder in which the demo has run undisturbed."""
    folder = tmp_path_factory.mktemp("demo")
    run(folder)
    return folder
