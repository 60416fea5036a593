"""What the headline must say about the number of domains, and about tissue that has none."""

from anndata import AnnData

from demarcate.io.spatial.domain_files import FIT, RECORD


def structure_note(adata: AnnData) -> str:
    """A clause that ends the headline's first sentence, or nothing."""
    tables = adata.uns[FIT]["tables"]
    record, evidence = tables.get(RECORD), tables.get("n_domains")
    if record is None or "structured" not in record:
        return ""
    if n_without := int((~record["structured"].astype(bool)).sum()):
        where = "the tissue shows" if len(record) == 1 else f"{n_without} of {len(record)} slices show"
        text = f"; {where} no spatial structure (neighbours are no more alike than after shuffling)"
        if (adata.obs["confidence"] == 0).any():
            text += ", so the domains that were asked for there are arbitrary and have a confidence of 0"
        return text
    if evidence is None or len(record) > 1:
        return ""
    others = evidence[evidence["runner_up"].astype(bool)].sort_values("score", ascending=False)["n_domains"]
    runners_up = f" ({' and '.join(map(str, others))} came next)" if len(others) else ""
    return f", a number chosen from the data{runners_up}"
