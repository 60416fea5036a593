"""The tables of a study against those of cooltools, on one core.

cooltools would take long on whole genomes, so both sides make those of chr19 to chr22.
"""

import sys
from pathlib import Path

from benchmarks.atlantic.study import BIN_SIZE, CONDITIONS, PART, simulated
from benchmarks.bench import Bench, peer_bin

_TABLES = f"""
import sys, demarcate
from demarcate.io.tables import write_table
from pathlib import Path
conditions = {CONDITIONS}
found = demarcate.compare_tads(dict(zip(conditions, sys.argv[1:])), conditions, bin_size={BIN_SIZE})
own = {{f"{{name}}.{{kind}}": t for name, one in found.domains.items() for kind, t in vars(one).items()}}
for name, table in (found.tables() | own).items():
    write_table(table, Path(f"{{name}}.tsv"))
"""


def measure(bench: Bench) -> None:
    simulated(bench.scratch, PART, BIN_SIZE)
    paths = [f"{name}.cool" for name in CONDITIONS]
    bench.run("chr19_to_22_tables", "demarcate", [sys.executable, "-c", _TABLES, *paths])
    script = Path(__file__).with_name("peer_cooltools.py")
    bench.run("chr19_to_22_tables", "cooltools", [peer_bin("cooltools") / "python", script, "tables", *paths])
