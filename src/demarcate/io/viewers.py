"""Labels as the tables that 10x's viewers import."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from demarcate.core.group_settings import LOW_SCORE
from demarcate.io.tables import write_table

_BARCODE = r"[ACGT]{14,}|s_\d{3}um_\d{5}_\d{5}|cellid_\d{9}"
"""Of Cell Ranger and Visium, of Visium HD's bins, and of its segmented cells."""
_XENIUM_ID = r"[a-p]{8}"


def write_viewer_tables(
    folder: Path, obs: pd.DataFrame, column: str, *, xenium: Collection[str] | None = None
) -> None:
    """Write <sample>.csv from `sample`, `id` and `column`, for the samples whose ids Loupe Browser knows.

    With `xenium`, the samples known to come from that instrument, they are for Xenium Explorer instead.
    A sample whose ids repeat between its slices gets a folder, with a file for each slice. A label with a
    caution, or a transferred one with a low `score`, is followed by "(doubtful)".
    """
    obs = obs.assign(**{column: _marked(obs, column)})
    header = ["Barcode", column] if xenium is None else ["cell_id", "group"]
    kept = obs.loc[obs[column].notna(), obs.columns.intersection(["sample", "slice", "id", column])]
    for sample, rows in kept.groupby("sample", observed=True, sort=False):
        ids = _vendors_ids(rows["id"].astype(str), _BARCODE if xenium is None else _XENIUM_ID)
        # Xenium's first versions numbered the cells.
        if ids is None and sample not in (xenium or ()):
            continue
        parts = {f"{sample}.csv": (rows := rows if ids is None else rows.assign(id=ids))}
        if "slice" in rows and not rows["id"].is_unique:
            slices = rows.groupby("slice", observed=True, sort=False)
            parts = {f"{sample}/{str(name).replace('/', '%2F')}.csv": part for name, part in slices}
        for name, part in parts.items():
            if part["id"].is_unique:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_table(part[["id", column]].set_axis(header, axis=1), folder / name)


def _marked(obs: pd.DataFrame, column: str) -> pd.Series:
    labels = obs[column]
    if f"{column}_caution" in obs:
        is_doubtful = obs[f"{column}_caution"] != ""
    elif column == "label":
        is_doubtful = obs["score"] < LOW_SCORE
    else:
        return labels
    # The viewers show only the label, and plain ASCII is safe in both.
    labels = labels.astype("str")
    return labels.mask(is_doubtful, labels + " (doubtful)")


def _vendors_ids(ids: pd.Series, stem: str) -> pd.Series | None:
    """The ids without what merging samples put around them, or None if they are not this vendor's."""
    if ids.str.fullmatch(rf"(?:{stem})-\d{{1,3}}").all():
        return ids
    pattern = rf"(?:^|[\W_])({stem})(?:[-.](\d{{1,3}}))?(?:$|[\W_])"
    if ids.head(100).str.extract(pattern)[0].isna().any():
        return None
    found = ids.str.extract(pattern)
    return None if found[0].isna().any() else found[0] + "-" + found[1].fillna("1")
