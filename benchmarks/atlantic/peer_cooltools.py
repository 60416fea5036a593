"""The tables of a study from cooler and cooltools, run in the environment cooltools.

peer_cooltools.py tables MAP.cool...: balancing, insulation with boundaries, P(s), the eigenvector at 100 kb,
and the pile-up on boundaries. It has no test between conditions, tree or rescaled TADs, and so does less.
peer_cooltools.py check MAP.cool BOUNDARIES.npy OUT.npz: the same at the map's own bins, on given boundaries.
peer_cooltools.py boundaries MAP.cool...: prints the number of boundaries in each map.

All write weights into the maps.
"""

import sys
from pathlib import Path

import cooler
import cooltools
import numpy as np
import pandas as pd

WINDOW, FLANK, COARSE = 250_000, 500_000, 100_000
# On the simulated maps ICE would run all its 200 rounds without converging, which would flatter us.
ROUNDS = 20


def balanced(path, max_iters=200):
    cooler.balance_cooler(cooler.Cooler(path), cis_only=True, store=True, max_iters=max_iters)
    return cooler.Cooler(path)


def coarsened(path, bin_size, max_iters=200):
    coarse = f"{path}.{bin_size}.cool"
    cooler.coarsen_cooler(path, coarse, bin_size // cooler.Cooler(path).binsize, chunksize=10_000_000)
    return balanced(coarse, max_iters)


def pile_up(contacts, expected, places):
    return np.nanmean(cooltools.pileup(contacts, places, expected_df=expected, flank=FLANK), axis=0)


def tables(*paths):
    for path in paths:
        contacts, stem = balanced(path, ROUNDS), Path(path).stem
        insulation = cooltools.insulation(contacts, [WINDOW])
        expected = cooltools.expected_cis(contacts)
        _, eigenvectors = cooltools.eigs_cis(coarsened(path, COARSE, ROUNDS), n_eigs=1)
        for name, table in {"insulation": insulation, "expected": expected, "eigs": eigenvectors}.items():
            table.to_csv(f"{stem}.{name}.tsv", sep="\t", index=False)
        boundaries = insulation.loc[insulation[f"is_boundary_{WINDOW}"], ["chrom", "start", "end"]]
        np.savetxt(f"{stem}.pileup.tsv", pile_up(contacts, expected, boundaries))


def check(path, boundaries, out):
    contacts, starts = balanced(path), np.load(boundaries)
    expected = cooltools.expected_cis(contacts, smooth=False, aggregate_smoothed=False)
    places = pd.DataFrame(
        {"chrom": contacts.chromnames[0], "start": starts, "end": starts + contacts.binsize}
    )
    np.savez(
        out,
        insulation=cooltools.insulation(contacts, [WINDOW])[f"log2_insulation_score_{WINDOW}"],
        decay=expected["balanced.avg"],
        eigenvector=cooltools.eigs_cis(coarsened(path, COARSE), n_eigs=1)[1]["E1"],
        pileup=pile_up(contacts, expected, places),
    )


def boundaries(*paths):
    for path in paths:
        print(cooltools.insulation(balanced(path), [WINDOW])[f"is_boundary_{WINDOW}"].sum())


if __name__ == "__main__":
    {"tables": tables, "check": check, "boundaries": boundaries}[sys.argv[1]](*sys.argv[2:])
