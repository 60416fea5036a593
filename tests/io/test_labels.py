import pandas as pd
import pytest

from demarcate.errors import InputError
from demarcate.io.labels import read_labels
from demarcate.io.obs import stated_column
from demarcate.io.sample import LabelSource, Sample

OBS = pd.DataFrame({"id": ["01", "02", "03"], "layer": [1.0, None, 3.0]})
SAMPLE = Sample(sample="s")


def labels_from(tmp_path, text, column=None, obs=OBS):
    (tmp_path / "labels.csv").write_text(text)
    labels = read_labels(LabelSource(path=tmp_path / "labels.csv", column=column), obs, SAMPLE)
    return labels.astype(object).fillna("unscored").tolist()


@pytest.mark.parametrize("header", ["Barcode;Label\n", "Annotated in March\nid;cortical layer\n", ""])
def test_labels_join_by_id_not_by_order(tmp_path, header):
    assert labels_from(tmp_path, f"{header}03;WM\n01;L1\n02;Unknown\n") == ["L1", "unscored", "WM"]


def test_a_column_of_numbers_gives_the_names_that_people_see():
    assert read_labels(LabelSource(column="Layer"), OBS, SAMPLE).dropna().tolist() == ["1", "3"]


def test_ids_that_repeat_between_slices_join_on_the_slice(tmp_path):
    obs = pd.DataFrame({"id": ["1", "1"], "slice": ["a", "b"]})
    assert labels_from(tmp_path, "slice,id,label\nb,1,B\na,1,A\n", obs=obs) == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,fine,coarse\n01,a,b\n", "label_column"),
        ("id,label\n01,a\n01,b\n", "line 3: 01 has two different labels"),
        ("id,label\nx-1,a\n", "it has x-1 and the sample has 01"),
    ],
)
def test_an_ambiguous_label_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        labels_from(tmp_path, text)


def test_the_truth_cannot_serve_as_the_batch():
    sample = Sample(sample="s", labels=LabelSource(column="layer"), batch="layer").blinded()
    with pytest.raises(InputError, match="holds the truth"):
        stated_column(OBS, sample, "batch")
