"""Maps of distance decay alone, beside cooltools' insulation and our TopDom.

A finding is a boundary other than the chromosome's ends. Every caller has its defaults: cooltools keeps the
boundaries above Li's threshold, and TopDom those that pass its test.
"""

import warnings
from pathlib import Path

import cooler
import numpy as np
import pandas as pd
from scipy import sparse

import demarcate
from benchmarks.atlantic.accuracy import CALLERS, band_of
from benchmarks.atlantic.evidence import DEPTHS, N_BINS, N_DRAWS
from benchmarks.bench import Bench, peer_bin
from demarcate.errors import InputConcern
from demarcate.io.contacts.text import one_chromosome
from demarcate.simulate.contact_patterns import draw_map

BIN_SIZE = 25_000


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore", InputConcern)
    draws = {
        bench.scratch / f"{depth}_{seed}.cool": (depth, seed) for depth in DEPTHS for seed in range(N_DRAWS)
    }
    for path, (depth, seed) in draws.items():
        counts = draw_map(np.ones((N_BINS, N_BINS)), depth, np.random.default_rng(seed))
        _write_cool(path, counts)
        found = demarcate.atlantic(contacts := one_chromosome(path, counts, "c", BIN_SIZE))
        bench.record(
            f"decay_{depth}", "demarcate", "false_compartments", len(found.compartments) > 0, seed=seed
        )
        calls = {"demarcate": found.tads[["start", "end"]].to_numpy() // BIN_SIZE}
        calls |= {
            tool: CALLERS[tool](band_of(contacts)) for tool in ("demarcate:topdom_5", "demarcate:topdom_10")
        }
        for tool, tads in calls.items():
            _record(bench, tool, len(np.setdiff1d(tads, [0, N_BINS])), depth, seed)
    peer = [peer_bin("cooltools") / "python", Path(__file__).with_name("peer_cooltools.py"), "boundaries"]
    for number, draw in zip(
        bench.run_unrecorded([*peer, *draws]).printed.split(), draws.values(), strict=True
    ):
        _record(bench, "cooltools", int(number), *draw)


def _write_cool(path: Path, counts: sparse.csr_array) -> None:
    cells, bins = counts.tocoo(), cooler.binnify(pd.Series({"c": N_BINS * BIN_SIZE}), BIN_SIZE)
    pixels = pd.DataFrame({"bin1_id": cells.row, "bin2_id": cells.col, "count": cells.data.astype(int)})
    cooler.create_cooler(str(path), bins, pixels, h5opts={"compression": "lzf"})


def _record(bench: Bench, tool: str, n_boundaries: int, depth: int, seed: int) -> None:
    bench.record(f"decay_{depth}", tool, "false_finding", n_boundaries > 0, seed=seed)
    bench.record(f"decay_{depth}", tool, "boundaries", n_boundaries, seed=seed)
