"""Cooler files, read through h5py: the cooler package takes longer to import than a chromosome to call."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from demarcate.errors import InputError, examples
from demarcate.io.contacts.recognise import cooler_group
from demarcate.io.contacts.source import ContactFile, Pixels, row_ranges
from demarcate.io.genomes import build_in


@dataclass
class CoolFile(ContactFile):
    groups: dict[int, str] = field(default_factory=dict)

    def stripes(self, chrom: str, bin_size: int, rows_together: int) -> Iterator[Pixels]:
        with _opened(self.path) as file:
            group = file[self.groups[bin_size]]
            number = list(self.lengths).index(chrom)
            start, stop = map(int, group["indexes/chrom_offset"][number : number + 2])
            offsets = group["indexes/bin1_offset"][start : stop + 1].astype(np.int64)
            partners, counts = group["pixels/bin2_id"], group["pixels/count"]
            for first, end in row_ranges(offsets, rows_together):
                cells = slice(offsets[first], offsets[end])
                rows = np.repeat(np.arange(first, end), np.diff(offsets[first : end + 1]))
                columns = partners[cells].astype(np.int64) - start
                within = (columns >= rows) & (columns < stop - start)
                yield rows[within], columns[within], counts[cells][within]


def open_cool(uri: Path) -> CoolFile:
    path, top = cooler_group(uri)
    with _opened(path) as file:
        coolers = _coolers_under(file[top], depth=2)
        if not coolers:
            raise InputError(f"{path} is an HDF5 file without a contact map. Give a .cool or .mcool file.")
        sizes = [str(cooler.attrs.get("bin-size")) for cooler in coolers]
        if not all(size.isdigit() and int(size) for size in sizes):
            raise InputError(f"{path} has bins of varying size. Bin the contacts at a fixed size.")
        if len(set(sizes)) < len(sizes):
            names = examples(cooler.name for cooler in coolers)
            raise InputError(f"{path} holds several maps ({names}). Take one out with `cooler cp`.")
        chroms = coolers[0]["chroms"]
        lengths = dict(zip(chroms["name"].asstr("utf-8")[:], chroms["length"][:].tolist(), strict=True))
        groups = {int(size): cooler.name for size, cooler in zip(sizes, coolers, strict=True)}
        genome = build_in(str(coolers[0].attrs.get("genome-assembly")))
    return CoolFile(path, lengths, sorted(groups), genome, groups=groups)


def _coolers_under(group: h5py.Group, depth: int) -> list[h5py.Group]:
    if "pixels" in group:
        return [group]
    children = [child for child in group.values() if isinstance(child, h5py.Group)] if depth else []
    return [cooler for child in children for cooler in _coolers_under(child, depth - 1)]


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except InputError:
        raise
    except (OSError, KeyError, IndexError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Copy it again.") from None
