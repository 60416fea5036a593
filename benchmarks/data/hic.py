"""Contact maps, real and simulated, with peaks and compartments."""

import gzip
import zipfile
from pathlib import Path

import cooler
import numpy as np
import pandas as pd

from benchmarks.data.formats import Origins, copy, new, table_from_r, write_text

_UNCHANGED = {
    "real/GM12878_chr21_10kb.hg19.cool": ("tadlib", "GM12878-MboI.hg19.cool"),
    "real/HepG2_rep1_chr17_20kb.hg19.cool": ("hepg2", "HepG2_NA_NA_1.20000.chr17.cool"),
    "real/HepG2_rep2_chr17_20kb.hg19.cool": ("hepg2", "HepG2_NA_NA_2.20000.chr17.cool"),
    "peaks/HepG2_CTCF_ENCFF329MOF.narrowPeak.gz": ("hepg2", "ENCFF329MOF_human_hepg2_CTCF.bed"),
    "peaks/GM12878_CTCF.hg19.narrowPeak.gz": ("peaks", "CTCF_peaks.bed"),
    "formats/HMEC_50kb.hg19.v8.hic": ("hicdcplus", "GSE63525_HMEC_combined_example.hic"),
    "formats/sparse_chr22_5kb-2.5Mb.hg19.v8.hic": ("straw", "test_chr22.hic"),
    "formats/drosophila_100kb.dm6.v9.hic": ("hictkpy", "hic_test_file.hic"),
}


def convert(origins: Origins, out: Path) -> None:
    for target, (origin, name) in _UNCHANGED.items():
        copy(origins[origin] / name, out / target)
    for part in (chr19, chr20, simulations, degron, compartments):
        part(origins, out)


def _write_cooler(
    uri: object, sizes: dict[str, int], bin_size: int, genome: str, *columns: np.ndarray
) -> None:
    """The columns are the two bins and the value of each cell in the upper triangle."""
    pixels = pd.DataFrame(dict(zip(("bin1_id", "bin2_id", "count"), columns, strict=True)))
    pixels = pixels.groupby(["bin1_id", "bin2_id"], as_index=False).sum().query("count > 0")
    kind = np.float32 if pixels["count"].dtype.kind == "f" else np.int32
    bins = cooler.binnify(pd.Series(sizes), bin_size)
    cooler.create_cooler(str(uri), bins, pixels, assembly=genome, dtypes={"count": kind}, mode="a")


def lifted(positions: np.ndarray, chain: str, chrom: str) -> np.ndarray:
    """Through a UCSC chain file. A position in a gap, or one that leaves its chromosome, becomes -1."""
    found = np.full(len(positions), -1)
    for block in chain.strip().split("\n\n"):
        header, *lines = map(str.split, block.splitlines())
        if not header[2] == header[7] == chrom:
            continue
        old, target = int(header[5]), int(header[10])
        for line in lines:
            size, old_gap, target_gap = map(int, [*line, 0, 0][:3])
            inside = (old <= positions) & (positions < old + size)
            moved = positions[inside] - old + target
            found[inside] = moved if header[9] == "+" else int(header[8]) - 1 - moved
            old, target = old + size + old_gap, target + size + target_gap
    return found


def chr19(origins: Origins, out: Path) -> None:
    """The one map on hg38, and the peaks lifted to it."""
    with zipfile.ZipFile(origins["toast"] / "TOAST-webserver.zip") as archive:
        matrix = gzip.compress(archive.read("sample/chr19_kr_50kb.txt"), compresslevel=6)
    new(out / "real/GM12878_chr19_50kb_KR.hg38.dense.txt.gz").write_bytes(matrix)
    peaks = pd.read_csv(origins["peaks"] / "CTCF_peaks.bed", sep="\t", header=None)
    peaks, chain = peaks[peaks[0] == "chr19"], (origins["chain"] / "hg19ToHg38.over.chain").read_text()
    ends = np.sort([lifted(end.to_numpy(), chain, "chr19") for end in (peaks[1], peaks[2] - 1)], axis=0)
    table = pd.DataFrame({"chrom": "chr19", "start": ends[0], "end": ends[1] + 1})
    # A peak whose ends land far apart lies across a change of the assembly.
    table = table[(ends[0] >= 0) & (ends[1] - ends[0] < 2 * (peaks[2] - peaks[1]).to_numpy())]
    write_text(
        table.sort_values(["start", "end"]), out / "peaks/GM12878_CTCF.chr19.hg38.bed.gz", header=False
    )


def chr20(origins: Origins, out: Path) -> None:
    table = table_from_r(origins["spectraltad"] / "rao_chr20_25_rep.rda", "rao_chr20_25_rep")
    first, second, contacts = table.to_numpy(int).T
    path = new(out / "real/GM12878_replicate_chr20.hg19.mcool")
    for size in (25_000, 50_000):
        uri = f"{path}::/resolutions/{size}"
        _write_cooler(uri, {"chr20": 63_025_520}, size, "hg19", first // size, second // size, contacts)
        cooler.balance_cooler(cooler.Cooler(uri), store=True)
    with cooler.util.open_hdf5(str(path), "r+") as file:
        file.attrs.update({"format": "HDF5::MCOOL", "format-version": 2})


def simulations(origins: Origins, out: Path) -> None:
    for noise in (4, 8, 12, 16, 20):
        name = f"noise{noise}_sim1"
        matrix = np.loadtxt(origins["forcato"] / f"simHiC_countMatrix_{name}.txt.gz", np.int32)
        filled, path = np.triu(matrix).nonzero(), new(out / f"simulated/forcato_{name}.cool")
        _write_cooler(path, {"chrS": len(matrix) * 40_000}, 40_000, "simulated", *filled, matrix[filled])
        tads = np.loadtxt(origins["forcato_truth"] / f"simHiC_TADintervals_coords_{name}.txt").astype(int)
        table = pd.DataFrame(tads, ["chrS"] * len(tads))
        write_text(table, path.with_suffix(".true_tads.bed"), header=False, index=True)


def degron(origins: Origins, out: Path) -> None:
    """The bin size, the build and that bins count from 1 are inferred: the source does not state them."""
    sizes, size = {"chr18": 90_772_031, "chr19": 61_342_430}, 40_000
    table = table_from_r(origins["dcs"] / "hicExpExample.rda", "do.call(rbind, hicExpExample)")
    offsets = np.where(table["Chr2"] == "chr19", -(-sizes["chr18"] // size), 0) - 1
    bins = [table[column].to_numpy(int) + offsets for column in "ij"]
    for name in ("Ctrl_rep1", "Ctrl_rep2", "Auxin_rep1", "Auxin_rep2"):
        path = new(out / f"perturbed/{name.lower()}_40kb.mm9.cool")
        _write_cooler(path, sizes, size, "mm9", *bins, table[name].to_numpy(float))


def compartments(origins: Origins, out: Path) -> None:
    path, names = (
        origins["calder"] / "hg19_all_sub_compartments.bed",
        ["chrom", "start", "end", "name", "rank"],
    )
    table = pd.read_csv(path, sep="\t", usecols=range(5), names=names)
    table = table.assign(start=table["start"] - 1, name=table["name"].str[:5]).sort_values(["chrom", "start"])
    table = table[table["chrom"].isin(["chr19", "chr20", "chr21", "chr22"])]
    write_text(table, out / "compartments/GM12878_calder.hg19.bed.gz", header=False)
