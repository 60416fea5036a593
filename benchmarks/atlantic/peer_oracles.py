"""Independent answers, run in the environment hic_oracles.

peer_oracles.py straw FILE.hic CHROM BIN_SIZE OUT.npy: the contacts as rows of start, start and count.
peer_oracles.py count A.bed B.bed: prints how many pairs of intervals overlap.
"""

import sys

if sys.argv[1] == "straw":
    import hicstraw
    import numpy as np

    path, chrom, bin_size, out = sys.argv[2:]
    records = hicstraw.straw("observed", "NONE", path, chrom, chrom, "BP", int(bin_size))
    np.save(out, np.array([(record.binX, record.binY, record.counts) for record in records]))
else:
    import pybedtools

    print(pybedtools.BedTool(sys.argv[2]).intersect(sys.argv[3], wa=True).count())
