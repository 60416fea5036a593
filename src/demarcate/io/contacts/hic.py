"""Juicer's .hic files, versions 6 to 9, through hictkpy."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import hictkpy
import numpy as np

from demarcate.errors import InputError
from demarcate.io.contacts.source import ContactFile, Pixels
from demarcate.io.genomes import build_in

_ROWS_AT_ONCE = 2_000


@dataclass
class HicFile(ContactFile):
    def stripes(self, chrom: str, bin_size: int, rows_together: int) -> Iterator[Pixels]:
        length = self.lengths[chrom]
        step = max(1, _ROWS_AT_ONCE // rows_together) * rows_together * bin_size
        with _explaining_damage(self.path):
            file = hictkpy.File(self.path, bin_size)
            for start in range(0, length, step):
                rows, columns = (f"{chrom}\t{start}\t{min(end, length)}" for end in (start + step, length))
                stripe = file.fetch(rows, columns, count_type="float32", query_type="BED").to_coo()
                yield stripe.row + start // bin_size, stripe.col + start // bin_size, stripe.data


def open_hic(path: Path) -> HicFile:
    with _explaining_damage(path):
        _check_footer(path)
        sizes = sorted(np.asarray(hictkpy.MultiResFile(path).resolutions()).tolist())
        file = hictkpy.File(path, sizes[-1])
        return HicFile(path, file.chromosomes(), sizes, build_in(str(file.attributes().get("assembly"))))


def _check_footer(path: Path) -> None:
    """The index follows the contacts, so a download that stopped early lacks it."""
    size = path.stat().st_size
    with path.open("rb") as file:
        _, version, footer = struct.unpack("<4siq", file.read(16))
        if not 0 < footer < size - 8:
            raise EOFError("its index lies beyond its end")
        file.seek(footer)
        if not 0 < int.from_bytes(file.read(8 if version > 8 else 4), "little") <= size - footer:
            raise EOFError("its index is incomplete")


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, OSError, EOFError, IndexError, ValueError, struct.error) as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"{path} is cut short or damaged ({cause}). Copy it again.") from None
