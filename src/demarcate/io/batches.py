"""Which batches a method is to correct."""

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.errors import concern
from demarcate.io.obs import crossed, text_column
from demarcate.io.spatial.slices import slice_codes


def batches_to_correct(adata: AnnData, batch_correction: str) -> NDArray[np.int32] | None:
    """Each row's batch: the `batch` column, or else the slice. None when nothing is to be corrected."""
    given = text_column(adata.obs, "batch")
    batches = crossed([given]) if (given != "").any() else slice_codes(adata)
    if batch_correction == "never" or not batches.any():
        return None
    conditions = text_column(adata.obs, "condition")
    stated = (conditions != "").to_numpy()
    pairs = pd.DataFrame({"batch": batches, "condition": conditions.cat.codes.to_numpy()})[stated]
    pairs = pairs.drop_duplicates()
    if batch_correction == "auto" and pairs["condition"].nunique() > 1 and pairs["batch"].is_unique:
        concern(
            "Each batch lies within one condition, so correcting batches would also remove the differences "
            "between conditions. None were corrected; `batch_correction: always` corrects them."
        )
        return None
    return batches
