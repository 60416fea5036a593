"""A .hic file of version 8, written from the format's specification: one bin size and no norm vectors."""

import struct
import zlib

BLOCK_BINS = 100


def text(value):
    return value.encode() + b"\0"


def block(cells):
    """A list of rows, with counts as floats."""
    rows = [
        struct.pack("<hh", y, len(row)) + b"".join(map(struct.Struct("<hf").pack, row["x"], row["count"]))
        for y, row in cells.groupby("y")
    ]
    return zlib.compress(struct.pack("<iiibbh", len(cells), 0, 0, 1, 1, len(rows)) + b"".join(rows))


def write_hic(path, lengths, bin_size, pixels):
    """`pixels` has cooler's columns, with bins numbered through all chromosomes."""
    chromosomes = {"All": sum(lengths.values()) // 1000, **lengths}
    content = bytearray(b"HIC\0" + struct.pack("<iq", 8, 0) + text("unknown"))
    content += struct.pack("<ii", 0, len(chromosomes))
    content += b"".join(text(name) + struct.pack("<i", length) for name, length in chromosomes.items())
    content += struct.pack("<iii", 1, bin_size, 0)

    matrices, first_bin = [], 0
    for number, length in enumerate(lengths.values(), 1):
        n_bins = -(-length // bin_size)
        cells = pixels.assign(x=pixels["bin1_id"] - first_bin, y=pixels["bin2_id"] - first_bin)
        cells = cells[(cells["x"] >= 0) & (cells["y"] < n_bins)]
        first_bin += n_bins
        n_columns, blocks = n_bins // BLOCK_BINS + 1, []
        for index, part in cells.groupby(cells["y"] // BLOCK_BINS * n_columns + cells["x"] // BLOCK_BINS):
            packed = block(part)
            blocks.append(struct.pack("<iqi", index, len(content), len(packed)))
            content += packed
        matrix = struct.pack("<iii", number, number, 1) + text("BP")
        matrix += struct.pack("<iffff", 0, cells["count"].sum(), 0, 0, 0)
        matrix += struct.pack("<iiii", bin_size, BLOCK_BINS, n_columns, len(blocks)) + b"".join(blocks)
        matrices.append(text(f"{number}_{number}") + struct.pack("<qi", len(content), len(matrix)))
        content += matrix

    footer = struct.pack("<i", len(matrices)) + b"".join(matrices) + struct.pack("<i", 0)
    struct.pack_into("<q", content, 8, len(content))
    path.write_bytes(content + struct.pack("<i", len(footer)) + footer + struct.pack("<ii", 0, 0))
