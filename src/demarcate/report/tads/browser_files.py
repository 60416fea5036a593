"""A sample's TADs as files for genome browsers and for Juicebox."""

from pathlib import Path

import pandas as pd

from demarcate.io.intervals import write_headerless, write_juicebox
from demarcate.io.tables import write_table
from demarcate.methods.atlantic.tables import Domains


def write_browser_files(folder: Path, sample: str, domains: Domains, bin_size: int) -> None:
    write_headerless(domains.tads, folder / f"{sample}.tads.bed")
    write_headerless(domains.sub_tads, folder / f"{sample}.subtads.bed")
    write_headerless(domains.insulation, folder / f"{sample}.insulation.bedgraph")
    write_juicebox(
        {"0,0,255": domains.tads, "0,160,115": domains.sub_tads}, folder / f"{sample}.juicebox.txt"
    )
    write_table(domains.boundaries, folder / f"{sample}.boundaries.tsv")
    between = domains.boundaries[domains.boundaries["kind"] == "boundary"]
    # One bin wide, so that the bars of neighbouring boundaries never overlap.
    start = between["position"] - bin_size // 2
    bars = {"chrom": between["chrom"], "start": start, "end": start + bin_size, "value": between["strength"]}
    write_headerless(pd.DataFrame(bars), folder / f"{sample}.strength.bedgraph")
