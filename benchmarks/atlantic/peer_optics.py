"""The published method with scikit-learn's OPTICS: peer_optics.py MATRIX.npy BIN_SIZE OUT.bed.

It is given the balanced matrix, so its time holds neither reading nor balancing.
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np
from sklearn.cluster import OPTICS

matrix, bin_size = np.load(sys.argv[1]).astype(float), int(sys.argv[2])
labels = OPTICS(min_samples=4, metric="manhattan", xi=0.05).fit(matrix).labels_
start, lines = 0, []
for label, run in groupby(np.where(matrix.any(axis=1), labels, -1)):
    end = start + len(list(run)) * bin_size
    if label >= 0 and end - start >= 200_000:
        lines.append(f"chr\t{start}\t{end}\n")
    start = end
Path(sys.argv[3]).write_text("".join(lines))
