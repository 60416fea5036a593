import pytest

from demarcate.core.encoders.recipes import RECIPES
from demarcate.report.methods.encoders import cited_encoder


@pytest.mark.parametrize(
    "name", [*(one.names[0] for one in RECIPES), "timm/resnet50.a1_in1k", "facebook/dinov2-small"]
)
def test_an_encoder_is_cited_with_its_reference(name):
    text, [reference] = cited_encoder(name)
    author, *_, year = text.removeprefix(f"{name} (").removesuffix(")").split()
    assert reference.startswith(author) and f"({year})" in reference


def test_an_unknown_encoder_gets_no_paper_from_the_folder_that_holds_it():
    assert cited_encoder("resnets/mine") == ("resnets/mine", [])
